"""The one call that a hidden test makes."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from course_utils.exercises.exercise import Exercise
from course_utils.lab.checks import verdict_card


@dataclass
class StandIn:
    """Takes the place of a student's function when the grader reads a hidden test."""

    exercise: Exercise | None = None


@cache
def declared() -> dict[str, Exercise]:
    """Every exercise in this package's `lab*` modules, by name."""
    modules = [
        importlib.import_module(f"{__package__}.{module.name}")
        for module in pkgutil.iter_modules([str(Path(__file__).parent)])
        if module.name.startswith("lab")
    ]
    values = (value for module in modules for value in vars(module).values())
    return {value.name: value for value in values if isinstance(value, Exercise)}


def grade(function: Callable[..., Any] | StandIn, against: Callable[..., Any] | Exercise) -> None:
    """Judge `function` on the hidden inputs of an exercise, given as such or by its reference.

    In an instructor's notebook this calls the function and raises if it is wrong. In grading, it
    only tells the grader which exercise the cell tests, and is never sent to a student's kernel.
    """
    if not isinstance(against, Exercise) and against.__name__ not in declared():
        raise LookupError(f"no exercise is declared for the reference {against.__name__}")
    exercise = against if isinstance(against, Exercise) else declared()[against.__name__]
    if isinstance(function, StandIn):
        function.exercise = exercise
        return
    verdict = exercise.hidden.verdict(exercise.hidden.run(function))
    if verdict.status != "right":
        raise AssertionError(repr(verdict_card(exercise.name, verdict)))
