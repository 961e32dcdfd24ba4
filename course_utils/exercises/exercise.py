"""An exercise: a reference function, generators of inputs, and the mistakes that it can name."""

import contextlib
import hashlib
import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from course_utils.exercises.declaration import Declaration, HiddenTest, Mistake
from course_utils.exercises.soundness import (
    Unsound,
    require_data,
    require_distinct_mistakes,
    require_readable,
    require_unguessable,
)
from course_utils.lab.calls import Failure, call
from course_utils.lab.drawings import BlankAxes
from course_utils.lab.keys import Case, Key
from course_utils.lab.rules import Standards, read_rule
from course_utils.lab.values import Json, Methods, decode, encode

AXES = BlankAxes()
ATTEMPTS = 20
BY_PREDICTIONS = ", or judge a model by its predictions, with `Then`"
# Solvers stop early, so two right fits of one model differ by far more than rounding error.
MODEL_TOLERANCE = 1e-3


class Target(NamedTuple):
    """Inputs with the value to judge against, where that is not the reference's own output."""

    inputs: tuple[Any, ...]
    expected: Any


Inputs = tuple[Any, ...]
Generate = Callable[[np.random.Generator], Inputs]


class Then(tuple[Any, ...]):
    """Inputs that give a model, and the methods to call on it: `Then((X, y), predict=(X_new,))`."""

    def __new__(cls, inputs: Inputs, **methods: Inputs) -> Self:
        if not all(isinstance(each, tuple) for each in (inputs, *methods.values())):
            raise TypeError("Then takes a tuple for each call, as in predict=(X_new,)")
        return super().__new__(cls, (*inputs, Methods(methods)))


@dataclass
class Exercise(Declaration):
    """A function, which is judged by what it gives for generated inputs.

    `cases` names groups of inputs. Each group earns an equal share of the points, but only once
    the first is right. A generator is drawn from `draws` times for the hidden test, and once for
    `check`, which tries the small `example` first. `hints` are a nudge, the idea and the outline.
    `practice_cases` stands in for `cases` in `check`, where the two must draw on different data.
    """

    reference: Callable[..., Any]
    cases: Mapping[str, Generate]
    example: Inputs | None = None
    hints: Sequence[str] = ()
    draws: int = 3
    rule: str | Standards = "equal"
    tolerance: float = 1e-6
    practice_cases: Mapping[str, Generate] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.rule, Standards):
            read_rule(self.rule)

    @property
    def name(self) -> str:
        return self.reference.__name__

    def keys(self, test: HiddenTest, secret: str) -> tuple[Key, Key]:
        return self.practice, self.hidden(secret)

    @cached_property
    def practice(self) -> Key:
        """The key that students get. Raises Unsound if the declaration is."""
        first_group = next(iter(self.cases))
        example = [] if self.example is None else [(first_group, self.example)]

        def draw(attempt: int) -> Key:
            drawn = self._draw(self.practice_cases or self.cases, f"practice {attempt}", 1)
            key = self._key(example + drawn)
            require_distinct_mistakes(key)
            return key

        return _first_sound(draw)

    def default_practice_inputs(self) -> list[list[Json]]:
        """What `check` takes from `cases`, for want of `practice_cases`."""
        drawn = [] if self.practice_cases else self._draw(self.cases, "practice 0", 1)
        return [list(map(encode, inputs)) for _, inputs in drawn]

    def hidden(self, secret: str) -> Key:
        """The key that earns points in the course with this secret. Raises Unsound likewise."""
        practice = self.practice

        def draw(attempt: int) -> Key:
            key = self._key(self._draw(self.cases, f"hidden {attempt} {secret}", self.draws))
            require_distinct_mistakes(key)
            require_unguessable(key, practice)
            return key

        return _first_sound(draw)

    def _draw(
        self, cases: Mapping[str, Generate], seed: str, times: int
    ) -> list[tuple[str, Inputs]]:
        return [
            (group, generate(_seeded(f"{self.name} {group} {number} {seed}")))
            for group, generate in cases.items()
            for number in range(times)
        ]

    def _key(self, drawn: list[tuple[str, Inputs]]) -> Key:
        return Key(
            name=self.name,
            parameters=list(inspect.signature(self.reference).parameters),
            cases=[self._case(group, inputs) for group, inputs in drawn],
            mistakes=self.advice,
            hints=list(self.hints),
            rule=asdict(self.rule) if isinstance(self.rule, Standards) else self.rule,
            tolerance=self.tolerance,
        )

    def _case(self, group: str, drawn: Inputs) -> Case:
        inputs = list(map(encode, drawn.inputs if isinstance(drawn, Target) else drawn))
        require_data(["list", *inputs], f"an input of {self.name}")
        if isinstance(drawn, Target):
            expected = encode(drawn.expected)
        else:
            expected = self._expected(group, inputs)
        require_data(expected, f"the result of {self.name}", BY_PREDICTIONS)
        if ["axes"] in inputs:
            require_readable(decode(expected), self.name)
        mistakes = {name: _outcome(mistake, inputs) for name, mistake in self.mistakes.items()}
        # Rounding error grows with the inputs, even where the right answer is zero.
        floor = 1e-12 * max(1, _largest(inputs))
        if isinstance(drawn, Then):
            floor += MODEL_TOLERANCE * _size_of_predictions(decode(expected))
        return Case(group, inputs, expected, mistakes, floor)

    def _expected(self, group: str, inputs: list[Json]) -> Json:
        outcome = call(self.reference, inputs)
        if "failure" in outcome:
            failure = Failure(*outcome["failure"])
            cause = failure.message.strip().partition("\n")[0]
            raise Unsound(f"the reference {self.name} fails on {group!r}: {failure.kind}: {cause}")
        return outcome["value"]


def _seeded(text: str) -> np.random.Generator:
    """Each input has its own hash for a seed, so it gives away neither the secret nor another."""
    return np.random.default_rng(int.from_bytes(hashlib.sha256(text.encode()).digest()))


def _first_sound(draw: Callable[[int], Key]) -> Key:
    """A draw can be unsound by bad luck. If every one is, the declaration is at fault."""
    for attempt in range(ATTEMPTS - 1):
        with contextlib.suppress(Unsound):
            return draw(attempt)
    return draw(ATTEMPTS - 1)


def _outcome(mistake: Mistake, inputs: list[Json]) -> Json:
    outcome = call(mistake.function, inputs)
    # Students get these outcomes, so a failure drops the line of code.
    if "failure" in outcome:
        failure = Failure(*outcome["failure"])
        return {"failure": [failure.kind, failure.gist, "", ""]}
    return outcome


def _size_of_predictions(predictions: Any) -> float:
    """Their range, as adding a constant to the response leaves a solver's error as it was."""
    values = np.asarray(predictions)
    return float(np.ptp(values) or np.abs(values).max()) if values.dtype.kind == "f" else 0


def _largest(data: Json) -> float:
    if isinstance(data, list):
        return max(map(_largest, data), default=0)
    return abs(data) if isinstance(data, int | float) and math.isfinite(data) else 0
