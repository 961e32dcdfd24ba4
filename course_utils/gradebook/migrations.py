"""The gradebook's tables, and bringing an earlier gradebook up to them."""

from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.gradebook.connection import Gradebook

FORMAT = 2
# A gradebook that only nbgrader has written to counts as this format.
NBGRADER = 0

TABLES = [
    f"CREATE TABLE course_format AS SELECT {FORMAT} AS version",
    """
    CREATE TABLE course_edition (
        id INTEGER PRIMARY KEY, lab TEXT NOT NULL, is_current BOOLEAN NOT NULL DEFAULT 0,
        notebooks TEXT NOT NULL, points TEXT NOT NULL, code TEXT, declarations TEXT, keys TEXT,
        stamp TEXT NOT NULL DEFAULT '', tolerated TEXT NOT NULL DEFAULT '[]',
        line_points TEXT NOT NULL DEFAULT '{}'
    )
    """,
    """
    CREATE TABLE course_entry (
        lab TEXT NOT NULL, student TEXT NOT NULL, entry TEXT NOT NULL, PRIMARY KEY (lab, student)
    )
    """,
    """
    CREATE TABLE course_marking (
        lab TEXT NOT NULL, student TEXT NOT NULL, item TEXT NOT NULL, marking TEXT NOT NULL,
        PRIMARY KEY (lab, student, item)
    )
    """,
    """
    CREATE TABLE course_origin (
        student TEXT NOT NULL, lms TEXT NOT NULL, roster_id TEXT NOT NULL,
        PRIMARY KEY (student, lms, roster_id)
    )
    """,
]


def stored_format(course: Course, gradebook: Gradebook) -> int | None:
    """None for an empty file. A format that we cannot migrate is refused."""
    name = course.gradebook.name
    tables = {row["name"] for row in gradebook.run("SELECT name FROM sqlite_master")}
    if "assignment" not in tables:
        return None
    if "course_id" not in [row["name"] for row in gradebook.run("PRAGMA table_info(assignment)")]:
        raise CourseError(
            f"{name} is from an older nbgrader. Run `nbgrader db upgrade`, which keeps a copy."
        )
    if "course_format" not in tables:
        return NBGRADER
    [[found]] = gradebook.run("SELECT version FROM course_format")
    if found > FORMAT:
        raise CourseError(f"{name} is from a newer release. Upgrade first.")
    return found


def migrate(course: Course, gradebook: Gradebook, found: int | None) -> None:
    from course_utils.gradebook.importing import import_records

    with gradebook.transaction():
        if found is None:
            _create_nbgrader_tables(gradebook)
        gradebook.run("DROP TABLE IF EXISTS course_format")
        for statement in TABLES:
            gradebook.run(statement)
        import_records(course, gradebook, has_states=found == 1)
        gradebook.run("DROP TABLE IF EXISTS course_state")
        gradebook.run("DROP TABLE IF EXISTS course_lab")


def _create_nbgrader_tables(gradebook: Gradebook) -> None:
    """As nbgrader would, except that it runs `alembic` from PATH, where it may not be."""
    from alembic.script import ScriptDirectory
    from nbgrader import api, dbutil
    from sqlalchemy.dialects import sqlite
    from sqlalchemy.schema import CreateTable

    for table in api.Base.metadata.sorted_tables:
        gradebook.run(str(CreateTable(table).compile(dialect=sqlite.dialect())))
    revision = ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()
    gradebook.run("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)")
    gradebook.run("INSERT INTO alembic_version VALUES (?)", revision)
