"""Looking for anything private in what students would get."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from course_utils.course.labs import Lab
from course_utils.exercises.private import declared, inside
from course_utils.files import PRIVATE

# nbgrader's markers, and the ways in which they get mistyped.
MARKER = re.compile(
    r"^[#=*<!\- \t]*(begin|start|end)[ _\t]*(solutions?|hidden[ _\t]*tests?"
    r"|mark(ing)?[ _\t]*scheme)\W*$",
    re.IGNORECASE | re.MULTILINE,
)
REVEALING = re.compile(
    r"course_utils\.(reference|exercises)|course_utils import (reference|exercises)|\*\*Rubric\*\*"
    r"|from private\b.* import\b"
)
TABLES = (".csv", ".tsv", ".txt")
CAUSES = "look for a mistyped marker, or move a stray copy into private/"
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
        if found := MARKER.search(text) or REVEALING.search(text):
            yield f"{place} would show students {found[0].strip()!r}; {CAUSES}"
        squeezed = "".join(text.split())
        for name, secret in secrets.items():
            if len(secret) >= TELLING_LENGTH and secret in squeezed:
                yield f"{place} holds the solution of {name}"


def withheld_rows(folder: Path) -> Iterator[str]:
    """A sentence for each exercise whose `check` would hold rows of a table in private/.

    Those are the exercises whose inputs change when the tables are turned upside down.
    """
    tables = [path for path in folder.glob(f"{PRIVATE}/**/*") if path.suffix in TABLES]
    if not tables:
        return
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder, Path(scratch, folder.name))
        for table in tables:
            rows = table.read_bytes().splitlines()
            (copy / table.relative_to(folder)).write_bytes(b"\n".join(rows[:1] + rows[:0:-1]))
        try:
            upside_down = _practice_inputs(copy)
        except Exception:
            return  # The declarations need the lab where it is, or the rows as they are.
    for name, inputs in _practice_inputs(folder).items():
        if inputs != upside_down[name]:
            yield (
                f"`check` would give students inputs for {name} that come from a table in "
                "private/; give that exercise `practice_cases`"
            )


def _practice_inputs(folder: Path) -> dict[str, str]:
    with inside(folder):
        return {name: repr(each.default_practice_inputs()) for name, each in declared().items()}
