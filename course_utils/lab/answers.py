"""The key to an answer that is held in a variable: a value, a choice or a dict of findings."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from course_utils import Status
from course_utils.lab.diagnosis import Diagnosis
from course_utils.lab.diagnosis.results import RELATIONS, from_values
from course_utils.lab.keys import Verdict
from course_utils.lab.parts import Form, Malformed, Part, Precision
from course_utils.lab.samples import Populations
from course_utils.lab.showing import show
from course_utils.lab.values import Json, Opaque, decode

# The name of the only part of a value or a choice.
WHOLE = ""
BLANK = Opaque("ellipsis")


@dataclass(frozen=True)
class Solution:
    """What each right way and each declared mistake gives: encoded values, by part."""

    right: list[dict[str, Json]]
    mistakes: dict[str, dict[str, Json]] = field(default_factory=dict)


@dataclass(frozen=True)
class Reading:
    """An answer's well-formed parts, and a sentence on each of the others."""

    values: dict[str, Any]
    problems: list[str]
    is_blank: bool = False


@dataclass(frozen=True)
class AnswerKey:
    """Where points are at stake, the students' copy has no `solution`, `mistakes` or `test`.

    Findings have no one solution. `test` is the hidden test's code, which leads to their
    analysis, and `analysis` is a digest of that, so that a correction to it is noticed.
    """

    name: str
    parts: dict[str, Part]
    precision: Precision
    hints: list[str]
    mistakes: dict[str, str] = field(default_factory=dict)
    solution: Solution | None = None
    populations: Populations | None = None
    test: str = ""
    analysis: str = ""
    is_core: bool = True

    @classmethod
    def from_json(cls, data: Json) -> Self:
        solution, populations = data["solution"], data["populations"]
        records = {
            "parts": {name: Part.from_json(part) for name, part in data["parts"].items()},
            "precision": Precision(**data["precision"]),
            "solution": solution and Solution(**solution),
            "populations": populations and Populations(**populations),
        }
        return cls(**data | records)

    def form_only(self) -> Self:
        """Without what would give the answer away."""
        return replace(self, mistakes={}, solution=None)

    @property
    def has_numbers(self) -> bool:
        return any(part.is_numeric for part in self.parts.values())

    def read(self, answer: Any) -> Reading:
        """`answer` has been through `encode` and `decode`."""
        if _is_blank(answer):
            answer = dict.fromkeys(self.parts, BLANK)
        elif WHOLE in self.parts:
            answer = {WHOLE: answer}
        elif not hasattr(answer, "items"):
            names = ", ".join(f'"{name}"' for name in self.parts)
            return Reading({}, [f"`{self.name}` should be a dict with the keys {names}."])
        values, problems, blanks = {}, [], 0
        for name, part in self.parts.items():
            given = dict(answer.items()).get(name, BLANK)
            if _is_blank(given):
                problems.append(f"Set `{self._label(name)}` to {part.wanted}.")
                blanks += 1
                continue
            try:
                values[name] = part.read(given)
            except Malformed as problem:
                problems.append(f"`{self._label(name)}` {problem}.")
        return Reading(values, problems, is_blank=blanks == len(self.parts))

    def right_parts(self, reading: Reading, solution: Solution) -> set[str]:
        """Each part may agree with any of the right ways."""
        return {name for way in solution.right for name in self._agreeing(reading, way)}

    def credit(self, reading: Reading, solution: Solution) -> float:
        return len(self.right_parts(reading, solution)) / len(self.parts)

    def verdict(self, reading: Reading, solution: Solution | None, quote: bool = True) -> Verdict:
        """Without a solution, only the form can be judged. Only `quote` lets it cite the answer."""
        if reading.is_blank:
            return Verdict(Status.NOT_STARTED, " ".join(reading.problems))
        wrong = []
        if solution:
            right = self.right_parts(reading, solution)
            wrong = [name for name in reading.values if name not in right]
        sentences = [f"`{self._label(name)}` is not right." for name in wrong if name != WHOLE]
        sentences += reading.problems
        yours = (f"your {self._label(name)}: {show(reading.values[name])}" for name in wrong)
        details = "\n".join(yours) if quote else ""
        if solution and (mistake := self._mistake(reading, solution, set(wrong))):
            message = " ".join([*sentences, self.mistakes[mistake]])
            return Verdict(Status.MISTAKE, message, details, mistake)
        if solution and wrong == [WHOLE] and (slip := self._slip(reading, solution, quote)):
            return Diagnosis(slip).applied_to(Verdict(Status.WRONG, "", details))
        if wrong or sentences:
            message = " ".join(sentences) or "That is not the expected answer."
            return Verdict(Status.WRONG, message, details)
        return Verdict(Status.RIGHT if solution else Status.UNMARKED, "")

    def _mistake(self, reading: Reading, solution: Solution, wrong: set[str]) -> str:
        """One that gives every wrong part. Of several, the one that gives most of the others.

        A mistake can agree with a wrong word by chance, so without a number it must give them all.
        """
        if wrong and (part := self.parts.get(WHOLE)) and part.options:
            return self._misjudged_option(part, reading.values[WHOLE], solution)
        agreeing = {name: self._agreeing(reading, way) for name, way in solution.mistakes.items()}
        is_telling = any(self.parts[name].is_numeric for name in wrong)
        to_explain = wrong if is_telling else reading.values.keys()
        fitting = [name for name, parts in agreeing.items() if wrong and to_explain <= parts]
        return max(fitting, key=lambda name: len(agreeing[name]), default="")

    def _slip(self, reading: Reading, solution: Solution, quote: bool) -> str | None:
        expected, given = decode(solution.right[0][WHOLE]), reading.values[WHOLE]
        if self.parts[WHOLE].form in (Form.TRUTH, Form.TEXT, Form.SET):
            return None
        slip = from_values([expected], [given]) or ""
        # Only the relations are fixed sentences. The others may cite the answer.
        return slip if quote or slip.endswith(tuple(RELATIONS)) else None

    def _misjudged_option(self, part: Part, given: Any, solution: Solution) -> str:
        """A choice's mistakes are named after its options: those chosen in error, or left out."""
        right = part.read(decode(solution.right[0][WHOLE]))
        misjudged = given ^ right if part.form is Form.SET else {given}
        return next((name for name in self.mistakes if part.option(name) in misjudged), "")

    def _agreeing(self, reading: Reading, way: dict[str, Json]) -> set[str]:
        return {
            name
            for name, given in reading.values.items()
            if name in way and self.parts[name].is_right(decode(way[name]), given, self.precision)
        }

    def _label(self, part: str) -> str:
        return self.name if part == WHOLE else f'{self.name}["{part}"]'


def _is_blank(value: Any) -> bool:
    return isinstance(value, Opaque) and value == BLANK
