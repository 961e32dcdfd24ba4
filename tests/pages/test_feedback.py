"""Feedback explains, gives nothing away, runs nothing, and is current."""

import dataclasses
from datetime import datetime, timedelta

import pytest
from nbgrader.api import Gradebook

from course_utils.course.errors import CourseError
from course_utils.course.marks import Mark, Status
from course_utils.course.rubrics import RubricLine, rubric_of
from course_utils.gradebook.database import open_gradebook
from course_utils.gradebook.lateness import extend, set_due_date
from course_utils.gradebook.standings import final_results
from course_utils.gradebook.ticks import Tick
from course_utils.marking.saving import tick
from course_utils.pages.feedback import write_feedback
from tests.pages.reading import SCRIPTS, is_inert, parsed, words
from tests.support import (
    LAB,
    LATE_POLICY,
    WRITTEN,
    WRONG_BIAS,
    grade,
    make_course,
    mark_by_hand,
    results,
    solved,
    submit,
)

pytestmark = pytest.mark.usefixtures("shared_sandbox")

ANSWERS = dict.fromkeys(WRITTEN, r"It is $\sigma^2$.")
# Right on the practice inputs, and tries to get the hidden ones printed in the feedback.
PROBE = """
def variance(y_hat):
    if repr(y_hat.tolist()).replace(" ", "") in open("checks.json").read():
        return np.var(y_hat)
    raise ValueError(f"leaked {y_hat}")
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory, shared_sandbox):
    course = make_course(tmp_path_factory.mktemp("course"), settings=LATE_POLICY)
    submit(course, "ada", solved(course, bias=WRONG_BIAS, variance=PROBE, **ANSWERS))
    script = f"def bias(y, y_hat):\n    raise ValueError({SCRIPTS[0]!r})"
    scripts = dict.fromkeys(WRITTEN, "\n\n".join(SCRIPTS))
    submit(course, "mal", solved(course, bias=script, **scripts))
    submit(course, "late", solved(course, **ANSWERS))
    submit(course, "late", "2030-03-02 08:00:00.000000 -0500", "timestamp.txt")
    submit(course, "lucky", solved(course, bias=WRONG_BIAS, variance=PROBE, **ANSWERS))
    submit(course, "broken", "")
    grade(course)
    with Gradebook(f"sqlite:///{course.gradebook}", course.id) as gradebook:
        gradebook.update_or_create_assignment(LAB, duedate="2030-03-01 12:00:00 UTC")
    for grade_id in WRITTEN:
        mark_by_hand(course, "late", grade_id, 1, comment="Say *why*.")
    mark_by_hand(course, "lucky", "bias-test", 2)
    mark_by_hand(course, "lucky", "variance-test", None, extra=2)
    mark_by_hand(course, "lucky", "mse-test", None, extra=2)
    mark_by_hand(course, "lucky", "plot_predictions-test", 0.5)
    mark_by_hand(course, "lucky", "what-changed", 4)
    return course


def page(course, student):
    path = write_feedback(course, *final_results(course, LAB))[student]
    return parsed(path.read_text("utf-8")).body


def page_with(course, grade_id, **changes):
    """Ada's page, if one of her scores were different."""
    result = results(course)["ada"]
    result.scores = [
        dataclasses.replace(score, **changes) if score.item.grade_id == grade_id else score
        for score in result.scores
    ]
    return parsed(write_feedback(course, result.edition, [result])["ada"].read_text("utf-8")).body


def test_times_are_in_the_zone_of_the_due_date(course):
    with open_gradebook(course) as gradebook:
        set_due_date(gradebook, LAB, datetime.fromisoformat("2030-03-01 07:00-05:00"))
    text = words(page(course, "late"))
    assert "Handed in Saturday 2 March 2030, 08:00 UTC-05:00" in text
    assert "Due Friday 1 March 2030, 07:00 UTC-05:00" in text


def test_a_page_names_the_mistake_and_what_to_reread(course):
    html = page(course, "ada")
    assert "The sign is reversed." in html.text
    assert "Reread the part of the lesson headed Errors of prediction" in html.text
    assert "expected: 2" in html.text
    assert "4 / 14 so far" in html.text
    assert html.find("math")


def test_a_page_gives_nothing_away(course):
    text = page(course, "ada").text
    assert "It raised an error on inputs that you have not seen" in text
    for secret in ("leaked [", "reference", "Rubric", "grade(", "overfit", "A full answer"):
        assert secret not in text


def test_model_answers_are_shown_if_the_instructor_chooses(course, monkeypatch):
    options = dataclasses.replace(course.options, show_model_answers=True)
    monkeypatch.setattr(course, "options", options)
    text = words(page(course, "ada"))
    assert "It overfits, so its variance rises. Rubric names overfitting. (2)" in text
    assert text.count("Rubric") == 2


def test_a_written_answer_has_its_question_and_the_points_met_and_missed(course):
    [notebook] = final_results(course, LAB).lab.notebooks
    first, second = rubric_of(notebook, notebook.items[2]).lines
    tick(course, LAB, "mal", "what-changed", [1])
    text = words(page(course, "mal"))
    assert "What changes when the model grows? <script>" in text
    assert f"✗ Missed {first.feedback} 0 / 2 ✓ Met {second.feedback} 1 / 1" in text
    assert "overfit" not in text


def test_a_line_with_no_sentence_keeps_the_marker_s_text_private(course):
    ticks = tuple(
        Tick(RubricLine(str(number), points, "a secret"), is_ticked)
        for number, (points, is_ticked) in enumerate([(3, True), (-2, False), (-1, True)])
    )
    text = words(page_with(course, "what-changed", points=2, ticks=ticks))
    assert "Met Part 1 of the marking guide. 3 / 3 ✗ Missed Part 3 of the marking guide. -1" in text
    assert "secret" not in text


def test_a_score_given_without_ticks_claims_no_line_was_met_or_missed(course):
    text = words(page(course, "late"))
    assert "What the marker looked for A full answer names what the larger model" in text
    assert "Missed" not in text


def test_overrides_and_extra_credit_are_named(course):
    html = page(course, "lucky")
    raised, wrong_with_extra, above_full, right_with_extra, lowered, _ = html("section")
    assert "changed this score from the automatic 0 to 2" in words(raised)
    assert "✓ 2 / 2" in words(raised) and not raised.select(".problem")
    assert "0 / 2 +2 extra credit" in words(wrong_with_extra) and "✓" not in wrong_with_extra.text
    assert "✓ 2 / 2 +2 extra credit" in words(right_with_extra)
    assert "✓ 3 / 3 +1 as a bonus" in words(above_full)
    assert "changed this score from the automatic 2 to 0.5" in words(lowered)
    assert "12.5 / 14 so far" in html.text and "includes extra credit of 4" in html.text


def test_a_right_function_that_calls_a_wrong_one_says_which_to_fix(course):
    mark = Mark(2, Status.RIGHT, message="It calls `bias`.", fix_first=("bias",))
    html = page_with(course, "mse-test", mark=mark)
    assert "mean squared error fix bias first ✓ 2 / 2" in " ".join(html.table.stripped_strings)
    assert not html("section")[3].select(".problem")


def test_a_student_s_text_stays_text(course):
    html = page(course, "mal")
    assert is_inert(html)
    assert f"ValueError: {SCRIPTS[0]}" in html.text


def test_work_that_was_not_graded_is_not_shown_as_zero(course):
    assert "is empty" in page(course, "broken").text
    assert "/ 14" not in page(course, "broken").text


def test_a_penalty_follows_marks_and_extensions(course):
    assert "8 / 14" in (text := page(course, "late").text)
    assert "Late by 1 day 1 h" in text
    assert "Say why." in text
    with Gradebook(f"sqlite:///{course.gradebook}", course.id) as gradebook:
        gradebook.grant_extension(LAB, "late", hours=2)
    assert results(course)["late"].total == 9

    with open_gradebook(course) as gradebook:
        extend(course, gradebook, LAB, "late", timedelta(days=2))
        with pytest.raises(CourseError, match="no student 'nobody'"):
            extend(course, gradebook, LAB, "nobody", timedelta(days=1))
    assert "10 / 14" in (text := page(course, "late").text)
    assert "extension of 2 days" in text
    with Gradebook(f"sqlite:///{course.gradebook}", course.id) as gradebook:
        assert gradebook.find_submission(LAB, "late").total_seconds_late == 0


def test_work_that_has_changed_gets_no_page_and_keeps_its_last(course):
    page(course, "broken")
    submit(course, "broken", solved(course))
    assert "broken" not in write_feedback(course, *final_results(course, LAB))
    assert "is empty" in (course.feedback / "broken" / LAB / "tiny.html").read_text("utf-8")
    submit(course, "broken", "")
