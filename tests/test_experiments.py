import ast
from importlib import import_module

import nbformat
import pytest

from kbnlp.io import bundled
from kbnlp.lab import Run, list_experiments, reproduce, run

EXPERIMENTS = list_experiments()
REPORTS = bundled("nbs").parent / "reports"


def private_imports(code):
    """What some code imports from kbnlp that is not in the `_all_` of a package's index or a top-level module."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names if each.name.startswith("kbnlp"))
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("kbnlp"):
            module = import_module(node.module)
            public = module.__all__ if hasattr(module, "__path__") or node.module.count(".") == 1 else []
            yield from (f"{node.module}.{each.name}" for each in node.names if each.name not in public)


def test_private_imports_are_noticed():
    code = "import kbnlp.stats.shape\nfrom kbnlp.stats import mardia, shape\nfrom kbnlp.stats.shape import kurtosis"
    assert list(private_imports(code)) == ["kbnlp.stats.shape", "kbnlp.stats.shape", "kbnlp.stats.shape.kurtosis"]


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_an_experiment_imports_public_names_only(name):
    cells = nbformat.reads(EXPERIMENTS[name].notebook, 4).cells
    assert list(private_imports("\n".join(cell.source for cell in cells if cell.cell_type == "code"))) == []


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_an_experiment_runs_on_its_defaults(name):
    report = REPORTS / name / "default"
    if report.exists():
        assert Run.open(report).record["parameters"] == EXPERIMENTS[name].resolve({})
        (result,) = reproduce(report)
        assert result.status == "same", result.details
    else:
        assert run(name).metrics
