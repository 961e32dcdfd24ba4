"""Which student a download's work goes to. Everyone here is fictional."""

import pytest

from course_utils.gradebook.database import open_gradebook
from course_utils.lms.names import slug
from tests.lms.downloads import current, group_worksheet, moodle, participant, take, zipped
from tests.support import OTHER_LAB, results


def enrol(course, student, **columns):
    with open_gradebook(course) as gradebook:
        gradebook.save_student(student, **columns)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("José O'Neil", "jose-oneil"),
        ("王 芳", "王-芳"),
        ("=1+1", "1-1"),
        ("..", "student"),
        ("Con", "student-con"),
    ],
)
def test_ids(name, expected):
    assert slug(name) == expected


def test_a_canvas_student_who_changes_name_stays_one(course):
    take(course, {"wumei_7_90_a.ipynb": "1"})
    take(course, {"limei_7_95_a.ipynb": "2"}, OTHER_LAB)
    assert current(course, OTHER_LAB) == {"wumei-7": "2"}


def test_moodle_follows_the_name_when_numbers_change(course):
    take(course, {moodle("Ana Rivera", 1): "ana", moodle("Mei Wu", 2): "mei"})
    found = take(course, {moodle("Ana Rivera", 2): "ana", moodle("Mei Wu", 1): "mei"}, OTHER_LAB)
    assert current(course, OTHER_LAB) == current(course) == {"ana-rivera": "ana", "mei-wu": "mei"}
    assert (found.by_name, found.doubts) == (["ana-rivera", "mei-wu"], [])
    assert results(course)["mei-wu"].student.name == "Mei Wu"


def test_moodle_namesakes_are_never_guessed(course):
    take(course, {moodle("Mei Wu", 1): "x"})
    take(course, {moodle("Mei Wu", 2): "y"})
    found = take(course, {moodle("Mei Wu", 8): "y"}, OTHER_LAB)
    assert current(course) == {"mei-wu": "x", "mei-wu-2": "y"}
    assert current(course, OTHER_LAB) == {"mei-wu-8": "y"}
    assert found.doubts[0].startswith("mei-wu-8 may be mei-wu or mei-wu-2")

    (course.submitted / "mei-wu-8" / OTHER_LAB).rename(course.submitted / "mei-wu-2" / OTHER_LAB)
    take(course, {moodle("Mei Wu", 8): "y again"}, OTHER_LAB)
    assert current(course, OTHER_LAB) == {"mei-wu-2": "y again"}


def test_worksheets_tell_moodle_namesakes_apart(course):
    people = [participant(1, "Mei Wu", "x@example.edu"), participant(2, "Mei Wu", "y@example.edu")]
    take(course, {moodle("Mei Wu", 1): "x", moodle("Mei Wu", 2): "y"}, people=people)
    people = [participant(1, "Mei Wu", "y@example.edu"), participant(2, "Mei Wu", "x@example.edu")]
    found = take(course, {moodle("Mei Wu", 1): "y", moodle("Mei Wu", 2): "x"}, OTHER_LAB, 1, people)
    assert current(course, OTHER_LAB) == current(course) == {"mei-wu": "x", "mei-wu-2": "y"}
    assert (found.by_name, found.doubts) == ([], [])


def test_a_worksheet_shows_that_a_name_covered_two_people(course):
    take(course, {moodle("Mei Wu", 1): "x"}, people=[participant(1, "Mei Wu", "x@example.edu")])
    files = {moodle("Mei Wu", 8): "y"}
    take(course, files, OTHER_LAB)
    found = take(course, files, OTHER_LAB, people=[participant(8, "Mei Wu", "y@example.edu")])
    assert "may cover two people" in found.doubts[0]


def test_folder_names_that_look_alike_stay_two(course):
    take(course, {"Jose.ipynb": "1", "José.ipynb": "2"})
    take(course, {"José.ipynb": "2"}, OTHER_LAB)
    assert current(course) == {"jose": "1", "jose-2": "2"}
    assert current(course, OTHER_LAB) == {"jose-2": "2"}


def test_names_with_the_same_letters_stay_two(course):
    take(course, {moodle("Anna Bel", 1): "anna"})
    take(course, {"ann-abel.ipynb": "ann"})
    assert current(course) == {"anna-bel": "anna", "ann-abel": "ann"}


def test_a_file_finds_its_student_in_any_case_but_zeros_count(course):
    enrol(course, "JSmith")
    enrol(course, "007")
    found = take(course, {"jsmith.ipynb": "1", "7.ipynb": "2"})
    assert (current(course), found.by_name) == ({"JSmith": "1", "7": "2"}, ["JSmith"])


def test_an_account_in_another_system_is_someone_else(course):
    enrol(course, "ana", first_name="Ana", last_name="Rivera", lms_user_id="102")
    take(course, {"102-77 - Mei Wu - Sep 24, 2026 926 PM/a.ipynb": "1"})
    assert current(course) == {"mei-wu-102": "1"}


def test_a_group_is_not_the_participant_with_its_number(course):
    sheet = group_worksheet((7, "Ana Rivera", "Team B"), (8, "Mei Wu", "Team A"))
    found = take(course, {moodle("Team A", 7): "1", moodle("Team Z", 8): "2"}, sheet=sheet)
    assert current(course) == {"team-a": "1", "team-z": "2"}
    team = results(course)["team-a"].student
    assert (team.name, team.email, found.unlisted) == ("Team A", None, ["team-z"])


@pytest.mark.parametrize("copy", ["earlier/1-mine.ipynb", "v1/mine.ipynb"])
def test_one_students_folders_are_not_students(course, copy):
    take(course, {"ana.zip": zipped({"mine.ipynb": "1", copy: "0"})})
    assert current(course) == {"ana": "1"}


def test_a_known_students_notebooks_are_not_students(course):
    enrol(course, "ana")
    take(course, {"ana/mine.ipynb": "1", "ana/scratch.ipynb": "2"})
    assert current(course) == {"ana": "1 2"}


def test_a_folder_around_one_known_students_file_is_not_a_student(course):
    enrol(course, "ana")
    take(course, {"by email/ana.ipynb": "1"})
    assert current(course) == {"ana": "1"}
