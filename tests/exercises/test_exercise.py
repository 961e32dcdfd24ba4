"""What a declaration may hold, and which one a hidden test finds."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from course_utils import reference
from course_utils.exercises import Exercise, Target, grade
from course_utils.exercises.private import inside
from course_utils.exercises.soundness import Unsound

NUMBERS = {"ordinary": lambda rng: (rng.normal(size=4),)}


class Model:
    pass


def credit(exercise, answer):
    key = exercise.hidden("secret")
    return key.credit(key.run(answer))


def test_hidden_inputs_follow_the_secret():
    exercise = Exercise(reference.variance, NUMBERS)
    first, again, other = (exercise.hidden(secret).cases for secret in "aab")
    assert first == again
    assert all(case not in first for case in other + exercise.practice.cases)


def test_an_unlucky_draw_is_replaced():
    exercise = Exercise(lambda x: abs(x), {"either sign": lambda rng: (rng.normal(0.5),)})

    @exercise.mistake("You kept the sign.")
    def keeps_the_sign(x):
        return x

    for secret in map(str, range(20)):
        key = exercise.hidden(secret)
        assert key.credit(key.run(keeps_the_sign)) == 0


def test_wrong_dates_earn_nothing():
    def due(day):
        return day + timedelta(days=30)

    cases = {"ordinary": lambda rng: (date(2024, 1, 1) + timedelta(int(rng.integers(300))),)}
    exercise = Exercise(due, cases)
    assert credit(exercise, lambda day: pd.Timestamp(day) + pd.Timedelta(days=30)) == 1
    assert credit(exercise, lambda day: day + timedelta(days=31)) == 0


def test_dates_among_the_inputs_do_not_loosen_the_tolerance():
    def daily_total(sales):
        return sales.resample("D").sum()

    hours = pd.date_range("2024-01-01", periods=6, freq="12h", unit="ns")
    exercise = Exercise(daily_total, {"ordinary": lambda rng: (pd.Series(rng.random(6), hours),)})
    assert credit(exercise, lambda sales: sales.groupby(sales.index.date).sum()) == 1
    assert credit(exercise, lambda sales: daily_total(sales) + 0.001) == 0
    assert credit(exercise, lambda sales: daily_total(sales).shift(1, "D")) == 0


@pytest.mark.parametrize(
    "result",
    [Model(), [1.0, {"best": Model()}], {Model(): 1}, pd.DataFrame({"model": [Model()]})],
    ids=["alone", "nested", "key", "table"],
)
def test_a_result_that_is_not_data_is_refused(result):
    with pytest.raises(Unsound, match=r"the result of .* type Model, which cannot be compared"):
        Exercise(lambda x: result, NUMBERS).hidden("secret")
    with pytest.raises(Unsound, match="type Model, which cannot be compared"):
        Exercise(np.sum, {"ordinary": lambda rng: Target((1,), result)}).hidden("secret")


def test_an_input_that_is_not_data_is_refused():
    with pytest.raises(Unsound, match=r"an input of .* type Model"):
        Exercise(lambda model: 1, {"ordinary": lambda rng: (Model(),)}).hidden("secret")


def test_a_mistake_that_returns_an_object_is_still_named():
    exercise = Exercise(reference.variance, NUMBERS)
    exercise.mistake("You returned the model.")(lambda x: (Model(), x))
    key = exercise.practice
    assert key.verdict(key.run(lambda x: (Model(), x))).status == "mistake"
    assert key.verdict(key.run(lambda x: (print, x))).status == "wrong"


def test_a_mistyped_rule_is_told_the_rules():
    with pytest.raises(ValueError, match=r"no rule 'labeled'; choose from 'equal', 'labelled'"):
        Exercise(reference.variance, NUMBERS, rule="labeled")


@pytest.fixture
def own_variance(tmp_path):
    """Inside a lab that declares both the library's `variance` and one of its own."""
    (tmp_path / "private").mkdir()
    (tmp_path / "private" / "exercises.py").write_text(
        "from course_utils import reference\n"
        "from course_utils.exercises import Exercise\n"
        "def variance(x):\n"
        "    return x.var(ddof=1)\n"
        "cases = {'ordinary': lambda rng: (rng.normal(size=4),)}\n"
        "library = Exercise(reference.variance, cases)\n"
        "own = Exercise(variance, cases)\n"
    )
    with inside(tmp_path):
        from private.exercises import variance

        yield variance


def test_an_authors_own_reference_is_used_whatever_its_name(own_variance):
    grade(lambda x: np.var(x, ddof=1), against=own_variance)
    grade(np.var, against=reference.variance)
    with pytest.raises(AssertionError, match="not the expected one"):
        grade(np.var, against=own_variance)


def test_an_undeclared_reference_is_refused_whatever_its_name(own_variance):
    def variance(x):
        return 0

    with pytest.raises(LookupError, match="must declare one Exercise with this variance"):
        grade(np.var, against=variance)
