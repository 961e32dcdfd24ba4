"""Every exercise accepts right answers, refuses wrong ones, and names its mistakes."""

import importlib
from pathlib import Path

import pytest

from course_utils import reference
from course_utils.exercises import declared
from course_utils.exercises.student_code import student_code

EXERCISES = declared()
LAB_MODULES = [
    importlib.import_module(f"tests.labs.{path.stem}")
    for path in sorted(Path(__file__).parent.glob("labs/lab*.py"))
]
# `bias__loop` is another way to write `bias`.
RIGHT_ANSWERS = {
    name: function
    for module in LAB_MODULES
    for name, function in vars(module).items()
    if name.partition("__")[0] in EXERCISES and "__" in name
}
MISTAKES = [(name, mistake) for name in EXERCISES for mistake in EXERCISES[name].mistakes]


@pytest.mark.parametrize("name", EXERCISES)
def test_an_exercise_is_complete(name):
    exercise = EXERCISES[name]
    assert getattr(reference, name) is exercise.reference
    assert len(exercise.hints) == 3
    assert sum(answer.startswith(f"{name}__") for answer in RIGHT_ANSWERS) >= 2


@pytest.mark.parametrize("answer", RIGHT_ANSWERS)
def test_a_right_answer_earns_full_marks(answer):
    exercise = EXERCISES[answer.partition("__")[0]]
    for key in (exercise.practice, exercise.hidden):
        outcomes = key.run(RIGHT_ANSWERS[answer])
        verdict = key.verdict(outcomes)
        assert (verdict.status, key.credit(outcomes)) == ("right", 1), verdict


@pytest.mark.parametrize(("name", "mistake"), MISTAKES)
def test_a_mistake_loses_points_and_gets_its_own_hint(name, mistake):
    exercise = EXERCISES[name]
    hint, function = exercise.mistakes[mistake]
    notebook = {}
    exec(student_code(function, name), notebook)
    for key in (exercise.practice, exercise.hidden):
        outcomes = key.run(notebook[name])
        assert key.verdict(outcomes).message == hint
        assert key.credit(outcomes) < 1


@pytest.mark.parametrize("name", EXERCISES)
def test_a_constant_or_a_remembered_practice_answer_earns_nothing(name):
    exercise = EXERCISES[name]
    key = exercise.hidden
    for known in exercise.practice.cases + key.cases:
        assert key.credit(key.run(lambda *inputs, known=known: known.answer)) == 0
    practice_inputs = [case.inputs for case in exercise.practice.cases]
    assert any(case.inputs not in practice_inputs for case in key.cases[: exercise.draws])
