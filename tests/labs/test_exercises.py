"""Every exercise accepts right answers, refuses wrong ones, and names its mistakes."""

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
import statsmodels.api as sm

from course_utils.building.cache import load_lab
from course_utils.exercises import AXES, Exercise
from course_utils.exercises.private import declared, inside, right_answers
from course_utils.exercises.student_code import student_code
from course_utils.lab.calls import Outcome
from course_utils.lab.keys import Key
from course_utils.lab.values import Methods, decode
from tests.labs.conftest import LABS

SECRETS = [f"secret {number}" for number in range(20)]


@pytest.fixture(scope="module", params=LABS, ids=lambda lab: lab.name)
def inside_lab(request, built):
    """A lab's tests share its modules. The build comes first, as it cannot run inside a lab."""
    with inside(request.param):
        yield request.param


@pytest.fixture(scope="module")
def compiled(built, inside_lab):
    """The lab, with the keys that its build drew."""
    return load_lab(built, inside_lab.name)


def other_answers(name):
    return {way: answer for way, answer in right_answers().items() if way.startswith(f"{name}__")}


def solutions(lab):
    """What the lab's notebooks define, without their tests, figures and investigation."""
    namespace = {}
    for path in lab.glob("*.ipynb"):
        for cell in nbformat.read(path, 4).cells:
            is_test = cell.metadata.get("nbgrader", {}).get("grade")
            is_figure = "display-only" in cell.metadata.get("tags", [])
            is_investigation = cell.id in ("student-id", "findings")
            if cell.cell_type == "code" and not (is_test or is_figure or is_investigation):
                with plt.rc_context():
                    exec(cell.source, namespace)
    return namespace


def assert_right(key, answers):
    for way, answer in answers.items():
        verdict = key.verdict(key.run(answer))
        assert verdict.status == "right", (way, verdict)


def credit_for_mistakes(key):
    return {
        name: key.credit([Outcome.from_json(case.mistakes[name]) for case in key.cases])
        for name in key.mistakes
    }


def remembering(exercise, case):
    """An answer that ignores its inputs, and returns, fits or draws what was right for `case`."""

    def draw(*given):
        inputs = zip(case.inputs, given, strict=True)
        return exercise.reference(*(new if old == ["axes"] else decode(old) for old, new in inputs))

    if ["axes"] in case.inputs:
        return draw
    inputs = [value for value in map(decode, case.inputs) if not isinstance(value, Methods)]
    result = exercise.reference(*inputs)
    return lambda *given: result


def test_every_exercise_is_complete(inside_lab):
    for name, exercise in declared().items():
        assert exercise.name == name
        assert len(exercise.hints) == 3, name
        assert len(other_answers(name)) >= 2, name
    assert {way.partition("__")[0] for way in right_answers()} <= set(declared())


def test_every_right_answer_passes_the_check(compiled):
    for name in declared():
        assert_right(Key.from_json(compiled.practice[name]), other_answers(name))


def test_every_mistake_gets_its_own_hint_from_the_check(compiled):
    for name, exercise in declared().items():
        key = Key.from_json(compiled.practice[name])
        for hint, function in exercise.mistakes.values():
            notebook = {}
            exec(student_code(function, name), notebook)
            assert key.verdict(key.run(notebook[name])).message == hint


def test_a_remembered_answer_earns_nothing(compiled):
    for name, exercise in declared().items():
        practice, key = Key.from_json(compiled.practice[name]), Key.from_json(compiled.hidden[name])
        # Where a group has one hidden input, that input's own answer is simply right.
        hidden = key.cases[:1] if exercise.draws > 1 else []
        for case in practice.cases + hidden:
            assert key.credit(key.run(remembering(exercise, case))) == 0, name


@pytest.mark.parametrize(
    ("reference", "more_inputs"),
    [
        (lambda y: y.mean(), ()),
        (lambda y: sm.OLS(y, np.ones(len(y))).fit(), ()),
        (lambda y, ax: ax.scatter(y, y), (AXES,)),
    ],
    ids=["number", "fit", "plot"],
)
def test_remembering_does_pay_where_the_inputs_are_the_same(reference, more_inputs):
    exercise = Exercise(reference, {"ordinary": lambda rng: (rng.normal(size=5), *more_inputs)})
    key = exercise.practice
    assert key.credit(key.run(remembering(exercise, key.cases[0]))) == 1


@pytest.mark.slow
def test_right_answers_and_mistakes_earn_the_same_under_every_secret(inside_lab):
    """Drawing a key also proves that each mistake loses points and is named as itself."""
    solved = solutions(inside_lab)
    for name, exercise in declared().items():
        keys = [exercise.hidden(secret) for secret in SECRETS]
        assert len({repr(key.cases) for key in keys}) == len(SECRETS), name
        for key in keys:
            assert_right(key, {name: solved[name], **other_answers(name)})
            assert credit_for_mistakes(key) == credit_for_mistakes(keys[0]), name
