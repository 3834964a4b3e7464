"""Nothing of a person's is replaced, by any command or writer."""

import json
import resource
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from kbnlp.cli.main import main, make_parser
from kbnlp.entities import match_terms, write_labelled
from kbnlp.io import WouldBeLost, find_file, read_table, write_table, write_text
from kbnlp.lab import run, sweep
from kbnlp.morphology import Glosser, read_igt, unglossed, write_igt
from kbnlp.names import EntityGraph

DONE = "\\t evler var\n\\m ev-ler var\n\\g house-PL EXIST\n\n\\t evde kedi\n\\m ev-de kedi\n\\g house-LOC cat\n"
NORMALIZE = "normalize names.csv --graph g.sqlite --encoder none"
BUILD = "build new.txt --terms names.csv --graph kb.sqlite --encoder none --min-score 1"
WRITERS = {  # each command line, with a file that it writes
    "outliers samples/draft --corpus samples/opinions -o out.html": "out.html",
    "outliers samples/draft --corpus samples/opinions -o out.csv": "out.csv",
    "outliers samples/draft --corpus samples/opinions --save saved": "saved/model.json",
    "tag recognizer samples/chemistry -o out.jsonl": "out.jsonl",
    f"{NORMALIZE} -o out.xlsx": "out.xlsx",
    f"{NORMALIZE} --export out.csv": "out.csv",
    f"{NORMALIZE} --export out.ttl": "out.ttl",
    f"{BUILD} -o out.xlsx": "out.xlsx",
    f"{BUILD} --export out.html": "out.html",
    "gloss new.txt --train done.txt -o out.flextext": "out.flextext",
    "gloss new.txt --train done.txt -o out.xlsx": "out.xlsx",
    "gloss done.txt -o out.eaf": "out.eaf",
    "gloss done.txt -o out.tex": "out.tex",
    "gloss done.txt -o out.cldf": "out.cldf/examples.csv",
    "gloss new.txt --train done.txt -o folder": "folder/new.txt",
    "gloss new.txt --train done.txt --new-stems out.lift": "out.lift",
    "gloss new.txt --train done.txt --save saved": "saved/model.json",
    "gloss done.txt --check -o out.xlsx": "out.xlsx",
    "run toy.ipynb -o mine": "mine/out/note.txt",
    "sweep toy.ipynb -p size=1 -o mine": "mine/report.html",
}


@pytest.fixture(autouse=True)
def _inputs(save, toy):
    save("done.txt", DONE)
    save("new.txt", "kediler evde\n")
    save("names.csv", "name\nOslo\nOSLO\nBergen\n")


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def answer(sheet, **cells):
    book = openpyxl.load_workbook(sheet)
    header = [cell.value for cell in book.active[1]]
    for name, value in cells.items():
        book.active.cell(2, header.index(name) + 1, value)
    book.save(sheet)


def test_every_option_that_writes_is_tried_below():
    commands = next(action.choices for action in make_parser()._actions if action.choices)
    writing = {
        (name, action.option_strings[0])
        for name, parser in commands.items()
        for action in parser._actions
        if action.dest in ("output", "export", "save")
    }
    assert len(writing) > 8 and writing <= {(line.split()[0], word) for line in WRITERS for word in line.split()}


@pytest.mark.parametrize("line", WRITERS)
def test_a_command_replaces_only_its_own_untouched_output(line, capsys):
    match_terms({"GAS": ["oxygen"]}).to_disk("recognizer")
    output = Path(WRITERS[line])
    assert main(line.split()) == main(line.split()) == 0
    output.write_bytes(edited := output.read_bytes() + b" my own edit")
    before = everything()
    assert main(line.split()) == 1 and everything() == before
    assert "--force" in capsys.readouterr().err
    assert main([*line.split(), "--force"]) == 0 and output.read_bytes() != edited


def test_not_even_force_replaces_an_input(capsys):
    assert main("gloss done.txt -o done.txt --force".split()) == 1 and "is an input" in capsys.readouterr().err


@pytest.mark.parametrize("suffix", [".flextext", ".eaf", ".txt", ".csv"])
def test_reviewed_words_outlast_a_new_round_of_guesses(suffix, capsys, monkeypatch):
    assert main("gloss new.txt --train done.txt -o review.xlsx".split()) == 0
    putting_in = f"gloss new.txt --reviewed review.xlsx -o story{suffix}".split()
    for gloss in "cats", "kittens":  # The linguist may change their mind.
        answer("review.xlsx", morphs="kediler", gloss=gloss)
        assert main(putting_in) == 0 and gloss in Path(f"story{suffix}").read_text(encoding="utf-8")
    before = everything()
    monkeypatch.setattr(Glosser, "fit", None)  # The refusal comes first.
    for line in f"new.txt --train done.txt -o story{suffix}", "done.txt --check -o review.xlsx":
        assert main(["gloss", *line.split()]) == 1 and "--force" in capsys.readouterr().err
    assert everything() == before


@pytest.mark.parametrize("name", ["a.flextext", "a.eaf", "a.txt", "a.xlsx"])
def test_the_library_replaces_guesses_and_not_analyses(name):
    done = read_igt("done.txt")
    guessed = Glosser().fit(done).predict(unglossed(done))
    for sentences in guessed, guessed[:1], done[:1], done, done:
        write_igt(sentences, name)
    for sentences in guessed, done[:1]:
        with pytest.raises(WouldBeLost, match="would be lost"):
            write_igt(sentences, name)
    with pytest.raises(WouldBeLost):
        write_table(pd.DataFrame({"a": [1]}), name) if name == "a.xlsx" else write_labelled([], name)


@pytest.mark.parametrize("cells", [{"ok": "x"}, {"gloss": "tomcat-PL"}])
def test_any_table_writer_spares_a_corrected_sheet(cells):
    assert main("gloss new.txt --train done.txt -o review.xlsx".split()) == 0
    write_table(read_table("review.xlsx"), shutil.copy("review.xlsx", "untouched.xlsx"))
    EntityGraph(encoder=None).export("untouched.xlsx")
    answer("review.xlsx", **cells)
    with pytest.raises(WouldBeLost):
        EntityGraph(encoder=None).export("review.xlsx")


def test_verdicts_are_kept_and_other_tables_are_overwritten(save):
    review = pd.DataFrame({"name": ["Olso", "Bergn"], "entity": ["Oslo", "Bergen"], "verdict": ""})
    for verdicts in ["", ""], ["yes", ""], ["yes", "no"], ["no", "no"]:
        write_table(review.assign(verdict=verdicts), "review.csv")
    for sheet in "review.csv", save("excel.csv", "name;entity;verdict\nTromsö;Tromsø;yes\n", "cp1252"):
        with pytest.raises(WouldBeLost):
            write_table(review, sheet)
    for outcome in "guilty", "acquitted":
        write_table(pd.DataFrame({"case": [1], "verdict": [outcome]}), "trials.csv")
        write_text("notes.txt", outcome)
    assert read_table("trials.csv")["verdict"].tolist() == ["acquitted"]


def test_a_rerun_keeps_your_files_and_drops_its_own_old_ones(notebook, save):
    mine = notebook("", "(output_folder() / Path('which').read_text()).write_text('made')")
    save("which", "first.txt")
    out = run(mine).folder / "out"
    save(out / "notes" / "mine.txt", "my notes")
    save("which", "second.txt")
    run(mine)
    assert sorted(path.name for path in out.rglob("*.txt")) == ["mine.txt", "second.txt"]
    save(out / "third.txt", "my table")
    save("which", "third.txt")
    with pytest.raises(WouldBeLost, match=r"third\.txt"):
        run(mine)
    assert (out / "third.txt").read_bytes() == b"my table" and (out / "second.txt").exists()


def test_a_record_that_lists_no_files_loses_none(toy, save):
    folder = run(toy, note="made").folder
    record = json.loads((folder / "run.json").read_bytes())
    del record["files"]
    save(folder / "run.json", json.dumps(record))
    for name in "note.txt", "mine.txt":
        save(folder / "out" / name, "my edit")
    for _ in range(2):
        run(toy, note="made")
    kept = [(folder / "out" / name).read_bytes() for name in ("note.txt", "earlier/note.txt", "mine.txt")]
    assert kept == [b"made", b"my edit", b"my edit"]


@pytest.mark.parametrize(
    ("content", "encoding"),
    [("name,entity,verdict\nA,B,,my note\nC,D,yes\n", "utf-8"), ("name\tentity\tverdict\r\nC\tD\tyes\r\n", "utf-16")],
)
def test_answers_count_in_a_sheet_that_cannot_be_read(save, content, encoding):
    with pytest.raises(WouldBeLost):
        write_table(pd.DataFrame({"a": [1]}), save("review.csv", content, encoding))


def test_answers_count_on_any_sheet_of_a_workbook():
    with pd.ExcelWriter("review.xlsx") as book:
        for name, verdict in ("blank", ""), ("copy", "yes"):
            pd.DataFrame({"name": ["Olso"], "entity": "Oslo", "verdict": verdict}).to_excel(book, sheet_name=name)
    with pytest.raises(WouldBeLost):
        write_table(pd.DataFrame({"a": [1]}), "review.xlsx")


def test_analyses_count_in_a_text_that_cannot_be_read(save):
    new = read_igt("new.txt")
    for _ in range(2):
        write_igt(new, "plain.eaf")
    write_igt(read_igt("done.txt"), "plain.eaf")
    tier = "<TIER TIER_ID='x'><ANNOTATION><REF_ANNOTATION ANNOTATION_ID='z' ANNOTATION_REF='y'>"
    tier += "<ANNOTATION_VALUE>cat-PL</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER><LINGUISTIC_TYPE "
    write_igt(new, "odd.eaf")
    save("odd.eaf", Path("odd.eaf").read_text(encoding="utf-8").replace("<LINGUISTIC_TYPE ", tier, 1))
    for path in "odd.eaf", save("wide.txt", DONE, "utf-16"):
        with pytest.raises(WouldBeLost):
            write_igt(new, path)


def test_a_sweep_refuses_before_it_reruns_anything(toy, save):
    save(run(toy).folder / "out/note.txt", "my edit")
    Path(toy).write_bytes(Path(toy).read_bytes().replace(b"A toy", b"The toy"))
    with pytest.raises(WouldBeLost, match="--force"):
        sweep(toy, size=[2, 1])
    assert len(Path("log").read_bytes().splitlines()) == 1


def test_an_edited_failed_notebook_is_kept(toy, save):
    save("break", "")
    assert main(["run", toy]) == 1
    failed = save("runs/toy/default/failed.ipynb", "my debugging")
    Path("break").unlink()
    assert main(["run", toy]) == 0 and failed.read_bytes() == b"my debugging"


@pytest.mark.parametrize("name", ["x.xlsx", "x.csv"])
def test_a_full_disk_names_the_file(name, command):
    shutil.copy(find_file("samples/glossed").path, "long.txt")
    done = subprocess.run(
        [command, "gloss", "long.txt", "--train", "done.txt", "-o", name],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        capture_output=True,
    )
    assert done.stderr.decode() == f"kbnlp: Cannot write {name}: File too large.\n" and not Path(name).exists()
