"""`course due`, and where its dates are seen."""

import sys
from datetime import datetime
from zipfile import ZipFile

import pytest

from course_utils.course.due_dates import read_due_date
from course_utils.course.errors import CourseError
from course_utils.study.corrections import START_PAGE
from course_utils.study.handout import write_handout
from course_utils.study.start_page import write_start_page
from course_utils.study.workspace import Workspace
from tests.support import LAB, command, grade, make_course, results, solved, submit


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2027-03-04 17:00", "2027-03-04T17:00:00"),
        ("2027-03-04", "2027-03-04T23:59:59"),
        ("2027-03-04 00:00", "2027-03-04T00:00:00"),
        ("Thursday, March 4, 2027 at 5pm", "2027-03-04T17:00:00"),
        ("Mar 4 2027 5:30 PM", "2027-03-04T17:30:00"),
        ("25/03/2027 9:30", "2027-03-25T09:30:00"),
        ("4 July 2027 5pm America/New_York", "2027-07-04T17:00:00-04:00"),
        ("2027-03-04 Asia/Kolkata", "2027-03-04T23:59:59+05:30"),
        ("2027-03-04T17:00Z", "2027-03-04T17:00:00+00:00"),
        ("2027-03-04 17:00 UTC", "2027-03-04T17:00:00+00:00"),
        ("2027-03-04 17:00 UTC+2", "2027-03-04T17:00:00+02:00"),
    ],
)
def test_dates_as_people_type_them(typed, meant):
    assert read_due_date(typed).isoformat() == meant


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("03/04", "day first or month first"),
        ("Thu 3.4.2027 17:00", "day first or month first"),
        ("17:00 03/04/2027", "day first or month first"),
        ("4 March 17:00", "needs a day, a month and a four-digit year"),
        ("March 2027", "needs a day"),
        ("25/03/27", "four-digit year"),
        ("2027-02-30", "not a date"),
        ("tomorrow", "not a date"),
        ("2027-03-04 17:00 CST", "several zones"),
        ("2027-03-04 17:00 America/Boston", "not a time zone"),
        ("2027-03-14 02:30 America/New_York", "clocks change"),
        ("2027-11-07 01:30 America/New_York", "clocks change"),
    ],
)
def test_a_date_that_is_in_doubt_is_refused(typed, why):
    with pytest.raises(CourseError, match=why):
        read_due_date(typed)


@pytest.mark.skipif(sys.platform == "win32", reason="TZ does not set the zone on Windows.")
@pytest.mark.usefixtures("shared_sandbox")
def test_a_date_set_before_the_build_reaches_students_and_grades(tmp_path, monkeypatch):
    course = make_course(tmp_path)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "America/New_York")
        printed = command(course.root, "due", "6", "2027-07-15", "8:00").stdout
    assert "Thursday 15 July 2027, 08:00 UTC-04:00, in this computer's time zone" in printed

    shown = "July 2027, 08:00 UTC-04:00"
    with ZipFile(write_handout(course, [LAB])) as handout:
        [page] = (name for name in handout.namelist() if name.endswith(START_PAGE))
        assert shown in handout.read(page).decode()
    workspace = Workspace(course, course.root / "work")
    workspace.copy_labs()
    write_start_page(workspace)
    assert shown in (workspace.folder / START_PAGE).read_text("utf-8")

    submit(course, "ana", solved(course))
    before = grade(course)["ana"]
    assert before.due == datetime(2027, 7, 15, 12)
    assert "no due date" in command(course.root, "due", "6", "--remove").stdout
    after = results(course)["ana"]
    assert (after.due, after.state, after.earned) == (None, before.state, before.earned)
