"""The one call that a hidden test makes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from course_utils.exercises.exercise import Exercise
from course_utils.exercises.private import declared
from course_utils.lab.checks import verdict_card


@dataclass
class StandIn:
    """Takes the place of a student's function when the grader reads a hidden test."""

    exercise: Exercise | None = None


def grade(function: Callable[..., Any] | StandIn, against: Callable[..., Any] | Exercise) -> None:
    """Judge `function` on the hidden inputs of an exercise, given as such or by its reference.

    In an instructor's notebook this calls the function and raises if it is wrong. In grading, it
    only tells the grader which exercise the cell tests, and is never sent to a student's kernel.
    """
    exercise = against if isinstance(against, Exercise) else _declared_for(against)
    if isinstance(function, StandIn):
        function.exercise = exercise
        return
    key = exercise.hidden(secret="")
    verdict = key.verdict(key.run(function))
    if verdict.status != "right":
        raise AssertionError(repr(verdict_card(exercise.name, verdict)))


def _declared_for(reference: Callable[..., Any]) -> Exercise:
    found = {id(e): e for e in declared().values() if e.reference is reference}
    if len(found) != 1:
        raise LookupError(
            f"private/exercises.py must declare one Exercise with this {reference.__name__} "
            f"as its reference, and declares {len(found)}"
        )
    return found.popitem()[1]
