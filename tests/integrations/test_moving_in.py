"""nbgrader's own example course, graded by stock nbgrader, moves in and loses nothing."""

import shutil
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from importlib.resources import files

import pytest

from course_utils.building.build import current_labs
from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.course.submissions import NotGradable, Upload
from course_utils.gradebook.database import open_gradebook
from course_utils.gradebook.lateness import extend
from course_utils.gradebook.records import State
from course_utils.grading import batch
from tests.support import LATE_POLICY, command, configure, nbgrader_records, results

EXAMPLE = files("nbgrader") / "docs" / "source" / "user_guide"
LAB = "ps1"
SETTINGS = 'c.IncludeHeaderFooter.header = "source/header.ipynb"\nc.Execute.timeout = 120\n'
RUN_STOCK = """
from nbgrader.apps import NbGraderAPI, NbGraderApp

app = NbGraderApp()
app.load_config_file()
api = NbGraderAPI(config=app.config)
assert api.generate_assignment("ps1")["success"]
for student in ("bitdiddle", "hacker"):
    assert api.autograde("ps1", student)["success"]
"""


@pytest.fixture(scope="module")
def stock_course(tmp_path_factory):
    root = tmp_path_factory.mktemp("stock")
    for name in ("source", "submitted"):
        shutil.copytree(EXAMPLE / name, root / name)
    (root / "nbgrader_config.py").write_text(SETTINGS)
    (root / "run_stock.py").write_text(RUN_STOCK)
    run = command(root, program="run_stock")
    assert run.returncode == 0, run.stderr
    course = Course(root)
    with nbgrader_records(course) as records:
        for student in ("bitdiddle", "hacker"):
            for notebook in records.find_submission(LAB, student).notebooks:
                for grade in (grade for grade in notebook.grades if grade.needs_manual_grade):
                    grade.manual_score, grade.needs_manual_grade = 1, False
        records.find_comment("squares", "problem1", LAB, "hacker").manual_comment = "Neat."
        records.find_submission_notebook("problem1", LAB, "hacker").late_submission_penalty = 0.5
    return course


@pytest.fixture
def course(stock_course, tmp_path):
    return Course(shutil.copytree(stock_course.root, tmp_path / "course"))


def stock_totals(course):
    with nbgrader_records(course) as records:
        submissions = records.assignment_submissions(LAB)
        return {s.student_id: s.score - s.late_submission_penalty for s in submissions}


def totals(course):
    return {student: result.total for student, result in results(course, LAB).items()}


def test_recorded_grades_are_read_without_a_change_to_the_gradebook(course):
    expected, before = stock_totals(course), course.gradebook.read_bytes()
    shutil.rmtree(course.submitted / "hacker")
    assert totals(course) == expected
    assert command(course.root, "feedback").returncode == 0
    page = (course.feedback / "hacker" / LAB / "problem1.html").read_text("utf-8")
    assert "Neat." in page and "sum_of_squares" in page
    assert course.gradebook.read_bytes() == before


@pytest.mark.usefixtures("shared_sandbox")
def test_grading_here_gives_the_same_grades_and_keeps_the_marks(course):
    expected = stock_totals(course)
    assert course.limits.cell_seconds == 120
    labs = current_labs(course, [LAB])
    [graded] = batch.grade(course, labs, trusted=True)
    assert graded.fresh == [] and not any(result.rescored for result in graded.results)
    batch.grade(course, labs, force=True, trusted=True)
    assert totals(course) == stock_totals(course) == expected
    assert results(course, LAB)["bitdiddle"].submitted == datetime(2015, 2, 2, 22, 58, 23, 948203)
    assert (course.root / "gradebook.db.format-0").exists()


def test_a_penalty_from_the_late_plugin_stands_until_the_lateness_changes(course):
    with nbgrader_records(course) as records:
        records.update_or_create_assignment(LAB, duedate="2015-02-01 12:00:00 UTC")
    expected = stock_totals(course)
    course = configure(course, LATE_POLICY)
    assert totals(course) == expected
    with open_gradebook(course) as gradebook:
        extend(course, gradebook, LAB, "hacker", timedelta(days=5))
    assert totals(course) == expected | {"hacker": expected["hacker"] + 0.5}


def test_work_that_is_newer_than_its_grade_waits(course):
    (course.submitted / "hacker" / LAB / "timestamp.txt").write_text("2015-03-01 10:00:00 UTC")
    assert results(course, LAB)["hacker"].state is State.OUT_OF_DATE


def test_an_older_gradebook_names_the_step_that_upgrades_it(course):
    expected = stock_totals(course)
    with closing(sqlite3.connect(course.gradebook)) as db:
        db.executescript("""
            CREATE TABLE old (id VARCHAR(32) PRIMARY KEY, name VARCHAR(128), duedate DATETIME);
            INSERT INTO old SELECT id, name, duedate FROM assignment;
            DROP TABLE assignment; DROP TABLE course; ALTER TABLE old RENAME TO assignment;
            UPDATE alembic_version SET version_num = '282d30a0218e';
        """)
    with pytest.raises(CourseError, match=r"older nbgrader\. Run `nbgrader db upgrade`"):
        totals(course)
    run = command(course.root, "db", "upgrade", program="nbgrader")
    assert run.returncode == 0, run.stderr
    assert totals(course) == expected


def test_settings_in_jupyter_s_own_folders_count(course, tmp_path, monkeypatch):
    (tmp_path / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'hub'")
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path))
    assert Course(course.root).id == "hub"
    assert configure(course, "c.CourseDirectory.course_id = 'mine'").id == "mine"


@pytest.mark.parametrize(
    "text",
    [
        "2015-02-02 14:58:23.948203 America/Los_Angeles",
        "2015-07-02 14:58:23 Europe/London",
        "2015-02-02 14:58:23 EST",
        "2015-02-02 14:58:23.000001 UTC",
        "2015-02-02T14:58:23+05:30",
        "2015-02-02 14:58:23",
    ],
)
def test_a_time_is_read_as_nbgrader_reads_it(text):
    from nbgrader.utils import parse_utc

    assert Upload({"timestamp.txt": f"{text}\r\n".encode()}).timestamp() == parse_utc(text)


def test_what_is_no_time_is_refused():
    with pytest.raises(NotGradable, match="does not hold a date"):
        Upload({"timestamp.txt": b"last Tuesday UTC"}).timestamp()
