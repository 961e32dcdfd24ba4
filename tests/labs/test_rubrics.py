"""Every shipped rubric can be marked with, and can be turned into feedback."""

import re

from course_utils.building.reading import read_lab
from course_utils.course.folder import Course
from course_utils.course.rubrics import question_text, rubric_of
from tests.support import ROOT


def test_each_written_question_has_a_whole_rubric(inside_lab):
    [notebook], _ = read_lab(Course(ROOT), inside_lab.name)
    written = [item for item in notebook.items if item.kind == "manual"]
    assert written or inside_lab.name == "00-warm-up"
    for item in written:
        model_answer, lines = rubric_of(notebook, item)
        question = question_text(notebook, item)
        assert model_answer and question
        assert sum(line.points for line in lines) == item.points, item.key
        for line in lines:
            assert line.feedback.startswith("A full answer "), line.text
            assert figures(line.feedback) <= figures(item.title + question), line.feedback


def figures(text):
    return set(re.findall(r"\d+(?:\.\d+)?", text))
