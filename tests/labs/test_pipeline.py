"""Every lab is built, and its mistakes are handed in and graded, as in a real course."""

import ast
import shutil
from collections import defaultdict

import pytest

from course_utils.building.build import build
from course_utils.building.released import is_release_current
from course_utils.course.folder import Course
from course_utils.exercises.private import declared, inside
from course_utils.exercises.student_code import student_code
from tests.labs.conftest import LABS
from tests.support import ROOT, contents, grade, make_course, solved, submit

pytestmark = pytest.mark.usefixtures("shared_sandbox")


@pytest.fixture(scope="module")
def built(tmp_path_factory, shared_sandbox):
    course = make_course(tmp_path_factory.mktemp("course"), [lab.name for lab in LABS])
    shutil.copy(ROOT / "source" / "glossary.md", course.source)
    for lab in LABS:
        shutil.copytree(ROOT / "release" / lab.name, course.release / lab.name)
    build(course, course.lab_names())
    return course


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


def losses(course, lab, students):
    """Grade students who replace some solutions, and name the mistake wherever each lost points."""
    [notebook] = lab.glob("*.ipynb")
    for student, answers in students.items():
        submit(course, student, solved(course, lab.name, **answers), notebook.name, lab.name)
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


def test_every_declared_mistake_loses_points_and_is_named(built, lab):
    students, expected = defaultdict(dict), defaultdict(dict)
    for name, mistakes in mistakes_of(lab).items():
        for turn, (mistake, code) in enumerate(mistakes.items()):
            students[f"turn-{turn}"][name] = code
            expected[f"turn-{turn}"][name] = mistake
    assert losses(built, lab, students) == expected


def chained_answers(lab):
    """The source of each right answer that calls an earlier one. The solutions call none."""
    path = lab / "private" / "chained_answers.py"
    statements = ast.parse(path.read_text("utf-8")).body if path.exists() else []
    functions = [each for each in statements if isinstance(each, ast.FunctionDef)]
    return {function.name: ast.unparse(function) for function in functions}


def test_one_mistake_costs_once(built, lab):
    students = {}
    for name, mistakes in mistakes_of(lab).items():
        wrong = next(reversed(mistakes.values()), f"def {name}(*inputs):\n    return 0")
        students[name] = chained_answers(lab) | {name: wrong}
    lost = {student: list(found) for student, found in losses(built, lab, students).items()}
    assert lost == {name: [name] for name in students}
