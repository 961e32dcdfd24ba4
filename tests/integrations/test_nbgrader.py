"""nbgrader's own commands work in a course folder, and agree with `course`."""

import csv
import getpass
import json
import os
import zipfile

import pytest

from course_utils.building.cache import load_lab
from course_utils.study.handout import write_handout
from tests.support import (
    AUTOMATIC_POINTS,
    LAB,
    NOTEBOOK,
    WRITTEN,
    WRONG_BIAS,
    command,
    contents,
    make_course,
    mark_by_hand,
    needs_confinement,
    released,
    results,
    solved,
    submit,
)

WITHHELD = b"withheld-7f3a"
# It reports whatever it can read of private/, in its scratch folder or in the course.
SNOOP = """
def variance(y_hat):
    import glob
    names = glob.glob("**/*.csv", recursive=True) + glob.glob({!r})
    raise ValueError([open(name).read() for name in names])
"""


def nbgrader(folder, *arguments, status=0):
    # An environment that is not activated has no alembic on its PATH.
    run = command(folder, *arguments, program="nbgrader", path=os.defpath)
    assert run.returncode == status and "Traceback" not in run.stderr, run.stderr
    return run.stderr


@needs_confinement
def test_a_round_through_the_exchange_which_nothing_private_reaches(tmp_path):
    exchange = (
        f"c.Exchange.root = {str(tmp_path / 'exchange')!r}\n"
        f"c.Exchange.cache = {str(tmp_path / 'cache')!r}"
    )
    course = make_course(tmp_path / "course", settings=exchange)
    (withheld := course.source / LAB / "private" / "withheld.csv").write_bytes(WITHHELD)
    home = tmp_path / "student"
    for folder in (tmp_path / "exchange", home):
        folder.mkdir()
    (home / "nbgrader_config.py").write_text(
        f"c.CourseDirectory.course_id = 'regression'\n{exchange}"
    )

    nbgrader(course.root, "generate_assignment", LAB)
    assert list(contents(course.release / LAB)) == ["checks.json", NOTEBOOK]
    nbgrader(course.root, "release_assignment", LAB)
    nbgrader(home, "fetch_assignment", LAB)
    (home / LAB / NOTEBOOK).unlink()
    work = solved(course, variance=SNOOP.format(str(withheld)))
    (home / LAB / "my lab.ipynb").write_text(json.dumps(work))
    nbgrader(home, "submit", LAB)
    nbgrader(course.root, "collect", LAB)
    submit(course, "by-email", solved(course))
    nbgrader(course.root, "autograde", LAB)
    assert "0 run" in command(course.root, "grade").stdout

    student = getpass.getuser()
    nbgrader(course.root, "generate_feedback", LAB)
    assert "so far" in (course.feedback / student / LAB / "tiny.html").read_text("utf-8")
    for grade_id in WRITTEN:
        mark_by_hand(course, student, grade_id, 1)
    assert "by-email/06-tiny yourself" in nbgrader(course.root, "release_feedback", LAB)
    nbgrader(home, "fetch_feedback", LAB)
    [page] = home.glob(f"{LAB}/feedback/*/*.html")
    assert "8 / 14" in page.read_text("utf-8")

    nbgrader(course.root, "export")
    with (course.root / "grades.csv").open(encoding="utf-8-sig") as file:
        scores = {row["student_id"]: row["score"] for row in csv.DictReader(file)}
    assert (float(scores[student]), scores["by-email"]) == (8, "")
    assert results(course)["by-email"].earned == AUTOMATIC_POINTS

    nbgrader(course.root, "generate_solution", LAB)
    zipfile.ZipFile(write_handout(course, [LAB])).extractall(tmp_path / "handout")
    made = [course.release, course.feedback, course.autograded, course.root / "solution"]
    for folder in [*made, tmp_path / "exchange", tmp_path / "handout", home]:
        found = b"".join(contents(folder).values())
        assert found and WITHHELD not in found and b"def sign_reversed" not in found


def test_a_flag_that_would_be_ignored_is_refused(course):
    flag = "--IncludeHeaderFooter.header=header.ipynb"
    message = nbgrader(course.root, "generate_assignment", LAB, flag, status=1)
    assert "IncludeHeaderFooter.header has no effect on the command line" in message
    assert not course.release.exists()


@pytest.mark.parametrize(("work", "failures"), [("solved", 0), ("wrong", 1), ("blank", 4 + 2)])
def test_validate_fails_unless_the_lab_is_solved(course, tmp_path, monkeypatch, work, failures):
    from nbgrader.validator import Validator

    monkeypatch.delenv("MPLBACKEND")
    notebook = {
        "solved": solved(course),
        "wrong": solved(course, bias=WRONG_BIAS),
        "blank": released(course),
    }[work]
    (tmp_path / "checks.json").write_bytes(load_lab(course, LAB).files["checks.json"])
    (tmp_path / NOTEBOOK).write_text(json.dumps(notebook))
    found = Validator().validate(str(tmp_path / NOTEBOOK))
    assert found.keys() <= {"failed"}
    assert len(found.get("failed", [])) == failures
