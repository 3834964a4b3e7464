"""Keep the notebooks, the exported package, the README and the index of reports in step.

`refresh [NOTEBOOK]...` exports the library, reruns the named notebooks in place and cleans them.
`check` fails if exporting and cleaning change anything.
"""

import re
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from nbdev.clean import nbdev_clean
from nbdev.doclinks import nbdev_export


def export() -> None:
    """Write the package afresh. nbdev would leave a module behind when its notebook is moved, so those go first."""
    for module in set(Path("kbnlp").rglob("*.py")) - {Path("kbnlp/__init__.py"), Path("kbnlp/_modidx.py")}:
        name = "index" if module.stem == "__init__" else module.stem
        if not Path("nbs/library", *module.parts[1:-1], f"{name}.ipynb").exists():
            module.unlink()
    for folder in sorted(Path("kbnlp").glob("[!_]*/**/"), reverse=True):
        if folder.name != "__pycache__" and folder.exists() and not any(folder.rglob("*.py")):
            shutil.rmtree(folder)
    nbdev_export.__wrapped__()


def write_readme() -> None:
    """The README is the prose of nbs/index.ipynb, with its links made to start from the top folder."""
    prose = "\n\n".join(cell.source for cell in nbformat.read("nbs/index.ipynb", as_version=4).cells)
    prose = re.sub(r"\]\((?!https?:|#)", "](nbs/", prose).replace("](nbs/../", "](")
    Path("README.md").write_text(f"<!-- Written from nbs/index.ipynb. -->\n\n{prose}\n", encoding="utf-8")


def rerun(path: str) -> bool:
    """Update a notebook's outputs, and say whether it ran to its end."""
    from kbnlp.lab.kernel import CellFailed, execute

    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        try:
            execute(notebook, cwd=Path(folder), progress=False)
        except CellFailed as error:
            print(f"{path}: {error}\n{error.source}")
            return False
    nbformat.write(notebook, path)
    print(f"ran {path}")
    return True


def refresh(paths: list[str]) -> bool:
    export()
    with ThreadPoolExecutor(2) as pool:
        passed = all(list(pool.map(rerun, paths)))
    nbdev_clean.__wrapped__()
    write_readme()
    from report_index import write_index, write_picture  # They import the package, which was only now exported.

    write_picture()
    write_index()
    return passed


def check() -> bool:
    def contents() -> set[tuple[Path, bytes]]:
        return {
            (path, path.read_bytes())
            for path in [
                Path("README.md"),
                *Path("reports").glob("*.md"),
                *Path("kbnlp").rglob("*.py"),
                *Path("nbs").rglob("*.ipynb"),
            ]
        }

    before = contents()
    refresh([])
    changed = sorted({path for path, _ in before ^ contents()})
    for path in changed:
        print(f"{path} was out of date; commit it as it is now")
    return not changed


if __name__ == "__main__":
    sys.exit(not (check() if sys.argv[1] == "check" else refresh(sys.argv[2:])))
