"""Scores as a table and in an LMS's file. Everyone here is fictional."""

import pytest

from course_utils.building.cache import load_lab
from course_utils.course.folder import CourseError
from course_utils.course.marks import Mark
from course_utils.gradebook.records import Result, Score, State, Student
from course_utils.lms.collect import collect
from course_utils.lms.export import write_tidy
from course_utils.lms.moodle_feedback import zip_for_moodle
from course_utils.lms.rosters import Roster
from course_utils.lms.uploads import write_upload
from tests.lms.downloads import WORKSHEET, participant, read_csv, write, zipped
from tests.support import LAB, command, make_course

CANVAS = """Student,ID,SIS Login ID,Section,Lab 16 (5),Bias & Variance (6)
    Points Possible,,,,1.00,54.00
"Núñez, José",1,jn,A,1,
"Wu, Mei",2,mw,A,1,
"""
JOSE = Student("nunez-1", lms_user_id="1")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("export") / "course")


@pytest.fixture(scope="module")
def lab(course):
    return load_lab(course, LAB)


def scored(lab, student, points, state=State.GRADED):
    return Result(student, state, scores=[Score(lab.items[0], Mark(points, ""), points)])


@pytest.fixture
def upload(course, lab, tmp_path):
    """Fill a roster with each student's points, and return its rows and the findings."""

    def fill(content, points, column=None):
        results = [
            scored(lab, student, p, State.AWAITING_MARKS if p is None else State.GRADED)
            for student, p in points.items()
        ]
        roster = Roster(write(tmp_path / "roster.csv", content))
        findings = write_upload(course, [(lab, results)], roster, tmp_path / "out.csv", column)
        return read_csv(tmp_path / "out.csv"), findings

    return fill


def last_column(rows):
    return [list(row.values())[-1] for row in rows[1:]]


def test_only_final_scores_are_numbers_and_names_stay_text(lab, tmp_path):
    results = [
        scored(lab, Student("a", "=1+1", "Smith, Jr."), 0),
        scored(lab, Student("b"), 2, State.AWAITING_MARKS),
        Result(Student("c"), State.OUT_OF_DATE),
        Result(Student("d"), State.MISSING),
    ]
    findings = write_tidy([(lab, results)], tmp_path / "out.csv")
    rows = read_csv(tmp_path / "out.csv")
    assert [row["score"] for row in rows] == ["0", "", "", ""]
    assert [row["split_train_test"] for row in rows] == ["0", "2", "", ""]
    assert (rows[0]["first_name"], rows[0]["last_name"]) == ("'=1+1", "Smith, Jr.")
    assert findings.notes == [f"{LAB}: no score, not submitted: d"]
    assert findings.problems == [
        f"{LAB}: no score, awaiting manual marks: b",
        f"{LAB}: no score, not graded yet: c",
    ]


@pytest.mark.parametrize(
    "saved",
    [
        CANVAS,
        "\ufeff" + CANVAS.replace("\n", "\r\n"),
        CANVAS.replace(",", ";").replace("; ", ", "),
        CANVAS.replace(",", "\t").replace("\t ", ", "),
        CANVAS.replace("Student,ID", " STUDENT ,id").replace("Possible", "possible"),
        "Grades, autumn\n\n" + CANVAS.replace("\n", ",\n,,,,,,\n"),
    ],
)
def test_a_roster_as_spreadsheets_save_it(upload, saved):
    expected, _ = upload(CANVAS, {JOSE: 13.5})
    assert last_column(expected) == ["27", ""]
    assert upload(saved, {JOSE: 13.5})[0] == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CANVAS.encode("cp1252"), "not UTF-8 text.*CSV UTF-8"),
        (CANVAS.encode("utf-16"), "not UTF-8 text"),
        ("", "is empty"),
        (CANVAS.replace("    Points Possible,,,,1.00,54.00\n", ""), "no Points Possible row"),
        (CANVAS.replace("Student,ID", "ID,Student"), "Student as the first column"),
        ("name,grade\nana,\n", "neither Canvas's"),
        (CANVAS.replace(",2,", ",1.04E+15,"), "line 4: '1.04E.15' is not a Canvas ID"),
        (CANVAS.replace(",2,", ",1,"), r"line 4: José Núñez \(line 3\) is repeated"),
        (CANVAS.replace('"Wu, Mei",2,mw,A,1,', "Wu,Mei,2,mw,A,1,5"), "line 4: a cell has no"),
        (CANVAS.replace("54.00", "1.000"), "line 2: the maximum grade, '1.000'"),
        (CANVAS.replace("Bias & Variance", "Homework"), r"No column.*--column.*'Homework \(6\)'"),
        (CANVAS.replace("Lab 16", "Bias variance"), "More than one column"),
    ],
)
def test_a_roster_that_cannot_be_used_says_why(upload, content, message):
    with pytest.raises(CourseError, match=message):
        upload(content, {JOSE: 1})


def test_a_column_can_be_named(upload):
    rows, _ = upload(CANVAS, {JOSE: 13.5}, column="lab 16")
    assert rows[1]["Lab 16 (5)"] == "0.5"


@pytest.mark.parametrize(
    ("before", "points", "after", "note"),
    [
        ("EX", 27, "EX", "the LMS's grade is kept: nunez-1 (EX)"),
        ("40.00", None, "40.00", "the LMS's grade is kept: nunez-1 (40.00)"),
        ("40.00", 27, "54", "grade replaced: nunez-1 (40.00 to 54)"),
    ],
)
def test_grades_already_in_the_lms(upload, before, points, after, note):
    rows, findings = upload(CANVAS.replace("jn,A,1,", f"jn,A,1,{before}"), {JOSE: points})
    assert last_column(rows) == [after, ""]
    assert f"{LAB}: {note}" in findings.notes


def test_students_from_a_folder_match_by_login_or_by_name(upload):
    rows, findings = upload(CANVAS, {Student("JN"): 1, Student("mei-wu"): 2, Student("li"): 3})
    assert last_column(rows) == ["2", "4"]
    assert f"{LAB}: matched by name alone: mei-wu as Mei Wu (line 4)" in findings.notes
    assert findings.problems[0].endswith("certainly theirs: li")


def test_a_shared_name_or_another_id_matches_nobody(upload):
    students = {Student("mei-wu"): 2, Student("nunez-9", "José", "Núñez", lms_user_id="9"): 1}
    rows, findings = upload(CANVAS + '"Wu, Mei",3,mw3,A,1,\n', students)
    assert last_column(rows) == ["", "", ""]
    assert findings.problems[0].endswith("certainly theirs: mei-wu, nunez-9")


def test_moodle_goes_by_the_participant_number_of_this_lab(lab, upload, course, tmp_path):
    files = {"Ana Rivera_7_assignsubmission_file/a.ipynb": "1"}
    collect(course, LAB, write(tmp_path / "moodle.zip", zipped(files)))
    ana = {Student("ana-rivera", "Ana", "Rivera"): 13.5}
    with pytest.raises(CourseError, match="none of the participants"):
        upload(WORKSHEET + participant(8, "Ana Rivera", "a@example.edu"), ana)

    german = (
        "ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Zuletzt geändert\n"
        "Teilnehmer/in7;Ana Rivera;a@example.edu;Abgegeben;;1.000,00;-\n"
    )
    assert upload(german, ana, column="Bewertung")[0][0]["Bewertung"] == "500"

    page = write(tmp_path / "page.html", "")
    assert zip_for_moodle(course, lab, {"ana-rivera": page, "li": page})[1] == ["li"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--to", "canvas"], "needs --roster"),
        (["--roster", "canvas.csv"], "need --to canvas"),
        (["--to", "moodle", "--roster", "canvas.csv"], "is from Canvas"),
    ],
)
def test_options_that_do_not_go_together(course, options, message):
    write(course.root / "canvas.csv", CANVAS)
    run = command(course.root, "export", *options)
    assert run.returncode == 1
    assert message in run.stderr
