"""Looking for an edit that makes a function right on every practice input."""

import contextlib
import copy
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import takewhile
from types import FrameType
from typing import Any

import numpy as np
import pandas as pd

from course_utils.lab.calls import Outcome, call, invoke, silenced
from course_utils.lab.diagnosis.remembering import remembering
from course_utils.lab.diagnosis.student import COPY, Code, Edit, called
from course_utils.lab.keys import Case, Key
from course_utils.lab.patience import Endless, within_time
from course_utils.lab.values import decode, encode

# Work is counted in Python calls and lines, not in time, so that any machine says the same.
BUDGET = 50_000
LARGEST_VALUE = 10_000_000
# An edit could turn these on the wrong file.
UNSAFE = {"open", "unlink", "rmtree", "system", "run", "write_text", "to_csv", "save"}

Edits = Callable[[Code], Iterable[Edit]]


class OverBudget(BaseException):
    """Not an Exception, so that the student's own `except Exception` lets it through."""


class Search:
    """Tries edited copies of one function, first on the `wrong` case, until its budget is spent."""

    def __init__(self, key: Key, code: Code, wrong: Case) -> None:
        self.key, self.code, self.wrong = key, code, wrong
        self.tried = {code.source}
        self.spent = self.limit = self.longest_call = 0

    def repair(self, edits: Edits) -> Edit | None:
        # Drawing takes too long to be tried again and again.
        if self.key.is_plot or any(called(node) in UNSAFE for node in self.code.nodes):
            return None
        affordable = takewhile(lambda _: self.spent < BUDGET, edits(self.code))
        with silenced(), contextlib.suppress(Endless):
            return within_time(self._first_repair, affordable)
        return None

    def _first_repair(self, edits: Iterator[Edit]) -> Edit | None:
        """If the same edit works in two places, as a change of sign may, it points at both."""
        if (first := next(filter(self._is_repair, edits), None)) is None:
            return None
        alike = takewhile(lambda edit: edit.way is not None and edit.way == first.way, edits)
        if second := next(filter(self._is_repair, alike), None):
            return replace(first, node=self.code.around(first.node, second.node))
        return first

    def _is_repair(self, edit: Edit) -> bool:
        if (source := self.code.edited(edit.changes)) in self.tried:
            return False
        self.tried.add(source)
        self.spent += self._cost_of_a_try
        with contextlib.suppress(Exception, SystemExit, OverBudget):
            function = self.code.define(source, self._notebook)
            # An edit can make a loop endless, so no call may take far longer than the others.
            limit = max(4 * self.longest_call or BUDGET, BUDGET // 3)
            brief = partial(self._counted, limit, function)
            value = decode(encode(invoke(brief, copy.deepcopy(self._inputs))))
            patient = partial(self._counted, 2 * BUDGET, function)
            if not self.key.problem(self.wrong, Outcome(value)):
                outcomes = (Outcome.from_json(call(patient, c.inputs)) for c in self.key.cases)
                return not any(map(self.key.problem, self.key.cases, outcomes))
        return False

    @cached_property
    def _notebook(self) -> dict[str, Any]:
        return remembering(self.code.function.__globals__) | {"_np": np, "_with_ones": _with_ones}

    @cached_property
    def _inputs(self) -> list[Any]:
        return [decode(value) for value in self.wrong.inputs]

    @cached_property
    def _cost_of_a_try(self) -> int:
        """Of compiling, copying and comparing, which are not counted as they happen."""
        answer = self.wrong.answer
        values = [*self._inputs, *(answer if isinstance(answer, tuple) else [answer])]
        return 150 + 250 * sum(v.ndim for v in values if isinstance(v, pd.Series | pd.DataFrame))

    def _counted(self, limit: int, function: Any, *arguments: Any) -> object:
        began, tracer = self.spent, sys.gettrace()
        self.limit = began + limit
        sys.settrace(self._on_call)
        try:
            result = function(*arguments)
        finally:
            sys.settrace(tracer)
        self.longest_call = max(self.longest_call, self.spent - began)
        return result

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        self.spent += 1
        return self._on_line if frame.f_code.co_filename == COPY else None

    def _on_line(self, frame: FrameType, event: str, argument: object) -> Any:
        self.spent += 1
        if self.spent > self.limit or any(map(_has_run_away, frame.f_locals.values())):
            raise OverBudget
        return self._on_line


def _has_run_away(value: object) -> bool:
    """An edit can make a value double on each turn, and nothing can stop one long step in C."""
    if isinstance(value, int):
        return value.bit_length() > 256
    return isinstance(value, list | str | np.ndarray) and sys.getsizeof(value) > LARGEST_VALUE


def _with_ones(X: Any) -> Any:
    # A second column of ones would move every coefficient along, and so hide a wrong position.
    if len(X) > 1 and (np.asarray(X) == 1).all(axis=0).any():
        raise ValueError("it has them already")
    if isinstance(X, pd.DataFrame):
        return X.assign(const=1.0)[["const", *X.columns]]
    return np.insert(X, 0, 1, axis=X.ndim - 1)
