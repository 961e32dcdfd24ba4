"""Finding what carries points in an instructor's notebook."""

import re
from collections.abc import Callable

from course_utils.notebooks.cells import Cell
from course_utils.notebooks.skeleton import Item, Kind
from course_utils.notebooks.syntax import syntax

HEADING = re.compile(r"^(#{2,6}) +(.+)$", re.MULTILINE)


def find_items(
    notebook: str, cells: list[Cell], judged: Callable[[Cell], tuple[Kind, str]]
) -> list[Item]:
    """Each cell with points, titled by the heading above it and tied to its answer cell.

    `judged` gives a test cell's kind, and the name that it hands to `grade`, if any.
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
        kind, name, answer_id = Kind.MANUAL, "", cell.grade_id
        if cell.is_test:
            kind, name = judged(cell)
            answer_id = _answer_defining(name, cells) or latest_answer
        items.append(
            Item(
                notebook=notebook,
                grade_id=cell.grade_id,
                kind=kind,
                points=float(cell.nbgrader["points"]),
                title=title or name or cell.grade_id,
                section=section,
                answer_id=answer_id,
                function=name if kind is Kind.FUNCTION else "",
                variable=name if kind is Kind.VARIABLE else "",
            )
        )
        title = ""
    return items


def _answer_defining(name: str, cells: list[Cell]) -> str:
    """An answer whose id is the name comes first, as others may use the name in passing."""
    answers = [cell for cell in cells if cell.is_answer and name in syntax(cell.source).binds]
    answers.sort(key=lambda cell: cell.grade_id != name)
    return answers[0].grade_id if answers else ""
