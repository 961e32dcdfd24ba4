"""Looking for an edit that makes a function right on every practice input."""

import ast
import contextlib
import copy
import sys
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from itertools import takewhile
from types import FrameType
from typing import Any

import numpy as np
import pandas as pd

from course_utils.lab.calls import Outcome, invoke, silenced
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
        self.half_repairs: list[tuple[Edit, bytes]] = []
        self.spent = self.limit = self.longest_call = 0

    def repair(self, edits: Edits) -> Edit | None:
        """Some of the budget is kept back, once there is a half repair to complete."""
        return self._repair(self.code, edits, lambda: BUDGET * (0.7 if self.half_repairs else 1))

    def double_repair(self, edits: Edits) -> Edit | None:
        """The first of two edits. It is known by leaving only a declared mistake."""
        for edit, source in list(self.half_repairs):
            tree: Any = ast.parse(source).body[0]
            if self._repair(Code(self.code.function, source, tree), edits, lambda: BUDGET):
                return edit
        return None

    def _repair(self, code: Code, edits: Edits, budget: Callable[[], float]) -> Edit | None:
        # Drawing takes too long to be tried again and again.
        if self.key.is_plot or any(called(node) in UNSAFE for node in code.nodes):
            return None
        affordable = takewhile(lambda _: self.spent < budget(), edits(code))
        repairs = (edit for edit in affordable if self._is_repair(code, edit))
        with silenced(), contextlib.suppress(Endless):
            return within_time(next, repairs, None)
        return None

    def _is_repair(self, code: Code, edit: Edit) -> bool:
        if (source := code.edited(edit.changes)) in self.tried:
            return False
        self.tried.add(source)
        self.spent += self._cost_of_a_try
        with contextlib.suppress(Exception, SystemExit, OverBudget):
            quick = partial(self._counted, code.define(source, self._quick_notebook))
            value = decode(encode(invoke(quick, copy.deepcopy(self._inputs))))
            if not self.key.problem(self.wrong, Outcome(value)):
                function = code.define(source, code.function.__globals__ | HELPERS)
                outcomes = self.key.run(partial(self._counted, function))
                return not any(map(self.key.problem, self.key.cases, outcomes))
            if _fingerprint(value) in self._mistaken:
                self.half_repairs.append((edit, source))
        return False

    @cached_property
    def _quick_notebook(self) -> dict[str, Any]:
        return remembering(self.code.function.__globals__) | HELPERS

    @cached_property
    def _inputs(self) -> list[Any]:
        return [decode(value) for value in self.wrong.inputs]

    @cached_property
    def _cost_of_a_try(self) -> int:
        """Of compiling, copying and comparing, which are not counted as they happen."""
        answer = self.wrong.answer
        parts = answer if isinstance(answer, tuple) else [answer]
        return 150 + 900 * sum(getattr(part, "ndim", 0) for part in parts if hasattr(part, "index"))

    @cached_property
    def _mistaken(self) -> set[str]:
        known = map(Outcome.from_json, self.wrong.mistakes.values())
        return {_fingerprint(outcome.value) for outcome in known} - {"", "0", "nan"}

    def _counted(self, function: Any, *arguments: Any) -> object:
        """An edit can make a loop endless, so no call may take far longer than the others."""
        began, tracer = self.spent, sys.gettrace()
        self.limit = began + max(4 * self.longest_call or BUDGET, BUDGET // 5)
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


def _fingerprint(value: Any) -> str:
    """Quick to compare, and the same for equal numbers."""
    try:
        return f"{np.sum(np.asarray(value, dtype=float)):.7g}"
    except (TypeError, ValueError):
        return ""


def _with_ones(X: Any) -> Any:
    if isinstance(X, pd.DataFrame):
        return X.assign(const=1.0)[["const", *X.columns]]
    return np.insert(X, 0, 1, axis=X.ndim - 1)


# The names that edits may use.
HELPERS = {"_np": np, "_with_ones": _with_ones}
