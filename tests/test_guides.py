import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest

from kbnlp.corpus import read_corpus
from kbnlp.io import bundled

PAGES = [bundled("nbs/index.ipynb"), *sorted(bundled("nbs/guides").glob("*.ipynb"))]


def blocks(page):
    prose = "\n".join(cell.source for cell in nbformat.read(page, 4).cells if cell.cell_type == "markdown")
    return re.findall(r"^```(sh|python)\n(.*?)^```", prose, re.MULTILINE | re.DOTALL)


@pytest.fixture
def users_files(save):
    """The files that the guides suppose their reader has."""
    stories = [story.text for story in read_corpus("gensim/news")]
    for number, story in enumerate(stories):
        save(f"notes/{number}.txt", story)
    fields = ["Sport" if "Test" in story or "match" in story else "Politics" for story in stories]
    pd.DataFrame({"Abstract": stories, "Field": fields}).to_csv("studies.csv", sep=";", index=False)
    for sample in bundled("data/samples").iterdir():
        shutil.copy(sample, sample.name)
    Path("opinions.csv").rename("reviews.csv")
    save("suppliers.csv", "Supplier,Paid\nBrindle Freight Ltd,12\nBRINDLE FREIGHT,30\n")
    save("people.csv", "Name,Postcode,Date of birth\nAnsel Pardew,BR1 2AB,1970-01-02\nA. Pardew,BR1 2AB,1970-01-02\n")


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.stem)
def test_the_commands_in_a_guide_work(page, users_files):
    code = [
        text if language == "python" else f"subprocess.run(['bash', '-ec', {text!r}], check=True)"
        for language, text in blocks(page)
    ]
    done = subprocess.run([sys.executable, "-c", "\n".join(["import subprocess", *code])], capture_output=True)
    assert (done.returncode, done.stderr.decode()) == (0, "")
