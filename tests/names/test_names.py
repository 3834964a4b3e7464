import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import networkx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbnlp.cli.main import main
from kbnlp.io import read_table, write_table
from kbnlp.learning import MiniLM, embed
from kbnlp.names import Classifier, EntityGraph, Transformer
from kbnlp.names.evaluation import list_scores
from kbnlp.names.matching.forms import form_of
from kbnlp.names.matching.retrieval import NameIndex
from kbnlp.names.matching.sets import listed_set

KNOWN, ARRIVING = read_table("samples/known_names"), read_table("samples/new_names")


def contents(graph):
    return [sorted(graph.store.db.execute(f"SELECT * FROM {table}")) for table in ("entities", "names", "reviews")]


def groups(graph):
    return graph.entities().to_csv(), graph.review().to_csv()


def sample_graph(path=None, encoder=None):
    graph = EntityGraph(path, encoder)
    graph.add(KNOWN["name"], KNOWN["class"], KNOWN["description"])
    return graph


@pytest.mark.parametrize("encoder", ["minilm", None])
def test_aliases_and_near_misses(encoder):
    graph = sample_graph(encoder=encoder)
    graph.add(["Room 101"])
    before = contents(graph)
    aliases = {
        "Marks and Spencers Ltd": "M&S Limited",
        "NESTLE SA": "Nestlé S.A.",
        "AMD": "Advanced Micro Devices",
        "bp plc": "BP",
        "中国 石油": "中国石油",
    }
    table = graph.match(aliases)
    assert table["entity"].tolist() == list(aliases.values()) and set(table["status"]) == {"alias"}
    others = [
        "M&G Ltd",
        "Room 102",
        "BT",
        "Henry VII",
        "World War II",
        "Siemens plc",
        "Australia",
        "North Korea",
        "Nigeria",
        "Tata Motors",
        "中国石化",
    ]
    assert graph.match(others).query("status == 'alias'")["name"].tolist() == []
    assert contents(graph) == before


def test_empty_cells_and_placeholders_are_skipped_and_counted():
    table = EntityGraph(encoder=None).normalize(["N/A", "", None, np.nan, " ", "?!", 7, "中国", "Unknown"])
    assert table["entity"].to_dict() == {6: "7", 7: "中国"} and table.attrs["skipped"] == 7


@pytest.mark.parametrize("encoder", ["minilm", None])
def test_order_does_not_matter_and_a_second_run_changes_nothing(encoder):
    names = [*KNOWN["name"], *ARRIVING["name"]]
    one, other = EntityGraph(encoder=encoder), EntityGraph(encoder=encoder)
    one.normalize(names)
    other.normalize(np.random.default_rng(0).permutation(names).tolist())
    assert groups(one) == groups(other) and one.id_of("NESTLE SA") == one.id_of("Nestle")
    before = contents(one)
    one.normalize(names)
    assert contents(one) == before and one.undo() == "normalize" and len(one) == 0


def test_merges_do_not_chain():
    graph = EntityGraph(encoder=None)
    graph.add(["International Business Machines"])
    assert graph.normalize(["IBM"])["status"][0] == "alias"
    assert graph.normalize(["Irish Bread Makers"])["status"][0] == "new"


@given(st.lists(st.text(min_size=1, max_size=12).filter(str.strip), min_size=1, max_size=5))
def test_any_name_is_retrieved_by_itself(names):
    forms = [form_of(" ".join(name.split())) for name in names]
    assert 0 in NameIndex.of(forms).candidates(forms[:1])[1]


NAMES = st.sampled_from(["Acme", "ACME Ltd", "Acme Tools", "Bolt", "Room 1", "Room 2"])
EDITS = st.tuples(
    st.sampled_from(["add", "normalize", "merge", "split", "rename", "move", "add_aliases"]), NAMES, NAMES
)


@settings(max_examples=40)
@given(st.lists(EDITS, max_size=8))
def test_edits_keep_the_graph_whole_and_can_all_be_undone(edits):
    graph, history = EntityGraph(encoder=None), []
    for action, a, b in edits:
        before = contents(graph), graph.store.value("SELECT count(*) FROM batches")
        try:
            getattr(graph, action)(*{"add": [[a, b]], "normalize": [[a, b]], "split": [a]}.get(action, [a, b]))
        except ValueError:
            assert contents(graph) == before[0]
        history += [before[0]] * (graph.store.value("SELECT count(*) FROM batches") - before[1])
        entities, names, _ = contents(graph)
        assert sorted(row[1:3] for row in entities) == sorted((row[2], row[1]) for row in names if row[3] == "name")
        assert {row[2] for row in names} == {row[1] for row in entities}
    for before in reversed(history):
        graph.undo()
        assert contents(graph) == before


@pytest.mark.parametrize("name", ["a.ttl", "a.csv", "a.xlsx"])
def test_exports_come_back_with_their_ids(name):
    graph, copy = sample_graph(), EntityGraph(encoder=None)
    graph.add(["=1+1", 'Say "hi" <b>', "Paris", "Paris"], [None, "A b/ç", "Place/City", "Person"])
    graph.add_aliases("=1+1", ["-2", "a | b"])
    graph.rename("London", "Londinium")
    graph.export(name)
    copy.import_from(name)
    copy.import_from(name)
    pd.testing.assert_frame_equal(copy.entities(), graph.entities())
    assert copy.match(["Paris"])["status"][0] == "review"


def test_graphml_holds_the_hierarchy():
    graph = sample_graph()
    graph.export("a.graphml")
    tree = networkx.read_graphml("a.graphml")
    assert networkx.has_path(tree, f"urn:kbnlp:entity:{graph.id_of('London')}", "urn:kbnlp:class:Place")


def test_a_file_that_is_no_graph_is_left_alone(save):
    with pytest.raises(OSError, match="cannot be used"):
        EntityGraph(save("notes.txt", "years of work, in plain text"), None)
    sqlite3.connect("other.db").executescript("CREATE TABLE mine (x)")
    with pytest.raises(ValueError, match="not a kbnlp graph"):
        EntityGraph("other.db", None)


def test_two_writers_and_a_kill_lose_nothing_committed():
    code = """
import sys
from kbnlp.names import EntityGraph
graph = EntityGraph("graph", None)
for batch in range(int(sys.argv[2])):
    graph.add([f"{sys.argv[1]} {batch} {number}" for number in range(50)])
    print(batch, flush=True)"""
    with (
        subprocess.Popen([sys.executable, "-c", code, "a", "10000"], stdout=subprocess.PIPE) as doomed,
        subprocess.Popen([sys.executable, "-c", code, "b", "20"], stdout=subprocess.DEVNULL) as other,
    ):
        doomed.stdout.readline()
        time.sleep(0.5)
        doomed.kill()
        committed = 1 + len(doomed.stdout.readlines())
    graph = EntityGraph("graph", None)
    assert other.returncode == 0 and graph.store.value("PRAGMA integrity_check") == "ok"
    assert len(graph) - 50 * (20 + committed) in (0, 50)


def test_an_open_graph_sees_another_writers_entities():
    reader, writer = EntityGraph("graph", None), EntityGraph("graph", None)
    assert reader.match(["ACME"])["status"][0] == "new"
    writer.add(["Acme"])
    assert reader.match(["ACME"])["status"][0] == "alias"


def test_the_review_loop_on_the_command_line(save):
    common = ["normalize", "--graph", "graph", "--encoder", "none"]
    save("known.csv", "name\nSiemens AG\nAcme GmbH\nOslo\n")
    save("names.csv", "Supplier;Status;No\nSiemens plc;open;007\nAcme Ltd;open;8\n;void;9\nOSLO;paid;10\n")
    filing = [*common, "names.csv", "--column", "supplier", "--known", "known.csv", "-o", "out.xlsx"]
    assert main([*filing, "--dry-run"]) == 0 and not Path("graph").exists()
    assert main(filing) == 0
    table = read_table("out.xlsx")
    assert table["No"].tolist() == ["007", "8", "9", "10"] and table["kbnlp status"].tolist() == [
        "review",
        "review",
        "",
        "alias",
    ]
    write_table(table.assign(verdict=["no", "Nobody", "", ""]), "judged.csv")
    before = Path("graph").read_bytes()
    assert main([*common, "--verdicts", "judged.csv"]) == 1 and Path("graph").read_bytes() == before
    write_table(table.assign(verdict=["no", "Yes", "", "no"]), "judged.csv")
    assert main([*common, "--verdicts", "judged.csv"]) == main(filing) == 0
    assert read_table("out.xlsx")["entity"].tolist() == ["Siemens plc", "Acme GmbH", "", "OSLO"]
    assert main([*common, "--undo"]) == 0 and len(EntityGraph("graph", None).review()) == 2


def test_a_new_class_from_a_few_examples():
    dishes = ["A soup of beets and cabbage.", "A baked dish of pasta and cheese.", "A spicy stew of lentils."]
    classifier = Classifier(MiniLM()).fit([*KNOWN["description"], *dishes], [*KNOWN["class"], *["Food"] * 3])
    assert classifier.predict(["A fried dish of rice and eggs.", "The capital city of Peru."]) == ["Food", "Place/City"]


def test_embeddings_are_cached_and_do_not_depend_on_the_batch(tmp_path, monkeypatch):
    monkeypatch.setenv("KBNLP_CACHE", str(tmp_path))
    encoder = MiniLM()
    alone, together = encoder.encode(["BP"])[0], embed(encoder, ["BP", "A much longer name than that", "BP"])
    assert np.allclose(alone / np.linalg.norm(alone), together[0], atol=1e-5)
    encoder.encode = None
    assert np.array_equal(embed(encoder, ["BP"])[0], together[2])


def test_a_hugging_face_encoder_agrees_with_onnx():
    pytest.importorskip("transformers")
    texts = ["BP", "A longer name"]
    assert np.allclose(
        Transformer("sentence-transformers/all-MiniLM-L6-v2").encode(texts), MiniLM().encode(texts), atol=1e-4
    )


def test_company_floor(public):
    names = listed_set(public("companies"))
    assert list_scores(names, names, None)["F1"]["kbnlp"] > 0.95


@pytest.mark.parametrize(
    ("known", "other"),
    [
        ("Super Bowl XXXII", "Super Bowl XXXIII"),
        ("Python 3.1", "Python 1.3"),
        ("Flat 2, 14 High Street", "Flat 14, 2 High Street"),
        ("Route 66", "Route 66A"),
        ("山西大学", "西山大学"),
        ("Paris (Texas)", "Paris (France)"),
        ("Acme Ltd", "Zebra Acme Foods Bakery"),
        ("New York City", "York"),
        ("London", "Londonderry"),
    ],
)
def test_look_alikes_are_never_merged_unasked(known, other):
    graph = EntityGraph(encoder=None)
    graph.add([known])
    assert graph.match([other])["status"][0] != "alias"


def test_descriptions_send_a_doubtful_alias_to_review():
    graph = EntityGraph(threshold=0.01)
    graph.add(["Niger", "Austria"], descriptions=["A country in West Africa.", "A country in Central Europe."])
    names = ["Republic of Niger", "Republic of Austria"]
    assert set(graph.match(names)["status"]) == {"alias"}
    result = graph.normalize(names, ["A jazz album from 1974.", "A state in the centre of Europe."])
    assert list(result["status"]) == ["review", "alias"]
    assert "descriptions differ" in graph.review()["reason"][0]


def test_an_acronym_of_two_entities_is_a_question():
    graph = sample_graph(encoder="minilm")
    assert graph.match(["USA"])["status"][0] == "review"


def test_a_verdict_on_an_unseen_name_is_refused(save):
    with pytest.raises(ValueError, match="never seen 'r2'"):
        EntityGraph(encoder=None).apply_verdicts(save("v.csv", "ref,firm,verdict\nr2,Acme,no\n"))


def test_imports_and_namesakes(save):
    graph = EntityGraph(encoder=None)
    graph.normalize(["Acme Ltd"])
    graph.import_from(save("a.csv", "id,name,class,aliases\nC-001,Acme Ltd,Firm,\n,Meta,,Facebook\n,Facebook,,\n"))
    assert len(graph) == 3 and graph.id_of("Acme Ltd") == "C-001"
    graph.import_from(save("a.csv", "id,name,class\nC-001,Acme Ltd,Company\n"))
    assert graph.match(["Acme Ltd"])["class"][0] == "Company"
    first, again = (graph.add(["John Smith"] * 2, "Person", ["An explorer.", "A politician."]) for _ in range(2))
    assert first == again and len(set(first)) == 2


def test_outputs_never_replace_the_graph_or_the_users_headings(save):
    common = ["normalize", str(save("a.csv", "Name\nAcme\n")), "--encoder", "none", "--graph"]
    assert main([*common, "g.csv", "-o", "g.csv"]) == main([*common, "g", "--undo"]) == 1
    assert main([*common, "g", "-o", "out.csv"]) == 0 and read_table("out.csv").columns[0] == "Name"


def test_the_cosine_method_names_its_best_candidate():
    graph = EntityGraph(method="cosine")
    graph.add(["Oslo", "Tata Steel"])
    table = graph.match(["OSLO", "Tata Motors"])
    assert list(table["status"]) == ["alias", "new"] and list(table["entity"]) == ["Oslo", "Tata Steel"]
