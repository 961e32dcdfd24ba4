"""The global names that a piece of Python binds and reads."""

import ast
import contextlib
import gc
import re
import symtable
import threading
import warnings
from collections.abc import Iterable, Iterator
from functools import lru_cache

FILENAME = "<cell>"
# What a formula or a query, which is evaluated among the notebook's names, calls or looks up.
QUOTED_NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*(?=(?:\.\w+)?\()|(?<=@)\w+")

_parser = threading.RLock()
unparse = lru_cache(maxsize=16)(ast.unparse)


@contextlib.contextmanager
def parsing() -> Iterator[None]:
    """Python 3.11's parser fails if a collection of garbage lets another thread use it too."""
    with _parser, warnings.catch_warnings(action="ignore"), contextlib.ExitStack() as stack:
        if gc.isenabled():
            gc.disable()
            stack.callback(gc.enable)
        yield


@lru_cache(maxsize=4096)
def names_in(node: ast.AST) -> tuple[frozenset[str], frozenset[str]]:
    """The global names that it binds, and those that it or its functions read."""
    with parsing():
        top = symtable.symtable(unparse(node).replace("await ", ""), FILENAME, "exec")
    bound = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    used, scopes = set(), [top]
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        used |= {s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()}
    return frozenset(bound), frozenset(used)


def quoted_names(code: ast.AST) -> set[str]:
    """The `np` of "y ~ np.log(x)". A docstring is never evaluated."""
    nodes = list(ast.walk(code))
    unused = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
    return {
        name
        for node in nodes
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and id(node) not in unused
        for name in QUOTED_NAME.findall(node.value)
    }


def inputs(node: ast.AST) -> set[str]:
    """The names whose earlier values it may read. A block does not need what it has just bound."""
    match node:
        case ast.For(target, values, body, orelse):
            return inputs(values) | _block(body) - _targets([target]) | _block(orelse)
        case ast.If(test, body, orelse) | ast.While(test, body, orelse):
            return inputs(test) | _block(body) | _block(orelse)
        case ast.expr():
            return inputs(ast.Expr(ast.Tuple([node], ast.Load())))
        case ast.AugAssign(ast.Name(name), _, value):
            return {name} | inputs(value)
    bound, used = names_in(node)
    is_straight = isinstance(node, ast.Assign | ast.Expr | ast.Import | ast.ImportFrom)
    # Any other statement, such as `del x`, is taken to need what it binds.
    needed = used if is_straight or certainly_binds(node) else used | bound
    return {*needed, *quoted_names(node)}


def certainly_binds(node: ast.AST) -> set[str]:
    """The names that have new values after it, unless it fails."""
    match node:
        case ast.Assign(targets):
            return _targets(targets)
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return {name}
        case ast.ImportFrom(_, aliases):
            return {alias.asname or alias.name for alias in aliases}
        case ast.Import(aliases):
            return {alias.asname for alias in aliases if alias.asname}
        case ast.If(_, body, orelse):
            one, other = ({n for s in arm for n in certainly_binds(s)} for arm in (body, orelse))
            return one & other
    return set()


def _block(statements: list[ast.stmt]) -> set[str]:
    needed: set[str] = set()
    bound: set[str] = set()
    for statement in statements:
        needed |= inputs(statement) - bound
        bound |= certainly_binds(statement)
    return needed


def _targets(targets: Iterable[ast.expr]) -> set[str]:
    nodes = (node for target in targets for node in ast.walk(target))
    return {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
