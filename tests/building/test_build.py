"""A build releases only what it has verified."""

import json
import re
import shutil

import pytest

from course_utils.building.build import build
from course_utils.course.folder import Course, CourseError
from course_utils.files import files_in
from tests.edits import add, cell_of, change
from tests.support import (
    LAB,
    ROOT,
    WRONG_BIAS,
    edit_source,
    grade,
    lost,
    make_course,
    mark_of,
    solved,
    submit,
)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in files_in(folder)}


def test_every_lab_verifies_and_the_committed_release_is_current(tmp_path):
    course = make_course(tmp_path, Course(ROOT).lab_names())
    shutil.copytree(ROOT / "release", course.release)
    labs = build(course, course.lab_names())
    assert contents(course.release) == contents(ROOT / "release")
    assert sum(len(lab.hidden) for lab in labs) >= 60


def replace(grade_id, old, new):
    def edit(notebook):
        cell = cell_of(notebook, grade_id)
        assert re.search(old, cell["source"])
        cell["source"] = re.sub(old, new, cell["source"])

    return edit


def declare(extra):
    """Judge `bias` by an exercise of the instructor's own, made from `extra`."""
    code = f"from course_utils.exercises import Exercise\n{extra}\ngrade(bias, against=mine)"
    return replace("bias-test", r"grade\(bias.*", code)


def show_the_solution(notebook):
    add(notebook, re.sub(".*###.*", "", cell_of(notebook, "model_variance")["source"]))
    notebook["cells"][2]["id"] = "example"


CASES = "mine = Exercise(reference.bias, cases={'a': lambda rng: tuple(rng.normal(size=(2, 5)))})\n"
FAULTS = {
    "lower-case-tests": (
        replace("bias-test", "### (.*) HIDDEN TESTS", lambda m: m[0].lower()),
        "marker mistyped",
    ),
    "no-markers": (replace("bias-test", "###.*", ""), "course_utils import reference"),
    "unclosed-solution": (replace("bias", "### END SOLUTION", ""), "no end solution"),
    "solution-in-the-lesson": (show_the_solution, "holds the solution of model_variance"),
    "unmarked-model-answer": (lambda n: change(n, "what-changed", metadata={}), "Rubric"),
    "wrong-solution": (
        lambda n: change(n, "bias", source=WRONG_BIAS),
        "your own solution fails bias-test",
    ),
    "needed-display-cell": (
        replace("model_variance", "### END", "sigma\n    ### END"),
        "tagged display-only",
    ),
    "assert-beside-grade": (
        replace("bias-test", "### END", "assert bias(1, 1) == 0\n### END"),
        "cell of their own",
    ),
    "harmless-mistake": (
        declare(CASES + "mine.mistake('!')(lambda y, p: (p - y).mean())"),
        "passes as a right bias",
    ),
    "twin-mistakes": (
        declare(
            CASES
            + (
                "def a(y, p): return 1\ndef b(y, p): return 1\n"
                "mine.mistake('a')(a)\nmine.mistake('b')(b)"
            )
        ),
        "tells the mistakes b and a",
    ),
    "constant-answer": (
        declare("mine = Exercise(reference.bias, cases={'a': lambda rng: ([1], [2])})"),
        "a constant earns",
    ),
    "broken-inputs": (
        declare("mine = Exercise(reference.bias, cases={'a': lambda rng: ([1], [])})"),
        "y_hat is empty",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_lab_is_refused_and_the_release_is_left_alone(course, fault):
    shutil.copytree(ROOT / "release" / LAB, course.release / LAB)
    edit, message = FAULTS[fault]
    edit_source(course, edit)
    with pytest.raises(CourseError, match=message) as refusal:
        build(course, [LAB])
    assert "\n" not in str(refusal.value)
    assert contents(course.release / LAB) == contents(ROOT / "release" / LAB)


def test_a_paired_script_is_refused(course):
    (course.source / LAB / "bias-variance.py").write_text("    ### BEGIN SOLUTION\n    return 1\n")
    with pytest.raises(CourseError, match=r"bias-variance\.py would show"):
        build(course, [LAB])


def test_the_guide_s_example_works(course):
    guide = (ROOT / "docs" / "writing-exercises.md").read_text("utf-8")
    setup, answer, test = re.findall(r"```python\n(.*?)```", guide, re.DOTALL)[:3]

    def cell(grade_id, source, **flags):
        nbgrader = {
            "grade_id": grade_id,
            "schema_version": 3,
            "grade": False,
            "solution": False,
            "locked": False,
        }
        return {
            "cell_type": "code",
            "source": source,
            "metadata": {"nbgrader": nbgrader | flags},
            "outputs": [],
            "execution_count": None,
        }

    cells = [cell("mae", answer, solution=True), cell("mae-test", test, grade=True, points=2)]
    with_ids = [cell | {"id": f"new-{number}"} for number, cell in enumerate(cells)]
    edit_source(course, lambda notebook: notebook["cells"].extend(with_ids))
    new_lab = {
        "cells": [cell("setup", setup, locked=True), *cells],
        "metadata": {},
        "nbformat": 4,
        "nbformat_minor": 4,
    }
    (course.source / "09-robust").mkdir()
    (course.source / "09-robust" / "robust.ipynb").write_text(json.dumps(new_lab))
    assert [lab.points for lab in build(course, course.lab_names())] == [29, 2]

    submit(course, "right", solved(course))
    submit(course, "wrong", solved(course, mae="def mae(y, y_hat):\n    return (y - y_hat).mean()"))
    results = grade(course)
    assert (lost(results["right"]), lost(results["wrong"])) == (set(), {"mae"})
    assert mark_of(results["wrong"], "mae").message in test
