import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_wheel_runs_an_experiment_from_any_folder(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall("site")
    code = (
        "import kbnlp.cli.main as cli; print(cli.__file__); cli.main('run word_vectors -p corpus=gensim/news'.split())"
    )
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    printed = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, check=True).stdout
    assert printed.startswith(bytes(tmp_path / "site")) and list(Path("runs/word_vectors").glob("*/report.html"))


def test_plain_papermill_runs_an_experiment():
    notebook = ROOT / "nbs/experiments/word_vectors.ipynb"
    subprocess.run(["papermill", notebook, "done.ipynb", "-p", "corpus", "gensim/news", "-p", "dim", "8"], check=True)
    assert Path("runs/interactive/vectors.bin").read_bytes().split(b"\n")[0].endswith(b" 8")
