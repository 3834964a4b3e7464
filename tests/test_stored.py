"""What each release stored must open, whole. The archives were written by those releases, and never change."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import spacy

from kbnlp.entities.components import TermFinder
from kbnlp.io import read_table, write_table
from kbnlp.knowledge import KnowledgeBase
from kbnlp.lab.records import Run
from kbnlp.morphology import Glosser, apply_review, gloss_line, read_igt
from kbnlp.names import EntityGraph
from kbnlp.sentences import OutlierFinder


def unpack(release):
    shutil.unpack_archive(Path(__file__).parent / "stored" / f"{release}.zip")


def schema():
    with closing(sqlite3.connect("graph.sqlite")) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def test_models_and_records_of_0_1_0():
    unpack("0.1.0")
    scores = OutlierFinder.load("outlier_finder").score(["Water is a liquid.", "The violinist missed her train."])
    assert scores["corpus"].tolist() == pytest.approx([0.5174, 1.7779], abs=1e-3)
    finder = TermFinder().from_disk(Path("term_finder"))
    assert "acetic acid" in [each.text for each in finder(spacy.blank("en")("It has acetic acid.")).ents]
    assert Run.open(".").metrics == json.loads(Path("run.json").read_text(encoding="utf-8"))["metrics"] != {}


def test_a_graph_of_schema_1_opens_unchanged_and_is_upgraded_by_its_first_document():
    unpack("0.1.0")
    graph = EntityGraph("graph.sqlite", None)
    before = graph.entities()
    assert before.set_index("name")["aliases"].to_dict() == {
        "Oslo": ["Christiania", "OSLO"],
        "Room 101": [],
        "Room 102": [],
    }
    assert graph.profiles()["mentions"].sum() == 0 and schema() == 1
    KnowledgeBase("graph.sqlite", encoder=None, min_score=1).add_documents(["Christiania"])
    assert len(graph.mentions("Oslo")) == 1 and schema() == 4 and graph.entities().equals(before)
    assert [graph.undo(), graph.undo()] == ["add documents", "normalize"] and len(graph) == 2


def test_what_0_2_0_stored():
    unpack("0.2.0")
    (guessed,), (listed,) = Glosser.load("glosser").predict(read_igt("samples/unglossed")[:1]), read_igt("review.csv")
    for sentence in guessed, listed:
        assert gloss_line(sentence.words[0].morphs) == "grandfather-POSS.1SG-GEN"
    assert listed.words[0].confidence == pytest.approx(0.683, abs=1e-3)
    assert guessed.words[0].confidence == pytest.approx(0.683, abs=0.15)  # Its ranker is learned afresh.
    sheet = read_table("review.csv")
    write_table(sheet.assign(ok=(sheet["word"] == "Dedemin").map({True: "x", False: ""})), "answered.csv")
    reviewed = apply_review(read_igt("samples/unglossed"), "answered.csv")[0]
    assert [word.has_guess for word in reviewed.words[:2]] == [False, True]
    graph = EntityGraph("graph.sqlite", None)
    assert graph.mentions("Oslo")[["document", "start", "end"]].to_numpy().tolist() == [["letter", 3, 7]]
    assert graph.related()["other"].tolist() == [graph.id_of("Bergen")]


def test_a_graph_of_schema_2_takes_new_names_and_an_old_verdict_sheet(save):
    unpack("0.2.0")
    graph = EntityGraph("graph.sqlite", None)
    before = graph.entities(), graph.mentions(), graph.related()
    assert graph.match(["OSLO."])["status"][0] == "alias" and schema() == 2
    graph.normalize(["Bergen Nord", "Tromsø", "TROMSO"])
    header = "name,status,entity,score,class,id,candidates,reason,verdict"
    graph.apply_verdicts(save("old.csv", f"{header}\nBergen Nord,review,Bergen,0.5,,{graph.id_of('Bergen')},,,yes\n"))
    assert schema() == 3 and graph.id_of("Bergen Nord") == graph.id_of("Bergen")
    assert [graph.undo(), graph.undo()] == ["verdicts", "normalize"]
    assert all(
        old.equals(new) for old, new in zip(before, (graph.entities(), graph.mentions(), graph.related()), strict=True)
    )


def test_a_knowledge_base_of_0_2_0_grows_and_keeps_its_mentions():
    unpack("0.2.0")
    kb = KnowledgeBase("graph.sqlite", encoder=None, min_score=1)
    kb.add_terms({"CITY": {"Q585": "Oslo"}}).add_documents(["From Oslo."]).export("kb.html")
    assert kb.mentions("Q585")["document"].tolist() == ["letter", "0"]


def test_a_recognizer_in_format_1_finds_what_it_found_and_is_saved_again():
    unpack("0.2.0-recognizer")
    found = json.loads(Path("found.json").read_text(encoding="utf-8"))
    TermFinder().from_disk(Path("term_finder")).to_disk(Path("again"))
    finder, nlp = TermFinder().from_disk(Path("again")), spacy.blank("en")
    assert {text: [each.text for each in finder(nlp(text)).ents] for text in found} == found
