"""Starting, confining and calling the process in which a student's code runs."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
