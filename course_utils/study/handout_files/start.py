"""Open the labs in JupyterLab. The first run installs what they need, in .venv beside this file."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
VENV = HERE / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install() -> None:
    # The path is included because an environment stops working when its folder is moved.
    wanted = os.fsencode(HERE) + (HERE / "pyproject.toml").read_bytes()
    installed = VENV / "installed"
    if not installed.exists() or installed.read_bytes() != wanted:
        print("Installing the course's libraries. This takes a few minutes, the first time only.")
        venv.create(VENV, with_pip=True, clear=True, symlinks=os.name != "nt")
        if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", HERE]):
            sys.exit("The installation failed. Check your internet connection and try again.")
        installed.write_bytes(wanted)


def copy_labs() -> None:
    """Your notebooks live in work/, so that unpacking a newer handout cannot overwrite them."""
    for original in filter(Path.is_file, (HERE / "labs").rglob("*")):
        copy = HERE / "work" / original.relative_to(HERE / "labs")
        if copy.name in ("checks.json", "start.ipynb") or not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, copy)


if __name__ == "__main__":
    if sys.version_info[:2] < (3, 11):  # noqa: UP036
        sys.exit("The labs need Python 3.11 or later, from python.org.")
    install()
    copy_labs()
    page = "--LabApp.default_url=/lab/tree/start.ipynb"
    try:
        sys.exit(
            subprocess.call([PYTHON, "-m", "jupyterlab", page, *sys.argv[1:]], cwd=HERE / "work")
        )
    except KeyboardInterrupt:
        sys.exit()
