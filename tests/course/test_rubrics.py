import pytest

from course_utils.course.items import find_items
from course_utils.course.rubrics import question_text, read_rubric, rubric_of
from course_utils.notebooks.cells import Cell
from course_utils.notebooks.skeleton import Skeleton

ANSWER = {"solution": True, "grade": True, "points": 3}
WHOLE = """It overfits.

**Rubric**

- 2 points: names
  overfitting.
  - Feedback: A full answer names
    the fault.
- 1 point: says that the variance rises.

Be generous."""


def summary(rubric):
    return [(line.points, line.text, line.feedback) for line in rubric.lines]


def cell(source, grade_id="", kind="markdown", **nbgrader):
    return Cell(grade_id, kind, source, {"nbgrader": {"grade_id": grade_id, **nbgrader}})


def skeleton(*cells, **private):
    return Skeleton("lab", {}, list(cells), private, find_items("lab", list(cells), lambda _: ""))


def test_a_rubric_is_parted_from_its_model_answer():
    rubric = read_rubric(WHOLE)
    assert rubric.model_answer.split() == ["It", "overfits.", "Be", "generous."]
    assert summary(rubric) == [
        (2, "names overfitting.", "A full answer names the fault."),
        (1, "says that the variance rises.", ""),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("* 0.5 pts: units", (0.5, "units", "")),
        ("1. **2 marks:** units", (2, "units", "")),
        ("- −1 point: no units", (-1, "no units", "")),
        ("- 1 point: units\n\n\t- *Feedback:* Mind them.", (1, "units", "Mind them.")),
        ("x = 1\n# **Rubric**\n# - 1 point: units\n#   Feedback: Mind.", (1, "units", "Mind.")),
        ("    # - 1 point: units\n    #   Feedback: Mind.\n    x = 1", (1, "units", "Mind.")),
        ("- 3 points: on the line\n\n### Rubric\n- 1 point: units", (1, "units", "")),
    ],
)
def test_other_ways_to_write_a_line(text, expected):
    assert summary(read_rubric(text)) == [expected]


def test_a_rubric_in_prose_stays_with_the_answer():
    text = "It overfits.\n\n**Rubric**\n\n- Full marks for naming it."
    assert read_rubric(text) == (text, [])


def test_a_line_keeps_its_id_unless_its_words_change():
    first, second = (line.id for line in read_rubric(WHOLE).lines)
    edited = "- 1 point: new\n- 2 points: Says that the *variance* rises\n"
    edited += "- 1 point: names overfitting.\n" * 2
    ids = [line.id for line in read_rubric(edited).lines]
    assert ids[1:3] == [second, first]
    assert len(set(ids)) == 4


def test_a_task_s_rubric_is_its_mark_scheme():
    told = "Plot it.\n\n- 3 points: a good plot"
    scheme = "BEGIN MARK SCHEME\nA U.\n- 2 points: axes\n- 1 point: title\nEND MARK SCHEME"
    notebook = skeleton(cell(told, "plot", task=True, points=3), plot=f"{told}\n{scheme}")
    [item] = notebook.items
    assert rubric_of(notebook, item).model_answer == "A U."
    assert summary(rubric_of(notebook, item)) == [(2, "axes", ""), (1, "title", "")]
    assert question_text(notebook, item) == told


def test_the_question_runs_from_its_title_to_its_answer():
    notebook = skeleton(
        cell("A lesson.\n\n### Why (really)?\n\nRun this."),
        cell("print(1)", kind="code"),
        cell('Say why. In self-study, see `model_answer("first")`.'),
        cell("Click the cell below and press Enter to write in it."),
        cell("", "first", **ANSWER),
        cell("More of the lesson."),
        cell("And how?\n\nDouble-click the cell below to write in it."),
        cell("", "second", **ANSWER),
        cell("", "third", **ANSWER),
    )
    questions = [question_text(notebook, item) for item in notebook.items]
    assert questions == ["Run this.\n\nSay why.", "And how?", ""]
