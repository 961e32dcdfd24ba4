"""An auto-graded course on linear regression.

These names are here because both `lab`, which students get, and code that must load without NumPy
need them.
"""

from enum import StrEnum

CHECKS_FILE = "checks.json"
SOLUTIONS_FILE = ".solutions.json"
# In self-study, the hidden tests of the questions that `checks.json` judges only by their form.
TESTS_FILE = ".tests.json"


class Status(StrEnum):
    """What became of an answer, under `check` or in grading."""

    RIGHT = "right"
    NOT_STARTED = "not started"
    MISTAKE = "mistake"
    WRONG = "wrong"
    ERROR = "error"
    STOPPED = "stopped"
    UNMARKED = "unmarked"
