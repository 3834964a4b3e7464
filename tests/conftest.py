import os
import shutil
import signal

import nbformat
import pytest
from hypothesis import settings

from kbnlp.io import find_data_set

os.environ["MPLBACKEND"] = "agg"
# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _with_an_empty_cache(tmp_path_factory):
    os.environ["KBNLP_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def save(tmp_path):
    """Write text or bytes under a name, and give the path."""

    def save(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture(scope="session")
def public():
    """Give back a data set's name, or skip the test if reading it would need a download."""

    def public(name):
        if not find_data_set(name).present:
            pytest.skip(f"{name} is not in KBNLP_DATA")
        return name

    return public


@pytest.fixture(scope="session")
def command():
    return shutil.which("kbnlp")


@pytest.fixture
def toy(tmp_path):
    """A quick experiment. It notes each start in `log`, and stalls for as long as the file `hold` exists."""
    parameters = """
size: int = 1  # how large
rate: float = 0.5
loud: bool = False
kind: Literal["round", "square"] = "round"
source: Input = ""
note: str = ""
seed: int = 0
"""
    work = f"""
with open({str(tmp_path / "log")!r}, "a") as log:
    print(size, seed, os.getpid(), os.getppid(), file=log)
for _ in tracked(iter(lambda: os.path.exists({str(tmp_path / "hold")!r}), False), "Stalling"):
    time.sleep(0.05)
if size == 13 or os.path.exists("break"):
    raise ValueError("unlucky size")
warnings.warn("a warning")
(output_folder() / "note.txt").write_text(note)
say(plain(note))
record({{"score": size + random.Random(seed + size).random() / 10 + float(os.environ.get("DRIFT", 0))}}, tolerance=0.01)
record_timings({{"clock": time.time() % 1000}}) if loud else None
"""
    imports = """
import os, random, time, warnings
from typing import Literal
from kbnlp.display import plain, say, tracked
from kbnlp.lab import Input, output_folder, record, record_timings
"""
    cells = [nbformat.v4.new_markdown_cell("# A toy"), *map(nbformat.v4.new_code_cell, [imports, parameters, work])]
    cells[2].metadata.tags = ["parameters"]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "toy.ipynb")
    return "toy.ipynb"


@pytest.fixture
def notebook(save):
    """Write an experiment of one's own from its parameters and its work, and give its path."""

    def notebook(parameters, work, name="mine.ipynb"):
        imports = "from pathlib import Path\nfrom typing import *\nfrom kbnlp.lab import Input, output_folder, record"
        cells = [nbformat.v4.new_markdown_cell("# Mine"), *map(nbformat.v4.new_code_cell, [imports, parameters, work])]
        cells[2].metadata.tags = ["parameters"]
        return save(name, nbformat.writes(nbformat.v4.new_notebook(cells=cells)))

    return notebook
