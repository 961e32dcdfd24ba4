"""Editions and entries for grades that nbgrader, or format 1 of the gradebook, recorded."""

import contextlib
import dataclasses
import json
import re
import sqlite3
from datetime import datetime, timedelta
from pathlib import Path

from course_utils.course.folder import Course
from course_utils.course.items import find_items
from course_utils.course.labs import Lab
from course_utils.course.marks import Mark, Status
from course_utils.course.submissions import NotGradable, read_upload
from course_utils.gradebook.connection import Gradebook
from course_utils.gradebook.editions import add_edition, make_current
from course_utils.gradebook.entries import Entry, Grade, Stored, read_stored, save_entry
from course_utils.gradebook.lateness import due_date, has_policy
from course_utils.gradebook.records import Seen
from course_utils.notebooks.cells import Cell, Unreadable, parse, with_pictures
from course_utils.notebooks.skeleton import Item, Kind, Skeleton

NOT_KEPT = Mark(None, Status.UNMARKED, "(The answer that was marked was not kept.)")
GRADE_CALL = re.compile(r"^grade\(\s*(\w+)", re.MULTILINE)


def import_records(course: Course, gradebook: Gradebook, has_states: bool) -> None:
    """Format 1 `has_states`: marks for the work that it graded. nbgrader has only scores."""
    for assignment in gradebook.run("SELECT id, name FROM assignment"):
        lab = _recorded_lab(course, gradebook, assignment)
        if not lab.notebooks:
            continue
        edition = add_edition(gradebook, lab)
        make_current(gradebook, lab, edition)
        everyone = read_stored(gradebook, lab.name)
        due = due_date(gradebook, lab.name)
        entries = {
            student: _with_penalty(
                course, _from_scores(course, lab, edition, student, stored), stored, due
            )
            for student, stored in everyone.items()
            if stored.grades
        }
        if has_states:
            entries |= _from_states(course, gradebook, lab, edition, everyone)
        for student, entry in entries.items():
            gradebook.submission_id(lab.name, student)
            entry = dataclasses.replace(entry, seen=_waiting(lab, everyone[student]))
            save_entry(gradebook, lab.name, student, entry)


def _recorded_lab(course: Course, gradebook: Gradebook, assignment: sqlite3.Row) -> Lab:
    """The items and points are the gradebook's. source/, if it is there, orders and titles them."""
    graded_cells = """
        SELECT name, max_score, type = 'TaskCell' OR cell_type != 'code' OR name IN (
            SELECT name FROM base_cell WHERE notebook_id = ?1 AND type = 'SolutionCell'
        ) AS is_manual
        FROM base_cell JOIN (SELECT * FROM grade_cells UNION SELECT * FROM task_cells) USING (id)
        WHERE notebook_id = ?1 ORDER BY name
    """
    query = "SELECT id, name FROM notebook WHERE assignment_id = ? ORDER BY name"
    notebooks = []
    for notebook_id, name in gradebook.run(query, assignment["id"]):
        rows = {row["name"]: row for row in gradebook.run(graded_cells, notebook_id)}
        cells = _cells(course.source / assignment["name"] / f"{name}.ipynb")
        cells = [cell for cell in cells if not cell.has_points or cell.grade_id in rows]
        items = {item.grade_id: item for item in find_items(name, cells, _judged)}
        for grade_id, row in rows.items():
            kind = Kind.MANUAL if row["is_manual"] else Kind.TEST
            plain = Item(name, grade_id, kind, 0, title=grade_id, section="", answer_id=grade_id)
            item = items.get(grade_id, plain)
            items[grade_id] = dataclasses.replace(item, points=row["max_score"])
        notebooks.append(Skeleton(name, {}, cells, {}, list(items.values())))
    return Lab(assignment["name"], notebooks)


def _from_scores(course: Course, lab: Lab, edition: int, student: str, stored: Stored) -> Entry:
    marks = {}
    for notebook in lab.notebooks:
        cells = _cells(course.autograded / student / lab.name / f"{notebook.name}.ipynb")
        answers = {
            cell.grade_id: with_pictures(cell.source, cell.attachments)
            for cell in cells
            if cell.is_answer
        }
        for item in notebook.items:
            score = stored.grades.get(item.key, Grade(auto_score=0)).auto_score
            marks[item.key] = Mark(score, _status(score, item), answers.get(item.answer_id, ""))
    # Like nbgrader, take what is in submitted/ for the graded work unless its time is later.
    upload = read_upload(course, lab.name, student)
    is_newer = False
    with contextlib.suppress(NotGradable):
        time = upload.timestamp()
        is_newer = bool(time and stored.submitted and time > stored.submitted)
    return Entry(edition, "" if is_newer else upload.fingerprint, marks=marks)


def _with_penalty(course: Course, entry: Entry, stored: Stored, due: datetime | None) -> Entry:
    """A penalty on late work is taken to be the policy's, if there is one. Any other is by hand."""
    late_by = stored.submitted - due - stored.extension if stored.submitted and due else timedelta()
    if not has_policy(course) or late_by <= timedelta():
        return entry
    seconds = late_by.total_seconds()
    return dataclasses.replace(entry, policy_penalty=stored.penalty, imported_lateness=seconds)


def _from_states(
    course: Course, gradebook: Gradebook, lab: Lab, edition: int, everyone: dict[str, Stored]
) -> dict[str, Entry]:
    query = """
        SELECT course_state.*, course_state.version = course_lab.version AS is_current
        FROM course_state JOIN assignment ON name = lab JOIN course_lab ON id = assignment_id
        WHERE lab = ?
    """
    states = gradebook.run(query, lab.name)
    # Work that was waiting for a regrade goes on waiting.
    older = edition if all(row["is_current"] for row in states) else add_edition(gradebook, lab)
    entries = {}
    for row in states:
        marks = {key: Mark.from_json(mark) for key, mark in json.loads(row["marks"]).items()}
        receipt = read_upload(course, lab.name, row["student"]).marked_late
        entries[row["student"]] = Entry(
            edition=edition if row["is_current"] else older,
            fingerprint=row["fingerprint"],
            problem=row["problem"],
            notes=json.loads(row["notes"]),
            marks={item.key: marks[item.key] for item in lab.items if item.key in marks},
            marked_late=bool(receipt),
            policy_penalty=everyone[row["student"]].penalty if has_policy(course) else None,
        )
    return entries


def _waiting(lab: Lab, stored: Stored) -> dict[str, Seen]:
    """Marks that were already waiting for a second look."""
    return {
        item.key: Seen(NOT_KEPT, item.points, "", stored.comment_on(item))
        for item in lab.items
        if (grade := stored.grades.get(item.key))
        and grade.needs_marker
        and grade.manual_score is not None
    }


def _status(score: float | None, item: Item) -> Status:
    if score is None:
        return Status.UNMARKED
    if score >= item.points:
        return Status.RIGHT
    return Status.NOT_STARTED if item.kind is Kind.MANUAL else Status.WRONG


def _judged(cell: Cell) -> tuple[Kind, str]:
    call = GRADE_CALL.search(cell.source)
    return (Kind.FUNCTION, call[1]) if call else (Kind.TEST, "")


def _cells(path: Path) -> list[Cell]:
    try:
        return parse(path.read_bytes())
    except (FileNotFoundError, Unreadable):
        return []
