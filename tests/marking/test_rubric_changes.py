"""A score that came from ticks follows its rubric. No other score does."""

import pytest

from course_utils.building.build import current_labs
from course_utils.cli.summary import summarise
from course_utils.course.errors import CourseError
from course_utils.course.rubrics import RubricLine
from course_utils.gradebook.ticks import Judged, line_origins, worth
from course_utils.grading import batch
from course_utils.marking.shares import write_shares
from tests.marking.support import Tab, points, regrade, rewrite_rubric, score
from tests.support import LAB, command, nbgrader_records

OVERFITTING, VARIANCE = "names overfitting.", "says that the variance rises."


@pytest.fixture
def course(course):
    """ada and ben have the first line and cyd the second. dee's 2 was typed."""
    tab = Tab(course)
    tab.save("ada", [0])
    tab.save("cyd", [1])
    tab.save("dee", score=2)
    return course


def scores(course):
    return list(points(course).values())[:4]


def test_new_points_on_the_page_rescore_only_those_marked_by_that_line(course):
    first, second = Tab(course), Tab(course)
    assert first.repoint(0, 1.5) == 2
    assert scores(course) == [1.5, 1.5, 1, 2]
    assert [tick.line.points for tick in score(course, "cyd").ticks] == [1.5, 1]
    with nbgrader_records(course) as records:
        assert records.find_grade("what-changed", "tiny", LAB, "ada").score == 1.5
    assert second.repoint(0, 0) is None
    assert second.save("ada", [0, 1]) == []
    assert scores(course) == [2.5, 2.5, 1, 2]


@pytest.mark.parametrize("new", [5, -5])
def test_no_line_is_worth_more_than_its_question(course, new):
    with pytest.raises(CourseError, match="more than the question's 3"):
        Tab(course).repoint(0, new)
    assert scores(course) == [2, 2, 1, 2]


def test_points_from_the_page_stand_until_the_source_changes_that_line(course):
    Tab(course).repoint(0, 1.5)
    rewrite_rubric(course, f"0.5 points: {VARIANCE}", "2 points: uses the word overfitting.")
    assert scores(course) == [1.5, 1.5, 0.5, 2]
    rewrite_rubric(course, f"2.5 points: {OVERFITTING}", f"0.5 points: {VARIANCE}")
    assert scores(course) == [2.5, 2.5, 0.5, 2]


def test_a_removed_line_takes_its_points_until_it_is_put_back(course):
    rewrite_rubric(course, f"3 points: {OVERFITTING}")
    assert scores(course) == [3, 3, 0, 2]
    rewrite_rubric(course, f"2 points: {OVERFITTING}", f"1 point: {VARIANCE}")
    assert scores(course) == [2, 2, 1, 2]


@pytest.mark.parametrize(("written", "expected"), [(1, 1.5), (0.5, 0.5)])
def test_a_line_that_is_put_back_has_its_points_from_the_page(course, written, expected):
    Tab(course).repoint(1, 1.5)
    rewrite_rubric(course, f"2 points: {OVERFITTING}", "1 point: asks for a test set.")
    Tab(course).repoint(0, 1)
    rewrite_rubric(course, f"2 points: {OVERFITTING}", f"{written} points: {VARIANCE}")
    assert scores(course) == [1, 1, expected, 2]


def test_a_new_line_waits_for_a_person_even_through_a_regrade(course):
    rewrite_rubric(course, f"2 points: {OVERFITTING}", "1 point: says that the test set is small.")
    regrade(course, "cyd")
    assert scores(course) == [None, None, None, 2]
    with nbgrader_records(course) as records:
        assert records.find_grade("what-changed", "tiny", LAB, "cyd").needs_manual_grade
    tab = Tab(course)
    assert tab.pile("ada")["new_lines"] == [tab.question["rubric"][1]["id"]]
    tab.save("ada", [0, 1])
    assert scores(course) == [3, 3, None, 2]


def test_grading_and_sharing_say_why_marks_wait(course, capsys):
    for question in ("tiny/two-biases", "tiny/show", "tiny/explore"):
        tab = Tab(course, question)
        for student in ("ada", "ben", "cyd", "dee", "eve"):
            tab.save(student, score=1)
    rewrite_rubric(course, f"2 points: {OVERFITTING}", "1 point: says that the test set is small.")
    [graded] = batch.grade(course, current_labs(course, [LAB]))
    assert summarise(graded) == 1
    assert "new line. Marks that wait for `course mark`: 3." in " ".join(
        capsys.readouterr().out.split()
    )
    with pytest.raises(CourseError, match=r"only marks that wait for a second look \(3\)"):
        write_shares(course, LAB, 1)


@pytest.mark.parametrize(("first_line", "expected"), [(4, [4, 4, 1, None]), (2, [None] * 4)])
def test_a_question_of_new_worth_keeps_ticks_only_if_its_lines_add_up(course, first_line, expected):
    rewrite_rubric(course, f"{first_line} points: {OVERFITTING}", f"1 point: {VARIANCE}", points=5)
    for student in ("ada", "ben", "cyd", "dee"):
        regrade(course, student)
    assert scores(course) == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [([2, 2], 3), ([1, 0.5], 1.5), ([0.1, 0.2], 0.3), ([3, -1], 2), ([1, -2], 0), ([-1, -1], 1)],
)
def test_ticks_are_worth_their_sum_within_the_questions_points(lines, expected):
    rubric = [RubricLine(f"{at}", each, f"line {at}") for at, each in enumerate(lines)]
    assert worth([Judged(line.text, True) for line in rubric], rubric, 3) == expected


def test_a_line_that_is_split_in_two_passes_its_tick_to_one():
    old = ("training error fell, while the training bias stayed at zero.",)
    new = ("training error fell.", "the training bias stayed at zero.")
    assert len(line_origins(old, new)) == 1


def test_a_build_points_out_a_rubric_that_does_not_add_up(course):
    rewrite_rubric(course, f"2 points: {OVERFITTING}", f"0.5 points: {VARIANCE}")
    said = command(course.root, "build", "6").stdout
    assert "the rubric of what-changed adds up to 2.5, not 3." in said
    assert said.count("the rubric of") == 1


def test_ticks_outlast_a_time_without_points(course):
    lines = [f"2 points: {OVERFITTING}", f"1 point: {VARIANCE}"]
    for out_of, expected in [(0, [0, 0, 0, 0]), (3, [2, 2, 1, 2])]:
        rewrite_rubric(course, *lines, points=out_of)
        for student in 2 * ["ada", "ben", "cyd", "dee"]:
            regrade(course, student)
        assert scores(course) == expected
    assert [tick.is_ticked for tick in score(course, "cyd").ticks] == [False, True]
