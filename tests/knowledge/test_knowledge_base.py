import re

import pandas as pd
import pytest
from distributed import LocalCluster
from gensim.models import KeyedVectors

from kbnlp.entities import match_terms, tag_documents, train_recognizer
from kbnlp.entities.terms import Term, list_terms, with_names_as_ids
from kbnlp.io import read_table, read_text, write_table
from kbnlp.knowledge import (
    add_mentions,
    add_profiles,
    collect_mentions,
    file_mentions,
    summarize_mentions,
    with_ids_as_words,
    write_page,
)
from kbnlp.knowledge.auditing import audit_sample, audit_scores
from kbnlp.lab.cluster import tag_on_cluster
from kbnlp.names import EntityGraph
from kbnlp.vectors import train_vectors

TERMS = with_names_as_ids(
    [
        Term("support vector machine", "ML", "svm"),
        Term("max-margin classifier", "ML", "svm"),
        Term("kernel", "ML"),
        Term("Kernels", "ML"),
        Term("<b>tree", "ML"),
        Term("perceptron", "ML"),
    ]
)
TEXTS = [
    "We like kernels. A support vector machine (SVM) is a classifier that uses a kernel. The SVM did well.",
    "Max-margin classifiers need a kernel too. Nobody here has heard of <script>alert(1)</script> or a <b>tree.",
]


@pytest.fixture
def built():
    graph = EntityGraph("kb.sqlite", None, "terms")
    mentions = file_mentions(graph, TERMS, collect_mentions(tag_documents(match_terms(TERMS), TEXTS)), TEXTS)
    add_profiles(graph, mentions, train_vectors(list(with_ids_as_words(TEXTS, mentions)), min_count=1))
    return graph


def test_each_entity_has_its_names_counts_summary_and_relations(built):
    profiles = built.profiles().set_index("name")
    assert profiles[["mentions", "documents"]].to_numpy().tolist() == [[4, 2], [3, 2], [1, 1], [0, 0]]
    machine = profiles.loc["support vector machine"]
    assert machine["aliases"] == ["Max-margin classifiers", "SVM", "max-margin classifier"]
    assert machine["description"].startswith("A support vector machine (SVM) is a classifier")
    assert machine["related"][0] == profiles["id"]["kernel"]


def test_mentions_keep_their_offsets_and_follow_a_merge(built):
    built.merge("kernel", into="perceptron")
    mentions = built.mentions("perceptron")
    assert [TEXTS[int(row.document)][row.start : row.end] for row in mentions.itertuples()] == [
        "kernels",
        "kernel",
        "kernel",
    ]
    built.undo()
    assert built.mentions("perceptron").empty and len(built.mentions()) == 8


def test_exports_have_the_relations_and_keep_text_as_text(built):
    built.export("kb.ttl"), write_page(built, "kb.html")
    page = read_text("kb.html")
    assert "skos:related" in read_text("kb.ttl")
    assert page.count("<script>") == 1 and "<b>" not in page and "&lt;script&gt;" in page
    assert set(re.findall('href="#(.*?)"', page)) <= set(re.findall('<article id="(.*?)"', page))


def test_a_word_in_front_makes_a_narrower_term():
    graph = EntityGraph(None, None, "terms")
    graph.add(["ridge regression", "markov chain central limit theorem", "principal component analysis"])
    found = graph.match(["kernel ridge regression", "central limit theorem", "Principal-Component Analysis"])
    assert found["status"].tolist() == ["new", "new", "alias"]


def test_an_audit_counts_unjudged_rows_as_wrong(built):
    sample = audit_sample(built.profiles())
    write_table(sample.assign(verdict="Yes").iloc[1:], "verdicts.csv")
    scores = audit_scores(sample, "verdicts.csv", set(read_table("verdicts.csv")["name"]))
    assert scores.loc["entities", ["sampled", "not judged"]].tolist() == [3, 1]
    assert scores["precision"][["entities", "aliases"]].round().tolist() == [67, 100]


def test_tagging_on_a_cluster_gives_the_same_records():
    nlp = train_recognizer("samples/terms", "samples/chemistry")
    with LocalCluster(
        n_workers=1, processes=False, protocol="tcp://", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        records = list(tag_on_cluster(nlp, "samples/chemistry", cluster.scheduler_address))
    assert records == list(tag_documents(nlp, "samples/chemistry"))
    assert pd.DataFrame([each for record in records for each in record["entities"]])["score"].notna().any()


def filed(terms, texts):
    graph, terms = EntityGraph(None, None, "terms"), with_names_as_ids(terms)
    return graph, file_mentions(graph, terms, collect_mentions(tag_documents(match_terms(terms), texts)), texts)


def test_a_corpus_without_mentions_gives_empty_tables():
    graph, mentions = filed([Term("tea", "DRINK")], ["Nothing here."])
    assert summarize_mentions(mentions) == {}
    assert summarize_mentions(filed([Term("tea", "DRINK")], ["I like tea."])[1][:0]) == {}
    add_profiles(graph, mentions, KeyedVectors(2))
    write_page(graph, "kb.html")
    write_table(sample := audit_sample(graph.profiles()), "audit.csv")
    assert sample.empty and audit_scores(sample, "audit.csv", set()).empty


def test_a_row_without_a_term_is_passed_over(save):
    terms = list_terms(save("terms.csv", "term,label,id\n,DRINK,1\ntea,DRINK,1\n"))
    graph, _ = filed([*terms, Term(" ", "DRINK")], ["I like tea."])
    assert graph.profiles()[["name", "mentions"]].to_numpy().tolist() == [["tea", 1]]


def test_a_term_with_a_separate_accent_keeps_its_mentions():
    _, mentions = filed([Term("cafe\u0301", "DRINK")], ["Un café noir."])
    assert mentions["text"].tolist() == ["café"]


def test_a_long_sentence_without_spaces_still_gives_context():
    entity = {"start": 400, "end": 402, "text": "绿茶", "label": "DRINK", "id": "绿茶"}
    mentions = collect_mentions([{"id": "0", "text": "很" * 400 + "绿茶" + "好" * 400, "entities": [entity]}])
    assert mentions.loc[0, ["before", "after"]].tolist() == ["… " + "很" * 60, "好" * 200 + " …"]


def test_an_audit_shows_a_label_with_a_slash_whole():
    names = ["green tea", "black tea", "white tea", "herbal teas", "milk"]
    graph, _ = filed([Term(name, "food/drink") for name in names], [", ".join(names)])
    assert set(graph.entities()["class"]) == {"food/drink", "food/drink/tea"}
    assert set(audit_sample(graph.profiles())["of"]) == {"food/drink"}


def test_a_mention_is_not_shared_with_an_entity_that_has_its_name_as_an_alias():
    terms = [Term("tea", "D", "1"), Term("chai", "D", "1"), Term("chai", "D", "2"), Term("masala", "D", "2")]
    graph, mentions = filed(terms, ["I like masala."])
    assert len(mentions) == 1
    assert graph.profiles()[["name", "mentions"]].to_numpy().tolist() == [["chai", 1], ["tea", 0]]


def test_mentions_of_a_numbered_document_are_replaced():
    graph = EntityGraph(None, None)
    graph.add(["tea"])
    for _ in range(2):
        add_mentions(graph, pd.DataFrame({"name": ["tea"], "document": 7, "start": 0, "end": 3, "text": "tea"}))
    assert len(graph.mentions()) == 1


def test_ids_replace_mentions_in_any_order():
    mentions = pd.DataFrame({"number": 0, "start": [8, 0], "end": [14, 3], "id": ["e2", "e1"]})
    assert next(with_ids_as_words(["Tea and coffee."], mentions)).split() == ["e1", "and", "e2", "."]


def test_a_listed_change_of_case_is_not_shown_as_an_alias():
    terms = with_names_as_ids([Term(text, "DISEASE") for text in ("Seizure", "seizure", "Seizures", "seizures")])
    graph, _ = filed(terms, ["She had a seizure."])
    assert graph.profiles()["aliases"].tolist() == [["seizures"]]
