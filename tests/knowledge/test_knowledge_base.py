from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from distributed import LocalCluster
from gensim.models import KeyedVectors
from rdflib import SKOS, Graph, URIRef

from kbnlp.cli.main import main
from kbnlp.corpus import Document
from kbnlp.io import read_table, read_text, write_table
from kbnlp.knowledge import KnowledgeBase, audit_sample, audit_scores
from kbnlp.lab import tag_on_cluster
from kbnlp.names import EntityGraph

TERMS = """term,label,id,synonyms,parent
neuron,CELL,CL:0000540,nerve cell,
motor neuron,CELL,CL:0000100,,neuron
parietal cell,CELL,CL:0000162,PC;oxyntic cell,
glial cell,CELL,CL:0000125,,
support vector machine,METHOD,,,
SVM,METHOD,,,
kernel,METHOD,,,
Kernels,METHOD,,,
"""
A = Document("Neurons\n\nWe saw 9 retinal neurons. Neurons are the cells that carry signals. The SVM saw a PC.", "a")
B = Document("A support vector machine (SVM) uses kernels. Phosphatidyl choline (PC) is a lipid. PC abounds.", "b")
C = Document("We grew glial cells such as tanycytes. Oxyntic cells and nerve cells differ from a PC.", "c")


def guessing(*phrases):
    """A tagger that proposes just these phrases."""

    def tag(nlp, documents):
        found = [phrase for phrase in phrases for each in documents if phrase in each.text]
        return [{"entities": [{"text": phrase, "label": "CELL", "score": 0.9} for phrase in found]}]

    return tag


GUESSES = guessing("retinal neurons", "tanycytes", "lipid")


@pytest.fixture
def start(save):
    return lambda name="kb.sqlite", **settings: KnowledgeBase(name, encoder=None, **settings).add_terms(
        save("t.csv", TERMS)
    )


@pytest.fixture
def kb(start):
    return start().add_documents([A, B, C], tag=GUESSES)


def texts(kb, entity):
    return kb.mentions(entity)["text"].tolist()


def broader(kb):
    kb.export("kb.ttl")
    return {tuple(uri.split("/")[-1] for uri in pair) for pair in Graph().parse("kb.ttl").subject_objects(SKOS.broader)}


def verdicts(kb, **answers):
    sheet = kb.new_entities()
    return sheet.assign(verdict=[answers.get(name.split()[0], "") for name in sheet["name"]])


def test_ids_definitions_and_summaries(kb):
    assert texts(kb, "CL:0000540") == ["Neurons", "neurons", "Neurons", "nerve cells"]
    assert texts(kb, "retinal neuron") == ["retinal neurons"]
    assert kb.id_of("SVM") == kb.id_of("support vector machine") and kb.id_of("Kernels") == kb.id_of("kernel")
    assert kb.mentions("parietal cell")["document"].tolist() == ["a", "c", "c"]
    neuron = kb.profiles().set_index("id").loc["CL:0000540"]
    assert (neuron["summary"], neuron["source"]) == ("Neurons are the cells that carry signals.", "a")
    kb.export("kb.bin")
    assert "CL:0000540" in KeyedVectors.load_word2vec_format("kb.bin", binary=True)


def test_two_batches_give_what_one_does_and_can_be_undone(kb, start):
    grown = start("grown.sqlite").add_documents([A], tag=GUESSES)
    before = grown.profiles()
    grown.add_documents([A, B, C], tag=GUESSES)
    assert grown.mentions().equals(kb.mentions()) and grown.entities().equals(kb.entities())
    assert grown.undo() == "add documents" and grown.profiles().equals(before)


def test_only_a_changed_document_is_read_again(kb):
    read, ids = [], set(kb.entities()["id"])
    kb.add_documents([A, B, Document("Only a neuron.", "c")], tag=lambda nlp, documents: read.extend(documents) or [])
    assert [each.id for each in read] == ["c"] and set(kb.entities()["id"]) == ids
    assert kb.mentions().query("document == 'c'")["text"].tolist() == ["neuron"]


def test_documents_that_share_a_name_or_have_none_do_not_replace_each_other(start, save):
    kb = start(min_score=1)
    for folder in "one", "two", "one", "two":
        kb.add_documents(save(f"{folder}/a.txt", f"A neuron in {folder}.").parent)
    kb.add_documents("one/a.txt").add_documents(["A neuron."]).add_documents(["Another neuron.", "A neuron."])
    assert kb.mentions()["document"].tolist() == ["a.txt", "a.txt (2)", "2", "3"]


def test_a_failure_leaves_the_graph_as_it_was(kb):
    before = kb.profiles()
    with pytest.raises(ZeroDivisionError):
        kb.add_documents([Document("A neuron.", "d")], tag=lambda *_: 1 / 0)
    assert kb.profiles().equals(before) and len(kb.store.documents()) == 3


def test_a_parent_is_exported_only_once_accepted(kb):
    assert kb.new_entities().set_index("name")["parent"].to_dict() == {
        "lipid": "",
        "retinal neuron": "neuron",
        "tanycyte": "glial cell",
    }
    assert broader(kb) == {("CL_0000100", "CL_0000540")}
    kb.judge(verdicts(kb, retinal="Yes", tanycyte="rename: ependymal tanycyte"))
    assert broader(kb) == {
        ("CL_0000100", "CL_0000540"),
        (f"urn:kbnlp:entity:{kb.id_of('retinal neuron')}", "CL_0000540"),
    }
    assert kb.new_entities()["name"].tolist() == ["lipid"] and texts(kb, "ependymal tanycyte") == ["tanycytes"]


def test_corrections_last(kb):
    sheet = verdicts(kb, lipid="no", tanycyte="merge: Glial cell", retinal="move: motor neuron")
    assert kb.judge(sheet) == kb.judge(sheet) == 3
    kb.add_terms("t.csv").add_documents([Document("A lipid in tanycytes.", "d")], tag=GUESSES)
    assert "lipid" not in set(kb.entities()["name"]) and kb.new_entities().empty
    assert texts(kb, "CL:0000125") == ["glial cells", "tanycytes", "tanycytes"]
    assert kb.entities().set_index("name")["parents"]["retinal neuron"] == ["CL:0000100"]


@pytest.mark.parametrize("answer", ["perhaps", "merge: nothing", "move: lipid", "rename: Neuron"])
def test_a_bad_answer_is_named_and_none_is_applied(kb, answer):
    write_table(verdicts(kb, lipid=answer, tanycyte="no"), "sheet.csv")
    with pytest.raises(ValueError, match="Row 2"):
        kb.judge("sheet.csv")
    assert len(kb.new_entities()) == 3


def test_mentions_follow_a_split_and_a_merge(kb):
    graph = EntityGraph("kb.sqlite", None)
    graph.split("PC"), graph.split("SVM"), graph.split("nerve cell"), graph.merge("kernel", into="glial cell")
    for _ in range(2):
        assert texts(graph, "parietal cell") == ["Oxyntic cells"] and texts(graph, "nerve cell") == ["nerve cells"]
        assert texts(graph, "SVM") == ["SVM", "SVM"] and texts(graph, "glial cell") == ["kernels", "glial cells"]
        assert graph.profiles().set_index("name").loc["nerve cell", ["class", "source"]].tolist() == ["CELL", "c"]
        kb.add_terms("t.csv").add_documents([Document("Nothing.", "d")], tag=GUESSES)


def test_a_later_vocabulary_takes_over_a_discovered_entity(kb, save):
    kb.add_terms(save("more.obo", "[Term]\nid: CL:0002085\nname: tanycyte\nis_a: CL:0000125\n"), "CELL")
    assert texts(kb, "CL:0002085") == ["tanycytes"] and "tanycyte" not in set(kb.new_entities()["name"])


def test_two_lists_may_use_the_same_ids():
    with pytest.warns(UserWarning, match="1 is now B/1"):
        kb = KnowledgeBase(encoder=None, min_score=1).add_terms({"A": {1: "tea"}, "B": {1: "oak"}})
    assert kb.add_documents(["Tea by an oak."]).mentions()["id"].tolist() == ["1", "B/1"]


def test_a_corpus_without_mentions(start):
    kb = start().add_documents(["Nothing here."])
    kb.export("kb.html"), kb.export("kb.csv"), write_table(sample := audit_sample(kb), "audit.csv")
    assert kb.mentions().empty and kb.new_entities().empty and audit_scores(sample, "audit.csv").empty


def test_an_audit_counts_unjudged_rows_as_wrong(kb):
    write_table((sample := audit_sample(kb)).assign(verdict="Yes").query("name != 'lipid'"), "verdicts.csv")
    scores = audit_scores(sample, "verdicts.csv")
    assert scores.loc["new entities", ["sampled", "not judged", "precision"]].round().tolist() == [3, 1, 67]


def test_tagging_on_a_cluster_gives_the_same_base():
    def build(**options):
        return (
            KnowledgeBase(encoder=None, min_score=0.2)
            .add_terms("samples/terms")
            .add_documents("samples/chemistry", **options)
        )

    with LocalCluster(
        n_workers=1, processes=False, protocol="tcp://", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        there = build(tag=partial(tag_on_cluster, scheduler=cluster.scheduler_address))
    assert len(there.new_entities()) and there.mentions().equals(build().mentions())


def test_the_command(save, capsys):
    build = ["build", "--graph", "kb.sqlite", "--encoder", "none", "--min-score", "0.2"]
    assert main([*build, "missing", "--terms", "samples/terms"]) == 1 and not Path("kb.sqlite").exists()
    assert main([*build, "samples/chemistry", "--terms", "samples/terms", "-o", "new.csv"]) == 0
    sheet = read_table("new.csv")
    write_table(sheet.assign(verdict=["no", *[""] * (len(sheet) - 1)]), "new.csv")
    assert main([*build, "-o", "new.csv"]) == 1
    assert main([*build, "samples/chemistry", "--verdicts", "new.csv", "--export", "kb.csv"]) == 0
    assert "Read 0 new" in capsys.readouterr().out and sheet["name"].iloc[0] not in set(pd.read_csv("kb.csv")["name"])
    assert main([*build, "--undo"]) == 0 and EntityGraph("kb.sqlite", None).id_of(sheet["name"].iloc[0])


def test_text_stays_text(start):
    kb = start(min_score=1).add_documents([Document("A neuron </script><script>alert(1)</script> fires here.", "<b>")])
    kb.export("kb.html"), kb.export("kb.ttl")
    assert read_text("kb.html").count("</script>") == 3 and "<b>" not in read_text("kb.html")
    assert (URIRef("http://purl.obolibrary.org/obo/CL_0000540"), SKOS.notation, None) in Graph().parse("kb.ttl")


def test_a_word_in_front_makes_a_narrower_term():
    graph = EntityGraph(None, None, "terms")
    graph.add(["ridge regression", "markov chain central limit theorem", "principal component analysis"])
    found = graph.match(["kernel ridge regression", "central limit theorem", "Principal-Component Analysis"])
    assert found["status"].tolist() == ["new", "new", "alias"]


def test_a_new_version_renames_a_term_and_moves_a_synonym(save):
    kb = KnowledgeBase(encoder=None, min_score=1).add_terms(save("v.csv", "id,term,synonyms\n1,rod,stick\n2,oak,"))
    kb.add_documents(["Two sticks."]).add_terms(save("v.csv", "id,term,synonyms\n1,pole,\n2,oak,stick"))
    assert kb.entities()[["id", "name", "aliases"]].to_numpy().tolist() == [
        ["2", "oak", ["stick", "sticks"]],
        ["1", "pole", []],
    ]


def test_text_that_was_deleted_loses_its_mentions(start, save):
    kb = (
        start(min_score=1)
        .add_documents(save("x.csv", "text\nA kernel.\nA neuron."))
        .add_documents(save("d/a.txt", "A PC."))
    )
    kb.add_documents(save("x.csv", "text\nA neuron.")).add_documents(save("d/b.txt", "An SVM.").parent)
    assert kb.mentions()["text"].tolist() == ["neuron", "PC", "SVM"]
    assert kb.add_documents(save("d/a.txt", "").parent).mentions()["text"].tolist() == ["neuron", "SVM"]
