"""Remembering the row that a name got, so that one score never goes to two sections' namesakes."""

import json

from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.files import write_whole
from course_utils.gradebook.records import Student
from course_utils.lms.rosters.roster import Person

NAMED_ROWS = ".matched-by-name.json"


def claim_rows(course: Course, lab: Lab, rows: dict[Student, list[Person]]) -> list[Student]:
    """Note each student's rows. Return those to whom an earlier upload gave other rows."""
    if not rows:
        return []
    path = course.exports / NAMED_ROWS
    try:
        noted = json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError:
        raise CourseError(f"{path} is damaged. Delete it and export again.") from None
    refused = []
    for student, people in rows.items():
        keys = [f"{person.sender.lms} {person.sender.key}" for person in people]
        if set(keys).isdisjoint(noted.setdefault(f"{student.id}/{lab.name}", keys)):
            refused.append(student)
    write_whole(path, json.dumps(noted, indent=1))
    return refused
