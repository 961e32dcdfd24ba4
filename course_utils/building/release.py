"""The files that students get, and the proof that nothing private is in them."""

import json
import math
import re
import shutil
from collections.abc import Iterator
from typing import Any

from course_utils.course.folder import Course
from course_utils.course.labs import Lab, supporting_files
from course_utils.files import files_in, write_whole
from course_utils.lab.folder import CHECKS_FILE, FORMAT
from course_utils.notebooks.cells import serialise

# nbgrader's markers, and the ways in which they get mistyped.
MARKER = re.compile(
    r"^[#=*<!\- \t]*(begin|start|end)[ _\t]*(solutions?|hidden[ _\t]*tests?"
    r"|mark(ing)?[ _\t]*scheme)\W*$",
    re.IGNORECASE | re.MULTILINE,
)
PRIVATE = re.compile(
    r"course_utils\.(reference|exercises)|course_utils import (reference|exercises)|\*\*Rubric\*\*"
)
# A shorter solution, such as `return x`, may well appear in a lesson by chance.
TELLING_LENGTH = 40


def checks_file(lab: Lab) -> dict[str, bytes]:
    if not lab.practice:
        return {}
    exercises = ",\n".join(json.dumps(key, separators=(",", ":")) for key in lab.practice.values())
    return {CHECKS_FILE: f'{{"format": {FORMAT}, "exercises": [\n{exercises}\n]}}\n'.encode()}


def release_files(course: Course, lab: Lab) -> dict[str, bytes]:
    notebooks = {
        f"{notebook.name}.ipynb": serialise(notebook.cells, notebook.metadata).encode()
        for notebook in lab.notebooks
    }
    return supporting_files(course, lab.name) | checks_file(lab) | notebooks


def leaks(course: Course, lab: Lab) -> Iterator[str]:
    """A sentence for each place where a solution, rubric or hidden test would reach students."""
    texts = {
        name: content.decode(errors="replace")
        for name, content in supporting_files(course, lab.name).items()
    }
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


def write_release(course: Course, lab: Lab) -> None:
    folder = course.release / lab.name
    files = release_files(course, lab)
    for name, content in files.items():
        path = folder / name
        old = path.read_bytes() if path.is_file() else None
        if old != content and not (old and name == CHECKS_FILE and _same_checks(old, content)):
            write_whole(path, content)
    for path in list(files_in(folder)):
        if path.relative_to(folder).as_posix() not in files:
            path.unlink()
    shutil.rmtree(folder / ".ipynb_checkpoints", ignore_errors=True)


def _same_checks(old: bytes, new: bytes) -> bool:
    """Last digits vary with the processor, and should not make a committed file change."""
    try:
        return _close(json.loads(old), json.loads(new))
    except ValueError:
        return False


def _close(old: Any, new: Any) -> bool:
    match old, new:
        case float(), float():
            return repr(old) == repr(new) or math.isclose(old, new, rel_tol=1e-8, abs_tol=1e-11)
        case list(), list():
            return len(old) == len(new) and all(map(_close, old, new))
        case dict(), dict():
            return _close(
                [list(item) for item in old.items()], [list(item) for item in new.items()]
            )
    return bool(old == new)
