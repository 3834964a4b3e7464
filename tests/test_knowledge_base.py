import re

import pandas as pd
import pytest
from distributed import LocalCluster

from kbnlp.entities import match_terms, tag_documents, train_recognizer
from kbnlp.entities.terms import Term, with_names_as_ids
from kbnlp.io import read_table, read_text, write_table
from kbnlp.lab.cluster import tag_on_cluster
from kbnlp.names import (
    EntityGraph,
    collect_mentions,
    file_mentions,
    related_entities,
    summarize_mentions,
    with_ids_as_words,
)
from kbnlp.names.auditing import audit_sample, audit_scores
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
    graph.describe(summarize_mentions(mentions))
    graph.relate(related_entities(mentions, train_vectors(list(with_ids_as_words(TEXTS, mentions)), min_count=1)))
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
    built.export("kb.ttl"), built.export("kb.html")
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
