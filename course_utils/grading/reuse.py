"""Which marks a regrade keeps, because nothing that decides them has changed."""

import json
from collections.abc import Mapping

from course_utils import CHECKS_FILE
from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.course.marks import Mark
from course_utils.files import digest
from course_utils.grading.grader import grader_parts
from course_utils.notebooks.dependencies import Dependencies
from course_utils.notebooks.skeleton import Item


def lab_bases(course: Course, lab: Lab) -> dict[Item, str]:
    """For each item that a key judges, a digest of all that decides it besides the work."""
    judged = [item for item in lab.items if item.name]
    code = [
        notebook.private.get(cell.id, cell.source)
        for notebook in lab.notebooks
        for cell in notebook.cells
        if cell.kind == "code" and cell.grade_id not in {item.grade_id for item in judged}
    ]
    files = [digest(name, data) for name, data in lab.files.items() if name != CHECKS_FILE]
    shared = digest(repr(course.options), *grader_parts(course), *code, *files)
    return {
        item: digest(
            shared, json.dumps([lab.hidden[item.name], lab.practice[item.name], item.points])
        )
        for item in judged
    }


def kept_marks(
    bases: Mapping[Item, str], earlier: Mapping[str, Mark], dependencies: Dependencies
) -> dict[Item, Mark]:
    """`bases` are one notebook's, in marking order. `earlier` has the marks on record by key."""
    kept: dict[Item, Mark] = {}
    # Whether a function is stood in for follows from its mark, so its callers go with it.
    judged_again: set[str] = set()
    for item, basis in bases.items():
        mark = earlier.get(item.key)
        if mark and mark.basis == basis and not judged_again & dependencies.of(item.name).names:
            kept[item] = mark
        elif item.function:
            judged_again.add(item.function)
    return kept
