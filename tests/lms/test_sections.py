"""Namesakes in two sections stay two people. Everyone here is fictional."""

import itertools

import pytest

from course_utils.gradebook.database import open_gradebook
from course_utils.gradebook.records import Standing, State
from course_utils.lms.export.uploads import write_upload
from course_utils.lms.intake.enrolling import enrol
from course_utils.lms.rosters.reading import read_roster
from tests.lms.downloads import (
    BRIGHTSPACE,
    WORKSHEET,
    blackboard,
    brightspace,
    current,
    kept,
    moodle,
    participant,
    take,
    write,
)
from tests.lms.scores import TINY, scored
from tests.support import LAB, results

# Each has a José Núñez of its own, and each numbers him 1.
SECTIONS = {
    "canvas": (
        "nunezjose_1_90_a.ipynb",
        'Student,ID,Section,Lab 6 (6)\nPoints Possible,,,27\n"Núñez, José",1,A,\n',
    ),
    "moodle": (moodle("José Núñez", 1), WORKSHEET + participant(1, "José Núñez", "")),
    "blackboard": (
        blackboard("jn1"),
        "Last Name,First Name,Username,Lab 6 [Total Pts: 27 Score] |12\nNúñez,José,jn1,\n",
    ),
    "brightspace": (
        brightspace("José Núñez", 1),
        "Username,Last Name,First Name,Lab 6 Points Grade <Numeric MaxPoints:27>,"
        "End-of-Line Indicator\n#jn8,Núñez,José,,#\n",
    ),
}
WITH_MEI = {
    lms: sheet.replace("José", "Mei").replace("Núñez", "Wu") for lms, (_, sheet) in SECTIONS.items()
}
PAIRS = list(itertools.permutations(SECTIONS, 2))


def roster(course, sheet):
    return read_roster(write(course.root.parent / "roster.csv", sheet))


def upload(course, sheet):
    """The findings of an upload in which all work has full marks."""
    graded = [
        result if result.state is State.MISSING else scored(result.student, 27)
        for result in results(course).values()
    ]
    path = course.root.parent / "upload.csv"
    return write_upload(course, [Standing(TINY, graded)], roster(course, sheet), path)


@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_a_namesake_in_another_lms_takes_neither_score_nor_folder(course, first, second):
    (file, sheet), (other_file, other_sheet) = SECTIONS[first], SECTIONS[second]
    take(course, {file: "first"}, sheet=sheet)
    assert not upload(course, other_sheet).written
    assert len(enrol(course, LAB, roster(course, other_sheet))) == 1
    assert not upload(course, other_sheet).written

    take(course, {other_file: "second"}, sheet=other_sheet)
    assert (sorted(current(course).values()), kept(course)) == (["first", "second"], [])
    for findings in (upload(course, sheet), upload(course, other_sheet)):
        assert findings.problems == []
        assert findings.notes[0].startswith(f"{LAB}: 1 score in")


@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_someone_only_enrolled_gets_no_work_from_another_lms(course, first, second):
    [enrolled] = enrol(course, LAB, roster(course, SECTIONS[first][1]))
    [student] = take(course, {SECTIONS[second][0]: "1"}).students
    assert student != enrolled


@pytest.mark.parametrize("lms", ["canvas", "blackboard", "brightspace"])
def test_another_id_in_the_same_lms_is_someone_else(course, lms):
    file, sheet = SECTIONS[lms]
    other_sheet = sheet.replace("jn", "other").replace(",1,A", ",2,B")
    [enrolled] = enrol(course, LAB, roster(course, other_sheet))
    [student] = take(course, {file: "1"}, sheet=sheet).students
    assert student != enrolled


def test_emailed_work_with_a_name_from_two_sections_gets_neither_row(course):
    sheets = [WITH_MEI["blackboard"], WITH_MEI["brightspace"]]
    for sheet in sheets:
        enrol(course, LAB, roster(course, sheet))
    assert take(course, {"Mei Wu.ipynb": "1"}).doubts
    assert not any(upload(course, sheet).written for sheet in sheets)


@pytest.mark.parametrize(("first", "second"), list(itertools.pairwise([*SECTIONS, "canvas"])))
def test_a_name_gives_emailed_work_a_row_in_one_section_at_most(course, first, second):
    take(course, {"Mei Wu.ipynb": "1"})
    assert upload(course, WITH_MEI[first]).written
    findings = upload(course, WITH_MEI[second])
    assert not findings.written
    assert any("check that upload too" in problem for problem in findings.problems)
    assert upload(course, WITH_MEI[first]).written


@pytest.mark.parametrize("lms", ["canvas", "moodle"])
def test_emailed_work_needs_more_than_a_name_once_another_section_hands_in(course, lms):
    take(course, {"Mei Wu.ipynb": "1"})
    take(course, {{"canvas": "lijo_7_90_a.ipynb", "moodle": moodle("Jo Li", 7)}[lms]: "2"})
    findings = upload(course, WITH_MEI["canvas"])
    assert not findings.written
    assert any("--lms-user-id" in note for note in findings.notes)
    with open_gradebook(course) as gradebook:
        gradebook.save_student("mei-wu", lms_user_id="1")
    assert upload(course, WITH_MEI["canvas"]).written


def test_emailed_work_with_a_name_from_two_sections_of_one_lms_gets_neither_row(course):
    sheets = [WITH_MEI["canvas"], WITH_MEI["canvas"].replace(",1,A", ",2,B")]
    for sheet in sheets:
        enrol(course, LAB, roster(course, sheet))
    take(course, {"Mei Wu.ipynb": "1"})
    assert not any(upload(course, sheet).written for sheet in sheets)


def test_the_advice_to_join_students_gives_whole_paths(course):
    enrol(course, LAB, roster(course, BRIGHTSPACE))
    [doubt] = take(course, {brightspace("Mei Wu", 7): "1"}).doubts
    assert f"submitted/mei-wu-7/{LAB} to submitted/mw2/{LAB} or submitted/mw3/{LAB}" in doubt


def test_namesakes_who_handed_in_are_not_said_to_have_no_work(course):
    take(course, {brightspace("Mei Wu", 7): "1", brightspace("Mei Wu", 8): "2"})
    notes = upload(course, BRIGHTSPACE).notes
    assert notes[-1].endswith("no work is theirs: José Núñez (line 2)")
    advice = "Export the roster with names and emails."
    assert advice not in notes
    assert advice in upload(course, SECTIONS["brightspace"][1]).notes
