"""A user's error is one clear line."""

import errno
import subprocess
import sys
from pathlib import Path

import pytest

from course_utils.files import write_whole
from tests.support import command, contents, make_course, submit


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("grade 99", "There is no lab '99'. The labs are: 06-tiny."),
        ("grade", "Nothing has been submitted"),
        ("feedback 6", "Nothing has been submitted for 06-tiny"),
        ("report tiny", "Nothing has been submitted for 06-tiny"),
        ("mark", "Nothing has been submitted"),
        ("collect 06 missing.zip", "missing.zip"),
        ("penalty 6 ada", "Give either the points"),
        ("progress", "Start with `course study`"),
        ("init .", "is not empty"),
        ("init nbgrader_config.py", "Not a directory"),
    ],
)
def test_an_error_in_a_course(course, arguments, message):
    run = command(course.root, *arguments.split())
    assert (run.returncode, len(run.stderr.splitlines())) == (1, 1)
    assert message in run.stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("c.Limits.cell_second = 1", "is not one of: call_seconds"),
        ("c.Limits.memory_mb = '2 GB'", "must be a positive"),
        ("c.Grading.allow_unconfined = 'no'", "must be True or False"),
        ("c.Execute.timeout = 90", "c.Limits.cell_seconds in nbgrader_config.py differ"),
        ("oops", "nbgrader_config.py failed: NameError"),
        ("c.CourseDirectory.db_url = 'mysql://db'", "must be SQLite"),
    ],
)
def test_an_error_in_the_settings(course, settings, message):
    with (course.root / "nbgrader_config.py").open("a") as file:
        file.write(settings)
    run = command(course.root, "grade")
    assert (run.returncode, len(run.stderr.splitlines())) == (1, 1)
    assert message in run.stderr


def test_a_damaged_gradebook_is_named_and_left_alone(tmp_path):
    course = make_course(tmp_path)
    submit(course, "ada", "")
    course.gradebook.write_text("not a database, but somebody's file")
    run = command(course.source, "grade")
    assert run.stderr.startswith("gradebook.db: file is not a database")
    assert course.gradebook.read_text() == "not a database, but somebody's file"


def test_a_full_disk_is_one_line_and_leaves_the_old_file(tmp_path, monkeypatch):
    def fill(path, data):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    (page := tmp_path / "page.html").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", fill)
    with pytest.raises(OSError, match=r"No space left on device: .*page\.html"):
        write_whole(page, "new")
    assert contents(tmp_path) == {"page.html": b"old"}


def test_outside_a_course(tmp_path):
    run = command(tmp_path, "build")
    assert (run.returncode, run.stderr[:27]) == (1, "This is not a course folder")


def test_help_imports_nothing_heavy():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "course_utils", "--help"],
        capture_output=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.decode().splitlines()}
    assert "typer" in imported
    assert not imported & {
        "numpy",
        "pandas",
        "matplotlib",
        "scipy",
        "nbgrader",
        "nbformat",
        "IPython",
    }


def test_the_pages_start_without_the_students_libraries():
    modules = ["marking.server", "marking.shares", "pages.feedback", "lms.export.feedback"]
    code = "".join(f"import course_utils.{module}\n" for module in modules)
    code += "import sys\nassert not sys.modules.keys() & {'pandas', 'matplotlib', 'jsonschema'}"
    subprocess.run([sys.executable, "-c", code], check=True)
