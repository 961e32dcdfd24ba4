"""Grades as a tidy table: a row for each student in each lab, a column for each exercise."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from course_utils.course.labs import Lab
from course_utils.gradebook.records import Result, State
from course_utils.lms.spreadsheets import cell, write_table
from course_utils.notebooks.skeleton import Item

HOUR = timedelta(hours=1)

Graded = list[tuple[Lab, list[Result]]]


@dataclass
class Findings:
    """What to tell the instructor. `problems` need something done."""

    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def list_blanks(self, lab: Lab, results: list[Result]) -> None:
        blank = defaultdict(list)
        for result in results:
            if result.total is None:
                blank[result.state].append(result.student.id)
        for state, students in blank.items():
            messages = self.notes if state is State.MISSING else self.problems
            messages.append(f"{lab.name}: no score, {state}: {', '.join(students)}")


def write_tidy(graded: Graded, path: Path) -> Findings:
    findings, rows = Findings(), []
    for lab, results in graded:
        findings.list_blanks(lab, results)
        rows += [_row(lab, result) for result in results]
    header = list(dict.fromkeys(column for row in rows for column in row))
    table = [[cell(row.get(column)) for column in header] for row in rows]
    # Without a byte-order mark, Excel garbles accents.
    write_table(path, [header, *table], "utf-8-sig")
    return findings


def _row(lab: Lab, result: Result) -> dict[str, object]:
    student, final = result.student, result.total is not None
    row: dict[str, object] = {
        "lab": lab.name,
        "student_id": student.id,
        "last_name": student.last_name,
        "first_name": student.first_name,
        "email": student.email,
        "lms_user_id": student.lms_user_id,
        "status": result.state,
        "score": result.total,
        "max_score": lab.points,
        "raw_score": result.earned if final else None,
        "late_penalty": result.penalty if final else None,
        "submitted_utc": result.submitted,
        "due_utc": result.due,
        "extension_hours": result.extension / HOUR or None,
        "late": None if result.state is State.MISSING else result.is_late,
        "late_hours": result.late_by / HOUR or None,
        "problem": result.problem,
    }
    points = {score.item: score.points for score in result.scores}
    for item in lab.items:
        row[_heading(item, row)] = points.get(item)
    return row


def _heading(item: Item, taken: dict[str, object]) -> str:
    name = item.function or item.grade_id
    return item.key if name in taken else name
