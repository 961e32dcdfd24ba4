"""An open gradebook: nbgrader's tables and ours, in one SQLite file.

nbgrader's own API takes seconds to import and commits after every cell. Plain SQL starts at once,
and records a submission in one transaction.
"""

import contextlib
import sqlite3
import uuid
from collections.abc import Iterator
from datetime import datetime
from typing import Any, Literal

from course_utils.gradebook.records import Student

# SQLAlchemy stores an interval as that long after this time.
EPOCH = datetime(1970, 1, 1)
# CROSS JOIN fixes the order, so that each step can use one of nbgrader's indexes.
SUBMITTED_CELLS = """
    assignment
    CROSS JOIN notebook ON notebook.assignment_id = assignment.id
    CROSS JOIN base_cell ON base_cell.notebook_id = notebook.id
    CROSS JOIN submitted_assignment AS submission ON submission.assignment_id = assignment.id
    CROSS JOIN submitted_notebook AS copy
        ON copy.notebook_id = notebook.id AND copy.assignment_id = submission.id
"""

CellTable = Literal["grade", "comment"]


class Gradebook:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        db.row_factory = sqlite3.Row
        db.isolation_level = None

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. One that is opened inside another joins it."""
        if self.db.in_transaction:
            yield
            return
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield

    def run(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        return self.db.execute(sql, values).fetchall()

    def put(self, table: str, key: dict[str, Any], **columns: Any) -> str:
        """Add or update the row of one of nbgrader's tables that has this key. Return its id."""
        where = " AND ".join(f"{column} = ?" for column in key)
        if found := self.run(f"SELECT id FROM {table} WHERE {where}", *key.values()):
            for column, value in columns.items():
                self.run(f"UPDATE {table} SET {column} = ? WHERE id = ?", value, found[0]["id"])
            return found[0]["id"]
        row = {"id": uuid.uuid4().hex} | key | columns
        places = ", ".join("?" * len(row))
        self.run(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({places})", *row.values())
        return row["id"]

    def update_cell(self, table: CellTable, lab: str, student: str, key: str, **new: Any) -> None:
        """Change a row that grading has made. `key` is a notebook and a grade_id, as an item's."""
        update = f"""
            UPDATE {table} SET {", ".join(f"{column} = ?" for column in new)}
            WHERE (cell_id, notebook_id) IN (
                SELECT base_cell.id, copy.id FROM {SUBMITTED_CELLS}
                WHERE assignment.name = ? AND student_id = ? AND notebook.name = ?
                    AND base_cell.name = ?
            )
        """
        self.run(update, *new.values(), lab, student, *key.split("/", 1))

    def students(self) -> list[Student]:
        rows = self.run("SELECT id, first_name, last_name, email, lms_user_id FROM student")
        return [Student(*row) for row in rows]

    def save_student(self, student: str, **columns: str | None) -> None:
        """Add or update a student, with any of first_name, last_name, email and lms_user_id."""
        self.put("student", {"id": student}, **columns)

    def origins(self) -> list[sqlite3.Row]:
        """Each student, an LMS that they are known from, and their id in its rosters or ""."""
        return self.run("SELECT student, lms, roster_id FROM course_origin")

    def save_origin(self, student: str, lms: str, roster_id: str) -> None:
        self.run("INSERT OR IGNORE INTO course_origin VALUES (?, ?, ?)", student, lms, roster_id)

    def submission_id(self, lab: str, student: str) -> str:
        """The id of a student's row in submitted_assignment, which is added if it is missing."""
        self.save_student(student)
        [[assignment]] = self.run("SELECT id FROM assignment WHERE name = ?", lab)
        key = {"assignment_id": assignment, "student_id": student}
        return self.put("submitted_assignment", key)


def stored_time(time: datetime) -> str:
    """A time as SQLAlchemy writes it, and so as nbgrader reads it."""
    return time.isoformat(" ", "microseconds")


def read_time(stored: str | None) -> datetime | None:
    return datetime.fromisoformat(stored) if stored else None
