"""Running a student's function on the practice inputs, in their own notebook."""

import io
from collections import namedtuple
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from course_utils.lab.calls import Failure, Outcome, call, describe
from course_utils.lab.keys import Key
from course_utils.lab.patience import CPU_SECONDS, Endless, within_time

MOST_PRINTED = 1500
TOO_LONG = f"It was still running after {CPU_SECONDS} seconds on one small input, so it was stopped"


class Printout(io.StringIO):
    """Keeps only the beginning, since an endless loop may print."""

    def write(self, text: str) -> int:
        if (room := MOST_PRINTED - self.tell()) > 0:
            super().write(text if len(text) < room else f"{text[:room]} ...")
        return len(text)


@dataclass(frozen=True)
class Attempt:
    """The outcome of each of the key's cases, and what the function printed and drew meanwhile."""

    key: Key
    outcomes: list[Outcome]
    printouts: list[str]
    figures: list[list[Any]]

    @classmethod
    def of(cls, key: Key, function: Callable[..., object]) -> Self:
        outcomes, printouts = [], [Printout() for _ in key.cases]
        figures: list[list[Any]] = [[] for _ in key.cases]
        try:
            for case, printout, drawn in zip(key.cases, printouts, figures, strict=True):
                reply = within_time(call, function, case.inputs, out=printout, figures=drawn)
                outcomes.append(Outcome.from_json(reply))
        except Endless as endless:
            kind, _, name, line = describe(endless)
            stopped = Outcome(failure=Failure(kind, TOO_LONG, name, line))
            outcomes += [stopped] * (len(key.cases) - len(outcomes))
        return cls(key, outcomes, [printout.getvalue() for printout in printouts], figures)

    @cached_property
    def shown(self) -> int:
        """The position of the case that the card is about: the first to fail, if any does."""
        results = enumerate(zip(self.key.cases, self.outcomes, strict=True))
        return next((position for position, result in results if self.key.problem(*result)), 0)

    def inputs(self) -> Any:
        """That case's data, by the names of the parameters."""
        data = self.key.data_inputs(self.key.cases[self.shown])
        return namedtuple("Inputs", data, rename=True)(*data.values())
