"""Filling scores into the file that the instructor downloaded from Canvas or Moodle."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from course_utils.course.folder import Course, CourseError
from course_utils.course.labs import Lab
from course_utils.gradebook.database import open_gradebook
from course_utils.gradebook.records import Result, State, Student
from course_utils.lms.export import Findings, Graded
from course_utils.lms.grade_columns import grade_column, maximum
from course_utils.lms.identity import remember, two_emails
from course_utils.lms.layouts import Lms
from course_utils.lms.names import squashed
from course_utils.lms.receipts import students_by_key
from course_utils.lms.rosters import Roster, Row
from course_utils.lms.spreadsheets import cell, write_table


def write_upload(
    course: Course, graded: Graded, roster: Roster, path: Path, column: str | None = None
) -> Findings:
    """Change only the cells for which there is a final score."""
    if path.exists() and path.samefile(roster.path):
        raise CourseError(f"That would overwrite {roster.path.name}. Choose another --output.")
    if len(graded) > 1 and (column or roster.lms is Lms.MOODLE):
        subject = "--column" if column else "A Moodle worksheet"
        raise CourseError(f"{subject} is for one lab. Name it: course export LAB ...")
    columns = [grade_column(roster, lab, column) for lab, _ in graded]
    if len(set(columns)) < len(columns):
        raise CourseError("Two labs fit one column. Export one lab at a time, with --column.")

    findings = Findings()
    certain: dict[str, Row] = {}
    for (lab, results), index in zip(graded, columns, strict=True):
        by_id, by_name = _match(course, lab, [result.student for result in results], roster)
        rows = by_id | by_name
        certain |= by_id
        scored = [(r, rows[r.student.id]) for r in results if r.student.id in rows]
        _fill(roster, lab, index, scored, findings)
        findings.list_blanks(lab, results)
        _list_mismatches(roster, lab, results, rows, findings)
        guesses = [
            f"{r.student.id} as {row}" for r, row in scored if r.scores and r.student.id in by_name
        ]
        if guesses:
            findings.notes.append(f"{lab.name}: matched by name alone: {', '.join(guesses)}")

    write_table(path, [roster.header, *roster.rows.values()])
    # An email address tells two Moodle students with one name apart in later labs.
    with course.lock(), open_gradebook(course, []) as gradebook, gradebook.db:
        for student, row in certain.items():
            remember(gradebook, student, row.sender)
    return findings


def _match(
    course: Course, lab: Lab, students: list[Student], roster: Roster
) -> tuple[dict[str, Row], dict[str, Row]]:
    """Each student's row, found by an id, and failing that by a name that nobody shares."""
    keys = students_by_key(course, lab.name, roster.lms)
    if roster.lms is Lms.CANVAS:
        keys |= {student.lms_user_id: student.id for student in students if student.lms_user_id}
    by_id = {keys[row.sender.key]: row for row in roster.people if row.sender.key in keys}
    if keys and not by_id and roster.lms is Lms.MOODLE:
        raise CourseError(
            f"{roster.path.name} has none of the participants collected for {lab.name}. "
            "Download the grading worksheet of that assignment."
        )
    # Whoever has an id from this LMS that is not in the file is not in the file.
    keyed = set(keys.values())
    others = [student for student in students if student.id not in keyed]

    def pair(
        ours: Callable[[Student], Iterable[str]], theirs: Callable[[Row], Iterable[str]]
    ) -> dict[str, Row]:
        rows, claimants = defaultdict(list), defaultdict(set)
        for row in roster.people:
            for label in filter(None, theirs(row)):
                rows[label].append(row)
        used = set(by_id.values())
        fits = {
            student.id: {row for label in ours(student) for row in rows[label]}
            for student in others
            if student.id not in by_id
        }
        for student, fit in fits.items():
            for row in fit:
                claimants[row].add(student)
        return {
            student: row
            for row, (student, *rivals) in claimants.items()
            if not rivals and len(fits[student]) == 1 and row not in used
        }

    by_id |= pair(
        lambda student: [student.id.casefold(), (student.email or "").casefold()],
        lambda row: map(str.casefold, row.logins),
    )
    by_name = pair(lambda s: [squashed(s.name)], lambda row: [squashed(row.sender.name)])
    return by_id, {
        s.id: row for s in others if (row := by_name.get(s.id)) and not _emails_differ(s, row)
    }


def _emails_differ(student: Student, row: Row) -> bool:
    ours, theirs = student.email, row.sender.email
    return bool(ours and theirs and ours.casefold() != theirs.casefold())


def _fill(
    roster: Roster, lab: Lab, index: int, scored: list[tuple[Result, Row]], findings: Findings
) -> None:
    filled, scales = 0, set()
    kept, changed = [], []
    for result, row in scored:
        before = row.cells[index].strip()
        if result.total is None or before.upper() == "EX":
            kept += [f"{result.student.id} ({before})"] if before else []
            continue
        scales.add(out_of := maximum(roster, row, index))
        score = round(result.total * out_of / lab.points, 2) if lab.points else 0.0
        if roster.lms is Lms.MOODLE and score > out_of:
            findings.problems.append(
                f"{lab.name}: {result.student.id} has {cell(score)}, but Moodle skips a grade "
                f"above the maximum, so {cell(out_of)} was written."
            )
            score = out_of
        row.cells[index] = cell(score)
        filled += 1
        if before and not re.fullmatch(_spellings(row.cells[index]), before):
            changed.append(f"{result.student.id} ({before} to {row.cells[index]})")
    scaled = "".join(f", scaled from {lab.points:g} to {n:g}" for n in scales - {lab.points})
    findings.notes.append(f"{lab.name}: {filled} scores in '{roster.header[index]}'{scaled}")
    for what, students in {"the LMS's grade is kept": kept, "grade replaced": changed}.items():
        findings.notes += [f"{lab.name}: {what}: {', '.join(students)}"] if students else []


def _spellings(number: str) -> str:
    """A pattern for a number with either decimal mark and any trailing zeros."""
    return number.replace(".", "[.,]") + ("0*" if "." in number else "([.,]0+)?")


def _list_mismatches(
    roster: Roster, lab: Lab, results: list[Result], rows: dict[str, Row], findings: Findings
) -> None:
    absent = [
        r.student.id for r in results if r.student.id not in rows and r.state != State.MISSING
    ]
    if absent:
        findings.problems.append(
            f"{lab.name}: has work, but no row in {roster.path.name} is certainly theirs: "
            + ", ".join(absent)
        )
    used = set(rows.values())
    if strangers := [str(row) for row in roster.people if row not in used]:
        findings.notes.append(
            f"{lab.name}: in {roster.path.name}, but no work is theirs: {', '.join(strangers)}"
        )
    findings.problems += [
        two_emails(student.id, lab.name, row.sender.email, str(student.email))
        for student in (result.student for result in results)
        if (row := rows.get(student.id)) and _emails_differ(student, row)
    ]
