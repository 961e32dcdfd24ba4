"""Looking for anything private in what students would get."""

import re
from collections.abc import Iterator

from course_utils.course.labs import Lab

# nbgrader's markers, and the ways in which they get mistyped.
MARKER = re.compile(
    r"^[#=*<!\- \t]*(begin|start|end)[ _\t]*(solutions?|hidden[ _\t]*tests?"
    r"|mark(ing)?[ _\t]*scheme)\W*$",
    re.IGNORECASE | re.MULTILINE,
)
PRIVATE = re.compile(
    r"course_utils\.(reference|exercises)|course_utils import (reference|exercises)|\*\*Rubric\*\*"
    r"|from private\b.* import\b"
)
# A shorter solution, such as `return x`, may well appear in a lesson by chance.
TELLING_LENGTH = 40


def leaks(lab: Lab) -> Iterator[str]:
    """A sentence for each place where a solution, rubric or hidden test would reach students."""
    texts = {name: content.decode(errors="replace") for name, content in lab.files.items()}
    secrets = {}
    for notebook in lab.notebooks:
        for number, cell in enumerate(notebook.cells, start=1):
            texts[f"cell {cell.grade_id or number} of {notebook.name}.ipynb"] = cell.source
            if cell.is_answer and lab.practice:
                given = set(cell.source.splitlines())
                lines = notebook.model_answer(cell.grade_id).splitlines()
                secrets[cell.grade_id] = "".join(
                    "".join(line.split()) for line in lines if line not in given
                )
            if cell.is_answer and cell.attachments:
                yield f"the answer {cell.grade_id} has an attachment, which students would get"
    for place, text in texts.items():
        if found := MARKER.search(text) or PRIVATE.search(text):
            yield f"{place} would show students {found[0].strip()!r}; is a marker mistyped?"
        squeezed = "".join(text.split())
        for name, secret in secrets.items():
            if len(secret) >= TELLING_LENGTH and secret in squeezed:
                yield f"{place} holds the solution of {name}"
