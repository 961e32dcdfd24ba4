"""Handing the terminal over to another Python program."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn


def run_module(module: str, arguments: list[str], **environment: str) -> NoReturn:
    """Become `python -m module`, so that Ctrl+C and the exit status are its own."""
    command = [sys.executable, "-P", "-m", module, *arguments]
    sys.stdout.flush()
    if os.name == "nt":
        signal.signal(signal.SIGINT, lambda number, frame: None)
        sys.exit(subprocess.call(command, env=os.environ | environment))
    os.execve(sys.executable, command, os.environ | environment)


def open_jupyterlab(folder: Path, page: str, arguments: list[str]) -> NoReturn:
    os.chdir(folder)
    # Containers often have only root, whom Jupyter turns away unless asked not to.
    as_root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    # The environment may not be activated, and nbgrader looks for its tools on PATH.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
    options = [f"--LabApp.default_url={page}", *(o for o in as_root if o not in arguments)]
    run_module("jupyterlab", [*options, *arguments], PATH=path)
