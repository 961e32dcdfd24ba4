"""What has happened in the demo's course so far: work is handed in, and some of it is marked."""

import sys
from datetime import datetime, timedelta
from pathlib import Path

from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.course.rubrics import rubric_of
from course_utils.demo import LEDGER
from course_utils.demo.fictional_class import (
    LABEL,
    MARKED_OPENINGS,
    STUDENTS,
    read_script,
    submissions,
)
from course_utils.files import digest, write_whole
from course_utils.gradebook.database import open_gradebook
from course_utils.gradebook.lateness import set_due_date
from course_utils.gradebook.records import Result
from course_utils.marking.saving import tick

FIRST_DUE = datetime(2025, 10, 3, 17)
# Elsewhere than on Linux each kernel starts from nothing, which takes seconds.
CLASS = STUDENTS if sys.platform == "linux" else STUDENTS[:7]
MARKER = "Alex (fictional)"


def hand_in(course: Course, labs: list[Lab]) -> None:
    """Enrol the class, set one lab a week, and submit the work."""
    files: dict[Path, str] = {}
    with open_gradebook(course) as gradebook, gradebook.transaction():
        for student in CLASS:
            gradebook.save_student(
                student.id, first_name=student.first_name, last_name=student.last_name
            )
        for week, lab in enumerate(labs):
            due = FIRST_DUE + timedelta(weeks=week)
            set_due_date(gradebook, lab.name, due)
            files |= submissions(lab, read_script(course.source / lab.name, lab), due, CLASS)
    ledger = course.root / LEDGER
    own = {*ledger.read_text("utf-8").split(), *map(digest, files.values())}
    write_whole(ledger, "\n".join(sorted(own)))
    for path, text in files.items():
        write_whole(course.submitted / path, text)


def mark_some(course: Course, lab: Lab, results: list[Result]) -> None:
    """A sound answer meets every line of the rubric that gives points, and a confused one none."""
    [notebook] = lab.notebooks
    written = read_script(course.source / lab.name, lab).written
    for item in (item for item in lab.items if item.grade_id in written):
        lines = rubric_of(notebook, item).lines
        merits = [position for position, line in enumerate(lines) if line.points > 0]
        ticks = {
            f"{LABEL}{opening}{answer}": positions
            for opening in MARKED_OPENINGS
            for answer, positions in zip(written[item.grade_id], (merits, []), strict=True)
        }
        answers = [(r.student, s.mark.answer) for r in results for s in r.scores if s.item == item]
        for student, answer in answers:
            if answer in ticks:
                tick(course, lab.name, student.id, item.grade_id, ticks[answer], MARKER)
