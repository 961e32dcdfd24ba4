"""A written question's prompt, model answer and rubric, read from the instructor's notebook.

A rubric is a list below the model answer, or in a task's mark scheme:

    **Rubric**

    - 1 point: says that errors of opposite sign cancel.
      - Feedback: A full answer says what a small bias tells you about one forecast.
"""

import re
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from course_utils.files import digest
from course_utils.notebooks.skeleton import Item, Skeleton

# In a code cell, each line of a rubric is a comment.
HEADING = re.compile(r"^[# ]*(\*\*Rubric:?\*\*|# Rubric):? *$\n?", re.MULTILINE | re.IGNORECASE)
LINE = re.compile(
    r"""
    ^(?P<margin>\ *(?:\#\ +)?) (?:[-*+]|\d+\.)\ +
    \**(?P<points>[-−+]?\d*\.?\d+)\ *(?:point|pt|mark)s?\**:\**\ *
    (?P<text>.+ (?:\n+(?P=margin)[ \t]+\S.*)*) \n?
    """,
    re.MULTILINE | re.IGNORECASE | re.VERBOSE,
)
FEEDBACK = re.compile(r"\n\s*(?:[-*+] +)?[*_]*Feedback[*_]*:[*_]*", re.IGNORECASE)
# How to use the notebook, which is no part of a question.
DIRECTIONS = re.compile(
    r"^(?:Click the cell below and press Enter|Double-click the cell below).*"
    r"|[^.?!\n]*`model_answer\(.*",
    re.MULTILINE,
)


@dataclass(frozen=True)
class RubricLine:
    """`text` is for the marker alone. `feedback` is for the student, and may be empty.

    The `id` follows the words of `text`, so it outlasts a change of points, feedback or order.
    """

    id: str
    points: float
    text: str
    feedback: str = ""


class Rubric(NamedTuple):
    model_answer: str
    lines: list[RubricLine]


def read_rubric(model_answer: str) -> Rubric:
    """Part a model answer from its rubric. Whatever is not a rubric line stays in the answer."""
    heading = HEADING.search(model_answer)
    start, end = heading.span() if heading else (0, 0)
    above, below = model_answer[:start], model_answer[end:]
    lines: list[RubricLine] = []
    for found in LINE.finditer(below):
        lines.append(_line(found, taken={line.id for line in lines}))
    if not lines:
        return Rubric(model_answer, [])
    return Rubric((above + LINE.sub("", below)).strip(), lines)


def rubric_of(notebook: Skeleton, item: Item) -> Rubric:
    """An item's rubric. Of a task, only the mark scheme counts, and not what students were told."""
    whole = notebook.model_answer(item.grade_id)
    cell = next(cell for cell in notebook.cells if cell.grade_id == item.grade_id)
    if cell.nbgrader.get("task"):
        told = set(filter(str.strip, cell.source.splitlines()))
        whole = "\n".join(line for line in whole.splitlines() if line not in told).strip()
    return read_rubric(whole)


def question_text(notebook: Skeleton, item: Item) -> str:
    """The Markdown that the student answered, which for a task is its own cell.

    Otherwise it is the text between the item's title and its answer, or, if it has no title of
    its own, the nearest cell of text above.
    """
    position = [cell.grade_id for cell in notebook.cells].index(item.answer_id or item.grade_id)
    if notebook.cells[position].nbgrader.get("task"):
        return notebook.cells[position].source.strip()
    earlier = reversed(notebook.cells[:position])
    since_last_item = takewhile(lambda cell: not cell.has_points, earlier)
    texts = [cell.source for cell in since_last_item if cell.kind == "markdown"]
    title = re.compile(rf"^#+ +{re.escape(item.title)}$", re.MULTILINE)
    *before, after = title.split("\n\n".join(reversed(texts)))
    return DIRECTIONS.sub("", after if before else "".join(texts[:1])).strip()


def _line(found: re.Match[str], taken: set[str]) -> RubricLine:
    uncommented = re.sub(r"\n *#", "\n", found["text"])
    text, *feedback = (" ".join(part.split()) for part in FEEDBACK.split(uncommented))
    line_id = digest(*re.findall(r"\w+", text.lower()))[:8]
    while line_id in taken:
        line_id = digest(line_id)[:8]
    return RubricLine(line_id, float(found["points"].replace("−", "-")), text, " ".join(feedback))
