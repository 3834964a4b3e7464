"""Every command, on the mistakes that anyone makes: one line of cause, a failing status, and nothing written."""

import os
import shutil
from pathlib import Path

import pytest

from kbnlp.cli.main import main
from kbnlp.entities import match_terms
from kbnlp.io import find_file

COMMANDS = {  # each with a sample that it reads, and the suffix that it expects
    "summarize {input}": ("samples/draft", ".txt"),
    "outliers {input} --corpus samples/opinions -o {out}.html": ("samples/draft", ".txt"),
    "outliers samples/draft --corpus {input} -o {out}.csv": ("samples/opinions", ".csv"),
    "tag recognizer {input} -o {out}.csv": ("samples/chemistry", ".txt"),
    "normalize {input} --graph {out}.sqlite --encoder none -o {out}.xlsx": ("samples/new_names", ".csv"),
    "gloss {input} --train samples/glossed -o {out}.xlsx": ("samples/unglossed", ".txt"),
    "gloss samples/unglossed --train {input} -o {out}.flextext": ("samples/glossed", ".txt"),
}
WRITING = [command for command in COMMANDS if "{out}" in command]


@pytest.fixture
def refuses(capsys):
    match_terms({"ANIMAL": ["frog"]}).to_disk("recognizer")

    def refuses(command, source, status=1, out="out/result"):
        before = {path for path in Path().rglob("*") if path.is_file()}
        assert main(command.format(input=source, out=out).split()) == status
        assert {path for path in Path().rglob("*") if path.is_file()} == before
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return refuses


@pytest.mark.parametrize("command", COMMANDS)
def test_an_input_that_is_missing_empty_or_a_picture(command, refuses, save):
    suffix = COMMANDS[command][1]
    assert "missing" in refuses(command, f"missing{suffix}")
    assert "empty" in refuses(command, save(f"empty{suffix}", "").name)
    assert "picture" in refuses(command, save(f"picture{suffix}", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR").name)
    assert "paper" in refuses(command, save("paper.pdf", b"%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\n").name)


@pytest.mark.parametrize("command", WRITING)
def test_an_output_folder_that_cannot_be_written(command, refuses, save):
    save("blocked", "a file where a folder should be")
    assert "blocked" in refuses(command, COMMANDS[command][0], out="blocked/result")
    Path("locked").mkdir(0o555)
    if not os.access("locked", os.W_OK):  # The superuser can write anywhere.
        assert "read-only" in refuses(command, COMMANDS[command][0], out="locked/result")


@pytest.mark.parametrize("command", WRITING[:-1])
def test_ctrl_c_while_writing(command, refuses, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    source = shutil.copy(find_file(COMMANDS[command][0]).path, f"input{COMMANDS[command][1]}")
    monkeypatch.setattr(Path, "replace", interrupt)
    assert "Interrupted" in refuses(command, source, status=130)
