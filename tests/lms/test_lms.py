"""Each LMS from its zip to grades, through the command line. Everyone here is fictional."""

import json
import shutil
from datetime import datetime
from zipfile import ZipFile

import pytest

from course_utils.gradebook.database import open_gradebook
from course_utils.gradebook.lateness import set_due_date
from tests.lms.downloads import (
    BLACKBOARD,
    WORKSHEET,
    participant,
    plugin_export,
    read_csv,
    run_course,
    snapshot,
    write,
    zipped,
)
from tests.support import LAB, LATE_POLICY, command, grade, mark_by_hand, released, solved

pytestmark = pytest.mark.usefixtures("shared_sandbox")


@pytest.fixture
def course(course):
    with open_gradebook(course) as gradebook:
        set_due_date(gradebook, LAB, datetime(2026, 9, 25, 4))
    return course


@pytest.fixture(scope="module")
def work(prepared):
    """Notebooks worth 8, 6 and 0 automatic points, and one that was cut short."""
    right = solved(prepared)
    nearly = solved(prepared, bias="def bias(y, y_hat):\n    return 0.0")
    return right, nearly, released(prepared), json.dumps(right)[:900]


def collect(course, files, *options):
    path = write(course.root.parent / "download.zip", zipped(files))
    first = run_course(course, "collect", "6", path, *options)
    assert first.exit_code == 0, first.stdout + first.stderr
    assert all(name in first.stdout for name in files)
    before = snapshot(course)
    again = run_course(course, "collect", "6", path, *options)
    fates = first.stdout.partition("New to the class")[0]
    assert fates.replace(", in place of earlier work", "").endswith(again.stdout)
    assert snapshot(course) == before
    return first.stdout


def grade_and_mark(course):
    """Each written answer gets 3 points, so the totals are 14 and 12."""
    for student, result in grade(course).items():
        for score in result.scores:
            if score.points is None:
                mark_by_hand(course, student, score.item.grade_id, 3)


def exported(course):
    run_course(course, "export", "6")
    rows = read_csv(course.root / "exports" / f"{LAB}.csv")
    return {row["student_id"]: (row["score"], row["late"], row["status"]) for row in rows}


def test_canvas(course, work):
    _, nearly, untouched, broken = work
    with_helper = solved(
        course, bias="import helpers\ndef bias(y, y_hat): return helpers.mean(y_hat - y)"
    )
    printed = collect(
        course,
        {
            "riveraana_101_9001_tiny.ipynb": untouched,
            "riveraana_101_9050_tiny-1.ipynb": with_helper,
            "riveraana_101_9051_helpers-1.py": "from numpy import mean",
            "wumei_LATE_102_9100_Wu_homework.ipynb.txt": nearly,
            "wumei_103_9002_tiny.ipynb": broken,
            "__MACOSX/._wumei_103_9002_tiny.ipynb": "",
        },
    )
    assert "(Canvas). Students: 3. Files: 4 taken, 1 superseded, 1 ignored, 0 refused" in printed
    grade_and_mark(course)
    assert exported(course) == {
        "riveraana-101": ("14", "False", "graded"),
        "wumei-102": ("12", "True", "graded"),
        "wumei-103": ("", "False", "not gradable"),
    }

    gradebook = (
        "Student,ID,SIS Login ID,Section,Quiz 1 (70),Lab 6 (76),Current Score\r\n"
        "    Points Possible,,,,10.00,28.00,(read only)\r\n"
        '"Wu, Mei",103,mw3,A,7.50,,75.00\r\n'
        '"Rivera, Ana",101,ar1,A,EX,,\r\n'
        '"Wu, Mei",102,mw2,B,9.00,,90.00\r\n'
        '"Núñez, José",104,jn4,B,,,\r\n'
    )
    roster = write(course.root.parent / "canvas.csv", gradebook)
    records = course.gradebook.read_bytes(), snapshot(course)
    run = run_course(course, "export", "--to", "canvas", "--roster", roster, "--output", "up.csv")
    assert (course.root / "up.csv").read_bytes().decode() == (
        "Student,ID,SIS Login ID,Section,Lab 6 (76)\r\n"
        "    Points Possible,,,,28.00\r\n"
        '"Rivera, Ana",101,ar1,A,28\r\n'
        '"Wu, Mei",102,mw2,B,24\r\n'
    )
    assert (course.gradebook.read_bytes(), snapshot(course)) == records
    assert run.exit_code == 1
    assert "not gradable: wumei-103" in run.stderr
    assert "José Núñez (line 6)" in run.stdout

    assert run_course(course, "feedback", "6", "--canvas").exit_code == 0
    with ZipFile(course.root / "exports" / f"{LAB}-canvas-feedback.zip") as archive:
        pages = {name: archive.read(name).decode() for name in archive.namelist()}
    assert list(pages) == [f"{ids}_feedback.ipynb" for ids in ("101_9050", "102_9100", "103_9002")]
    assert "wumei-102" in pages["102_9100_feedback.ipynb"]


def test_moodle(course, work):
    right, nearly, untouched, broken = work
    sheet = WORKSHEET + "".join(
        [
            participant(
                11, "Ana Rivera", "ana@example.edu", time="Thursday, 24 September 2026, 9:26 PM"
            ),
            participant(
                12,
                "Mei Wu",
                "mw2@example.edu",
                "Submitted for grading - 9 hours late",
                "Friday, 25 September 2026, 9:00 AM",
            ),
            participant(13, "Mei Wu", "mw3@example.edu"),
            participant(14, "José Núñez", "jose@example.edu", "No submission"),
        ]
    )
    roster = write(course.root.parent / "worksheet.csv", "\ufeff" + sheet)
    collect(course, {"Ana Rivera_11_assignsubmission_file_/tiny.ipynb": untouched})
    collect(
        course,
        {
            "Ana Rivera_11_assignsubmission_file/work.zip": zipped(
                {"lab/mine (1).ipynb": right, "lab/earlier/1-tiny.ipynb": nearly}
            ),
            "Ana Rivera_11_assignsubmission_onlinetext/onlinetext.html": "Here it is.",
            "Mei Wu_12_assignsubmission_file_Wu_homework.ipynb": nearly,
            "Mei Wu_13_assignsubmission_file/tiny.ipynb": broken,
        },
        *("--roster", roster, "--timezone", "America/New_York"),
    )
    assert (course.root / "attempts/ana-rivera" / LAB / "1/tiny.ipynb").exists()
    grade_and_mark(course)
    assert exported(course) == {
        "ana-rivera": ("14", "False", "graded"),
        "jose-nunez": ("", "", "not submitted"),
        "mei-wu": ("12", "True", "graded"),
        "mei-wu-13": ("", "False", "not gradable"),
    }

    run_course(course, "export", "6", "--to", "moodle", "--roster", roster)
    grades = ["100", "85.71", "", ""]
    assert read_csv(course.root / "exports" / f"{LAB}-moodle.csv") == [
        row | {"Grade": grade} for row, grade in zip(read_csv(roster), grades, strict=True)
    ]

    assert run_course(course, "feedback", "6", "--moodle").exit_code == 0
    with ZipFile(course.root / "exports" / f"{LAB}-moodle-feedback.zip") as archive:
        pages = {name.split("_")[1]: archive.read(name) for name in archive.namelist()}
    assert pages == {
        number: (course.feedback / student / LAB / "tiny.html").read_bytes()
        for number, student in {"11": "ana-rivera", "12": "mei-wu", "13": "mei-wu-13"}.items()
    }


def test_blackboard_with_a_late_penalty_that_plain_nbgrader_also_exports(course, work):
    right, nearly, untouched, broken = work
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write(LATE_POLICY)
    collect(
        course,
        {
            "Lab_6_a_rivera_attempt_2026-09-24-21-26-00.txt": "Name: Ana Rivera (a_rivera)\n",
            "Lab_6_a_rivera_attempt_2026-09-24-21-26-00_tiny(1).ipynb": right,
            "Lab_6_a_rivera_attempt_2026-09-23-08-00-00_tiny.ipynb": untouched,
            "Lab_6_mw2_attempt_2026-09-25-09-00-00.txt": "Name: =Mei Wu,Jr. (mw2)\n",
            "Lab_6_mw2_attempt_2026-09-25-09-00-00_Wu_homework.ipynb": nearly,
            "Lab_6_mw3_attempt_2026-09-24-10-00-00_tiny.ipynb": broken,
        },
        *("--timezone", "America/New_York"),
    )
    grade_and_mark(course)
    assert command(course.root, "export", "--assignment", LAB, program="nbgrader").returncode == 0
    assert (course.root / "grades.csv").read_text("utf-8").splitlines() == [
        "assignment,duedate,timestamp,student_id,last_name,first_name,email,"
        "raw_score,late_submission_penalty,score,max_score",
        f"{LAB},2026-09-25 04:00:00,2026-09-25 01:26:00,a_rivera,Rivera,Ana,,14.0,0.0,14.0,14.0",
        f'{LAB},2026-09-25 04:00:00,2026-09-25 13:00:00,mw2,"Wu,Jr.",\'=Mei,,12.0,1.2,10.8,14.0',
        f"{LAB},2026-09-25 04:00:00,2026-09-24 14:00:00,mw3,,,,,,,14.0",
    ]
    plugin_export(course, course.root / "one.csv", student=["mw2"])
    assert [row["score"] for row in read_csv(course.root / "one.csv")] == ["10.8"]

    roster = write(course.root.parent / "gc.xls", BLACKBOARD.encode("utf-16"))
    run_course(course, "export", "6", "--to", "blackboard", "--roster", roster)
    [row] = read_csv(course.root / "exports" / f"{LAB}-blackboard.csv")
    assert list(row.values()) == ["Wu", "Mei", "mw2", "41.66"]


def test_brightspace(course, work):
    right, nearly, untouched, broken = work
    collect(
        course,
        {
            "101-77 - Ana Rivera - Sep 24, 2026 926 PM/tiny (1).ipynb": right,
            "101-77 - Ana Rivera - Sep 24, 2026 1015 AM/tiny.ipynb": untouched,
            "102-77 - Mei Wu - Sep 25, 2026 1205 AM - Wu_homework.ipynb": nearly,
            "103-77 - Mei Wu - Sep 24, 2026 1205 PM/tiny.ipynb": broken,
            "index.html": "<html>",
        },
        *("--timezone", "America/New_York"),
    )
    grade_and_mark(course)
    assert exported(course) == {
        "ana-rivera-101": ("14", "False", "graded"),
        "mei-wu-102": ("12", "True", "graded"),
        "mei-wu-103": ("", "False", "not gradable"),
    }
    _, late, unreadable = read_csv(course.root / "exports" / f"{LAB}.csv")
    assert (late["bias"], late["variance"], late["two-biases"]) == ("0", "2", "3")
    assert (late["submitted_utc"], late["late_hours"]) == ("2026-09-25 04:05:00", "0.08")
    assert unreadable["problem"].startswith("tiny.ipynb")
    assert unreadable["bias"] == ""

    before = exported(course)
    shutil.rmtree(course.source / LAB)
    shutil.rmtree(course.exports)
    assert exported(course) == before
