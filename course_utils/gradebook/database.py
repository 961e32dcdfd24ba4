"""Opening the gradebook, either to change it or only to read it."""

import contextlib
import sqlite3
from collections.abc import Iterator
from urllib.parse import quote

from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.gradebook.connection import Gradebook
from course_utils.gradebook.migrations import FORMAT, migrate, stored_format

LOCK_SECONDS = 20


@contextlib.contextmanager
def open_gradebook(course: Course) -> Iterator[Gradebook]:
    """The gradebook, made or migrated if need be. No other command runs while it is open."""
    with course.lock(), _connect(course, "rwc") as gradebook:
        found = stored_format(course, gradebook)
        if found is not None and found < FORMAT:
            backup = course.gradebook.with_name(f"{course.gradebook.name}.format-{found}")
            with contextlib.closing(sqlite3.connect(backup)) as copy:
                gradebook.db.backup(copy)
        if found != FORMAT:
            migrate(course, gradebook, found)
        yield gradebook


@contextlib.contextmanager
def read_gradebook(course: Course) -> Iterator[Gradebook]:
    """A copy in memory, of one moment and in today's format. The file is left as it is."""
    with contextlib.closing(sqlite3.connect(":memory:")) as memory:
        copy = Gradebook(memory)
        if course.gradebook.exists():
            # Opened read-only, SQLite could not undo a write that a kill had cut short.
            with _connect(course, "rw") as original:
                original.run("BEGIN")
                stored_format(course, original)  # Waits for a writer, but not for ever.
                original.db.backup(memory)
        if (found := stored_format(course, copy)) != FORMAT:
            migrate(course, copy, found)
        copy.run("PRAGMA query_only = ON")
        yield copy


@contextlib.contextmanager
def peek_gradebook(course: Course) -> Iterator[Gradebook]:
    """The same without the cost of a copy, for a read so short that writers can wait for it."""
    if course.gradebook.exists():
        with _connect(course, "rw") as gradebook:
            gradebook.run("PRAGMA query_only = ON")
            gradebook.run("BEGIN")
            if stored_format(course, gradebook) == FORMAT:
                yield gradebook
                return
    with read_gradebook(course) as gradebook:
        yield gradebook


@contextlib.contextmanager
def visit_gradebook(course: Course) -> Iterator[Gradebook]:
    """The gradebook for one short transaction, which need not wait for other commands to end."""
    with _connect(course, "rw") as gradebook:
        if stored_format(course, gradebook) != FORMAT:
            with open_gradebook(course):
                pass  # Opening it migrates it.
        with gradebook.transaction():
            yield gradebook


@contextlib.contextmanager
def _connect(course: Course, mode: str) -> Iterator[Gradebook]:
    # Not `as_uri`, which makes a host of a Windows network drive's server, and SQLite refuses that.
    address = f"file:{quote(bytes(course.gradebook))}?mode={mode}"
    try:
        with contextlib.closing(sqlite3.connect(address, LOCK_SECONDS, uri=True)) as db:
            yield Gradebook(db)
    except sqlite3.DatabaseError as error:
        advice = {
            "SQLITE_BUSY": "Close the program that has it open",
            "SQLITE_FULL": "Make room on the disk",
        }.get(getattr(error, "sqlite_errorname", ""), "Check the file and its disk")
        raise CourseError(f"{course.gradebook.name}: {error}. {advice} and try again.") from error
