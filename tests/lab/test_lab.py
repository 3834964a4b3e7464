import json
import os
import pty
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from distributed import Client

from kbnlp.cli.main import main
from kbnlp.lab import Run, RunFailed, list_experiments, reproduce, run, sweep


def starts():
    """The size, seed, kernel and kernel's parent of each run of the toy so far."""
    return (
        [list(map(int, line.split())) for line in Path("log").read_bytes().splitlines()] if Path("log").exists() else []
    )


def wait_for(condition):
    deadline = time.monotonic() + 45
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def gone(pid):
    return not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != "failed.ipynb"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run toy.ipynb -p sise=2", "Did you mean 'size'"),
        ("run toy.ipynb -p size=2.5", "size must be a whole number"),
        ("run toy.ipynb -p rate=nan", "rate must be a number"),
        ("run toy.ipynb -p loud=maybe", "true or false"),
        ("run toy.ipynb -p kind=rond", "Did you mean 'round'"),
        ("run toy.ipynb -p source=nowhere.txt", "nowhere.txt"),
        ("run toy.ipynb -p size", "NAME=VALUE"),
        ("run toy.ipynb -o toy.ipynb", "is a file"),
        ("run word_vector", "Did you mean 'word_vectors'"),
        ("sweep toy.ipynb -p size=1,x", "size must be a whole number"),
        ("sweep toy.ipynb -p size=1,2 --seeds 9999", "19,998 runs"),
        ("reproduce", "no report"),
    ],
)
def test_mistakes_fail_before_any_work(toy, capsys, arguments, message):
    assert main(arguments.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line and not starts() and not Path("runs").exists()


def test_listing_imports_nothing_heavy():
    code = "import sys; from kbnlp.cli.main import main; main(['list']); print(*sys.modules)"
    words = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.decode().split()
    assert "dim=100" in words and not {"numpy", "papermill", "nbformat", "spacy", "gensim"} & set(words)


def test_every_parameter_is_explained():
    assert all(each.about for experiment in list_experiments().values() for each in experiment.parameters.values())


def test_reports_are_identical_and_hold_no_absolute_path(save, tmp_path, monkeypatch):
    corpus = save("elsewhere/corpus.txt", "\n".join(f"w{n % 31} v{n % 17} u{n % 7}" for n in range(3000)))
    monkeypatch.chdir(save("project/random.py", "raise SystemExit").parent)
    first, second = (run("word_vectors", corpus=corpus, dim=8, output=name) for name in "ab")
    assert first.report.read_bytes() == second.report.read_bytes()
    assert str(tmp_path).encode() not in first.report.read_bytes() and b"image/png" in first.report.read_bytes()
    assert {path.name for path in first.folder.rglob("*")} == {
        "report.ipynb",
        "report.html",
        "run.json",
        "out",
        "vectors.bin",
    }


def test_different_runs_never_overwrite_each_other(toy, save):
    save("a.txt", "one")
    save("mine/thesis.txt", "years of work")
    first = run(toy, source="a.txt", output="mine")
    before = contents(first.folder)
    save("a.txt", "two")
    second = run(toy, source="a.txt", output="mine")
    assert first.folder == Path("mine") == second.folder.parent and before.items() <= contents(first.folder).items()


def test_an_edited_default_makes_a_different_run(toy):
    first = run(toy)
    Path(toy).write_bytes(Path(toy).read_bytes().replace(b"int = 1", b"int = 5"))
    assert run(toy).folder != first.folder and Run.open(first.folder).record["parameters"]["size"] == 1


def test_text_stays_text_and_timings_stay_apart(toy):
    note = '<script>"{x}\\n\n$a$'
    done = run(toy, note=note, loud=True)
    assert (done.folder / "out/note.txt").read_text(encoding="utf-8") == note
    assert b"<script" not in (done.folder / "report.html").read_bytes()
    assert b"stderr" not in done.report.read_bytes()
    assert list(done.metrics) == ["score"] and "clock" in done.record["timings"]


def test_a_failure_leaves_the_earlier_report(toy, save):
    folder = run(toy).folder
    before = contents(folder)
    save("break", "")
    with pytest.raises(RunFailed, match=r"^unlucky size\n.*runs/toy/default/failed\.ipynb$"):
        run(toy)
    assert contents(folder) == before and b"Traceback" in (folder / "failed.ipynb").read_bytes()


def test_progress_reaches_the_terminal_and_not_the_report(toy, save, command):
    quiet = run(toy, output="quiet").report.read_bytes()
    save("hold", "")
    terminal, other_end = pty.openpty()
    process = subprocess.Popen([command, "run", toy], stderr=other_end)
    os.close(other_end)
    seen = b""
    while b"Stalling" not in seen:
        seen += os.read(terminal, 999)
    Path("hold").unlink()
    assert process.wait(60) == 0 and Path("runs/toy/default/report.ipynb").read_bytes() == quiet


@pytest.mark.parametrize("verb", ["run", "sweep"])
def test_ctrl_c_stops_the_kernel_and_keeps_the_earlier_report(toy, save, command, verb):
    folder = run(toy, size=2).folder
    before = contents(folder)
    save("hold", "")
    options = ["size=2"] if verb == "run" else ["size=2,3", "--workers", "1"]  # So no second kernel is half started.
    process = subprocess.Popen([command, verb, toy, "-p", *options], stderr=subprocess.PIPE)
    wait_for(lambda: len(starts()) == 2)
    process.send_signal(signal.SIGINT)
    lines = process.communicate(timeout=60)[1].decode().splitlines()
    assert process.returncode == 130 and len(lines) == 1 and ("failed.ipynb" in lines[0]) == (verb == "run")
    assert contents(folder) == before and not list(Path().rglob(".kbnlp*"))
    wait_for(lambda: gone(starts()[1][2]))


def test_reproduce(toy, save, monkeypatch, capsys):
    run(toy, source=save("a.txt", "one"), loud=True, publish=True)
    assert [result.status for result in reproduce()] == ["same"]
    monkeypatch.setenv("DRIFT", "0.02")
    assert main(["reproduce"]) == 1 and "score was" in capsys.readouterr().out
    Path("a.txt").unlink()
    assert main(["reproduce"]) == 0 and "needs a.txt" in capsys.readouterr().out


def test_a_sweep_skips_what_is_done_and_survives_a_failure(toy):
    run(toy)
    done = sweep(toy, size=[1, 2, 13], seeds=2)
    assert sorted(start[:2] for start in starts()) == [[size, seed] for size in (1, 2, 13) for seed in (0, 1)]
    assert len(done.metrics) == 4 and set(done.record["failures"].values()) == {"unlucky size"}
    report = done.report.read_text(encoding="utf-8")
    assert all(text in report for text in ["±", "pvalue", "image/png", "unlucky size"])


def test_a_sweep_reproduces(toy):
    assert [result.status for result in reproduce(sweep(toy, size=[1, 2], note="x", output="mine").report)] == ["same"]
    assert len(starts()) == 4


@pytest.fixture
def cluster(save, tmp_path):
    """A scheduler's address and its two workers, each in a folder of its own."""

    def start(module, *arguments):
        folder = save(f"elsewhere/{len(processes)}/.keep", "").parent
        where = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        line = [sys.executable, "-m", f"distributed.cli.{module}", *where, "--scheduler-file", described, *arguments]
        processes.append(subprocess.Popen(line, cwd=folder))

    processes, described = [], tmp_path / "cluster.json"
    try:
        start("dask_scheduler", "--port", "0")
        for _ in range(2):
            start("dask_worker", "--nthreads", "1", "--no-nanny")
        wait_for(lambda: described.exists() and described.read_bytes().endswith(b"}"))
        yield json.loads(described.read_bytes())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()


def test_a_sweep_on_a_cluster_survives_a_killed_worker(toy, save, command, cluster):
    address, workers = cluster
    save("hold", "")
    save("input.txt", "found by the workers too")
    options = f"-p size=1,2,3 -p source=input.txt -p note=back --scheduler {address} -o mine"
    sweeping = subprocess.Popen([command, "sweep", toy, *options.split()])
    wait_for(lambda: len(starts()) == 2)
    assert {start[3] for start in starts()} == {worker.pid for worker in workers}
    workers[0].kill()
    Path("hold").unlink()
    assert sweeping.wait(120) == 0
    assert len(starts()) == 4 and len(json.loads(Path("mine/run.json").read_bytes())["metrics"]) == 3
    assert [path.read_bytes() for path in Path("mine/runs").glob("*/out/note.txt")] == [b"back"] * 3


@pytest.mark.filterwarnings("ignore:The cluster has no worker")
def test_a_sweep_says_when_its_last_worker_dies_and_keeps_what_is_done(notebook, cluster, monkeypatch):
    monkeypatch.setattr("kbnlp.lab.cluster.PATIENCE", 1)
    address, workers = cluster
    work = f"""import os, time
while n == 2 and not list(Path({str(Path.cwd())!r}).glob("runs/mine/*/run.json")):
    time.sleep(0.1)
for pid in {[worker.pid for worker in workers]} * (n == 2):
    os.kill(pid, 9) if pid != os.getppid() else None
os.kill(os.getppid(), 9) if n == 2 else record({{"n": n}}, 0)"""
    with Client(address) as client:
        client.wait_for_workers(2)
    with pytest.raises(OSError, match="last worker has died"):
        sweep(notebook("n: int = 1", work), n=[1, 2], scheduler=address)
    assert Run.open("runs/mine/default").metrics == {"n": 1}


@pytest.mark.parametrize("start", [run, sweep])
def test_what_a_notebook_leaves_running_is_stopped(notebook, start):
    start(notebook("n: int = 0", "import os\nos.system('sleep 99 >/dev/null 2>&1 & echo $! > pid')"), n=1)
    wait_for(lambda: gone(int(Path("pid").read_bytes())))


@pytest.mark.parametrize("start", [run, sweep])
def test_a_reports_command_gives_the_same_run(toy, start):
    done = start(toy, note='a, "b" $c', size=2 if start is run else [1, 2])
    command = json.loads(done.report.read_bytes())["cells"][-1]["source"][-1]
    shutil.rmtree("runs")
    assert main(shlex.split(command)[1:]) == 0 and Run.open(done.folder).record["identity"] == done.record["identity"]
