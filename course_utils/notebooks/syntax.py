"""What a cell's code defines and uses, found without running it."""

import ast
import copy
import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property, lru_cache

from course_utils.notebooks.names import FILENAME, names_in, parsing, quoted_names, unparse

SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# IPython's own syntax: magics, shell commands, and `name?`. What `%time` times is Python.
NOT_PYTHON = re.compile(
    r"^([ \t]*)(?:%time +(?=\S)|(?P<all>(?:\w+ *= *)?[%!][%a-zA-Z].*|[\w.]+\?+ *$))", re.MULTILINE
)
# Most cell magics, such as `%%writefile`, do not run their body among the notebook's names.
FOREIGN_CELL = re.compile(r"\s*%%(?!time\b|capture\b|prun\b)")
PROMPT = re.compile(r"^(>>>|\.\.\.)( |$)", re.MULTILINE)
# Methods that are called, as a statement, to change their object.
MUTATORS = {
    "add",
    "append",
    "clear",
    "extend",
    "insert",
    "pop",
    "remove",
    "reverse",
    "sort",
    "update",
}


class Role(Enum):
    """What a statement does. An import, a class or an assignment with no call is a definition."""

    FUNCTION = auto()
    STUB = auto()
    DEFINITION = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Statement:
    """One top-level statement. If it is a block, `imports` are those within it."""

    source: str
    role: Role
    binds: frozenset[str]
    reads: frozenset[str]
    node: ast.stmt = field(compare=False)
    imports: tuple["Statement", ...] = ()


@dataclass(frozen=True)
class Syntax:
    """A cell's statements. One that does not parse has none. IPython's own lines are left out."""

    statements: tuple[Statement, ...] = ()
    is_plain_python: bool = False

    def in_role(self, *roles: Role) -> list[Statement]:
        return [statement for statement in self.statements if statement.role in roles]

    @property
    def definitions(self) -> list[Statement]:
        """What can be run again without doing anything but bind a name."""
        return self.in_role(Role.FUNCTION, Role.STUB, Role.DEFINITION)

    @property
    def salvage(self) -> list[Statement]:
        """Each import on its own, however deep in a block it is, and then the definitions."""
        return [line for each in self.statements for line in each.imports] + self.definitions

    @cached_property
    def functions(self) -> frozenset[str]:
        return _bound(self.in_role(Role.FUNCTION))

    @cached_property
    def stubs(self) -> frozenset[str]:
        return _bound(self.in_role(Role.STUB)) - self.functions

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
    with parsing():
        for rewrite in (str, _plain_python):
            try:
                body = ast.parse(rewrite(source), FILENAME).body
                return Syntax(tuple(map(_statement, body)), is_plain_python=rewrite is str)
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                continue
    return Syntax()


def _plain_python(source: str) -> str:
    """Without IPython's own syntax, or the indent and prompts that it lets people paste."""
    unpasted = PROMPT.sub("", textwrap.dedent(source))
    return NOT_PYTHON.sub(lambda match: match[1] + ("pass" if match["all"] else ""), unpasted)


def _bound(statements: Iterable[Statement]) -> frozenset[str]:
    return frozenset(name for statement in statements for name in statement.binds)


def _statement(node: ast.stmt) -> Statement:
    source = unparse(node)
    bound, used = names_in(node)
    if hasattr(node, "body"):
        used -= bound  # A block such as a loop mostly reads what it has just bound.
    bound |= _mutated(node)
    used |= quoted_names(node) - bound
    role = _role(node, repeatable=not bound & used)
    return Statement(source, role, bound, used, node, tuple(_imports(node)))


def _role(node: ast.stmt, repeatable: bool) -> Role:
    match node:
        case ast.FunctionDef(body=[ast.Raise() as line] | [ast.Expr(), ast.Raise() as line]) if (
            "NotImplementedError" in ast.unparse(line)
        ):
            return Role.STUB
        case ast.FunctionDef() | ast.Assign(value=ast.Lambda()):
            return Role.FUNCTION
        case ast.AsyncFunctionDef() | ast.ClassDef() | ast.Import() | ast.ImportFrom():
            return Role.DEFINITION
        case ast.Assign() if repeatable:
            calls = any(isinstance(part, ast.Call) for part in ast.walk(node))
            return Role.OTHER if calls else Role.DEFINITION
    return Role.OTHER


def _imports(statement: ast.stmt) -> Iterator[Statement]:
    """A statement for each name that is imported outside a function."""
    for node in () if isinstance(statement, SCOPES) else ast.walk(statement):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                single = copy.copy(node)
                single.names = [alias]
                name = alias.asname or alias.name.partition(".")[0]
                binds = frozenset({name} - {"*"})
                yield Statement(ast.unparse(single), Role.DEFINITION, binds, frozenset(), single)


def _mutated(statement: ast.stmt) -> set[str]:
    """The `table` of each `table["x"] = ...` or `table.append(...)` outside a function."""
    changed = []
    for node in () if isinstance(statement, SCOPES) else ast.walk(statement):
        match node:
            case ast.Subscript(target, ctx=ast.Store()) | ast.Attribute(target, ctx=ast.Store()):
                changed.append(target)
            case ast.Expr(ast.Call(ast.Attribute(target, method), keywords=keywords)) if (
                method in MUTATORS or any(keyword.arg == "inplace" for keyword in keywords)
            ):
                changed.append(target)
    return {name.id for each in changed for name in ast.walk(each) if isinstance(name, ast.Name)}
