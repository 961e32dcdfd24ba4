"""nbgrader's own commands work in a course folder, and agree with `course`."""

import csv
import getpass
import json
import os
import shutil

import pytest

from course_utils.files import files_in
from tests.support import (
    AUTOMATIC_POINTS,
    LAB,
    NOTEBOOK,
    ROOT,
    WRONG_BIAS,
    command,
    make_course,
    mark_by_hand,
    needs_confinement,
    released,
    results,
    solved,
    submit,
)


@needs_confinement
def test_a_round_through_the_exchange(tmp_path):
    exchange = (
        f"c.Exchange.root = {str(tmp_path / 'exchange')!r}\n"
        f"c.Exchange.cache = {str(tmp_path / 'cache')!r}"
    )
    course = make_course(tmp_path / "course", settings=exchange)
    home = tmp_path / "student"
    for folder in (tmp_path / "exchange", home):
        folder.mkdir()
    (home / "nbgrader_config.py").write_text(
        f"c.CourseDirectory.course_id = 'regression'\n{exchange}"
    )

    def nbgrader(folder, *arguments):
        # An environment that is not activated has no alembic on its PATH.
        run = command(folder, *arguments, program="nbgrader", path=os.defpath)
        assert run.returncode == 0, run.stderr

    nbgrader(course.root, "generate_assignment", LAB)
    assert [path.name for path in files_in(course.release)] == [NOTEBOOK, "checks.json"]
    nbgrader(course.root, "release_assignment", LAB)
    nbgrader(home, "fetch_assignment", LAB)
    (home / LAB / NOTEBOOK).write_text(json.dumps(solved(course, bias=WRONG_BIAS)))
    nbgrader(home, "submit", LAB)
    nbgrader(course.root, "collect", LAB)
    submit(course, "renamed", solved(course), "mine.ipynb")
    nbgrader(course.root, "autograde", LAB)
    assert "0 run" in command(course.root, "grade").stdout

    student = getpass.getuser()
    nbgrader(course.root, "generate_feedback", LAB)
    assert "so far" in (course.feedback / student / LAB / "bias-variance.html").read_text("utf-8")
    for grade_id in ("read-the-table", "what-changed", "two-biases"):
        mark_by_hand(course, student, grade_id, 1)
    nbgrader(course.root, "release_feedback", LAB, f"--student={student}")
    nbgrader(home, "fetch_feedback", LAB)
    [page] = home.glob(f"{LAB}/feedback/*/*.html")
    assert "19 / 27" in page.read_text("utf-8")

    nbgrader(course.root, "export")
    with (course.root / "grades.csv").open(encoding="utf-8-sig") as file:
        scores = {row["student_id"]: row["score"] for row in csv.DictReader(file)}
    assert (float(scores[student]), scores["renamed"]) == (19, "")
    assert results(course)["renamed"].earned == AUTOMATIC_POINTS


@pytest.mark.parametrize(("work", "failures"), [("solved", 0), ("wrong", 1), ("blank", 8 + 3)])
def test_validate_fails_unless_the_lab_is_solved(course, tmp_path, monkeypatch, work, failures):
    from nbgrader.validator import Validator

    monkeypatch.delenv("MPLBACKEND")
    notebook = {
        "solved": solved(course),
        "wrong": solved(course, bias=WRONG_BIAS),
        "blank": released(course),
    }[work]
    shutil.copy(ROOT / "release" / LAB / "checks.json", tmp_path)
    (tmp_path / NOTEBOOK).write_text(json.dumps(notebook))
    found = Validator().validate(str(tmp_path / NOTEBOOK))
    assert found.keys() <= {"failed"}
    assert len(found.get("failed", [])) == failures
