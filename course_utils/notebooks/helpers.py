"""Keeping a student's own function when the lesson goes on to use its name for data."""

import ast
from textwrap import indent

from course_utils.notebooks.cells import Cell
from course_utils.notebooks.syntax import Role, Statement, Syntax, syntax

SET_ASIDE = "_data_{name} = {name}\nif not callable({name}):\n{definition}"
LEND = "{name} = _data_{name}"


def keep_helpers(cells: list[Cell], lesson: list[Cell]) -> tuple[list[Cell], list[str]]:
    """The cells to run, and the names that stand for both a helper and data.

    A student defines `fit()`, the lesson sets `fit = ...`, and the student runs their cell again.
    From there on, the name means the helper, except in a cell that uses it without calling it.
    """
    given = {line for cell in lesson for line in _code(cell).statements}
    helpers: dict[str, Statement] = {}
    shared: set[str] = set()
    to_run = []
    for position, cell in enumerate(cells):
        code = _code(cell)
        lent = {name for name in shared & code.reads if not _calls(code, name)}
        to_run += _cell(f"lend-{position}", [LEND.format(name=name) for name in sorted(lent)])
        to_run.append(cell)

        as_data = set(lent)
        for line in code.statements:
            if line.role is Role.FUNCTION and line not in given:
                # A function that reads the data may be called at any time, so the name stays its.
                helpers = {n: each for n, each in helpers.items() if n not in lent & line.reads}
                helpers |= dict.fromkeys(line.binds, line)
                as_data -= line.binds
            else:
                as_data |= line.binds if line in given else line.binds & shared
        shared = (shared | as_data) & helpers.keys()
        restored = [
            SET_ASIDE.format(name=name, definition=indent(helpers[name].source, "    "))
            for name in sorted(shared & as_data)
        ]
        to_run += _cell(f"restore-{position}", restored)
    return to_run, sorted(shared)


def _code(cell: Cell) -> Syntax:
    return syntax(cell.source if cell.kind == "code" else "")


def _calls(code: Syntax, name: str) -> bool:
    nodes = (node for line in code.statements for node in ast.walk(line.node))
    called = (node.func for node in nodes if isinstance(node, ast.Call))
    return any(isinstance(each, ast.Name) and each.id == name for each in called)


def _cell(cell_id: str, lines: list[str]) -> list[Cell]:
    return [Cell(cell_id, "code", "\n".join(lines))] if lines else []
