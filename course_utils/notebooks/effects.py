"""All that one statement may read and change, found without running it. A doubt counts as a yes."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from course_utils.notebooks import libraries
from course_utils.notebooks.libraries import ANYTHING, RANDOM, SETTINGS
from course_utils.notebooks.names import certainly_binds, inputs, names_in
from course_utils.notebooks.syntax import SCOPES, Statement

# Each imported name, with the dotted name that it stands for.
Imports = frozenset[tuple[str, str]]
# Setting any other attribute may be patching a library, under whatever name.
LABELS = ("columns", "index", "name", "names")
CONTAINERS = {"list", "dict", "set"}


@dataclass(eq=False)
class Effects:
    """It `binds` names, of which it is sure to replace some, and `changes` the objects of others.

    What it binds or changes may then hold part of what it `keeps`. If it `is_stateful`, they may
    change whenever they are used. The functions that it defines have their effects `later`.
    """

    reads: set[str] = field(default_factory=set)
    binds: set[str] = field(default_factory=set)
    replaces: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)
    keeps: set[str] = field(default_factory=set)
    changes_arguments: bool = False
    is_stateful: bool = False
    is_immutable: bool = False
    later: list["Effects"] = field(default_factory=list)


@lru_cache(maxsize=4096)
def imports_in(statement: Statement) -> Imports:
    found = set()
    for node in ast.walk(statement.node):
        if isinstance(node, ast.ImportFrom):
            found |= {(a.asname or a.name, f"{node.module}.{a.name}") for a in node.names}
        elif isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                found.add((alias.asname, alias.name) if alias.asname else (top, top))
    return frozenset(found)


@lru_cache(maxsize=4096)
def effects_of(statement: Statement, imports: Imports) -> Effects:
    node, known = statement.node, dict(sorted(imports))
    is_inert = _only_defines(node)
    effects = Effects(_header_names(node)) if is_inert else _Reader(node, known).effects()
    effects.binds |= names_in(node)[0]
    effects.replaces = certainly_binds(node)
    effects.is_immutable = is_inert or _is_constant(node)
    effects.later = [_Reader(scope, known).effects() for scope in _outermost_scopes(node)]
    for name, module in imports_in(statement):
        if name == "*":
            effects.binds.add(ANYTHING)
        elif not libraries.is_familiar(module) or "experimental" in module:
            effects.binds.add(SETTINGS)
    return effects


class _Reader:
    """Reads a statement or a function as a whole, with no regard to the order of its lines."""

    def __init__(self, node: ast.AST, imports: dict[str, str]) -> None:
        self.imports, self.nodes = imports, list(ast.walk(node))
        self.globals = inputs(node)
        self.found = Effects()
        # By name, the other names whose objects it may hold.
        self.holds: dict[str, set[str]] = defaultdict(set)
        self.called = {node.func for node in self.nodes if isinstance(node, ast.Call)}

    def effects(self) -> Effects:
        found = self.found
        found.reads |= self.globals
        inner = {node.value for node in self.nodes if isinstance(node, ast.Attribute)}
        is_seeded = any(isinstance(n, ast.keyword) and n.arg == "random_state" for n in self.nodes)
        for node in self.nodes:
            self._read(node)
            if node not in inner and (name := self._dotted(node)):
                reads, changes = libraries.hidden_state(name, is_seeded)
                found.reads |= reads
                found.binds |= changes
        while more := {held for name in found.changes for held in self.holds[name]} - found.changes:
            found.changes |= more
        parameters = {node.arg for node in self.nodes if isinstance(node, ast.arg)}
        found.changes_arguments = bool(found.changes & parameters)
        found.changes &= self.globals
        found.keeps &= self.globals
        return found

    def _read(self, node: ast.AST) -> None:
        match node:
            case ast.Global(names):
                self.found.binds.update(names)
                self.found.reads.update(names)
            case ast.Assign(targets, value):
                self._assign(targets, value)
            case ast.AugAssign(target, _, value):
                self._change(target)
                self._assign([target], value)
            case ast.AnnAssign(target, _, ast.expr() as value) | ast.NamedExpr(target, value):
                self._assign([target], value)
            case ast.withitem(value, ast.expr() as target):
                self._assign([target], value)
            case ast.For(target, value) | ast.comprehension(target, value):
                self._assign([target], value, is_used_up=True)
            case ast.Return(ast.expr() as value) | ast.Lambda(_, value):
                self._assign([], value)
            case ast.arguments(defaults=defaults, kw_defaults=more):
                self._assign([], ast.Tuple([*defaults, *filter(None, more)]))
            case ast.Yield() | ast.YieldFrom() | ast.Nonlocal():
                self.found.is_stateful = True
                self.found.keeps |= self.globals
            case ast.Match() | ast.AsyncFor():
                self.found.binds.add(ANYTHING)
            case ast.Subscript(target, _, ast.Store() | ast.Del()):
                self._change(target)
            case ast.Attribute(target, attribute, ast.Store() | ast.Del()):
                self._change(target)
                if attribute not in LABELS and ast.unparse(target) != "self":
                    self.found.binds.add(SETTINGS)
            case ast.Attribute() if node not in self.called and self._is_mutator(node):
                self.found.binds.add(ANYTHING)
            case ast.Call():
                self._call(node)

    def _call(self, call: ast.Call) -> None:
        name = self._dotted(call.func)
        options = {keyword.arg or "": keyword.value for keyword in call.keywords}
        arguments = ast.Tuple([*call.args, *options.values()])
        # scikit-learn's `fit` is given the data and changes its model. statsmodels' does neither.
        is_fit = name == ".fit" and bool(call.args or "X" in options)
        if is_fit:
            self.found.reads.add(RANDOM)
        if "shuffle" in options and "random_state" not in options:
            self.found.reads.add(RANDOM)
            self.found.binds.add(RANDOM)
        if is_fit or self._is_mutator(call.func) or "inplace" in options:
            self._change(call.func)
            self._assign([call.func], arguments)
        overwrites = any(option.startswith(("out", "copy", "overwrite")) for option in options)
        is_unbound = self._is_mutator(call.func) and _names(ast.walk(call.func)) <= CONTAINERS
        if overwrites or is_unbound or libraries.CHANGES_ITS_ARGUMENTS.search(name):
            self._change(arguments)

    def _is_mutator(self, node: ast.expr) -> bool:
        name = self._dotted(node)
        return name.startswith(".") and bool(libraries.CHANGES_ITS_OBJECT.search(name))

    def _change(self, target: ast.expr) -> None:
        self.found.changes |= _names(self._parts(target))

    def _assign(self, targets: list[ast.expr], value: ast.expr, is_used_up: bool = False) -> None:
        parts = list(self._parts(value))
        for name in _names(part for target in targets for part in self._parts(target)):
            self.holds[name] |= _names(parts)
        self.found.keeps |= _names(parts)
        self.found.is_stateful |= not is_used_up and any(
            isinstance(part, ast.GeneratorExp) or libraries.STATEFUL.search(self._dotted(part))
            for part in parts
        )

    def _parts(self, node: ast.AST) -> Iterator[ast.AST]:
        """The parts of an expression whose objects its value may hold."""
        match node:
            case ast.Call(function) if libraries.MAKES_NEW_NUMBERS.search(self._dotted(function)):
                return
            case ast.Subscript(whole):
                yield from self._parts(whole)
            case _:
                yield node
                for child in ast.iter_child_nodes(node):
                    yield from self._parts(child)

    def _dotted(self, node: ast.AST) -> str:
        """`numpy.random.seed` for what was imported, `.sort` for a method, or a global's name."""
        path = ""
        while isinstance(node, ast.Attribute):
            path = f".{node.attr}{path}"
            node = node.value
        if not isinstance(node, ast.Name) or not isinstance(node.ctx, ast.Load):
            return path
        if module := self.imports.get(node.id):
            return module + path if libraries.is_familiar(module) else ANYTHING
        return path or (node.id if node.id in self.globals else "")


def _names(nodes: Iterable[ast.AST]) -> set[str]:
    return {node.id for node in nodes if isinstance(node, ast.Name)}


def _outermost_scopes(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, (*SCOPES, ast.Lambda)):
        yield node
    else:
        for child in ast.iter_child_nodes(node):
            yield from _outermost_scopes(child)


def _only_defines(node: ast.stmt) -> bool:
    """Whether it runs no code, and makes nothing that could remember a call."""
    match node:
        case ast.FunctionDef(args=arguments, decorator_list=[]):
            defaults = [*arguments.defaults, *filter(None, arguments.kw_defaults)]
            return all(map(_is_constant, defaults))
        case ast.ClassDef(body=body, decorator_list=[]):
            return all(map(_only_defines, body))
    return isinstance(node, ast.Import | ast.ImportFrom) or _is_docstring(node)


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _is_constant(node: ast.AST) -> bool:
    match node:
        case ast.Assign([ast.Name()], value) | ast.UnaryOp(_, value):
            return _is_constant(value)
        case ast.Tuple(items):
            return all(map(_is_constant, items))
    return isinstance(node, ast.Constant)


def _header_names(node: ast.AST) -> set[str]:
    """The names in annotations and base classes, which are needed as soon as it is defined."""
    if isinstance(node, ast.ClassDef):
        headers = [*node.bases, *node.keywords]
        return _names(n for h in headers for n in ast.walk(h)).union(*map(_header_names, node.body))
    if isinstance(node, ast.FunctionDef):
        return _names([*ast.walk(node.args), *ast.walk(node.returns or node.args)])
    return set()
