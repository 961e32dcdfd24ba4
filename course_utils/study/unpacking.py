"""What a standalone notebook's set-up cell runs, on a machine that has nothing else of ours."""

import atexit
import os
import shutil
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

LIBRARIES = ("numpy", "pandas", "scipy", "statsmodels", "matplotlib", "seaborn", "ipywidgets")


def set_up(package: dict[str, bytes], lab_files: dict[str, bytes]) -> None:
    # The grader removes this cell, but an answer may `%run` another lab's notebook.
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        return
    # Problems are printed, since a traceback would quote the whole of the packed cell.
    if sys.version_info[:2] < (3, 11):  # noqa: UP036
        print("This lab needs Python 3.11 or later. Choose a newer kernel, or open it in Colab.")
        return
    try:
        _provide(package)
        kept = _add_missing(Path.cwd(), lab_files)
    except OSError as error:
        print(f"Set-up failed: {error}. Move this notebook to a folder of its own, and try again.")
        return
    for name in kept:
        print(f"Your own {name} was kept. To get the lab's, rename yours and run this again.")
    if missing := " ".join(name for name in LIBRARIES if not find_spec(name)):
        print(f"Some libraries are missing. Run this in a new cell: %pip install {missing}")
        return
    print("Ready. Go on to the next cell.")


def _provide(package: dict[str, bytes]) -> None:
    """Until the kernel stops, `course_utils` is this copy, whatever is installed."""
    folder = tempfile.mkdtemp(prefix="course-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    _add_missing(Path(folder), package)
    sys.path.insert(0, folder)
    for module in list(sys.modules):
        if module.partition(".")[0] == "course_utils":
            del sys.modules[module]


def _add_missing(folder: Path, files: dict[str, bytes]) -> list[str]:
    """Return the names of the files that were there already, with other contents."""
    for name, content in files.items():
        path = folder / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    return [name for name, content in files.items() if (folder / name).read_bytes() != content]
