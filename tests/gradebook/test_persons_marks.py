"""A person's score, extra credit, comment or penalty belongs to the answer that they saw."""

import json
from datetime import timedelta

import pytest

from course_utils.course.errors import CourseError
from course_utils.course.submissions import RECEIPT_FILE
from course_utils.gradebook import lateness
from course_utils.gradebook.database import open_gradebook
from course_utils.gradebook.records import State
from tests.edits import add
from tests.support import (
    LAB,
    RIGHT_BIAS,
    WRONG_BIAS,
    command,
    grade,
    mark_by_hand,
    nbgrader_records,
    results,
    set_points,
    solved,
    submit,
)

A_DAY_LATE = "2030-03-02 08:00:00 UTC"


def score_of(result, function):
    [score] = (score for score in result.scores if score.item.function == function)
    return score


def test_extra_credit_waits_when_the_answer_is_put_right(course):
    mark_by_hand(course, "bo", "bias-test", None, extra=1.5)
    assert results(course)["bo"].total == 11.5
    submit(course, "bo", solved(course, bias=RIGHT_BIAS))
    bo = grade(course)["bo"]
    waiting = score_of(bo, "bias")
    assert (bo.total, waiting.outlived.mark.answer) == (None, WRONG_BIAS)
    assert waiting.mark.answer == RIGHT_BIAS
    mark_by_hand(course, "bo", "bias-test", None)
    assert results(course)["bo"].total == 12


def test_an_override_waits_when_a_function_that_the_answer_calls_is_fixed(course):
    mse = "def mse(y, y_hat):\n    return bias(y * 0, (y_hat - y) ** 2)"
    submit(course, "bo", solved(course, bias=WRONG_BIAS, mse=mse))
    grade(course)
    mark_by_hand(course, "bo", "mse-test", 1)
    submit(course, "bo", solved(course, bias=RIGHT_BIAS, mse=mse))
    assert [item.function for item in grade(course)["bo"].to_remark] == ["mse"]


def test_a_comment_is_withheld_until_it_is_confirmed_or_rewritten(course):
    mark_by_hand(course, "bo", "bias-test", None, comment="Mind the sign.")
    submit(course, "bo", solved(course))
    bo = grade(course)["bo"]
    assert (bo.total, score_of(bo, "bias").comment, len(bo.to_remark)) == (12, "", 1)
    with nbgrader_records(course) as records:
        records.find_comment("bias", "tiny", LAB, "bo").manual_comment = "Fixed."
    bo = results(course)["bo"]
    assert (score_of(bo, "bias").comment, bo.to_remark) == ("Fixed.", [])


def test_marks_stay_through_other_edits_and_return_with_the_answer(course):
    submit(course, "ada", add(solved(course), "print('a note')"))
    assert grade(course)["ada"].total == 12
    for answer in ("Nothing.", "Still nothing."):
        submit(course, "ada", solved(course, **{"what-changed": answer}))
        assert grade(course)["ada"].total is None
    submit(course, "ada", solved(course))
    assert grade(course)["ada"].total == 12


def test_a_mark_out_of_three_is_not_taken_as_a_mark_out_of_five(course):
    set_points(course, "what-changed", 5)
    assert [item.grade_id for item in grade(course)["ada"].to_remark] == ["what-changed"]


@pytest.fixture
def late(course):
    submit(course, "ada", A_DAY_LATE, "timestamp.txt")
    assert grade(course)["ada"].total == 10.8
    return course


def test_a_penalty_set_through_nbgrader_is_kept(late):
    with nbgrader_records(late) as records:
        notebook = records.find_submission_notebook("tiny", LAB, "ada")
        assert notebook.late_submission_penalty == 1.2
        notebook.late_submission_penalty = 5
    command(late.root, "report")
    assert grade(late, force=True)["ada"].total == 7


def test_a_penalty_set_by_hand_waits_when_the_work_changes(late):
    assert "penalty of 3, set by hand" in command(late.root, "penalty", "6", "ada", "3").stdout
    submit(late, "ada", solved(late, bias=WRONG_BIAS))
    ada = grade(late)["ada"]
    assert (ada.state, len(ada.to_decide)) == (State.AWAITING_MARKS, 1)
    for points, total in [(3, 7), (0, 10), (None, 9)]:
        with open_gradebook(late) as gradebook:
            lateness.set_penalty(gradebook, LAB, "ada", points)
        assert results(late)["ada"].total == total


def test_a_late_student_who_resubmits_with_no_time_is_still_late(late):
    (late.submitted / "ada" / LAB / "timestamp.txt").unlink()
    submit(late, "ada", add(solved(late), "pass"))
    ada = grade(late)["ada"]
    assert (ada.is_late, ada.total) == (True, 10.8)


def test_an_extension_does_not_settle_lateness_that_has_no_time(course):
    receipt = submit(course, "cy", json.dumps({"late": True}), RECEIPT_FILE)
    submit(course, "cy", solved(course))
    grade(course)
    with open_gradebook(course) as gradebook:
        lateness.extend(course, gradebook, LAB, "cy", timedelta(minutes=1))
    receipt.unlink()
    cy = results(course)["cy"]
    assert cy.is_late and "course penalty" in cy.to_decide[0]

    with open_gradebook(course) as gradebook:
        lateness.set_penalty(gradebook, LAB, "cy", 0)
    cy = results(course)["cy"]
    assert (cy.is_late, cy.to_decide) == (False, [])


def test_a_penalty_follows_marks_and_extensions(late):
    mark_by_hand(late, "ada", "two-biases", 0)
    assert results(late)["ada"].total == 9
    assert command(late.root, "extend", "6", "ada", "--days=1").returncode == 0
    assert results(late)["ada"].total == 10
    with nbgrader_records(late) as records:
        submission = records.find_submission(LAB, "ada")
        assert (submission.total_seconds_late, submission.late_submission_penalty) == (0, 0)
    with open_gradebook(late) as gradebook, pytest.raises(CourseError, match="no student 'x'"):
        lateness.extend(late, gradebook, LAB, "x", timedelta(days=1))
