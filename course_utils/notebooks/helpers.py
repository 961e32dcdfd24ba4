"""Keeping a student's own function apart from what the lesson gives the same name."""

from course_utils.notebooks.cells import Cell
from course_utils.notebooks.syntax import syntax


def keep_helpers(cells: list[Cell], released: list[Cell]) -> tuple[list[Cell], set[str]]:
    """The code to run, in which the lesson only borrows the helpers' names, and those names."""
    lesson = {cell.id for cell in released if not cell.is_answer}
    given = {cell.id: syntax(cell.source).functions for cell in released if cell.kind == "code"}
    helpers: set[str] = set()
    shared: set[str] = set()
    to_run = []
    for position, cell in enumerate(cell for cell in cells if cell.kind == "code"):
        code = syntax(cell.source)
        defined = code.functions - given.get(cell.id, frozenset())
        used = code.binds | {name for name in shared if name in cell.source}
        borrowed = sorted(helpers & used - defined) if cell.id in lesson else []
        before = [f"_own_{name} = {name}" for name in borrowed]
        before += [f"{name} = _lesson_{name}" for name in borrowed if name in shared]
        after = [f"_lesson_{name} = {name}\n{name} = _own_{name}" for name in borrowed]
        to_run += [*_cell(f"before-{position}", before), cell, *_cell(f"after-{position}", after)]
        helpers |= defined
        shared.update(borrowed)
    return to_run, shared


def _cell(cell_id: str, lines: list[str]) -> list[Cell]:
    return [Cell(cell_id, "code", "\n".join(lines))] if lines else []
