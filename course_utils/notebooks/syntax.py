"""What a cell's code defines and uses, found without running it."""

import ast
import re
import symtable
import textwrap
import threading
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

FILENAME = "<cell>"
SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# IPython's own syntax: magics, shell commands, and `name?`. What `%time` times is Python.
NOT_PYTHON = re.compile(
    r"^([ \t]*)(?:%time +(?=\S)|(?P<all>(?:\w+ *= *)?[%!][%a-zA-Z].*|[\w.]+\?+ *$))", re.MULTILINE
)
# Most cell magics, such as `%%writefile`, do not run their body among the notebook's names.
FOREIGN_CELL = re.compile(r"\s*%%(?!time\b|capture\b|prun\b)")
PROMPT = re.compile(r"^(>>>|\.\.\.)( |$)", re.MULTILINE)

# Python 3.11's parser is not safe to use from two threads at once.
_parsing = threading.Lock()


@dataclass(frozen=True)
class Statement:
    """One top-level statement. An import, a class or a plain assignment is a "definition"."""

    source: str
    kind: Literal["function", "stub", "definition", "assignment", "other"]
    binds: frozenset[str]
    reads: frozenset[str]

    @property
    def is_import(self) -> bool:
        return self.source.startswith(("import ", "from "))


@dataclass(frozen=True)
class Syntax:
    """A cell's statements. One that does not parse has none."""

    statements: tuple[Statement, ...] = ()

    def of_kind(self, *kinds: str) -> list[Statement]:
        return [statement for statement in self.statements if statement.kind in kinds]

    @property
    def definitions(self) -> list[Statement]:
        """What can be run again without doing anything but bind a name."""
        return self.of_kind("function", "stub", "definition")

    @cached_property
    def functions(self) -> frozenset[str]:
        return _bound(self.of_kind("function"))

    @cached_property
    def stubs(self) -> frozenset[str]:
        return _bound(self.of_kind("stub")) - self.functions

    @cached_property
    def binds(self) -> frozenset[str]:
        return _bound(self.statements)

    @cached_property
    def reads(self) -> frozenset[str]:
        """The names that it needs from other cells."""
        needed: frozenset[str] = frozenset()
        bound: set[str] = set()
        for statement in self.statements:
            needed |= statement.reads - bound
            bound |= statement.binds
        return needed


@lru_cache(maxsize=1024)
def syntax(source: str) -> Syntax:
    if FOREIGN_CELL.match(source):
        return Syntax()
    with _parsing, warnings.catch_warnings(action="ignore"):
        for rewrite in (str, _plain_python):
            try:
                return Syntax(tuple(map(_statement, ast.parse(rewrite(source), FILENAME).body)))
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                continue
    return Syntax()


def _plain_python(source: str) -> str:
    """Without IPython's own syntax, or the indent and prompts that it lets people paste."""
    unpasted = PROMPT.sub("", textwrap.dedent(source))
    return NOT_PYTHON.sub(lambda match: match[1] + "pass" * bool(match["all"]), unpasted)


def _bound(statements: Iterable[Statement]) -> frozenset[str]:
    return frozenset(name for statement in statements for name in statement.binds)


def _statement(node: ast.stmt) -> Statement:
    source = ast.unparse(node)
    bound, used = _globals(source)
    if hasattr(node, "body"):
        used -= bound  # A block such as a loop mostly reads what it has just bound.
    bound |= _mutated(node)
    return Statement(source, _kind(node, repeatable=not bound & used), bound, used)


def _kind(
    node: ast.stmt, repeatable: bool
) -> Literal["function", "stub", "definition", "assignment", "other"]:
    match node:
        case ast.FunctionDef(body=[ast.Raise() as line] | [ast.Expr(), ast.Raise() as line]) if (
            "NotImplementedError" in ast.unparse(line)
        ):
            return "stub"
        case ast.FunctionDef() | ast.Assign(value=ast.Lambda()):
            return "function"
        case ast.AsyncFunctionDef() | ast.ClassDef() | ast.Import() | ast.ImportFrom():
            return "definition"
        case ast.Assign() if repeatable:
            calls = any(isinstance(part, ast.Call) for part in ast.walk(node))
            return "assignment" if calls else "definition"
    return "other"


def _globals(statement: str) -> tuple[frozenset[str], frozenset[str]]:
    """The global names that a statement binds, and those that it or its functions read."""
    top = symtable.symtable(statement.replace("await ", ""), FILENAME, "exec")
    bound = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    used, scopes = set(), [top]
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        used |= {s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()}
    return frozenset(bound), frozenset(used)


def _mutated(statement: ast.stmt) -> set[str]:
    """The `table` of each `table["x"] = ...` or `table.x = ...` outside a function."""
    if isinstance(statement, SCOPES):
        return set()
    return {
        name.id
        for node in ast.walk(statement)
        if isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store)
        for name in ast.walk(node.value)
        if isinstance(name, ast.Name)
    }
