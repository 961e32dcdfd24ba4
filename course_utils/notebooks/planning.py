"""Choosing which of a notebook's cells must run."""

from collections.abc import Collection

from course_utils.notebooks.cells import Cell
from course_utils.notebooks.syntax import syntax


def idle_cells(cells: list[Cell], own: Collection[str]) -> set[str]:
    """The ids of the lesson's display-only cells that bind nothing which other cells read."""
    code = [cell for cell in cells if cell.kind == "code"]
    idle = {cell.id for cell in code if cell.is_display_only and cell.id not in own}
    binders: dict[str, list[int]] = {}
    for position, cell in enumerate(code):
        for name in syntax(cell.source).binds:
            binders.setdefault(name, []).append(position)

    running = [position for position, cell in enumerate(code) if cell.id not in idle]
    while running:
        reader = running.pop()
        for name in syntax(code[reader].source).reads & binders.keys():
            # A function may read a name that is bound only further down.
            binder = max((p for p in binders[name] if p < reader), default=binders[name][0])
            if code[binder].id in idle:
                idle.remove(code[binder].id)
                running.append(binder)
    return idle
