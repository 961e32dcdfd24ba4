"""Feedback explains, gives nothing away, runs nothing, and is current."""

import dataclasses
from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from nbgrader.api import Gradebook

from course_utils.course.folder import CourseError
from course_utils.exercises import declared
from course_utils.gradebook.lateness import extend
from course_utils.gradebook.standings import final_results
from course_utils.notebooks.cells import with_pictures
from course_utils.pages.feedback import write_feedback
from course_utils.pages.markup import markdown
from tests.support import LAB, WRONG_BIAS, grade, make_course, mark_by_hand, results, solved, submit

POLICY = 'c.AssignLatePenalties.plugin_class = "course_utils.grading.late_policy.PercentPerDay"'
WRITTEN = dict.fromkeys(["read-the-table", "what-changed", "two-biases"], r"It is $\sigma^2$.")
SCRIPTS = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "[click](javascript:alert(1))",
    "![](https://example.invalid/beacon.png)",
    r"$\text{<script>alert(1)</script>}$",
    r"$\href{javascript:alert(1)}{x}$",
    "[a](data:text/html;base64,PHNjcmlwdD4=)",
]
# Right on the practice inputs, and tries to get the hidden ones printed in the feedback.
PROBE = """
def variance(y_hat):
    if repr(y_hat.tolist()).replace(" ", "") in open("checks.json").read():
        return np.var(y_hat)
    raise ValueError(f"leaked {y_hat}")
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("course"), settings=POLICY)
    wrong = {
        "bias": WRONG_BIAS,
        "variance": PROBE,
        "bias_squared": "def bias_squared(f, p): return 7",
    }
    submit(course, "ada", solved(course, **wrong, **WRITTEN))
    script = f"def bias(y, y_hat):\n    raise ValueError({SCRIPTS[0]!r})"
    submit(
        course, "mal", solved(course, bias=script, **WRITTEN | {"two-biases": "\n\n".join(SCRIPTS)})
    )
    submit(course, "late", solved(course, **WRITTEN))
    submit(course, "late", "2030-03-02 08:00:00.000000 -0500", "timestamp.txt")
    submit(course, "broken", "")
    grade(course)
    with Gradebook(f"sqlite:///{course.gradebook}", course.id) as gradebook:
        gradebook.update_or_create_assignment(LAB, duedate="2030-03-01 12:00:00 UTC")
    for grade_id in WRITTEN:
        mark_by_hand(course, "late", grade_id, 2, comment="Say *why*.")
    return course


def page(course, student):
    path = write_feedback(course, *final_results(course, LAB))[student]
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def is_inert(html):
    tags = html.find_all(True)
    links = [
        str(value) for tag in tags for name, value in tag.attrs.items() if name in ("href", "src")
    ]
    return (
        not any(tag.name in ("script", "iframe", "link") for tag in tags)
        and not any(name.startswith("on") for tag in tags for name in tag.attrs)
        and all(link.startswith(("#", "data:image/png")) for link in links)
    )


def test_a_page_names_the_mistake_and_what_to_reread(course):
    html = page(course, "ada")
    assert declared()["bias"].mistakes["sign_reversed"].hint in html.text
    assert "Reread the part of the lesson headed The bias and variance" in html.text
    assert "expected: 5" in html.text
    assert "11 / 27 so far" in html.text
    assert html.find("math")


def test_a_page_gives_nothing_away(course):
    text = page(course, "ada").text
    assert "It raised ValueError." in text
    for secret in ("leaked [", "reference", "Rubric", "grade("):
        assert secret not in text


def test_model_answers_are_shown_if_the_instructor_chooses(course, monkeypatch):
    monkeypatch.setattr(
        course, "options", dataclasses.replace(course.options, show_model_answers=True)
    )
    assert page(course, "ada").text.count("Rubric") == 3


def test_a_student_s_text_stays_text(course):
    html = page(course, "mal")
    assert is_inert(html)
    assert f"ValueError: {SCRIPTS[0]}" in html.text


@pytest.mark.parametrize("own", [False, True])
@pytest.mark.parametrize("script", SCRIPTS)
def test_markdown_is_inert(script, own):
    assert is_inert(BeautifulSoup(markdown(script, own=own), "html.parser"))


def test_markdown_leaves_money_and_code_alone_and_shows_pasted_pictures():
    html = markdown(
        with_pictures(
            "$4 or $5, `$x$` ![](attachment:a.png)", {"a.png": {"image/png": "A" * 10**5}}
        )
    )
    assert "$4 or $5, <code>$x$</code>" in html
    assert 'src="data:image/png;base64,AAAA' in html


def test_work_that_was_not_graded_is_not_shown_as_zero(course):
    assert "is empty" in page(course, "broken").text
    assert "/ 27" not in page(course, "broken").text


def test_a_penalty_follows_marks_and_extensions(course):
    assert "19.2 / 27" in (text := page(course, "late").text)
    assert "Late by 1 day 1 h" in text
    assert "Say why." in text
    with Gradebook(f"sqlite:///{course.gradebook}", course.id) as gradebook:
        assert gradebook.find_submission(LAB, "late").late_submission_penalty == 4.8
        gradebook.grant_extension(LAB, "late", hours=2)
    assert results(course)["late"].total == 21.6

    extend(course, LAB, "late", timedelta(days=2))
    assert "24 / 27" in (text := page(course, "late").text)
    assert "extension of 2 days" in text
    with Gradebook(f"sqlite:///{course.gradebook}", course.id) as gradebook:
        assert gradebook.find_submission(LAB, "late").total_seconds_late == 0
    with pytest.raises(CourseError, match="no student 'nobody'"):
        extend(course, LAB, "nobody", timedelta(days=1))


def test_a_page_goes_when_the_work_changes(course):
    page(course, "broken")
    submit(course, "broken", solved(course))
    assert "broken" not in write_feedback(course, *final_results(course, LAB))
    assert not (course.feedback / "broken" / LAB).exists()
    submit(course, "broken", "")
