"""The index of the committed reports: reports/README.md, and the manual's gallery."""

import base64
import json
import re
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import quote

from kbnlp.lab.experiments import find_experiment
from kbnlp.lab.records import Run
from kbnlp.lab.reproduction import find_reports

INTRODUCTION = """\
Each report is an executed notebook, with a `run.json` beside it that holds its parameters and all its figures.
`kbnlp reproduce` reruns them. Those on the defaults use small samples: they show how a job works, not how well."""
HEADLINES = {  # patterns for the names of each experiment's main figures; the first that fits any is used
    "entities": [r"^(crossner_politics|ncbi_disease): ", r"^(matching|recognizer): F1"],
    "forgetting": [r"^updated.*F1$"],
    "glossing": [r"^(Glosser|most frequent|seq2seq|Glosser, morphs given): words"],
    "knowledge_base": [r"^F1 with ids|^parent|new entities$"],
    "names": [r"^(no )?list, suppliers, (kbnlp|TF-IDF): F1", r"F1"],
    "normality": [r"share past"],
    "outliers": [r"^document, (likelihood|cosine)"],
    "speed": [r"times faster"],
}


def _text(value: Any) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def settings(run: Run) -> str:
    """What a sweep varied, and the first things that a run changed from the defaults."""
    grid = run.record.get("grid", {})
    fixed = run.record["parameters"] | {name: values[0] for name, values in grid.items() if len(values) == 1}
    changed = find_experiment(run.record["experiment"]).changed(fixed)
    parts = [f"`{name}={_text(value)}`" for name, value in changed.items() if value not in ("", [])][:3]
    if varied := [name for name, values in grid.items() if len(values) > 1]:
        parts.insert(0, f"Swept over {' and '.join(varied)}")
    return ", ".join(parts) or "The defaults"


def headlines(run: Run, count: int = 4) -> list[str]:
    """A run's main figures, or their ranges in a sweep."""
    experiment, figures = run.record["experiment"], dict[str, list[float]]()
    for name, value in run.record["timings" if experiment == "speed" else "metrics"].items():
        if value is not None:
            figures.setdefault(name.partition(": ")[2] if "grid" in run.record else name, []).append(value)
    fitting = ([name for name in figures if re.search(pattern, name)] for pattern in HEADLINES.get(experiment, []))
    lines = []
    for name in next(filter(None, fitting), list(figures))[:count]:
        ends = dict.fromkeys(
            f"{end:,.0f}" if abs(end) >= 100 else f"{end:.3g}" for end in (min(figures[name]), max(figures[name]))
        )
        lines.append(f"{name} **{' to '.join(ends)}**")
    return lines


def first_plot(run: Run) -> str | None:
    """The first picture in a report, in base 64."""
    cells = json.loads(run.report.read_text(encoding="utf-8"))["cells"]
    pictures = (output.get("data", {}).get("image/png") for cell in cells for output in cell.get("outputs", []))
    return next(("".join(each) for each in pictures if each), None)


def by_experiment() -> list[tuple[str, list[Run]]]:
    """A heading for each experiment, and its reports."""
    groups = groupby(find_reports(["reports"]), lambda run: run.record["experiment"])
    return [(f"## `{name}`: {find_experiment(name).title}", list(runs)) for name, runs in groups]


def link(run: Run) -> str:
    return f"[{settings(run)}]({quote(run.report.relative_to('reports').as_posix(), safe='/=,+')})"


def write_picture() -> None:
    """The README's picture is the first plot of the report on Tsez."""
    run = Run.open(next(Path("reports/glossing").glob("train=tsez*")))
    Path("nbs/glossing.png").write_bytes(base64.b64decode(first_plot(run) or ""))


def write_index() -> None:
    lines = ["<!-- Written by `make refresh`. -->", "", "# Reports", "", INTRODUCTION]
    for heading, runs in by_experiment():
        lines += ["", heading, "", "| Report | Main figures |", "|---|---|"]
        lines += [f"| {link(run)} | {'<br>'.join(headlines(run))} |" for run in runs]
    Path("reports/README.md").write_text("\n".join(lines) + "\n", encoding="utf-8")
