"""Declarations for an instructor's own tests that borrow a shipped exercise.

In version 1.0.0, `grade(f, against=reference.x)` found the declaration of `x` in the package. Each
lab now declares its own, so it gets a copy of the shipped declarations and imports `x` from there.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import PurePath

from course_utils.files import PRIVATE
from course_utils.updating.lab_files import Files, cells_in

DECLARATIONS = f"{PRIVATE}/exercises.py"
# What a lab's private/ holds for other purposes.
NOT_NEEDED = ("right_answers.py", "test_*.py", "demo.toml", "*.md")


def missing_declarations(mine: Files, shipped_labs: dict[str, Files]) -> Files:
    """The files to write into a lab, with its private/exercises.py last."""
    undeclared = set(_borrowed(mine)) - _declared(mine)
    added: Files = {}
    imports = []
    for lab, files in shipped_labs.items():
        if not undeclared:
            break
        if not (names := undeclared & _exercises(_declarations(files))):
            continue
        undeclared -= names
        package = "from_" + re.sub(r"\W", "_", lab)
        for path in filter(_supports_declarations, files):
            copy = path.replace(f"{PRIVATE}/", f"{PRIVATE}/{package}/", 1)
            if copy not in mine:
                added[copy] = files[path]
        imports.append(f"from .{package}.exercises import {', '.join(sorted(names))}\n")
    if imports:
        own = mine[DECLARATIONS] + b"\n" if DECLARATIONS in mine else b""
        note = "# Copied from the shipped labs. These copies are yours to edit.\n"
        added[DECLARATIONS] = own + "".join([note, *imports]).encode()
    return added


def _supports_declarations(path: str) -> bool:
    return path.startswith(f"{PRIVATE}/") and not any(map(PurePath(path).match, NOT_NEEDED))


def _borrowed(files: Files) -> Iterator[str]:
    """Each function of `course_utils.reference` that a hidden test grades against."""
    for cell in cells_in(files):
        if cell["cell_type"] == "code" and "course_utils.exercises" in cell["source"]:
            nodes = _nodes(cell["source"])
            for reference in _arguments(nodes, "grade", 1, "against"):
                if (name := _full_name(reference, nodes)).startswith("course_utils.reference."):
                    yield name.rpartition(".")[2]


def _declared(files: Files) -> set[str]:
    """What private/exercises.py has an Exercise for, or imports from elsewhere in private/."""
    nodes = _declarations(files)
    imported = {
        alias.name
        for node in nodes
        if isinstance(node, ast.ImportFrom) and (node.level or f"{PRIVATE}." in f"{node.module}.")
        for alias in node.names
    }
    return imported | _exercises(nodes)


def _declarations(files: Files) -> list[ast.AST]:
    return _nodes(files.get(DECLARATIONS, b"").decode("utf-8-sig", "replace"))


def _exercises(nodes: list[ast.AST]) -> set[str]:
    """The name of each Exercise's reference."""
    references = _arguments(nodes, "Exercise", 0, "reference")
    return {_full_name(reference, nodes).rpartition(".")[2] for reference in references}


def _arguments(nodes: list[ast.AST], function: str, index: int, name: str) -> Iterator[ast.expr]:
    """One argument of every call to `function`, whether given by position or by name."""
    for node in nodes:
        if isinstance(node, ast.Call) and ast.unparse(node.func) == function:
            yield from node.args[index : index + 1]
            yield from (keyword.value for keyword in node.keywords if keyword.arg == name)


def _full_name(expression: ast.expr, nodes: list[ast.AST]) -> str:
    """After `import a.b as c`, the full name of `c.d` is `a.b.d`."""
    first, dot, rest = ast.unparse(expression).partition(".")
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                if (alias.asname or alias.name) == first:
                    return f"{package}{alias.name}{dot}{rest}"
    return f"{first}{dot}{rest}"


def _nodes(source: str) -> list[ast.AST]:
    """Code that does not parse has none. `course build` will say what is wrong with it."""
    try:
        return list(ast.walk(ast.parse(source)))
    except SyntaxError:
        return []
