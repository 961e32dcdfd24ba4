"""Why a function is wrong, for any exercise and with no declarations. See docs/checks.md."""

import ast
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from course_utils import Status
from course_utils.lab.calls import Outcome
from course_utils.lab.diagnosis import habits
from course_utils.lab.diagnosis.edits import other_edits, telltale_edits
from course_utils.lab.diagnosis.errors import from_error
from course_utils.lab.diagnosis.plots import from_plot
from course_utils.lab.diagnosis.results import from_values
from course_utils.lab.diagnosis.search import Edits, Search
from course_utils.lab.diagnosis.student import Code
from course_utils.lab.keys import Key, Verdict
from course_utils.lab.patience import Endless
from course_utils.lab.values import Opaque, decode

# An edit that cures one of these says less than the error does.
PLAIN_ERRORS = ("NameError", "UnboundLocalError", "AttributeError", "TypeError", "RecursionError")


@dataclass(frozen=True)
class Diagnosis:
    """What to tell the student, and the `place` in their code, as preformatted text."""

    message: str
    place: str = ""

    def applied_to(self, verdict: Verdict) -> Verdict:
        """The report counts together those who are told the same, so the message names it."""
        error = verdict.message if verdict.status is Status.ERROR else ""
        details = verdict.details.removeprefix(self.place.partition("\n")[0]).lstrip("\n")
        return Verdict(
            Status.MISTAKE,
            self.message,
            "\n".join(filter(None, [error, self.place, details])),
            mistake=f"general-{zlib.crc32(ascii(self.message).encode()):08x}",
        )


def diagnose(key: Key, outcomes: list[Outcome], function: object = None) -> Diagnosis | None:
    """The surest cause of these practice outcomes, unless a declared mistake says it better.

    Without the `function`, it goes by the outcomes alone.
    """
    return next(_Examination(key, outcomes, Code.of(function)).causes(), None)


class _Examination:
    def __init__(self, key: Key, outcomes: list[Outcome], code: Code | None) -> None:
        self.key, self.outcomes, self.code = key, outcomes, code
        self.verdict = key.verdict(outcomes)
        self.wrong = [(c, o) for c, o in zip(key.cases, outcomes, strict=True) if key.problem(c, o)]
        self.search = Search(key, code, self.wrong[0][0]) if code and self.wrong else None

    def causes(self) -> Iterator[Diagnosis]:
        """Every cause that fits, the surest first."""
        if not self.wrong:
            return
        _, outcome = self.wrong[0]
        failure = outcome.failure
        if self.verdict.status is Status.NOT_STARTED:
            yield from self._read(habits.leftover_raise)
            return
        if failure and failure.kind == Endless.__name__:
            yield from self._read(
                habits.discarded_result, habits.stale_condition, habits.stuck_loop
            )
            return

        if not failure and not self.key.is_plot:
            yield from self._read(habits.no_return)
        yield from self._read(habits.notebook_data, habits.kept_none, habits.discarded_result)
        yield from self._read(habits.best_never_updated)
        yield from self._repair(telltale_edits)
        if self.verdict.status is Status.MISTAKE:
            return

        yield from self._read(habits.return_in_loop, habits.only_the_last_turn)
        yield from self._read(habits.overwritten_method, habits.quoted_parameter)
        yield from self._read(habits.never_fitted, habits.own_randomness, habits.stale_condition)
        is_no_data = isinstance(outcome.value, Opaque)
        if is_no_data or (failure and failure.kind in PLAIN_ERRORS):
            yield from self._from_outcomes()
        yield from self._changed_input()
        yield from self._read(habits.notebook_table)
        yield from self._repair(other_edits)
        if not failure and not self.key.is_plot:
            yield from self._read(habits.ignored_parameter)
        yield from self._from_outcomes()
        yield from self._read(habits.typed_constant)

    def _read(self, *readers: Callable[[Code], habits.Remarks]) -> Iterator[Diagnosis]:
        for reader in readers:
            for message, node in reader(self.code) if self.code else ():
                yield self._at(message, node)

    def _repair(self, edits: Edits) -> Iterator[Diagnosis]:
        if self.search and (edit := self.search.repair(edits)):
            yield self._at(edit.message, edit.node)

    def _at(self, message: str, node: ast.AST | None) -> Diagnosis:
        return Diagnosis(message, self.code.underlined(node) if self.code and node else "")

    def _changed_input(self) -> Iterator[Diagnosis]:
        """Any edit that happened to make a copy would seem to cure this."""
        for _, outcome in self.wrong:
            if change := self.key.changed_input(outcome):
                yield Diagnosis(change)

    def _from_outcomes(self) -> Iterator[Diagnosis]:
        case, outcome = self.wrong[0]
        message: str | None = None
        if outcome.failure:
            message = from_error(outcome.failure)
        elif self.key.is_plot:
            message = from_plot(case.answer, outcome.value, self.verdict.message)
        elif self.key.expects_equality and not any(each.failure for each in self.outcomes):
            message = from_values(
                [each.answer for each in self.key.cases],
                [each.value for each in self.outcomes],
                [_rows(list(map(decode, each.inputs))) for each in self.key.cases],
            )
        if message:
            yield Diagnosis(message)


def _rows(inputs: list[Any]) -> int:
    """The n of a case: the length of its first array or table."""
    return next((len(value) for value in inputs if getattr(value, "shape", ())), 1)
