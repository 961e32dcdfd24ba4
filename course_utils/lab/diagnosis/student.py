"""The text of a student's function, and copies of the function with parts of that text changed."""

import ast
import inspect
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from numbers import Number
from tokenize import TokenError
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from course_utils.lab.keys import YOUR_LINE

COPY = "<edited copy>"


class Change(NamedTuple):
    """New text for the bytes from `start` to `end` of a function's source."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Edit:
    """Edits with the same `message` and `way` are also tried together, for a repeated slip."""

    message: str
    node: ast.AST
    changes: list[Change]
    way: object = None


@dataclass(frozen=True)
class Code:
    """Positions are counted in bytes, as `ast` counts them."""

    function: FunctionType
    source: bytes
    tree: ast.FunctionDef
    _by_kinds: dict[object, list[Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, function: object) -> Self | None:
        """None unless it is a plain `def` whose text is still to be had."""
        if not isinstance(function, FunctionType):
            return None
        try:
            source = textwrap.dedent(inspect.getsource(function))
            tree = ast.parse(source).body[0]
        except (OSError, SyntaxError, TokenError):
            return None
        if not isinstance(tree, ast.FunctionDef) or tree.decorator_list:
            return None
        return cls(function, source.encode(), tree)

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """Those of the body, but for the insides of f-strings, whose positions 3.11 gets wrong."""
        has_docstring = ast.get_docstring(self.tree) is not None
        nodes: list[ast.AST] = list(self.tree.body[1:] if has_docstring else self.tree.body)
        for node in nodes:
            if not isinstance(node, ast.JoinedStr):
                nodes.extend(ast.iter_child_nodes(node))
        return sorted(nodes, key=lambda n: (getattr(n, "lineno", 0), getattr(n, "col_offset", 0)))

    def every(self, *kinds: type[ast.AST]) -> list[Any]:
        if kinds not in self._by_kinds:
            self._by_kinds[kinds] = [node for node in self.nodes if isinstance(node, kinds)]
        return self._by_kinds[kinds]

    @cached_property
    def values(self) -> list[ast.expr]:
        """The expressions that stand for data, and not for a module or a function."""
        callees = {call.func for call in self.every(ast.Call)}

        def is_value(node: ast.AST) -> bool:
            if isinstance(getattr(node, "ctx", None), ast.Store):
                return False
            if isinstance(node, ast.Attribute):
                return is_value(node.value)
            return not (isinstance(node, ast.Name) and isinstance(self.outside(node), ModuleType))

        return [node for node in self.every(ast.expr) if node not in callees and is_value(node)]

    @cached_property
    def parameters(self) -> list[str]:
        return [argument.arg for argument in self.tree.args.args]

    @cached_property
    def variables(self) -> list[str]:
        """The parameters, and all that the function assigns."""
        return list(dict.fromkeys([*self.parameters, *names(self.tree, ast.Store)]))

    @cached_property
    def unused(self) -> list[str]:
        read = names(self.tree, ast.Load)
        # A pandas query names a variable inside a string.
        return [n for n in self.variables if n not in read and f"@{n}".encode() not in self.source]

    @cached_property
    def ignored(self) -> list[str]:
        return [name for name in self.parameters if name in self.unused]

    @cached_property
    def borrowed(self) -> list[ast.Name]:
        """The uses of the notebook's own data and fitted models."""
        data = np.ndarray | pd.Series | pd.DataFrame | Number
        uses = ((name, self.outside(name)) for name in self.every(ast.Name))
        return [name for name, value in uses if isinstance(value, data) or _is_fit(value)]

    def outside(self, name: ast.Name) -> object:
        """What a name stands for in the notebook, unless it is the function's own."""
        return None if name.id in self._own_names else self.function.__globals__.get(name.id)

    def start(self, node: Any) -> int:
        return self._line_starts[node.lineno - 1] + node.col_offset

    def end(self, node: Any) -> int:
        return self._line_starts[node.end_lineno - 1] + node.end_col_offset

    def text(self, node: ast.AST) -> str:
        return self.source[self.start(node) : self.end(node)].decode()

    def replace(self, node: ast.AST, text: str) -> Change:
        return Change(self.start(node), self.end(node), text)

    def rename(self, attribute: ast.Attribute, name: str) -> Change:
        end = self.end(attribute)
        return Change(end - len(attribute.attr.encode()), end, name)

    def swap(self, first: ast.AST, second: ast.AST) -> list[Change]:
        return [self.replace(first, self.text(second)), self.replace(second, self.text(first))]

    def put_before(self, statement: ast.stmt, line: str) -> Change:
        start = self.start(statement)
        return Change(start, start, f"{line}\n{' ' * statement.col_offset}")

    def indent(self, statement: ast.stmt, like: ast.stmt) -> Change:
        start = self._line_starts[statement.lineno - 1]
        return Change(start, start + statement.col_offset, " " * like.col_offset)

    def around(self, first: ast.AST, second: ast.AST) -> ast.AST:
        """The smallest expression that holds both nodes, or else the first."""
        holders = [node for node in self.values if {first, second} <= set(ast.walk(node))]
        return holders[-1] if holders else first

    def underlined(self, node: Any) -> str:
        """The line on which a node starts, with marks under the node."""
        line = self.source.splitlines()[node.lineno - 1]
        before = line[: node.col_offset].decode().lstrip()
        marks = "^" * len(self.text(node).splitlines()[0])
        return f"{YOUR_LINE}{line.decode().strip()}\n{' ' * len(YOUR_LINE + before)}{marks}"

    def edited(self, changes: Iterable[Change]) -> bytes:
        """The source with these changes. Of two that overlap, the later in the text is made."""
        source, limit = self.source, len(self.source)
        for start, end, text in sorted(changes, reverse=True):
            if end <= limit:
                source, limit = source[:start] + text.encode() + source[end:], start
        return source

    def define(self, source: bytes, notebook: dict[str, Any]) -> Callable[..., object]:
        exec(compile(source, COPY, "exec"), notebook)
        return notebook[self.tree.name]

    @cached_property
    def _own_names(self) -> set[str]:
        return {*self.variables, *(argument.arg for argument in self.every(ast.arg))}

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.source.splitlines(keepends=True)))]


def _is_fit(value: object) -> bool:
    return type(value).__name__.endswith("ResultsWrapper")


def names(tree: ast.AST, context: type[ast.expr_context]) -> list[str]:
    """The names that are read (`ast.Load`) or assigned (`ast.Store`) anywhere in `tree`."""
    found = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return [name.id for name in found if isinstance(name.ctx, context)]


def called(node: ast.AST) -> str:
    """The last name of what a call calls, so that `np.mean(x)` and `x.mean()` are alike."""
    match node:
        case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)):
            return name
    return ""
