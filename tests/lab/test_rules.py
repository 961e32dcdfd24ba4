import numpy as np
import pytest

from course_utils import reference
from course_utils.exercises.hidden import declared
from course_utils.lab.compare import Tolerance
from course_utils.lab.rules import missed_standards


def judged(**columns):
    """What is said of a sound appraisal of three houses, once `columns` are replaced."""
    table = {"price": [1000] * 3, "low": [900] * 3, "high": [1100] * 3} | columns
    return missed_standards(np.full(3, 1000), table, Tolerance())


def test_one_bad_miss_does_not_spoil_the_typical_error():
    assert judged(price=[1000, 1000, 1600], high=[1100, 1100, 1700]) is None


@pytest.mark.parametrize("price", [899, 1101])
def test_a_price_outside_its_own_interval_is_refused(price):
    assert "not between low and high in 1 of the 3" in judged(price=[1000, 1000, price])


@pytest.mark.parametrize("high", [np.nan, np.inf])
def test_a_limit_that_is_not_finite_is_named(high):
    assert "missing or infinite in 1 of the 3" in judged(high=[1100, 1100, high])


@pytest.mark.parametrize("purpose", ["practice", "hidden"])
def test_right_values_under_a_new_index_are_wrong_where_the_index_is_promised(purpose):
    key = getattr(declared()["pool_rare"], purpose)
    outcomes = key.run(lambda *inputs: reference.pool_rare(*inputs).reset_index(drop=True))
    assert key.credit(outcomes) == 0
    assert "the index is not the input's" in key.verdict(outcomes).message


@pytest.mark.parametrize(
    ("name", "unlabel"),
    [
        ("fit_statistics", lambda answer: list(answer.values())),
        ("log_columns", lambda answer: answer.to_numpy()),
        ("ratio_study", lambda answer: answer.reset_index(drop=True)),
        ("split_train_test", lambda answer: (answer[0], answer[1].to_numpy())),
    ],
)
def test_right_values_without_their_names_are_wrong_where_names_are_asked_for(name, unlabel):
    exercise = declared()[name]
    outcomes = exercise.hidden.run(lambda *inputs: unlabel(exercise.reference(*inputs)))
    assert exercise.hidden.credit(outcomes) == 0
    assert "need their names" in exercise.hidden.verdict(outcomes).message
