"""The one call that a hidden test makes."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from course_utils import Status
from course_utils.exercises.declaration import Declaration
from course_utils.exercises.exercise import Exercise
from course_utils.exercises.investigation import Investigation
from course_utils.exercises.private import declared, importing
from course_utils.exercises.variables import VariableQuestion
from course_utils.lab.answers import AnswerKey, Reading, Solution
from course_utils.lab.checks import verdict_card
from course_utils.lab.samples import seed_in


@dataclass
class Placeholder:
    """Takes the place of a student's answer when the grader reads a hidden test."""

    declaration: Declaration | None = None


def grade(answer: Any, against: Callable[..., Any] | Declaration) -> None:
    """Judge a function, or the variable that `answer` names, against its declaration.

    A function's declaration may be given by its reference. In an instructor's notebook this raises
    if the answer is wrong. In grading, it only tells the grader which exercise the cell tests, and
    is never sent to a student's kernel.
    """
    declaration = against if isinstance(against, Declaration) else _declared_for(against)
    if isinstance(answer, str) != isinstance(declaration, VariableQuestion):
        raise TypeError(
            "grade takes a function itself for an Exercise, and a variable's name in quotes for "
            "a Value, a Choice or an Investigation"
        )
    namespace = sys._getframe(1).f_globals
    value = namespace[answer] if isinstance(answer, str) else answer
    if isinstance(value, Placeholder):
        value.declaration = declaration
        return
    if isinstance(declaration, VariableQuestion):
        name, verdict = answer, declaration.verdict(answer, value, seed_in(namespace))
    else:
        assert isinstance(declaration, Exercise)
        key = declaration.hidden(secret="")
        name, verdict = key.name, key.verdict(key.run(value))
    if verdict.status is not Status.RIGHT:
        raise AssertionError(repr(verdict_card(name, verdict)))


def read_test(source: str, name: str) -> Declaration:
    """Run a hidden test's code by itself, inside its lab, to learn what it judges `name` by."""
    placeholder = Placeholder()
    exec(source, {name: placeholder, "check": lambda answer: None})
    assert placeholder.declaration is not None
    return placeholder.declaration


class Solver:
    """A variable's whole key. If that holds no solution, its lab's declaration finds each one."""

    def __init__(self, key: AnswerKey, lab: Path) -> None:
        self.key = key
        self.investigation: Investigation | None = None
        if key.solution is None:
            with importing(lab):
                declaration = read_test(key.test, key.name)
            assert isinstance(declaration, Investigation)
            self.investigation = declaration

    def solution(self, seed: str, reading: Reading | None = None) -> Solution:
        """For the student with this id. It may hold no more than it takes to judge `reading`."""
        if self.investigation:
            return self.investigation.solution(self.key, seed, reading)
        assert self.key.solution is not None
        return self.key.solution


def solved_key(key: AnswerKey, lab: Path, seed: str, reading: Reading) -> AnswerKey:
    """For self-study: a key that judges only the form, with what its `test` adds to that."""
    with importing(lab):
        question = read_test(key.test, key.name)
        assert isinstance(question, VariableQuestion)
        if not key.populations:
            return question.key(key.name)
    return replace(key, mistakes=question.advice, solution=question.solution(key, seed, reading))


def _declared_for(reference: Callable[..., Any]) -> Exercise:
    # By identity, since one declaration may have two names.
    found = {id(each): each for each in declared().values() if each.reference is reference}
    if len(found) != 1:
        raise LookupError(
            f"private/exercises.py must declare one Exercise with this {reference.__name__} "
            f"as its reference, and declares {len(found)}"
        )
    return found.popitem()[1]
