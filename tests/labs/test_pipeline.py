"""Every lab is built, and its mistakes are handed in and graded, as in a real course."""

import shutil

import pytest

from course_utils.building.build import build
from course_utils.exercises.private import declared, inside
from course_utils.exercises.student_code import student_code
from tests.labs.conftest import LABS
from tests.support import ROOT, contents, grade, make_course, solved, submit

pytestmark = pytest.mark.usefixtures("shared_sandbox")


@pytest.fixture(scope="module")
def built(tmp_path_factory, shared_sandbox):
    course = make_course(tmp_path_factory.mktemp("course"), [lab.name for lab in LABS])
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


def diagnoses(course, lab, students):
    """Grade students who make the given mistakes, and name those for which each lost points."""
    mistakes = mistakes_of(lab)
    [notebook] = lab.glob("*.ipynb")
    for student, made in students.items():
        answers = {name: mistakes[name][mistake] for name, mistake in made.items()}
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


def test_no_release_outlives_its_lab():
    assert {path.name for path in (ROOT / "release").iterdir()} <= {
        path.name for path in (ROOT / "source").iterdir()
    }


def test_every_declared_mistake_loses_points_and_is_named(built, lab):
    students = {}
    for name, mistakes in mistakes_of(lab).items():
        for turn, mistake in enumerate(mistakes):
            students.setdefault(f"turn-{turn}", {})[name] = mistake
    assert diagnoses(built, lab, students) == students
