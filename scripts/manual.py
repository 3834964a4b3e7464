"""Build the manual in _docs/: the notebooks under nbs/, and the committed reports."""

import re
import shutil
import subprocess
from pathlib import Path

import nbformat
import yaml

SOURCE = Path("_proc")


def stage(notebook: Path, target: Path) -> None:
    """Copy a notebook without nbdev's directives, its hidden cells or its recorded figures."""
    page = nbformat.read(notebook, as_version=4)
    page.cells = [cell for cell in page.cells if not cell.source.startswith(("#| default_exp", "#| hide"))]
    for cell in page.cells:
        cell.source = cell.source.removeprefix("#| export\n")
        if notebook.parent.name == "nbs":  # The README's links to other files of the repository lead out of the site.
            cell.source = re.sub(r"\[([^\]]+)\]\(\.\./[^)]+\)", r"\1", cell.source)
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("data", {}).get("text/plain") != ""]
    if notebook.parts[0] == "reports":
        heading = {"subtitle": " / ".join(notebook.parts[1:3]), "code-fold": True}
        heading["title"], _, page.cells[0].source = page.cells[0].source.removeprefix("# ").partition("\n")
        page.cells.insert(0, nbformat.v4.new_raw_cell(f"---\n{yaml.safe_dump(heading)}---"))
    target.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(page, target)


def main() -> None:
    shutil.rmtree(SOURCE, ignore_errors=True)
    shutil.copytree("nbs", SOURCE, ignore=shutil.ignore_patterns("*.ipynb", ".*", "experiments", "runs"))
    for notebook in [
        Path("nbs/index.ipynb"),
        *Path("nbs").glob("guides/*.ipynb"),
        *Path("nbs").glob("library/*/*.ipynb"),
    ]:
        stage(notebook, SOURCE / notebook.relative_to("nbs"))
    for report in Path("reports").glob("*/*/report.ipynb"):
        stage(report, SOURCE / report)
    subprocess.run(["quarto", "render", "--quiet"], cwd=SOURCE, check=True)
    shutil.rmtree("_docs", ignore_errors=True)
    (SOURCE / "_site").rename("_docs")
    print("The manual is _docs/index.html")


if __name__ == "__main__":
    main()
