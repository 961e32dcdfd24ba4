"""Writing to nbgrader's gradebook, which also holds each submission's grading state.

nbgrader's own API takes seconds to import and commits after every cell. Plain SQL starts at once,
and records a submission in one transaction.
"""

import contextlib
import dataclasses
import json
import sqlite3
import uuid
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from course_utils.course.folder import Course, CourseError
from course_utils.course.labs import Lab
from course_utils.course.marks import Assessment
from course_utils.files import valid_text
from course_utils.gradebook.records import Student

FORMAT = 1
LOCK_SECONDS = 20
TABLES = f"""
    CREATE TABLE IF NOT EXISTS course_format AS SELECT {FORMAT} AS version;
    CREATE TABLE IF NOT EXISTS course_lab (assignment_id TEXT PRIMARY KEY, version TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS course_state (
        lab TEXT, student TEXT, version TEXT NOT NULL, fingerprint TEXT NOT NULL,
        problem TEXT NOT NULL, notes TEXT NOT NULL, marks TEXT NOT NULL, PRIMARY KEY (lab, student)
    );
"""


@contextlib.contextmanager
def open_gradebook(
    course: Course, labs: list[Lab], discard_marks: bool = False
) -> Iterator["Gradebook"]:
    """The gradebook, created if need be, with `labs` as they now are. Hold the course's lock."""
    if not course.gradebook.exists() or not course.gradebook.stat().st_size:
        from course_utils.gradebook.assignments import create_gradebook

        create_gradebook(course.gradebook)
    try:
        with contextlib.closing(sqlite3.connect(course.gradebook, timeout=LOCK_SECONDS)) as db:
            db.row_factory = sqlite3.Row
            db.executescript(TABLES)
            if db.execute("SELECT version FROM course_format").fetchone()[0] > FORMAT:
                raise CourseError(
                    f"{course.gradebook.name} is from a newer release. Upgrade first."
                )
            gradebook = Gradebook(db)
            for lab in labs:
                gradebook.update_lab(course, lab, discard_marks)
            yield gradebook
    except sqlite3.DatabaseError as error:
        advice = (
            "Close the program that has it open" if "locked" in str(error) else "Check the file"
        )
        raise CourseError(f"{course.gradebook.name}: {error}. {advice} and try again.") from error


class Gradebook:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def update_lab(self, course: Course, lab: Lab, discard_marks: bool) -> None:
        current = """
            SELECT 1 FROM course_lab JOIN assignment ON id = assignment_id
            WHERE name = ? AND version = ?
        """
        if self.db.execute(current, [lab.name, lab.version]).fetchall():
            return
        from course_utils.gradebook.assignments import update_assignment

        self.db.executescript("BEGIN IMMEDIATE; COMMIT")  # If it is locked, say so in our words.
        if not discard_marks:
            self._refuse_to_lose_marks(lab)
        update_assignment(course, lab)
        with self.db:
            self.db.execute(
                "REPLACE INTO course_lab SELECT id, ? FROM assignment WHERE name = ?",
                [lab.version, lab.name],
            )

    def _refuse_to_lose_marks(self, lab: Lab) -> None:
        marked = """
            SELECT notebook.name, base_cell.name, type FROM base_cell
            JOIN notebook ON notebook.id = notebook_id
            JOIN assignment ON assignment.id = assignment_id
            WHERE assignment.name = ? AND base_cell.id IN (
                SELECT cell_id FROM grade WHERE coalesce(manual_score, extra_credit) NOT NULL
                UNION SELECT cell_id FROM comment WHERE manual_comment != ''
            )
        """
        kept = {
            (n.name, c.grade_id, kind) for n in lab.notebooks for c in n.cells for kind in c.tables
        }
        for notebook, name, kind in self.db.execute(marked, [lab.name]).fetchall():
            if (notebook, name, kind) not in kept:
                raise CourseError(
                    f"{lab.name}: {name} in {notebook}.ipynb has manual marks or comments, but is "
                    "gone from source/. Put it back, or run `course build --discard-marks`."
                )

    def students(self) -> list[Student]:
        query = "SELECT id, first_name, last_name, email, lms_user_id FROM student"
        return [Student(*row) for row in self.db.execute(query)]

    def save_student(self, student: str, **columns: str | None) -> None:
        """Add or update a student, with any of first_name, last_name, email and lms_user_id."""
        self.db.execute("INSERT OR IGNORE INTO student (id) VALUES (?)", [student])
        for column, value in columns.items():
            self.db.execute(f"UPDATE student SET {column} = ? WHERE id = ?", [value, student])

    def submission(self, lab: Lab, student: str) -> str:
        """The id of a student's row in submitted_assignment, which is added if it is missing."""
        self.save_student(student)
        [assignment] = self.db.execute("SELECT id FROM assignment WHERE name = ?", [lab.name])
        row = self._row("submitted_assignment", assignment_id=assignment[0], student_id=student)
        return row["id"]

    def record(
        self, lab: Lab, student: str, fingerprint: str, time: datetime | None, found: Assessment
    ) -> None:
        """Store an assessment, all or nothing. Manual marks and comments are never changed."""
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            query = "SELECT fingerprint, marks FROM course_state WHERE lab = ? AND student = ?"
            row = self.db.execute(query, [lab.name, student]).fetchone()
            earlier = json.loads(row["marks"]) if row else {}
            if found.problem:
                self._withdraw_scores(lab, student)
                # The next attempt's answers are compared with the ones that were marked.
                marks = earlier
            else:
                submission = self.submission(lab, student)
                # A time that was entered by hand stands until other work is handed in.
                if time or (row and row["fingerprint"] != fingerprint):
                    update = "UPDATE submitted_assignment SET timestamp = ? WHERE id = ?"
                    self.db.execute(update, [time and stored_time(time), submission])
                self._record_marks(lab, submission, found, earlier)
                marks = {key: dataclasses.asdict(mark) for key, mark in found.marks.items()}
            self.db.execute(
                "REPLACE INTO course_state VALUES (?, ?, ?, ?, ?, ?, ?)",
                [
                    lab.name,
                    student,
                    lab.version,
                    fingerprint,
                    valid_text(found.problem),
                    json.dumps(found.notes),
                    json.dumps(marks),
                ],
            )

    def _record_marks(
        self, lab: Lab, submission: str, found: Assessment, earlier: dict[str, Any]
    ) -> None:
        items = {item.key: item for item in lab.items}
        blank = {
            (item.notebook, item.answer_id)
            for item in lab.items
            if found.marks[item.key].status == "not started" and not found.marks[item.key].answer
        }
        cells = """
            SELECT notebook.id, notebook.name, base_cell.id, base_cell.name, type FROM base_cell
            JOIN notebook ON notebook.id = notebook_id
            JOIN assignment ON assignment.id = assignment_id
            WHERE assignment.name = ?
        """
        copies: dict[str, str] = {}
        for notebook_id, notebook, cell_id, name, kind in self.db.execute(
            cells, [lab.name]
        ).fetchall():
            if notebook not in copies:
                copies[notebook] = self._row(
                    "submitted_notebook",
                    {"flagged": False},
                    assignment_id=submission,
                    notebook_id=notebook_id,
                )["id"]
            place = {"notebook_id": copies[notebook], "cell_id": cell_id}
            if kind != "GradeCell":
                comment = "No response." if (notebook, name) in blank else None
                update = "UPDATE comment SET auto_comment = ? WHERE id = ?"
                self.db.execute(update, [comment, self._row("comment", **place)["id"]])
            if kind != "SolutionCell":
                item = items[f"{notebook}/{name}"]
                mark = found.marks[item.key]
                grade = self._row("grade", {"needs_manual_grade": False}, **place)
                if grade["manual_score"] is None:
                    needs_marker = mark.score is None
                else:
                    changed = earlier.get(item.key, vars(mark))["answer"] != mark.answer
                    too_high = grade["manual_score"] > item.points
                    needs_marker = grade["needs_manual_grade"] or changed or too_high
                update = "UPDATE grade SET auto_score = ?, needs_manual_grade = ? WHERE id = ?"
                self.db.execute(update, [mark.score, needs_marker, grade["id"]])

    def _withdraw_scores(self, lab: Lab, student: str) -> None:
        self.db.execute(
            """
            UPDATE grade
            SET auto_score = NULL, needs_manual_grade = needs_manual_grade OR manual_score IS NULL
            WHERE notebook_id IN (
                SELECT copy.id FROM submitted_notebook AS copy
                JOIN submitted_assignment AS submission ON submission.id = copy.assignment_id
                JOIN assignment ON assignment.id = submission.assignment_id
                WHERE assignment.name = ? AND student_id = ?
            )
            """,
            [lab.name, student],
        )

    def _row(self, table: str, defaults: dict[str, Any] | None = None, **key: str) -> sqlite3.Row:
        """The row with this unique key, added first if there is none."""
        values = {"id": uuid.uuid4().hex, **key, **(defaults or {})}
        columns, marks = ", ".join(values), ", ".join("?" * len(values))
        self.db.execute(
            f"INSERT OR IGNORE INTO {table} ({columns}) VALUES ({marks})", [*values.values()]
        )
        where = " AND ".join(f"{column} = ?" for column in key)
        return self.db.execute(f"SELECT * FROM {table} WHERE {where}", [*key.values()]).fetchone()


def stored_time(time: datetime) -> str:
    """A time as SQLAlchemy writes it, and so as nbgrader reads it."""
    return time.isoformat(" ", "microseconds")
