"""`c.Grading.core_only`, turned on and off after work has been marked."""

import json

from course_utils.building.cache import load_lab
from course_utils.course.marks import Assessment
from course_utils.gradebook.database import open_gradebook
from course_utils.gradebook.hand_marks import labs_that_need_a_marker
from course_utils.gradebook.standings import final_results
from course_utils.integrations.gradescope_run import _results
from course_utils.pages.analysis import Analysis
from course_utils.pages.feedback import write_feedback
from tests.edits import go_further
from tests.support import (
    LAB,
    configure,
    edit_source,
    grade,
    mark_by_hand,
    nbgrader_records,
    solved,
    submit,
)

ON, OFF = "c.Grading.core_only = True", "c.Grading.core_only = False"


def nbgrader_s_total(course, student):
    with nbgrader_records(course) as records:
        submission = records.find_submission(LAB, student)
        return submission.score, submission.max_score, submission.needs_manual_grade


def test_only_the_core_counts_everywhere_and_no_mark_is_lost(course):
    edit_source(course, go_further)
    mark_by_hand(course, "ada", "plot_predictions-test", 1, "Odd axes.", extra=0.5)
    submit(course, "cy", solved(course, **{"what-changed": "YOUR ANSWER HERE"}))
    before = grade(course)
    assert [result.total for result in before.values()] == [11.5, 10, None]

    course = configure(course, ON)
    grade(course)
    after = grade(course, force=True)
    for student, total in {"ada": 8, "bo": 6, "cy": 6}.items():
        result = after[student]
        assert (result.total, result.out_of, result.to_remark) == (total, 9, [])
        assert nbgrader_s_total(course, student) == (total, 9, False)
    with open_gradebook(course) as gradebook:
        assert not labs_that_need_a_marker(gradebook)
    lab, results = final_results(course, LAB)
    analysis = Analysis(lab, results)
    assert (analysis.totals, analysis.out_of, len(analysis.answers)) == ([8, 6, 6], 9, 4)
    assert "8 / 9" in write_feedback(course, lab, results)["ada"].read_text("utf-8")
    uploaded = _results(lab, Assessment({s.item.key: s.mark for s in after["ada"].scores}))
    assert uploaded["score"] == sum(test.get("max_score", 0) for test in uploaded["tests"]) == 6
    assert json.dumps(uploaded).count("marked by hand") == 1
    assert "plot_predictions" in load_lab(course, LAB).practice

    course = configure(course, OFF)
    assert [r.scores for r in grade(course).values()] == [r.scores for r in before.values()]
    assert nbgrader_s_total(course, "ada") == (11.5, 14, False)


def test_a_mark_that_was_set_aside_waits_if_the_answer_has_changed_since(course):
    edit_source(course, go_further)
    course = configure(course, ON)
    grade(course)
    submit(course, "ada", solved(course, **{"two-biases": "I have changed my mind."}))
    assert grade(course)["ada"].total == 8
    ada = grade(configure(course, OFF))["ada"]
    assert (ada.total, [item.grade_id for item in ada.to_remark]) == (None, ["two-biases"])
