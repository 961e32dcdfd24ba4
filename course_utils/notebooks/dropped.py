"""Keeping the lines of an earlier release that a student's work still needs."""

from course_utils.notebooks.cells import Cell
from course_utils.notebooks.syntax import Role, syntax

HEADING = "# From the release that this work was done in."


def with_dropped_lines(released: list[Cell], submitted: list[Cell]) -> list[Cell]:
    """After each outdated lesson cell, a cell for what the student uses and the lab now lacks.

    A correction may rename a constant or remove an import, after they have relied on it.
    """
    today = [cell for cell in released if cell.kind == "code"]
    current = {cell.fingerprint for cell in today}
    given = {name for cell in today for name in syntax(cell.source).binds}
    outdated, needed = [], set[str]()
    for position, cell in enumerate(submitted):
        if cell.kind != "code" or cell.fingerprint in current:
            continue
        if cell.fingerprint != cell.released_as:
            needed |= syntax(cell.source).reads
        elif not (cell.is_answer or cell.is_test):
            outdated.append(position)

    cells = list(submitted)
    for position in reversed(outdated):
        kept: list[str] = []
        for statement in reversed(syntax(submitted[position].source).statements):
            is_import = statement.role is Role.DEFINITION and statement.imports
            for line in statement.imports if is_import else [statement]:
                if line.binds & needed and not line.binds & given:
                    kept.insert(0, line.source)
                    needed |= line.reads
        if kept:
            cells.insert(position + 1, Cell("", "code", "\n".join([HEADING, *kept])))
    return cells
