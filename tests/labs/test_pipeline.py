"""Every lab is built, and its mistakes are handed in and graded, as in a real course."""

import ast
import copy
from collections import defaultdict
from unittest.mock import ANY

import pytest

from course_utils.building.released import is_release_current
from course_utils.course.folder import Course
from course_utils.exercises.private import declared, inside
from course_utils.exercises.student_code import student_code
from tests.edits import change
from tests.labs.conftest import LABS
from tests.support import ROOT, contents, grade, solved, submit


def mistakes_of(lab):
    """For each function, its declared mistakes by name, as a student's code."""
    with inside(lab):
        return {
            name: {
                mistake: student_code(function, name)
                for mistake, (_, function) in exercise.mistakes.items()
            }
            for name, exercise in declared().items()
        }


def chained_answers(lab):
    """The source of each right answer that calls an earlier one. The solutions call none."""
    path = lab / "private" / "chained_answers.py"
    statements = ast.parse(path.read_text("utf-8")).body if path.exists() else []
    functions = [each for each in statements if isinstance(each, ast.FunctionDef)]
    return {function.name: ast.unparse(function) for function in functions}


def losses(course, lab, students):
    """Grade students who replace some solutions, and name the mistake wherever each lost points."""
    [notebook] = lab.glob("*.ipynb")
    solution = solved(course, lab.name)
    for student, answers in students.items():
        work = copy.deepcopy(solution)
        for name, code in answers.items():
            change(work, name, source=code)
        submit(course, student, work, notebook.name, lab.name)
    results = grade(course, lab.name)
    return {
        student: {
            score.item.function: score.mark.mistake
            for score in results[student].scores
            if score.item.function and score.points < score.item.points
        }
        for student in students
    }


def test_the_committed_release_is_current(built, lab):
    assert contents(built.release / lab.name) == contents(ROOT / "release" / lab.name)
    assert is_release_current(Course(ROOT), lab.name), "Run `course build`, and commit release/."


def test_no_release_outlives_its_lab():
    assert {path.name for path in (ROOT / "release").glob("[!.]*")} <= {
        path.name for path in (ROOT / "source").iterdir()
    }


@pytest.fixture(scope="module", params=LABS, ids=lambda lab: lab.name)
def handed_in(request, built):
    """By student, the mistakes that were made and those that were found.

    Each function's last mistake is made alone, among right answers that call it. The rest are
    made side by side, in turns.
    """
    lab = request.param
    students, made = defaultdict(dict), defaultdict(dict)
    for name, mistakes in mistakes_of(lab).items():
        *rest, last = mistakes.items() or [(ANY, f"def {name}(*inputs):\n    return 0")]
        students[f"only-{name}"] = chained_answers(lab)
        makers = {f"turn-{turn}": mistake for turn, mistake in enumerate(rest)}
        for student, (mistake, code) in (makers | {f"only-{name}": last}).items():
            students[student][name] = code
            made[student][name] = mistake
    return made, losses(built, lab, students)


def test_every_declared_mistake_loses_points_and_is_named(handed_in):
    made, found = handed_in
    assert found == made


def test_one_mistake_costs_once(handed_in):
    made, found = handed_in
    alone = {student: list(found[student]) for student in made if student.startswith("only-")}
    assert alone == {student: [student.removeprefix("only-")] for student in alone}
