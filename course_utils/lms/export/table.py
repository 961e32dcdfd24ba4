"""Grades as a tidy table: a row for each student in each lab, a column for each exercise."""

import contextlib
from datetime import timedelta
from pathlib import Path

from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.gradebook.records import Result, Standing, State
from course_utils.lms import spreadsheets
from course_utils.lms.export.groups import by_member
from course_utils.lms.export.notices import Notices
from course_utils.notebooks.skeleton import Item

HOUR = timedelta(hours=1)


def write_grades(course: Course, standings: list[Standing], path: Path) -> Notices:
    """CSV or a workbook, as the name of `path` says."""
    if not spreadsheets.is_workbook(path) and path.suffix.lower() not in spreadsheets.CSV_SUFFIXES:
        raise CourseError(f"A {path.suffix} file cannot be written. End --output in .csv or .xlsx.")
    _refuse_to_blank(standings, path)
    notices, rows = Notices(written=[path]), []
    for lab, results in standings:
        people = by_member(course, lab, results)
        notices.list_blanks(lab, [result for result, _ in people])
        notices.list_decisions(lab, results)
        for result, group in people:
            rows.append(_row(lab, result) | ({"group": group} if group else {}))

    header = list(dict.fromkeys(column for row in rows for column in row))
    table: list[list[object]] = [list(header)]
    table += [[row.get(column) for column in header] for row in rows]
    if spreadsheets.is_workbook(path):
        spreadsheets.write_workbook(path, table)
    else:
        # Without a byte-order mark, Excel garbles accents.
        spreadsheets.write_csv(path, (map(spreadsheets.cell, row) for row in table), "utf-8-sig")
    return notices


def _refuse_to_blank(standings: list[Standing], path: Path) -> None:
    """A lab of which nothing is graded must not wipe out its scores in an earlier export."""
    for lab, results in standings:
        ungraded = all(result.state in (State.MISSING, State.OUT_OF_DATE) for result in results)
        if ungraded and lab.name in _labs_with_scores(path):
            raise CourseError(
                f"{path.name} holds scores for {lab.name}, and they would all be blank now. "
                "Run `course grade` first, or choose another --output."
            )


def _labs_with_scores(path: Path) -> set[str]:
    with contextlib.suppress(FileNotFoundError, CourseError):
        table = spreadsheets.read_table(path, ["lab", "score"])
        return {table.get(line, "lab") for line in table.rows if table.get(line, "score")}
    return set()


def _row(lab: Lab, result: Result) -> dict[str, object]:
    student = result.student
    is_final = result.total is not None
    row: dict[str, object] = {
        "lab": lab.name,
        "student_id": student.id,
        "last_name": student.last_name,
        "first_name": student.first_name,
        "email": student.email,
        "lms_user_id": student.lms_user_id,
        "status": result.state,
        "score": result.total,
        "max_score": result.out_of if result.scores else lab.points,
        "raw_score": result.earned if is_final else None,
        "late_penalty": result.penalty if is_final else None,
        "submitted_utc": result.submitted,
        "due_utc": result.due,
        "extension_hours": _hours(result.extension),
        "late": None if result.state is State.MISSING else result.is_late,
        "late_hours": _hours(result.late_by),
        "problem": result.problem,
    }
    # The work may have been graded by an edition with other exercises than today's.
    items = {item.key: item for item in [*lab.items, *(score.item for score in result.scores)]}
    points = {score.item.key: score.points for score in result.scores}
    for key, item in items.items():
        row[_heading(item, row)] = points.get(key)
    return row


def _hours(time: timedelta) -> float | None:
    return round(time / HOUR, 2) if time else None


def _heading(item: Item, taken: dict[str, object]) -> str:
    name = item.name or item.grade_id
    return item.key if name in taken or name == "group" else name
