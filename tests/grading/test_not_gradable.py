"""What cannot be graded is named with its cause, gets no grade, and stops nobody else."""

import json

import pytest
from nbgrader.api import Gradebook

from course_utils.gradebook.records import State
from tests.edits import new_cell
from tests.support import (
    LAB,
    NOTEBOOK,
    OTHER_LAB,
    WRONG_BIAS,
    command,
    grade,
    lost,
    make_course,
    released,
    solved,
    submit,
)

FILES = {
    "empty": (lambda c: {NOTEBOOK: ""}, "is empty"),
    "truncated": (lambda c: {NOTEBOOK: json.dumps(solved(c))[:5000]}, "cut short"),
    "conflict": (
        lambda c: {NOTEBOOK: '{\n<<<<<<< HEAD\n"a": 1\n=======\n>>>>>>> b\n}'},
        "git conflict",
    ),
    "html": (lambda c: {NOTEBOOK: "<!DOCTYPE html><html></html>"}, "an HTML page"),
    "pdf": (lambda c: {NOTEBOOK: b"%PDF-1.7\n\xff\xfe"}, "a PDF"),
    "other-json": (lambda c: {NOTEBOOK: "[1, 2]"}, "not a notebook"),
    "deep-json": (lambda c: {NOTEBOOK: "[" * 100_000}, "not a notebook"),
    "other-lab": (lambda c: {NOTEBOOK: solved(c, OTHER_LAB)}, f"is the {OTHER_LAB} lab, not {LAB}"),
    "unrelated": (lambda c: {NOTEBOOK: {"cells": [new_cell("print(1)")]}}, "none of the exercises"),
    "no-notebook": (lambda c: {"essay.docx": "text"}, "no notebook, only essay.docx"),
    "two-versions": (
        lambda c: {NOTEBOOK: solved(c), "b.ipynb": solved(c, bias=WRONG_BIAS)},
        "which is the later",
    ),
    "blank-and-broken": (lambda c: {NOTEBOOK: released(c), "mine.ipynb": "{"}, "is untouched"),
    "earlier-and-broken": (
        lambda c: {NOTEBOOK: "{", f"earlier/1-{NOTEBOOK}": solved(c)},
        "is an earlier copy",
    ),
    "too-large": (lambda c: {NOTEBOOK: solved(c), "film.mp4": bytes(2_000_001)}, "limit of 2 MB"),
    "too-many-cells": (lambda c: {NOTEBOOK: {"cells": [new_cell("1")] * 2001}}, "2,000 cells"),
    "bad-time": (lambda c: {NOTEBOOK: solved(c), "timestamp.txt": "soon"}, "date and time"),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return make_course(
        tmp_path_factory.mktemp("course"), [LAB, OTHER_LAB], "c.Limits.upload_mb = 2"
    )


@pytest.fixture(scope="module")
def results(course):
    submit(course, "classmate", solved(course))
    for student, (files, _) in FILES.items():
        for name, content in files(course).items():
            submit(course, student, content, name)
    return grade(course)


@pytest.mark.parametrize("student", FILES)
def test_the_cause_is_named(results, student):
    assert (results[student].state, results[student].total) == (State.NOT_GRADABLE, None)
    assert FILES[student][1] in results[student].problem


def test_only_the_classmate_has_a_grade(course, results):
    assert lost(results["classmate"]) == set()
    with Gradebook(f"sqlite:///{course.gradebook}", course.id) as gradebook:
        submissions = gradebook.assignment_submissions(LAB)
        assert [each.student.id for each in submissions if each.notebooks] == ["classmate"]


def test_the_command_lists_them_on_every_run_and_fails(course, results):
    run = command(course.root, "grade")
    assert run.returncode == 1
    assert "0 run" in run.stdout
    assert all(student in run.stdout.partition("Needs attention")[2] for student in FILES)
