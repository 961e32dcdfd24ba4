"""Scores in an LMS's file, each in the right row and column. Everyone here is fictional."""

import csv
import io
from dataclasses import replace
from zipfile import ZipFile

import nbformat
import pytest

from course_utils.course.errors import CourseError
from course_utils.gradebook.records import Result, Standing, State, Student
from course_utils.lms.export.feedback import zip_feedback
from course_utils.lms.export.uploads import write_upload
from course_utils.lms.rosters.reading import read_roster
from course_utils.lms.senders import Lms
from course_utils.lms.spreadsheets import write_workbook
from tests.lms.downloads import (
    BLACKBOARD,
    BRIGHTSPACE,
    WORKSHEET,
    blackboard,
    brightspace,
    group_worksheet,
    moodle,
    participant,
    read_csv,
    take,
    write,
    zipped,
)
from tests.lms.scores import TINY, scored
from tests.support import LAB, OTHER_LAB, command, results

CANVAS = """Student,ID,SIS Login ID,Section,Lab 16 (5),Bias & Variance (6)
    Points Possible,,,,1.00,54.00
"Núñez, José",1,jn,A,1,
"Wu, Mei",2,mw,A,1,
"""
CANVAS_ROWS = list(csv.reader(CANVAS.splitlines()))
JOSE = Student("nunez-1", lms_user_id="1")
MEI = Student("wu-2", lms_user_id="2")


@pytest.fixture
def upload(course, tmp_path):
    """Upload each student's points out of 27, and return the file's rows and the findings."""

    def fill(content, points, column=None, out_of=27, absent=()):
        results = [scored(student, earned, out_of) for student, earned in points.items()]
        results += [Result(student, State.MISSING) for student in absent]
        roster = read_roster(write(tmp_path / "roster.csv", content))
        path = tmp_path / "out.csv"
        findings = write_upload(course, [Standing(TINY, results)], roster, path, column)
        return read_csv(path) if findings.written else [], findings

    return fill


def grades(rows):
    """A Canvas upload's last column, by Canvas's id."""
    return {row["ID"]: list(row.values())[-1] for row in rows[1:]}


def moodle_grades(rows, heading="Grade"):
    return [row[heading] for row in rows]


def test_canvas_gets_only_this_labs_column_and_those_with_a_score(upload, tmp_path):
    stale = CANVAS.replace("Núñez, José", "=Núñez").replace("mw,A,1,", "mw,A,1,12")
    upload(stale, {JOSE: 13.5, MEI: None})
    assert (tmp_path / "out.csv").read_text("utf-8").splitlines() == [
        "Student,ID,SIS Login ID,Section,Bias & Variance (6)",
        "    Points Possible,,,,54.00",
        "'=Núñez,1,jn,A,27",
    ]


def test_no_cell_of_an_upload_for_several_labs_is_blank(course, tmp_path):
    roster = read_roster(write(tmp_path / "roster.csv", CANVAS.replace("Lab 16", "Lab 7")))

    def export(meis_other_score):
        other = [scored(JOSE, 27), scored(MEI, meis_other_score)]
        standings = [
            Standing(TINY, [scored(JOSE, 1), scored(MEI, 2)]),
            Standing(replace(TINY, name=OTHER_LAB, notebooks=[]), other),
        ]
        written = write_upload(course, standings, roster, tmp_path / "up.csv").written
        assert set(written) == set(tmp_path.glob("up*"))
        return [[list(row.values())[4:] for row in read_csv(path)[1:]] for path in written]

    assert export(None) == [[["2", "1"]], [["4"]]]
    assert export(0) == [[["2", "1"], ["4", "0"]]]


def test_with_no_score_an_earlier_upload_stands(upload, tmp_path):
    before, _ = upload(CANVAS, {JOSE: 1})
    _, findings = upload(CANVAS, {JOSE: None})
    assert findings.problems[-1] == "There is no score to upload, so no file was written."
    assert read_csv(tmp_path / "out.csv") == before


def test_a_score_is_scaled_by_the_edition_that_graded_it(upload):
    assert grades(upload(CANVAS, {JOSE: 23}, out_of=23)[0]) == {"1": "54"}
    assert upload(CANVAS, {JOSE: 0}, out_of=0)[0] == []


@pytest.mark.parametrize(
    "saved",
    [
        CANVAS,
        *(CANVAS.encode(encoding) for encoding in ("cp1252", "utf-16")),
        CANVAS.replace("\n", "\r"),
        "\ufeff" + CANVAS.replace("\n", "\r\n"),
        CANVAS.replace(",", ";").replace("; ", ", "),
        CANVAS.replace(",", "\t").replace("\t ", ", "),
        CANVAS.replace("Student,ID", " STUDENT ,id").replace("Possible", "possible"),
        "\n".join(
            ",".join(f'"{cell}"' for cell in row[::-1])
            for row in CANVAS_ROWS[:2] + CANVAS_ROWS[:1:-1]
        ),
        CANVAS.replace(",1,jn", ",1.0,jn").replace("(6)", "(6) "),
        "Grades, autumn\n\n" + CANVAS.replace("\n", ",\n,,,,,,\n"),
    ],
)
def test_a_roster_as_spreadsheets_save_it(upload, saved):
    expected, _ = upload(CANVAS, {JOSE: 13.5})
    assert grades(expected) == {"1": "27"}
    assert upload(saved, {JOSE: 13.5})[0] == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(99), "is not CSV.*CSV UTF-8"),
        ("", "is empty"),
        (CANVAS.replace("    Points Possible,,,,1.00,54.00\n", ""), "no Points Possible row"),
        (CANVAS.replace("Student,ID", "ID,Student"), "line 2: 'Points Possible' is not a Canvas"),
        ("name,grade\nana,\n", "neither Canvas's"),
        (CANVAS.replace(",2,", ",1.04E+15,"), "line 4: '1.04E.15' is not a Canvas ID"),
        (CANVAS.replace(",2,", ",01,"), r"line 4: José Núñez \(line 3\) is repeated"),
        (CANVAS.replace('"Wu, Mei",2,mw,A,1,', "Wu,Mei,2,mw,A,1,5"), "line 4: a cell has no"),
        (CANVAS.replace("54.00", "1.000"), "line 2: the maximum grade, '1.000'"),
        (CANVAS.replace("Bias & Variance", "Homework"), r"No column.*--column.*'Homework \(6\)'"),
        (CANVAS.replace("Lab 16", "Bias variance"), "More than one column"),
    ],
)
def test_a_roster_that_cannot_be_used_says_why(upload, content, message):
    with pytest.raises(CourseError, match=message):
        upload(content, {JOSE: 1})


def test_a_roster_saved_as_a_workbook(course, upload, tmp_path):
    rows = [[float(cell) if cell[:1].isdigit() else cell for cell in row] for row in CANVAS_ROWS]
    write_workbook(tmp_path / "roster.xlsx", rows)
    roster, standings = read_roster(tmp_path / "roster.xlsx"), [Standing(TINY, [scored(JOSE, 1)])]
    write_upload(course, standings, roster, tmp_path / "up.csv")
    assert grades(read_csv(tmp_path / "up.csv")) == {"1": "2"}
    with pytest.raises(CourseError, match="Canvas takes only CSV"):
        write_upload(course, standings, roster, tmp_path / "up.xlsx")
    with pytest.raises(CourseError, match="not a whole workbook"):
        read_roster(write(tmp_path / "renamed.xlsx", CANVAS))


@pytest.mark.parametrize(
    ("titles", "wanted", "chosen"),
    [
        (["Lab 16", "Lab06"], None, "Lab06"),
        (["Lab 6 quiz", "Lab 6"], None, "Lab 6"),
        (
            ["Quiz", "Lab 6: the bias-variance trade-off"],
            None,
            "Lab 6: the bias-variance trade-off",
        ),
        (["Quiz", "Lab 4 - Bias and variance"], None, "Lab 4 - Bias and variance"),
        (["Lab 16", "Lab 1.6"], "lab 16", "Lab 16"),
        (["Pre-lab 6", "Lab 6.1"], None, None),
        (["Lab 6 quiz", "Homework"], None, None),
        (["Bias and variance essay", "Homework"], None, None),
        (["Lab 6", "Lab 4: Bias and variance"], None, None),
        (["Lab 6", "Lab 6"], None, None),
        (["Lab 6", "Lab 6"], "Lab 6", None),
        (["Lab 6", "Lab 6"], "Lab 6 (6)", "Lab 6"),
    ],
)
def test_a_column_is_chosen_only_when_it_is_certain(upload, titles, wanted, chosen):
    content = CANVAS.replace("Lab 16 (5),Bias & Variance", "{} (5),{}".format(*titles))
    if chosen:
        assert list(upload(content, {JOSE: 1}, wanted)[0][0])[-1][:-4] == chosen
    else:
        with pytest.raises(CourseError, match="Choose with --column"):
            upload(content, {JOSE: 1}, wanted)


@pytest.mark.parametrize(
    ("before", "points", "after", "note"),
    [
        ("EX", 27, None, "the LMS's grade is kept: nunez-1 (EX)"),
        ("40.00", None, None, "the LMS's grade is kept: nunez-1 (40.00)"),
        ("40.00", 27, "54", "grade replaced: nunez-1 (40.00 to 54)"),
    ],
)
def test_grades_already_in_the_lms(upload, before, points, after, note):
    rows, findings = upload(CANVAS.replace("jn,A,1,", f"jn,A,1,{before}"), {JOSE: points, MEI: 1})
    assert grades(rows).get("1") == after
    assert f"{LAB}: {note}" in findings.notes


def test_students_from_a_folder_match_by_login_or_by_name(upload):
    rows, findings = upload(CANVAS, {Student("JN"): 1, Student("mei-wu"): 2, Student("li"): 3})
    assert grades(rows) == {"1": "2", "2": "4"}
    assert f"{LAB}: matched by name alone: mei-wu as Mei Wu (line 4)" in findings.notes
    assert findings.problems[0].endswith("certainly theirs: li")


@pytest.mark.parametrize(
    ("more", "students"),
    [
        ('"Wu, Mei",3,mw3,A,1,', [Student("mei-wu")]),
        ("", [Student("x", "Mei", "Wu"), Student("y", "Mei", "Wu")]),
        ("", [Student("me-iwu")]),
        ("", [Student("nunez-9", "José", "Núñez", lms_user_id="9")]),
        ("", [Student("ana", "Ana", "Rivera", lms_user_id="1")]),
        ("", [Student("x", lms_user_id="1"), Student("y", lms_user_id="1")]),
        ('"Li, Jo",3,7,A,1,', [Student("007")]),
        ('"Li, Jo",3,JN,A,1,', [Student("Jn")]),
    ],
)
def test_a_row_that_may_be_someone_elses_is_left_alone(upload, more, students):
    rows, findings = upload(CANVAS + more, dict.fromkeys(students, 1))
    assert rows == []
    assert findings.problems[0].endswith(f"theirs: {', '.join(s.id for s in students)}")


def test_logins_that_differ_by_case_stay_two(upload):
    rows, _ = upload(CANVAS + '"Li, Jo",3,JN,A,1,', {Student("JN"): 1, Student("jn"): 2})
    assert grades(rows) == {"1": "4", "3": "2"}


def test_work_that_was_moved_to_another_student_is_uploaded_once(course, upload):
    take(course, {"nunez_1_90_a.ipynb": "1"})
    (course.submitted / "nunez-1").rename(course.submitted / "jose")
    assert grades(upload(CANVAS, {JOSE: 1, Student("jose"): 2})[0]) == {"1": "4"}


def test_being_enrolled_under_another_id_costs_no_grade(upload):
    assert grades(upload(CANVAS, {Student("jn"): 1}, absent=[JOSE])[0]) == {"1": "2"}


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "cp1252"])
def test_blackboard_gets_only_this_labs_column_by_username(course, upload, tmp_path, encoding):
    take(course, {blackboard(username): "1" for username in ("jn", "mw2", "mw3", "gone")})
    dropped = Student("gone", "Mei", "Wu")
    points = {Student("jn"): 13.5, Student("mw2"): None, Student("mw3"): 0, dropped: 27}
    _, findings = upload(BLACKBOARD.encode(encoding), points)
    assert (tmp_path / "out.csv").read_text("utf-8").splitlines() == [
        "Last Name,First Name,Username,Lab 6 [Total Pts: 54 Score] |12",
        "Núñez,José,jn,27",
        "Wu,Mei,mw3,0",
    ]
    assert findings.problems[-1].endswith("certainly theirs: gone")
    assert not any("replaced" in note for note in findings.notes)


@pytest.mark.parametrize(
    ("content", "column", "message"),
    [
        (BLACKBOARD.replace("54 Score", "54 Percentage"), None, "maximum in points"),
        (BLACKBOARD, "Total", "maximum in points"),
        (BLACKBOARD.replace(" |12", ""), "Lab 6 [Total Pts: 54 Score]", "No column"),
        (BLACKBOARD.replace("mw3", "mw2"), None, "is repeated"),
        (BRIGHTSPACE.replace("6 Points Grade", "6 Scheme Symbol"), None, "No column"),
        (BRIGHTSPACE.replace("#003,#mw3", "#,#"), None, "line 4: there is no OrgDefinedId"),
    ],
)
def test_a_column_or_row_that_would_be_misread_is_refused(upload, content, column, message):
    with pytest.raises(CourseError, match=message):
        upload(content, {Student("jn"): 1}, column)


@pytest.mark.parametrize("name", ["José Núñez", "Núñez, José"])
def test_brightspace_goes_by_name_and_never_by_its_downloads_number(course, upload, tmp_path, name):
    take(course, {brightspace(name, 101): "1", brightspace("Mei Wu", 102): "2"})
    jose, mei = sorted((r.student for r in results(course).values()), key=lambda s: s.lms_user_id)
    _, findings = upload(BRIGHTSPACE, {jose: 13.5, mei: 27})
    assert (tmp_path / "out.csv").read_text("utf-8").splitlines() == [
        "OrgDefinedId,Username,Lab 6 Points Grade <Numeric MaxPoints:54 Weight:10 Category:Labs>,"
        "End-of-Line Indicator",
        "#001,#jn,27,#",
    ]
    assert findings.problems[0].endswith("certainly theirs: mei-wu-102")

    rows, _ = upload(BRIGHTSPACE, {replace(mei, email="mw3@example.edu"): 27})
    assert [row["Username"] for row in rows] == ["#mw3"]


def test_canvas_feedback_is_of_the_kind_that_was_handed_in(course, tmp_path):
    files = {
        "wu_7_90_a.ipynb": "1",
        "wu_7_91_helpers.py": "",
        "li_LATE_8_92_work.zip": zipped({"a.ipynb": "2"}),
        "anon_x9Yz1_93_a.ipynb": "3",
    }
    page = "<style>body { margin: 0 }</style><body>For {}</body>"
    pages = {
        student: write(tmp_path / student, page.replace("{}", student))
        for student in take(course, files).students
    }
    archive = ZipFile(io.BytesIO(zip_feedback(course, LAB, pages, Lms.CANVAS)[0].read_bytes()))
    anonymous, packed, notebook = archive.namelist()
    assert (anonymous, packed) == ("anon_x9Yz1_93_feedback.ipynb", "8_92_feedback.zip")
    assert b"For li-8" in ZipFile(archive.open(packed)).read("feedback.html")
    assert notebook == "7_90_feedback.ipynb"
    nbformat.validate(returned := nbformat.read(archive.open(notebook), 4))
    assert "For wu-7" in returned.cells[0].outputs[0].data["text/html"]


def test_moodle_goes_by_the_participant_number_of_this_lab(upload, course, tmp_path):
    take(course, {moodle("Ana Rivera", 7): "1"})
    ana = {Student("ana-rivera", "Ana", "Rivera"): 13.5}
    for row in (participant(8, "Ana Rivera", "a@example.edu"), participant(7, "Mei Wu", "")):
        with pytest.raises(CourseError, match="none of the participants"):
            upload(WORKSHEET + row, ana)

    german = (
        "ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Zuletzt geändert\n"
        "Teilnehmer/in7;Ana Rivera;a@example.edu;Abgegeben;;1.000,00;-\n"
    )
    assert moodle_grades(upload(german, ana, column="Bewertung")[0], "Bewertung") == ["500"]

    page = write(tmp_path / "page.html", "")
    archive, left_out = zip_feedback(course, LAB, {"ana-rivera": page, "li": page}, Lms.MOODLE)
    assert left_out == ["li"]
    before = archive.read_bytes()
    assert zip_feedback(course, LAB, {}, Lms.MOODLE) == (None, [])
    assert archive.read_bytes() == before


def test_moodle_gets_no_old_grade_back_and_none_above_its_maximum(upload):
    rows = participant(7, "Ana", "ana@example.edu") + participant(8, "Mei", "mei@example.edu")
    sheet = WORKSHEET + rows.replace(',,"100', ',40,"100')
    rows, findings = upload(sheet, {Student("ana"): 54, Student("mei"): None})
    assert moodle_grades(rows) == ["100", ""]
    assert findings.problems[0].endswith("above the maximum: ana (200 to 100)")


def test_a_worksheets_text_stays_text_and_its_comments_are_unchanged(upload):
    sheet = WORKSHEET + participant(7, "=Ana", "ana@example.edu").replace(",\n", ",- Good\n")
    [row], _ = upload(sheet, {Student("ana"): 27})
    assert (row["Full name"], row["Feedback comments"]) == ("'=Ana", "- Good")


def test_a_group_whose_receipt_was_archived_is_found_by_name(upload):
    sheet = group_worksheet((7, "Ana", "Team B"), (8, "Mei", "Team A"), (9, "Jo", "Team A"))
    member = Student("mei", email="8@example.edu")
    rows, _ = upload(sheet, {Student("team-a", "Team", "A"): 27}, absent=[member])
    assert moodle_grades(rows) == ["", "100", "100"]


def test_a_login_does_not_outweigh_another_address(upload):
    sheet = WORKSHEET + participant(7, "Ana", "ana@example.edu")
    assert upload(sheet, {Student("ana", email="ana@example.org"): 1})[0] == []


def test_anonymous_marking_goes_by_the_number_alone(course, upload):
    take(course, {moodle("Participant", 8): "1"})
    sheet = WORKSHEET + participant(7, "Ana", "") + participant(8, "Mei", "")
    assert moodle_grades(upload(sheet, {Student("participant"): 27})[0]) == ["", "100"]


@pytest.mark.parametrize("with_roster", [False, True])
@pytest.mark.parametrize(
    ("group", "folder"),
    [("Team A", "Team A_7"), ("R&D_1/2", "Ramp;D 12_7"), ("Default group", "Default group")],
)
def test_each_member_of_a_group_gets_its_grade(course, upload, group, folder, with_roster):
    sheet = group_worksheet((7, "Ana", "Team B"), (8, "Mei", group), (9, "Jo", group))
    files = {f"{folder}_assignsubmission_file/a.ipynb": "1"}
    [student] = take(course, files, sheet=sheet if with_roster else "").students
    rows, findings = upload(sheet, {Student(student): 27})
    assert (moodle_grades(rows), findings.problems) == (["", "100", "100"], [])

    translated = sheet.replace("Identifier", "ID").replace("Group,Grade", "Gruppe,Bewertung")
    rows, _ = upload(translated, {Student(student): 27}, column="Bewertung")
    assert moodle_grades(rows, "Bewertung") == ["", "100", "100"]


def test_a_group_that_cannot_be_told_gives_nobody_a_grade(course, upload):
    groups = {"Renamed": 7, "AB": 8, "Twins": 9, "Twins ": 10, "Team C": 11}
    students = take(course, {moodle(*group): "1" for group in groups.items()}).students
    names = ["New name", "A/B", "A:B", "Twins", "Team C"]
    sheet = group_worksheet(*((7 + n, f"Person {n}", name) for n, name in enumerate(names)))
    rows, _ = upload(sheet, dict.fromkeys(map(Student, students), 27))
    assert moodle_grades(rows) == ["", "", "", "", "100"]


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
