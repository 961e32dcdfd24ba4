"""What the student's notebook has defined so far, and what its waiting cells have yet to."""

import ast
import contextlib
import dis
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

from IPython.core.getipython import get_ipython

from course_utils.lab import folder

# For each variable that a waiting cell would make, the exercises that the cell waits for.
_promised: dict[str, str] = {}


def note_waiting(cell: CodeType, exercises: str) -> None:
    for step in _steps(cell):
        if step.opname == "STORE_NAME":
            _promised.setdefault(step.argval, exercises)


def unmet_need(cell: CodeType, namespace: dict[str, Any]) -> tuple[str, str] | None:
    """A variable that this cell needs of one that was waiting, and what that one waited for."""
    made = set(namespace)
    for step in _steps(cell):
        if step.opname == "STORE_NAME":
            made.add(step.argval)
        elif step.opname in ("LOAD_NAME", "LOAD_GLOBAL") and step.argval in _promised.keys() - made:
            return step.argval, _promised[step.argval]
    return None


def functions_used_by(function: object) -> list[object]:
    """The notebook's functions that this one names, and those that they name in turn."""
    found = [function]
    for each in found:
        if isinstance(each, FunctionType):
            names = (s.argval for s in _steps(each.__code__) if s.opname == "LOAD_GLOBAL")
            for value in map(each.__globals__.get, names):
                is_own = getattr(value, "__globals__", None) is each.__globals__
                if is_own and value not in found:
                    found.append(value)
    return found[1:]


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    """Those of inner functions come last, as they run after the lines around them."""
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _steps(inner)


class QuoteUndefinedExercises(ast.NodeTransformer):
    """Reads `hint(rmse)` as `hint("rmse")` until there is an `rmse`, to spare a NameError."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace

    def visit_Call(self, call: ast.Call) -> ast.AST:
        if getattr(call.func, "id", "") in ("check", "hint", "ready", "solution"):
            with contextlib.suppress(folder.MissingChecks):
                undefined = folder.keys().keys() - self.namespace.keys()
                call.args = [
                    ast.Constant(a.id) if isinstance(a, ast.Name) and a.id in undefined else a
                    for a in call.args
                ]
        return self.generic_visit(call)


if shell := get_ipython():
    shell.ast_transformers.append(QuoteUndefinedExercises(shell.user_ns))
