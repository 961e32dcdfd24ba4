"""Open the labs in JupyterLab. The first run installs what they need, in .venv beside this file."""

import os
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROJECT = HERE / "pyproject.toml"
VENV = HERE / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# The length of the longest path that the libraries have inside the environment.
DEEPEST_FILE = 160


def install() -> None:
    import tomllib

    # An environment stops working when its folder is moved, or its Python is removed.
    wanted = os.fsencode(HERE) + PROJECT.read_bytes()
    installed = VENV / "installed"
    if PYTHON.exists() and installed.exists() and installed.read_bytes() == wanted:
        return
    require_room_for_long_names()
    print("Installing the course's libraries. This takes a few minutes, the first time only.")
    venv.create(VENV, with_pip=True, clear=True, symlinks=os.name != "nt")
    libraries = tomllib.loads(PROJECT.read_text("utf-8"))["project"]["dependencies"]
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", *libraries]):
        sys.exit("The installation failed, for the reason above. Put that right and try again.")
    link_course_utils()
    installed.write_bytes(wanted)


def require_room_for_long_names() -> None:
    """Windows allows a path 260 characters, unless it has been set to allow more."""
    VENV.mkdir(exist_ok=True)
    trial = VENV / ("x" * DEEPEST_FILE)
    try:
        trial.touch()
    except OSError:
        (VENV / "x").touch()  # If this fails too, the length is not the cause.
        sys.exit(f"This folder's path is too long. Move it to {Path.home()} and try again.")
    trial.unlink()


def link_course_utils() -> None:
    """By a relative path, since Python 3.11 on Windows misreads any accent in a .pth file."""
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(VENV)}))
    (packages / "course.pth").write_text(os.path.relpath(HERE, packages), "ascii")


def copy_labs() -> None:
    """Your notebooks live in work/, so that unpacking a newer handout cannot overwrite them."""
    from course_utils.study.corrections import copy_handout

    copy_handout(HERE / "labs", HERE / "work")


def open_jupyterlab(arguments: list[str]) -> int:
    options = ["--LabApp.default_url=/lab/tree/start.ipynb"]
    # Containers often have only root, whom Jupyter turns away unless asked not to.
    if "--allow-root" not in arguments:
        options.append("--allow-root")
    # Ctrl+C reaches JupyterLab too, which needs time to stop its kernels.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    return subprocess.call([PYTHON, "-m", "jupyterlab", *options, *arguments], cwd=HERE / "work")


if __name__ == "__main__":
    if sys.version_info[:2] < (3, 11):  # noqa: UP036
        sys.exit("The labs need Python 3.11 or later, from python.org.")
    if not PROJECT.exists():
        sys.exit("Unpack the whole zip first, and run the start.py in the unpacked folder.")
    copy_only = sys.argv[1:] == ["--copy-only"]
    try:
        if not copy_only:
            install()
        copy_labs()
        print("Your copies of the labs are in the folder `work`.")
    except OSError as error:
        sys.exit(f"The labs could not be set up: {error}")
    except KeyboardInterrupt:
        sys.exit("Stopped. Run start.py again to finish setting up.")
    sys.exit(0 if copy_only else open_jupyterlab(sys.argv[1:]))
