"""Finding what carries points in an instructor's notebook."""

import re
from collections.abc import Callable

from course_utils.notebooks.cells import Cell
from course_utils.notebooks.skeleton import Item, Kind
from course_utils.notebooks.syntax import syntax

HEADING = re.compile(r"^(#{2,6}) +(.+)$", re.MULTILINE)


def find_items(notebook: str, cells: list[Cell], judged: Callable[[Cell], str]) -> list[Item]:
    """Each cell with points, titled by the heading above it and tied to its answer cell.

    `judged` names the function that a test cell hands to `grade`, if there is one.
    """
    items = []
    title = section = latest_answer = ""
    for cell in cells:
        if cell.is_answer:
            latest_answer = cell.grade_id
        elif cell.kind == "markdown":
            for level, title in HEADING.findall(cell.source):
                section = title if level == "##" else section
        if not cell.has_points:
            continue
        if not cell.is_test:
            kind, function, answer_id = Kind.MANUAL, "", cell.grade_id
        elif function := judged(cell):
            kind, answer_id = Kind.FUNCTION, _answer_defining(function, cells) or latest_answer
        else:
            kind, answer_id = Kind.TEST, latest_answer
        items.append(
            Item(
                notebook=notebook,
                grade_id=cell.grade_id,
                kind=kind,
                points=float(cell.nbgrader["points"]),
                title=title or function or cell.grade_id,
                section=section,
                answer_id=answer_id,
                function=function,
            )
        )
        title = ""
    return items


def _answer_defining(function: str, cells: list[Cell]) -> str:
    answers = (cell for cell in cells if cell.is_answer)
    return next((cell.grade_id for cell in answers if function in syntax(cell.source).binds), "")
