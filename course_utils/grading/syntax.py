"""What a cell's code defines and uses, found without running it."""

import ast
import symtable
import threading
import warnings
from dataclasses import dataclass
from functools import lru_cache

FILENAME = "<cell>"
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)

# Python 3.11's parser is not safe to use from two threads at once.
_parsing = threading.Lock()


@dataclass(frozen=True)
class Syntax:
    """A cell's top level. `definitions` are its imports, functions and constants, as source."""

    parses: bool = False
    functions: frozenset[str] = frozenset()
    stubs: frozenset[str] = frozenset()
    binds: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    definitions: tuple[str, ...] = ()


@lru_cache(maxsize=1024)
def syntax(source: str) -> Syntax:
    with _parsing, warnings.catch_warnings(action="ignore"):
        try:
            return _analyse(_parse(source).body)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return Syntax()


def _parse(source: str) -> ast.Module:
    try:
        return ast.parse(source, FILENAME)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        # These magics run the rest of the cell as ordinary Python.
        if source.lstrip().startswith(("%%time\n", "%%capture")):
            source = source.lstrip().partition("\n")[2]
        return ast.parse(TransformerManager().transform_cell(source), FILENAME)


def _analyse(statements: list[ast.stmt]) -> Syntax:
    functions: dict[str, bool] = {}
    binds: set[str] = set()
    reads: set[str] = set()
    definitions = []
    for statement in statements:
        match statement:
            case ast.FunctionDef(name=name, body=body):
                functions[name] = _is_stub(body)
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda()):
                functions[name] = False
        text = ast.unparse(statement)
        bound, used = _globals(text)
        # A block such as a loop mostly reads what it has just bound.
        reads |= used - binds - (bound if hasattr(statement, "body") else set())
        binds |= bound | _mutated(statement)
        if _is_definition(statement):
            definitions.append(text)
    stubs = frozenset(name for name, is_stub in functions.items() if is_stub)
    written = frozenset(functions) - stubs
    return Syntax(True, written, stubs, frozenset(binds), frozenset(reads), tuple(definitions))


def _is_stub(body: list[ast.stmt]) -> bool:
    code = [
        line
        for line in body
        if not isinstance(getattr(line, "value", None), ast.Constant)
        or not isinstance(line, ast.Expr)
    ]
    return len(code) == 1 and ast.unparse(code[0]).startswith("raise NotImplementedError")


def _is_definition(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign):
        calls = any(isinstance(node, ast.Call) for node in ast.walk(statement))
        return isinstance(statement.value, ast.Lambda) or not calls
    return isinstance(statement, (*DEFINITIONS, ast.Import, ast.ImportFrom))


def _globals(statement: str) -> tuple[set[str], set[str]]:
    """The global names that a statement binds, and those that it or its functions read."""
    top = symtable.symtable(statement.replace("await ", ""), FILENAME, "exec")
    bound = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    used, scopes = set(), [top]
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        used |= {s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()}
    return bound, used


def _mutated(statement: ast.stmt) -> set[str]:
    """The `table` of each `table["x"] = ...` or `table.x = ...` outside a function."""
    if isinstance(statement, DEFINITIONS):
        return set()
    return {
        name.id
        for node in ast.walk(statement)
        if isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store)
        for name in ast.walk(node.value)
        if isinstance(name, ast.Name)
    }
