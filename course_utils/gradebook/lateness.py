"""Due dates, extensions and late penalties, kept where nbgrader keeps them."""

import dataclasses
from datetime import UTC, datetime, timedelta, timezone

from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.gradebook.connection import EPOCH, Gradebook, read_time, stored_time
from course_utils.gradebook.entries import Entry, Stored, read_stored, save_entry
from course_utils.gradebook.records import Result


def due_date(gradebook: Gradebook, lab: str) -> datetime | None:
    rows = gradebook.run("SELECT duedate FROM assignment WHERE name = ?", lab)
    return read_time(rows[0]["duedate"]) if rows else None


def shown_due_date(gradebook: Gradebook, lab: str) -> datetime | None:
    """In the zone that it was set in. nbgrader records none, so its dates get this computer's."""
    if (due := due_date(gradebook, lab)) is None:
        return None
    zones = []
    if gradebook.run("SELECT 1 FROM sqlite_master WHERE name = 'course_due_zone'"):
        query = "SELECT seconds FROM course_due_zone WHERE lab = ? AND due = ?"
        zones = gradebook.run(query, lab, stored_time(due))
    zone = timezone(timedelta(seconds=zones[0]["seconds"])) if zones else None
    return due.replace(tzinfo=UTC).astimezone(zone)


def set_due_date(gradebook: Gradebook, lab: str, due: datetime | None) -> None:
    """A time with no zone is in UTC. None removes the date."""
    offset = due.utcoffset() if due else None
    stored = due and stored_time(due.replace(tzinfo=None) - (offset or timedelta()))
    gradebook.run("UPDATE assignment SET duedate = ? WHERE name = ?", stored, lab)
    if offset is not None:
        gradebook.run("CREATE TABLE IF NOT EXISTS course_due_zone (lab PRIMARY KEY, due, seconds)")
        replace = "REPLACE INTO course_due_zone VALUES (?, ?, ?)"
        gradebook.run(replace, lab, stored, offset.total_seconds())


def has_policy(course: Course) -> bool:
    return bool(course.config.AssignLatePenalties or course.config.LateSubmissionPlugin)


def add_policy_penalties(course: Course, results: list[Result], stored: dict[str, Stored]) -> None:
    """Work penalties out afresh, since marks, due dates and extensions change after grading."""
    late = []
    for result in results:
        entry = stored[result.student.id].entry
        if not (entry and result.scores) or result.penalty_is_by_hand:
            continue
        if entry.imported_lateness == result.late_by.total_seconds():
            result.penalty = entry.policy_penalty or 0
        elif result.late_by:
            late.append(result)
    if not (late and has_policy(course)):
        return
    from nbgrader.preprocessors import AssignLatePenalties

    step = AssignLatePenalties(config=course.config)
    policy = step.plugin_class(parent=step)
    for result in late:
        seconds = result.late_by.total_seconds()
        penalty = policy.late_submission_penalty(result.student.id, result.earned, seconds)
        result.penalty = round(min(max(penalty or 0, 0), result.earned), 2)


def penalised_students(gradebook: Gradebook, lab: str) -> set[str]:
    query = """
        SELECT student_id FROM assignment
        JOIN submitted_assignment AS submission ON submission.assignment_id = assignment.id
        JOIN submitted_notebook AS copy ON copy.assignment_id = submission.id
        WHERE name = ? AND late_submission_penalty NOT NULL
    """
    return {row["student_id"] for row in gradebook.run(query, lab)}


def store_policy_penalties(gradebook: Gradebook, lab: str, results: list[Result]) -> None:
    """Copy them to nbgrader's tables, for the formgrader."""
    with gradebook.transaction():
        penalised = penalised_students(gradebook, lab)
        for result in results:
            student, penalty = result.student.id, result.penalty or None
            if not (penalty or student in penalised):
                continue
            stored = read_stored(gradebook, lab, student)[student]
            is_ours = result.scores and stored.penalty_by_hand is None
            if stored.entry and is_ours and stored.penalty != penalty:
                entry = dataclasses.replace(
                    stored.entry, policy_penalty=penalty, imported_lateness=None
                )
                _store_penalty(gradebook, lab, student, penalty, entry)


def set_penalty(gradebook: Gradebook, lab: str, student: str, points: float | None) -> None:
    """Set a penalty by hand, in place of the late policy's. None goes back to the policy."""
    with gradebook.transaction():
        entry = read_stored(gradebook, lab, student)[student].entry
        if not (entry and entry.marks):
            raise CourseError(f"{student!r} has no graded work in {lab} to take a penalty from.")
        entry = dataclasses.replace(
            entry, policy_penalty=None, imported_lateness=None, held_penalty=None
        )
        _store_penalty(gradebook, lab, student, points, entry)


def extend(course: Course, gradebook: Gradebook, lab: str, student: str, by: timedelta) -> None:
    """Give a student this long past the due date, in place of any earlier extension."""
    known = {known.id for known in gradebook.students()}.union(course.submitters(lab))
    if student not in known:
        raise CourseError(
            f"There is no student {student!r}. `course export` lists their ids, and "
            f"`course collect {lab} --roster FILE` enrols those who have handed nothing in."
        )
    if due_date(gradebook, lab) is None:
        raise CourseError(f"{lab} has no due date. Set one with `course due {lab} WHEN`.")
    with gradebook.transaction():
        key = {"id": gradebook.submission_id(lab, student)}
        extension = stored_time(EPOCH + by) if by else None
        gradebook.put("submitted_assignment", key, extension=extension)


def _store_penalty(
    gradebook: Gradebook, lab: str, student: str, points: float | None, entry: Entry
) -> None:
    # nbgrader adds up a penalty for each notebook, so each carries an equal share.
    share = """
        UPDATE submitted_notebook SET late_submission_penalty =
            :points / (SELECT count(*) FROM submitted_notebook WHERE assignment_id = :submission)
        WHERE assignment_id = :submission
    """
    submission = gradebook.submission_id(lab, student)
    values = {"points": None if points is None else float(points), "submission": submission}
    gradebook.db.execute(share, values)
    save_entry(gradebook, lab, student, entry)
