"""Questions that are answered in a variable. A value and a choice have one fixed answer."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from course_utils import Status
from course_utils.exercises.declaration import Declaration, Function, HiddenTest
from course_utils.exercises.soundness import Unsound, require_data
from course_utils.lab.answers import WHOLE, AnswerKey, Reading, Solution
from course_utils.lab.keys import Verdict
from course_utils.lab.parts import LETTERS, ROUNDING_ERROR, Part, Precision
from course_utils.lab.values import Json, decode, encode


@dataclass(frozen=True)
class Between:
    """An answer for which any number from `low` to `high` is right."""

    low: float
    high: float


@dataclass(kw_only=True)
class VariableQuestion(Declaration):
    """`hints` are a nudge, the idea and the outline."""

    hints: Sequence[str] = ()
    other_ways: list[Callable[..., Any]] = field(default_factory=list, init=False)

    def also_right(self, function: Function) -> Function:
        """Declare another defensible way, whose answer earns the points too."""
        self.other_ways.append(function)
        return function

    @abstractmethod
    def key(self, name: str) -> AnswerKey:
        """The whole key, answers included. Raises Unsound if the declaration is."""

    def keys(self, test: HiddenTest, secret: str) -> tuple[AnswerKey, AnswerKey]:
        whole = self.key(test.name)
        return whole.form_only() if test.points else whole, whole

    def solution(self, key: AnswerKey, seed: str, reading: Reading | None = None) -> Solution:
        """For the student with this id. It may hold no more than it takes to judge `reading`."""
        assert key.solution is not None
        return key.solution

    def verdict(self, name: str, answer: Any, seed: str) -> Verdict:
        key = self.key(name)
        reading = key.read(decode(encode(answer)))
        return key.verdict(reading, self.solution(key, seed, reading))


@dataclass
class Value(VariableQuestion):
    """A number, text, Series or DataFrame, which `reference` computes from the lesson's data."""

    reference: Callable[[], Any]
    tolerance: float = 1e-6

    def key(self, name: str) -> AnswerKey:
        right = [{WHOLE: encode_answer(way())} for way in (self.reference, *self.other_ways)]
        value = right[0][WHOLE]
        require_data(value, f"the value of {name}")
        if repr(value) != repr(encode_answer(self.reference())):
            raise Unsound(f"{name} is different each time; give it a seed, or return a Between")
        if isinstance(value, float) and 0 < abs(value) < ROUNDING_ERROR:
            raise Unsound(
                f"{name} is {value:.2g}, which could be a rounding error; "
                "return 0 if it is one, and otherwise ask for its logarithm"
            )
        mistakes = {
            title: {WHOLE: encode_answer(m.function())} for title, m in self.mistakes.items()
        }
        parts = {WHOLE: Part.shaped_like(decode(value), [])}
        solution = Solution(right, mistakes)
        precision = Precision(self.tolerance, digits=3)
        key = AnswerKey(name, parts, precision, list(self.hints), self.advice, solution)
        require_sound(key, solution)
        return key


@dataclass
class Choice(VariableQuestion):
    """One option, or a set of all that apply. `wrong` says why each other option is wrong.

    `missed` says, for a set, what to tell a student who leaves out one of the right options.
    """

    right: str | Collection[str]
    wrong: Mapping[str, str]
    missed: Mapping[str, str] = field(default_factory=dict)

    def key(self, name: str) -> AnswerKey:
        right = {self.right} if isinstance(self.right, str) else set(self.right)
        if both := right & set(self.wrong):
            raise Unsound(f"the option {min(both)} of {name} is both right and wrong")
        # Sorted, so that their order gives nothing away.
        options = sorted(right | set(self.wrong))
        if len(options) < 2:
            raise Unsound(f"{name} needs at least two options")
        if all(option.upper() in LETTERS for option in options):
            options = LETTERS
        answer = self.right if isinstance(self.right, str) else frozenset(right)
        parts = {WHOLE: Part.shaped_like(answer, options)}
        solution = Solution([{WHOLE: encode(answer)}])
        advice = {**self.wrong, **self.missed}
        return AnswerKey(name, parts, Precision(0, 0), list(self.hints), advice, solution)


def encode_answer(value: Any) -> Json:
    if isinstance(value, tuple):
        return ["tuple", *map(encode_answer, value)]
    if isinstance(value, Between):
        return encode(pd.Interval(float(value.low), float(value.high), closed="both"))
    return encode(value)


def as_reading(key: AnswerKey, way: dict[str, Json]) -> Reading:
    """What a student who took this way would hand in."""
    values = {name: _middle(decode(value)) for name, value in way.items()}
    return key.read(values.get(WHOLE, values))


def require_sound(key: AnswerKey, solution: Solution) -> None:
    """Each right way must pass, and each mistake lose points."""
    for way in solution.right:
        verdict = key.verdict(as_reading(key, way), solution)
        if verdict.status is not Status.RIGHT:
            raise Unsound(f"a right answer to {key.name} cannot be judged: {verdict.message}")
    for name, way in solution.mistakes.items():
        if key.credit(as_reading(key, way), solution) == 1:
            raise Unsound(f"the mistake {name} passes as a right {key.name}")


def _middle(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_middle, value))
    return value.mid if isinstance(value, pd.Interval) else value
