"""Looking for an edit that makes a function right on every practice input."""

import ast
import contextlib
import copy
import sys
from collections.abc import Iterable
from functools import cached_property, partial
from types import FrameType
from typing import Any

import numpy as np
import pandas as pd

from course_utils import Status
from course_utils.lab.calls import Outcome, invoke, silenced
from course_utils.lab.diagnosis.student import COPY, Code, Edit, called
from course_utils.lab.keys import Key
from course_utils.lab.values import decode, encode

# Work is counted in Python calls and lines, not in time, so that any machine says the same.
BUDGET = 60_000
COST_OF_A_TRY = 120
# An edit could turn these on the wrong file.
UNSAFE = {"open", "unlink", "rmtree", "system", "run", "write_text", "to_csv", "save"}


class OverBudget(BaseException):
    """Not an Exception, so that the student's own `except Exception` lets it through."""


class Search:
    """Tries edited copies of one function, first on an input that it gets wrong.

    `half_repair` is an edit that leaves only a declared mistake, which shows two slips at once.
    """

    def __init__(self, key: Key, code: Code, outcomes: list[Outcome]) -> None:
        self.key, self.code = key, code
        results = sorted(zip(key.cases, outcomes, strict=True), key=lambda r: not key.problem(*r))
        self.cases = [case for case, _ in results]
        self.notebook = code.function.__globals__ | {"_np": np, "_with_ones": _with_ones}
        self.half_repair: Edit | None = None
        self.tried = {code.source}
        self.spent = self.limit = self.longest_call = 0

    def first_repair(self, edits: Iterable[Edit]) -> Edit | None:
        # Drawing takes too long to be tried again and again.
        if self.key.is_plot or any(called(node) in UNSAFE for node in self.code.nodes):
            return None
        with silenced():
            for edit in edits:
                if self.spent > BUDGET:
                    break
                if (source := self.code.edited(edit.changes)) not in self.tried:
                    self.tried.add(source)
                    with contextlib.suppress(Exception, SystemExit, OverBudget):
                        if self._repairs(edit, source):
                            return edit
        return None

    def _repairs(self, edit: Edit, source: bytes) -> bool:
        self.spent += COST_OF_A_TRY
        function = partial(self._counted, self.code.define(source, self.notebook))
        first = decode(encode(invoke(function, copy.deepcopy(self._first_inputs))))
        if not self.key.problem(self.cases[0], Outcome(first)):
            return self.key.verdict(self.key.run(function)).status is Status.RIGHT
        if self.half_repair is None and _fingerprint(first) in self._mistaken:
            verdict = self.key.verdict(self.key.run(function))
            # To cut a part out is to leave it out, which is what many declared mistakes do.
            cuts = _size(source) < _size(self.code.source)
            self.half_repair = edit if verdict.status is Status.MISTAKE and not cuts else None
        return False

    @cached_property
    def _first_inputs(self) -> list[Any]:
        return [decode(value) for value in self.cases[0].inputs]

    @cached_property
    def _mistaken(self) -> set[str]:
        known = map(Outcome.from_json, self.cases[0].mistakes.values())
        return {_fingerprint(outcome.value) for outcome in known} - {"", "0", "nan"}

    def _counted(self, function: Any, *arguments: Any) -> object:
        """An edit can make a loop endless, so no call may take far longer than the others."""
        began, tracer = self.spent, sys.gettrace()
        self.limit = began + max(4 * self.longest_call or BUDGET, BUDGET // 4)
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
        if self.spent > self.limit:
            raise OverBudget
        return self._on_line


def _size(source: bytes) -> int:
    return len(list(ast.walk(ast.parse(source))))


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
