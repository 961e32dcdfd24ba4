"""A roster enrols its students, each once. Everyone here is fictional."""

from datetime import timedelta

import pytest

from course_utils.course.errors import CourseError
from tests.lms.downloads import (
    BLACKBOARD,
    BRIGHTSPACE,
    WORKSHEET,
    blackboard,
    brightspace,
    current,
    moodle,
    participant,
    run_course,
    take,
    write,
)
from tests.support import OTHER_LAB, results

CANVAS = """Student,ID,SIS Login ID,Section
    Points Possible,,,
"Núñez, José",1,jn,A
"Wu, Mei",2,mw2,A
"Wu, Mei",3,mw3,A
"Student, Test",4,,A
"""
MOODLE = WORKSHEET + "".join(
    participant(number, name, f"{number}@example.edu")
    for number, name in enumerate(["José Núñez", "Mei Wu", "Mei Wu"], start=1)
)


def states(course):
    return sorted((result.student.name, str(result.state)) for result in results(course).values())


@pytest.mark.parametrize(
    ("sheet", "first", "later"),
    [
        (CANVAS, "wumei_2_90_a.ipynb", "nunezjose_1_91_a.ipynb"),
        (MOODLE, moodle("Mei Wu", 2), moodle("José Núñez", 9)),
        (BLACKBOARD, blackboard("mw2"), blackboard("jn")),
    ],
    ids=["canvas", "moodle", "blackboard"],
)
def test_those_without_work_are_enrolled_once_and_found_later(course, sheet, first, later):
    for _ in range(2):
        assert not take(course, {first: "1"}, sheet=sheet.encode("cp1252")).doubts
        assert states(course) == [
            ("José Núñez", "not submitted"),
            ("Mei Wu", "not graded yet"),
            ("Mei Wu", "not submitted"),
        ]
    [student] = take(course, {later: "2"}, OTHER_LAB).students
    assert (results(course)[student].student.name, len(results(course))) == ("José Núñez", 3)


def test_a_roster_leaves_blackboards_times(course):
    take(course, {blackboard("jn"): "1"}, sheet=BLACKBOARD)
    assert next(course.submitted.glob("jn/*/timestamp.txt")).read_text().startswith("2026-09-24")


def test_brightspace_namesakes_are_never_guessed(course):
    only_one = BRIGHTSPACE.partition("#003")[0]
    take(course, {brightspace("Núñez José", 101): "1"}, sheet=only_one)
    found = take(course, {brightspace("Mei Wu", 103): "2"}, sheet=BRIGHTSPACE)
    assert sorted(results(course)) == ["mei-wu-103", "mw2", "nunez-jose-101"]
    assert found.doubts[0].startswith("mei-wu-103 may be mw2")


def test_a_folders_students_are_not_enrolled_again(course):
    take(course, {"José Núñez.ipynb": "1", "mw2.ipynb": "2"}, sheet=CANVAS)
    assert sorted(results(course)) == ["jose-nunez", "mei-wu-3", "mw2"]


def test_another_systems_roster_is_refused(course):
    with pytest.raises(CourseError, match=r"from Moodle, but sheet\.csv is from Canvas"):
        take(course, {moodle("Mei Wu", 2): "1"}, sheet=CANVAS)
    assert not current(course)


def test_an_extension_before_anything_is_handed_in(course):
    write(course.root / "class.csv", BRIGHTSPACE)
    assert "jn, mw2, mw3" in run_course(course, "collect", "6", "--roster", "class.csv").stdout
    run_course(course, "due", "6", "2026-09-24")
    assert run_course(course, "extend", "6", "jn", "--days", "2").exit_code == 0
    take(course, {brightspace("José Núñez", 101): "1"})
    assert (current(course), results(course)["jn"].extension) == ({"jn": "1"}, timedelta(2))
