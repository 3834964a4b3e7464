"""Build the manual in _docs/, from the notebooks under nbs/ and the committed reports, and check its links."""

import base64
import re
import shutil
import subprocess
import sys
from html import unescape
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import yaml
from report_index import INTRODUCTION, by_experiment, first_plot, headlines, link, settings

SOURCE, SITE = Path("_proc"), Path("_docs")
LEFT_OUT = ("#| default_exp", "#| hide", "#| export\nfrom __future__")
FOLDED = "#| code-fold: true\n#| code-summary: Imports and constants\n"


def stage(notebook: Path, target: Path, heading: dict[str, object] | None = None) -> None:
    """Copy a notebook without nbdev's directives or its recorded figures, and with its title as front matter."""
    page = nbformat.read(notebook, as_version=4)
    page.cells = [cell for cell in page.cells if not cell.source.startswith(LEFT_OUT)]
    for cell in page.cells:
        only_imports = re.match(r"#\| export\n(from|import) ", cell.source) and "\ndef " not in cell.source
        cell.source = cell.source.replace("#| export\n", FOLDED if only_imports else "").replace("```console", "```sh")
        if notebook.parent.name == "nbs":  # The README's links to other files of the repository lead out of the site.
            cell.source = cell.source.replace("../reports/README.md", "reports/index.md")
            cell.source = re.sub(r"\[([^\]]+)\]\(\.\./[^)]+\)", r"\1", cell.source)
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("data", {}).get("text/plain") != ""]
    title, _, page.cells[0].source = page.cells[0].source.removeprefix("# ").partition("\n")
    front = yaml.safe_dump({"title": title, **(heading or {})})
    page.cells.insert(0, nbformat.v4.new_raw_cell(f"---\n{front}---"))
    target.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(page, target)


def stage_reports() -> None:
    """Each report, and a gallery with its first picture and figures."""
    lines = ["---", "title: Reports", "---", "", INTRODUCTION]
    for heading, runs in by_experiment():
        lines += ["", heading, "", "::: {.grid}"]
        for run in runs:
            stage(run.report, SOURCE / run.report, {"subtitle": settings(run), "code-fold": True})
            card = [link(run), "<br>".join(headlines(run))]
            if picture := first_plot(run):
                name = f"{run.record['identity'][:12]}.png"
                (SOURCE / "reports" / name).write_bytes(base64.b64decode(picture))
                card.insert(0, f'![]({name}){{fig-alt="The first plot" style="max-height: 13em"}}')
            lines += ["", "::: {.g-col-12 .g-col-md-6 .small}", "\n\n".join(card), ":::"]
        lines += ["", ":::"]
    (SOURCE / "reports/index.md").write_text("\n".join(lines) + "\n", encoding="utf-8")


def broken_links(site: Path) -> list[str]:
    """Each link or picture that leads to no page, file or heading of the site."""
    pages = {path.resolve(): path.read_text(encoding="utf-8") for path in site.rglob("*.html")}
    broken = []
    for path, page in pages.items():
        for address in set(re.findall(r'<(?:a|img)\b[^>]*\s(?:href|src)="([^"]+)"', page)):
            parts = urlsplit(unescape(address))
            target = (path.parent / unquote(parts.path)).resolve() if parts.path else path
            heading = not parts.fragment or f'id="{unquote(parts.fragment)}"' in pages.get(target, "")
            if not parts.scheme and not (target.exists() and target.suffix != ".ipynb" and heading):
                broken.append(f"{path.relative_to(site.resolve())}: {address}")
    return sorted(broken)


def drop_widget_scripts(site: Path) -> None:
    """Quarto has any page with an HTML output fetch RequireJS and jQuery, which only widgets would need."""
    scripts = re.compile(
        r"""<script src="https:[^"]*(?:require|jquery)\.min\.js"[^>]*></script>"""
        r"|<script[^>]*>define\('jquery'[^<]*</script>"
    )
    for path in site.rglob("*.html"):
        path.write_text(scripts.sub("", path.read_text(encoding="utf-8")), encoding="utf-8")


def outside_requests(site: Path) -> list[str]:
    """Each script, style, font or picture that a page would load from another host."""
    loads = re.compile(
        r"""(?:<(?:script|img|link|iframe)\b[^>]*\s(?:href|src)=|@import\s*(?:url\()?|url\()"""
        r"""["']?((?:https?:)?//[^"')\s]+)"""
    )
    files = [*site.rglob("*.html"), *site.rglob("*.css")]
    return sorted({address for path in files for address in loads.findall(path.read_text(encoding="utf-8"))})


def main() -> int:
    shutil.rmtree(SOURCE, ignore_errors=True)
    shutil.copytree("nbs", SOURCE, ignore=shutil.ignore_patterns("*.ipynb", ".*", "experiments", "runs"))
    for pattern in "index.ipynb", "guides/*.ipynb", "library/**/*.ipynb":
        for notebook in Path("nbs").glob(pattern):
            stage(notebook, SOURCE / notebook.relative_to("nbs"))
    stage_reports()
    subprocess.run(["quarto", "render", "--quiet"], cwd=SOURCE, check=True)
    shutil.rmtree(SITE, ignore_errors=True)
    (SOURCE / "_site").rename(SITE)
    drop_widget_scripts(SITE)
    for each in (broken := broken_links(SITE)):
        print(f"Broken link in {each}")
    for each in (outside := outside_requests(SITE)):
        print(f"A page would load {each}")
    print(f"The manual is {SITE / 'index.html'}")
    return bool(broken or outside)


if __name__ == "__main__":
    sys.exit(main())
