"""An auto-graded course on linear regression."""

from enum import StrEnum


# It is here because students get only this file and lab/, and records must load without NumPy.
class Status(StrEnum):
    """What became of an answer, under `check` or in grading."""

    RIGHT = "right"
    NOT_STARTED = "not started"
    MISTAKE = "mistake"
    WRONG = "wrong"
    ERROR = "error"
    STOPPED = "stopped"
    UNMARKED = "unmarked"
