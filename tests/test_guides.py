import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from kbnlp.cli.main import main
from kbnlp.corpus import read_corpus
from kbnlp.io import bundled
from kbnlp.lab import run
from kbnlp.lab.kernel import CellFailed, execute

GUIDES = [path.stem for path in sorted(bundled("nbs/guides").glob("*.ipynb")) if '"code"' in path.read_text("utf-8")]


@pytest.mark.parametrize("guide", GUIDES)
def test_a_copy_of_a_guide_runs(guide, capsys):
    assert main(["new", "mine.ipynb", "--from", f"guides/{guide}"]) == 0
    execute(nbformat.read("mine.ipynb", 4), progress=False)
    assert capsys.readouterr().err == "" and list(Path(f"runs/{guide}-1").iterdir())


def test_the_readmes_examples_work(save):
    for number, story in enumerate(read_corpus("gensim/news")):
        save(f"notes/{number}.txt", story.text)
    shutil.copytree(bundled("data/samples"), ".", dirs_exist_ok=True)
    blocks = re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", bundled("README.md").read_text("utf-8"))
    assert {language for language, _ in blocks} == {"sh", "python"}
    for language, code in blocks:
        done = subprocess.run(
            ["bash", "-ec", code] if language == "sh" else [sys.executable, "-c", code], capture_output=True
        )
        assert (done.returncode, done.stderr.decode()) == (0, "")


def test_a_blank_experiment_runs_and_is_never_replaced(capsys):
    assert main(["new", "mine.ipynb"]) == 0
    assert run("mine.ipynb", corpus="samples/draft").metrics["longest"] > 10
    before = Path("mine.ipynb").read_bytes()
    assert main(["new", "mine.ipynb", "--from", "summaries"]) == 1 and Path("mine.ipynb").read_bytes() == before
    assert main(["new", "other.ipynb", "--from", "sumaries"]) == 1 and "Did you mean" in capsys.readouterr().err


def test_a_variable_stays_one_argument_and_a_failed_command_stops_the_notebook(save):
    name = save("my draft; 'new'.txt", "Ferns spread by spores.").name
    cells = ["%load_ext kbnlp.cli.magic", f"draft = {name!r}", "%kbnlp summarize {draft}", "%kbnlp summarize absent"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    with pytest.raises(CellFailed, match="command failed"):
        execute(notebook, progress=False)
    assert notebook.cells[2].outputs[0].text.endswith("Ferns spread by spores.\n")
