"""Keeping a student's own function apart from what the lesson gives the same name."""

import re

from course_utils.notebooks.cells import Cell
from course_utils.notebooks.syntax import syntax

CALLED = re.compile(r"(?<![\w.])(\w+)\(")


def keep_helpers(cells: list[Cell], released: list[Cell]) -> tuple[list[Cell], set[str]]:
    """The code to run, in which the lesson only borrows the helpers' names, and those names."""
    lesson = {cell.id for cell in released if not cell.is_answer}
    code_cells = [cell for cell in cells if cell.kind == "code"]
    called = {name for cell in code_cells for name in CALLED.findall(cell.source)}
    given = {cell.id: _callables(cell, called) for cell in released if cell.kind == "code"}
    helpers: set[str] = set()
    shared: set[str] = set()
    to_run = []
    for position, cell in enumerate(code_cells):
        defined = _callables(cell, called) - given.get(cell.id, frozenset())
        used = syntax(cell.source).binds | {name for name in shared if name in cell.source}
        borrowed = sorted(helpers & used - defined) if cell.id in lesson else []
        before = [f"_own_{name} = {name}" for name in borrowed]
        before += [f"{name} = _lesson_{name}" for name in borrowed if name in shared]
        after = [f"_lesson_{name} = {name}\n{name} = _own_{name}" for name in borrowed]
        to_run += [*_cell(f"before-{position}", before), cell, *_cell(f"after-{position}", after)]
        helpers |= defined
        shared.update(borrowed)
    return to_run, shared


def _callables(cell: Cell, called: set[str]) -> frozenset[str]:
    """Its functions, and whatever else it makes that is called, as in `tail = stats.t.sf`."""
    code = syntax(cell.source)
    return code.functions | (code.binds & called) - code.stubs


def _cell(cell_id: str, lines: list[str]) -> list[Cell]:
    return [Cell(cell_id, "code", "\n".join(lines))] if lines else []
