"""Build environment.yml in a folder, on a machine that has Python but no conda.

py-rattler, conda's solver as a library, does the work. The Makefile installs it in a virtual environment of its own.
"""

import asyncio
import subprocess
import sys
from pathlib import Path

import yaml
from rattler import Gateway, VirtualPackage, install, solve

# The model is only data. Its package asks for conda-forge's spaCy, which has no build for this Python.
MODEL = "spacy-model-en_core_web_sm=3.8.0"


async def build(prefix: Path) -> None:
    environment = yaml.safe_load(Path("environment.yml").read_text(encoding="utf-8"))
    *conda_packages, from_pip = environment["dependencies"]
    channels = [channel for channel in environment["channels"] if channel != "nodefaults"]
    records = await solve(channels, conda_packages, virtual_packages=VirtualPackage.detect())
    (models,) = await Gateway().query(channels, ["noarch"], [MODEL], recursive=False)
    await install([*records, models[-1]], target_prefix=prefix, show_progress=sys.stderr.isatty())
    requirements = [word for line in from_pip["pip"] for word in line.split()]
    pip = [str(prefix / "bin" / "python"), "-s", "-m", "pip", "install", "--quiet", "--root-user-action=ignore"]
    subprocess.run([*pip, *requirements], check=True)
    subprocess.run([pip[0], "-m", "compileall", "-qq", "-j0", str(prefix / "lib" / "python3.14")], check=False)


if __name__ == "__main__":
    asyncio.run(build(Path(sys.argv[1]).resolve()))
