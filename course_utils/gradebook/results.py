"""Where each student stands in a lab: the one reading of the gradebook that all pages share."""

import json
from collections import defaultdict
from datetime import datetime
from typing import Any

from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.course.marks import Mark
from course_utils.course.submissions import read_upload
from course_utils.files import valid_text
from course_utils.gradebook.database import Gradebook
from course_utils.gradebook.records import Result, Score, State, Student
from course_utils.notebooks.skeleton import Item

# SQLAlchemy stores an interval as that long after this time.
EPOCH = datetime(1970, 1, 1)


def read_results(course: Course, gradebook: Gradebook, lab: Lab) -> list[Result]:
    """A result for every student in the gradebook or in submitted/, before late penalties."""

    def by_student(query: str) -> dict[str, Any]:
        return {row["student"]: row for row in gradebook.db.execute(query, [lab.name])}

    states = by_student("SELECT * FROM course_state WHERE lab = ?")
    submissions = by_student("""
        SELECT student_id AS student, timestamp, extension FROM submitted_assignment
        JOIN assignment ON assignment.id = assignment_id WHERE name = ?
    """)
    [[due]] = gradebook.db.execute("SELECT duedate FROM assignment WHERE name = ?", [lab.name])
    grades, comments = _cell_rows(gradebook, lab, "grade"), _cell_rows(gradebook, lab, "comment")
    roster = "SELECT id, first_name, last_name, email, lms_user_id FROM student"
    submitters = set(course.submitters(lab.name))
    students = {name: Student(name) for name in submitters}
    students |= {row["id"]: Student(*row) for row in gradebook.db.execute(roster)}

    results = []
    for name in sorted(students.keys() - course.excluded):
        result = Result(students[name], State.MISSING, due=_time(due))
        results.append(result)
        state = states.get(name)
        if submission := submissions.get(name):
            result.submitted = _time(submission["timestamp"])
            result.extension = (_time(submission["extension"]) or EPOCH) - EPOCH
        if name != (readable := valid_text(name)):
            result.student, result.state = Student(readable), State.NOT_GRADABLE
            result.problem = "The name of this student's folder is not valid text. Rename it."
            continue
        if name in submitters:
            upload = read_upload(course, lab.name, name)
            result.state, result.marked_late = State.OUT_OF_DATE, upload.marked_late
            graded_as = state and (state["version"], state["fingerprint"])
            if graded_as != (lab.version, upload.fingerprint):
                continue
        marks = json.loads(state["marks"]) if state else {}
        # Otherwise the work has been archived or deleted, and what was recorded stands.
        if state and state["problem"]:
            result.state, result.problem = State.NOT_GRADABLE, state["problem"]
        elif state and {item.key for item in lab.items} <= grades[name].keys() & marks.keys():
            result.notes = json.loads(state["notes"])
            result.scores = [
                _score(item, Mark(**marks[item.key]), grades[name], comments[name])
                for item in lab.items
            ]
            waiting = any(score.points is None for score in result.scores)
            result.state = State.AWAITING_MARKS if waiting else State.GRADED
        elif state and grades[name]:
            result.state = State.OUT_OF_DATE
    return results


def _score(item: Item, mark: Mark, grades: dict[str, Any], comments: dict[str, Any]) -> Score:
    grade = grades[item.key]
    manual = grade["manual_score"]
    points = grade["auto_score"] if manual is None else manual
    points = (
        None
        if grade["needs_manual_grade"] or points is None
        else points + (grade["extra_credit"] or 0)
    )
    comment = comments.get(f"{item.notebook}/{item.answer_id}")
    text = comment and comment["manual_comment"]
    return Score(item, mark, points, text or "", needs_remark=points is None and manual is not None)


def _cell_rows(gradebook: Gradebook, lab: Lab, table: str) -> dict[str, dict[str, Any]]:
    query = f"""
        SELECT student_id, notebook.name || '/' || base_cell.name AS key, {table}.* FROM {table}
        JOIN base_cell ON base_cell.id = cell_id
        JOIN notebook ON notebook.id = base_cell.notebook_id
        JOIN assignment ON assignment.id = notebook.assignment_id
        JOIN submitted_notebook AS copy ON copy.id = {table}.notebook_id
        JOIN submitted_assignment AS submission ON submission.id = copy.assignment_id
        WHERE assignment.name = ?
    """
    rows: dict[str, dict[str, Any]] = defaultdict(dict)
    for row in gradebook.db.execute(query, [lab.name]):
        rows[row["student_id"]][row["key"]] = row
    return rows


def _time(stored: str | None) -> datetime | None:
    return datetime.fromisoformat(stored) if stored else None
