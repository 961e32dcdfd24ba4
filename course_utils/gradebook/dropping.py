"""A person's marks on a question that has lost its points.

nbgrader adds up whatever its rows hold, so they are kept in the entry until the points return.
"""

import dataclasses

from course_utils.course.labs import Lab
from course_utils.gradebook.connection import Gradebook
from course_utils.gradebook.entries import Grade, Stored, read_stored, save_entry
from course_utils.gradebook.rows import update_row


def set_aside(gradebook: Gradebook, lab: Lab, student: str) -> None:
    stored = read_stored(gradebook, lab.name, student)[student]
    assert stored.entry is not None
    dropped = {
        item.key: stored.grades[item.key]
        for item in lab.items
        if not item.points and (seen := stored.outlived(item)) and seen.points
    }
    for key in dropped:
        _write(gradebook, lab, student, key, Grade())
    save_entry(gradebook, lab.name, student, dataclasses.replace(stored.entry, dropped=dropped))


def put_back(gradebook: Gradebook, lab: Lab, student: str, stored: Stored) -> None:
    """In the gradebook and in `stored`. Points that a person has given since then stand."""
    for key, grade in stored.entry.dropped.items() if stored.entry else ():
        if key in stored.grades and not stored.grades[key].is_by_hand:
            stored.grades[key] = grade
            _write(gradebook, lab, student, key, grade)


def _write(gradebook: Gradebook, lab: Lab, student: str, key: str, grade: Grade) -> None:
    notebook, _, grade_id = key.partition("/")
    update_row(
        gradebook,
        "grade",
        *(lab.name, student, notebook, grade_id),
        manual_score=grade.manual_score,
        extra_credit=grade.extra_credit,
        needs_manual_grade=grade.needs_marker,
    )
