"""A notebook of the user's: its parameters and imports, what a sweep reuses, and what publishing leaves for git."""

import json
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbnlp.cli.main import main
from kbnlp.cli.sweep import _axis
from kbnlp.io import bundled
from kbnlp.lab import RunFailed, records, reproduce, run, sweep
from kbnlp.lab.experiments import find_experiment
from kbnlp.lab.parameters import parse_parameters
from kbnlp.lab.paths import without_folders


@pytest.mark.parametrize(
    ("line", "text", "value"),
    [
        ('tags: list[str] = ["a"]', '["x", "y, z"]', ["x", "y, z"]),
        ('tags: List[str] = ["a"]', "[no, 007]", ["no", "007"]),
        ("sizes: list[int] = []", "[1, 2]", [1, 2]),
        ("sizes: list[int] | None = None", "[]", []),
        ("limit: int | None = None", "5", 5),
        ("limit: Optional[int] = 3", "None", None),
        ("limit: int = None", "5", 5),
        ("rate = 1", "0.5", 0.5),
        ("code = 'a'", "007", "007"),
        ("loud = False", "true", True),
        ("sizes = [1]", "[2, '3']", [2, "3"]),
        ("options: dict = {}", '{"a": true}', {"a": True}),
        ("level: Literal[1, 2] = 1", "2", 2),
        ("import os\n%time 1\nwhere = os.getcwd()", "here", "here"),
    ],
)
def test_parameters_as_papermill_users_write_them(line, text, value):
    (parameter,) = parse_parameters(line)
    assert parameter.convert(text) == value


@given(st.lists(st.text(st.characters(codec="utf-8", categories=["L", "N", "P", "Zs"]), max_size=6), max_size=4))
def test_any_list_of_texts_can_be_given_in_brackets(texts):
    (parameter,) = parse_parameters("tags: list[str] = []")
    assert parameter.convert(json.dumps(texts, ensure_ascii=False)) == texts


def test_brackets_in_a_sweep():
    tags, dim = parse_parameters("tags: list[str] = []\ndim: int = 1")
    assert list(map(tags.convert, _axis(tags, '["a", "b"], [c]'))) == [["a", "b"], ["c"]]
    assert list(map(dim.convert, _axis(dim, "[50, 100]"))) == [50, 100]


def test_a_notebook_imports_the_modules_beside_it_and_in_the_working_folder(notebook, save):
    save("analysis/beside.py", "SIZE = 2")
    save("here.py", "SIZE = 3")
    work = "import beside, here\nrecord({'size': beside.SIZE * here.SIZE * (limit or 1) * len(tags) * n}, 0)"
    notebook("limit: int | None = None\ntags: list[str] = []\nn = 2 * 5", work, "analysis/mine.ipynb")
    assert main(["run", "analysis/mine.ipynb", "-p", 'tags=["x", "y"]', "-o", "done"]) == 0
    assert json.loads(Path("done/run.json").read_bytes())["metrics"] == {"size": 120}


@pytest.mark.parametrize("absolute", [False, True])
def test_a_default_that_names_a_file(notebook, save, absolute):
    notes = save("notes/a.txt", "four").parent
    work = "record({'size': n * len(Path(src, 'a.txt').read_text())}, 0)"
    mine = notebook(f"src: Input = {str(notes) if absolute else 'notes'!r}\nn: int = 1", work)
    assert list(sweep(mine, n=[1, 2]).metrics.values()) == [4, 8] and run(mine).metrics == {"size": 4}


def test_a_run_is_reused_only_if_all_that_it_read_is_unchanged(notebook, save):
    files = {"model/deep/weights": "1", "helper.py": "N = 1", "fixed.txt": "1", "letters/a.txt": ""}
    for name, content in files.items():
        save(name, content)
    work = (
        "import helper\nprint(file=open('log', 'a'), flush=True)\n"
        "read = [helper.N, Path(base, 'deep/weights').read_text(), open('fixed.txt').read()]\n"
        "record({'sum': sum(map(int, read)) + len(list(Path('letters').glob('*')))}, 0)"
    )
    mine, sums = notebook("base: str = 'model'", work), []
    changes = [{}, files, {"model/deep/weights": "2"}, {"helper.py": "N = 20"}, {"fixed.txt": "3"}, {"letters/b": ""}]
    for change in changes:
        for name, content in change.items():
            save(name, content)
        sums += sweep(mine, base=["model"]).metrics.values()
    assert sums == [4, 4, 5, 24, 26, 27] and len(Path("log").read_bytes()) == 5


def test_new_shipped_weights_count_as_new_code(save, monkeypatch):
    weights = save("models/names.json", "[1]")
    monkeypatch.setattr(records, "bundled", lambda name: weights.parent if name == "data/models" else bundled(name))
    before = records.code_hash(find_experiment("names"))
    weights.write_bytes(b"[2]")
    assert records.code_hash(find_experiment("names")) != before


@pytest.fixture
def project(tmp_path, monkeypatch, save):
    """A project beside someone's private files. Gives all that git would be offered, as one text."""
    for year in 2025, 2026:
        save(f"ann lee/private_{year}/train", str(year))
    monkeypatch.chdir(save("project/inside.txt", "1").parent)
    subprocess.run(["git", "init", "-q"], check=True)

    def offered():
        names = subprocess.check_output(["git", "ls-files", "-oz", "--exclude-standard", "reports"]).decode()
        assert not subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard", "*/failed*.ipynb"])
        return names + "".join(Path(name).read_text(encoding="utf-8") for name in names.split("\0") if name)

    return offered


WORK = """
from kbnlp.display import plain, say
print(src, Path(src).resolve(), output_folder(), Path.cwd(), __import__("os").__file__)
say(plain(Path(src).resolve()))
(output_folder() / "where.txt").write_text(str(Path(src).resolve()))
if n == 13:
    raise ValueError(f"Bad line in {Path(src).resolve()}")
record({"size": n + int(Path(src).read_text())}, 0)
"""


@pytest.mark.parametrize("start", ["{}/", "../"])
def test_publishing_leaves_no_path_from_outside(project, notebook, tmp_path, start):
    first, second = (start.format(tmp_path) + f"ann lee/private_{year}/train" for year in (2025, 2026))
    mine = notebook(f"src: Input = {first!r}\nn: int = 1", WORK, "project/mine.ipynb")
    run(mine, publish=True)
    swept = sweep(mine, src=[first, second], n=[2, 13], publish=True)
    with pytest.raises(RunFailed, match="runs/mine"):
        run(mine, src=second, n=13, publish=True)
    text = project()
    assert "train" in text and sorted(swept.metrics.values()) == [2027, 2028] and len(swept.record["failures"]) == 2
    assert [word for word in ("ann lee", "private_", "private&", tmp_path.name, "/lib/python") if word in text] == []
    assert not list(Path("reports").rglob("failed*"))
    assert {(each.status, each.details[0]) for each in reproduce()} == {
        ("absent", "needs train, from outside the project")
    }


def test_a_published_run_on_the_projects_own_files_reproduces_after_a_move(project, notebook, tmp_path, monkeypatch):
    mine = notebook("src: Input = ''\nn: int = 1", WORK, "project/mine.ipynb")
    run(mine, src=Path("inside.txt").absolute(), publish=True)
    assert tmp_path.name not in project()
    monkeypatch.chdir(Path.cwd().rename(tmp_path / "moved"))
    assert [each.status for each in reproduce()] == ["same"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("at /Users/ann/notes/a.txt and /usr/b/c.txt.", "at .../a.txt and .../c.txt."),
        (r"C:\Users\ann\a.txt", ".../a.txt"),
        (r"'C:\\Users\\ann\\a.txt'", "'.../a.txt'"),
        ("<td>~/notes/a.txt</td>", "<td>.../a.txt</td>"),
        ("sqlite:////home/ann/a.db \x1b[1m/home/ann/b x\\n/home/ann/c", "sqlite:///.../a.db \x1b[1m.../b x\\n.../c"),
        ("file:///home/ann/a.txt", "file://.../a.txt"),
        *(
            (text, text)
            for text in [
                "and/or",
                "https://example.org/a/b/c",
                "3 / 4 / 5",
                "/ˈfɜːn/",
                "</a></b>",
                "a/b/c",
                "GET /api/v1/users",
            ]
        ),
    ],
)
def test_paths_in_running_text(text, shown):
    assert without_folders(text) == shown


def test_a_parameter_that_names_a_path_of_another_machine():
    assert without_folders("in /cluster/Ann Lee/x.csv", ["/cluster/Ann Lee/x.csv"]) == "in .../x.csv"


def test_a_file_that_is_read_without_python_is_watched_too(notebook, save):
    work = "import os\nrecord({'size': os.path.getsize('a.xml') + os.path.exists('b.txt')}, 0)"
    mine, sizes = notebook("n = 1", work), []
    for name, content in ("a.xml", "1"), ("a.xml", "123"), ("b.txt", ""):
        save(name, content)
        sizes += sweep(mine, n=[1]).metrics.values()
    assert sizes == [1, 3, 4]


def test_a_notebook_that_records_nothing_can_be_swept(notebook):
    assert "2 runs" in sweep(notebook("n = 1", "print(n)"), n=[1, 2]).report.read_text(encoding="utf-8")


def test_each_run_of_a_sweep_starts_clean(notebook):
    work = """import kbnlp, numpy as np
record({"marked": hasattr(kbnlp, "mark"), "drawn": np.random.random()}, 0)
kbnlp.mark = n"""
    path = notebook("n: int = 0", work)
    metrics = sweep(path, n=[1, 2, 3], workers=1).metrics
    assert [metrics[f"n={n}: marked"] for n in (1, 2, 3)] == [0, 0, 0]
    assert len({metrics[f"n={n}: drawn"] for n in (1, 2, 3)}) == 3
