import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.tools import eval_measures

from course_utils import reference

generators = st.integers(0, 10**6).map(np.random.default_rng)


@given(generators)
def test_bias_matches_statsmodels(rng):
    y, y_hat = rng.normal(size=(2, 20))
    assert reference.bias(y, y_hat) == pytest.approx(eval_measures.bias(y_hat, y))


@given(generators)
def test_squared_error_about_the_truth_is_bias_squared_plus_variance(rng):
    f, predictions = rng.normal(size=6), rng.normal(size=(9, 6))
    parts = reference.bias_squared(f, predictions) + reference.model_variance(predictions)
    assert parts == pytest.approx(np.mean((predictions - f) ** 2))


def test_variance_keeps_its_digits_far_from_zero():
    assert reference.variance(1e9 + np.array([1, 2, 6])) == pytest.approx(14 / 3)


def test_labels_are_kept():
    table = pd.DataFrame({"a": [1, 3, 5]}, index=["x", "y", "z"])
    assert reference.min_max_scale(table, table[:2])["a"].to_dict() == {"x": 0, "y": 1, "z": 2}
    assert reference.polynomial_features(table, 2).loc["y"].to_dict() == {"a": 3, "a^2": 9}
    train, test = reference.split_train_test(table, [2, 0, 1], 2)
    assert (list(train.index), list(test.index)) == (["z", "x"], ["y"])


@pytest.mark.parametrize(
    ("function", "inputs", "message"),
    [
        (reference.bias, ([1, 2], [1]), "lengths differ"),
        (reference.bias, (pd.Series([1, 2]), pd.Series([1, 2], index=[1, 0])), "row labels"),
        (reference.variance, ([1, None],), "missing"),
        (reference.variance, ([1, np.inf],), "infinite"),
        (reference.model_variance, (np.ones((2, 2, 2)),), "must be a table"),
        (reference.variance, ([],), "empty"),
        (reference.min_max_scale, ([1], [2, 2]), "constant"),
        (reference.min_max_scale, ([[1, 1]], [[1, 2], [3, 2]]), "constant"),
        (reference.polynomial_features, ([1], 0), "at least 1"),
        (reference.split_train_test, ([1, 2, 3], [0, 0, 1], 1), "exactly once"),
        (reference.split_train_test, ([1, 2, 3], [0, 1, 2], 0), "between 1 and 2"),
        (reference.split_train_test, ([1, 2, 3], [0, 1, 2], 3), "between 1 and 2"),
        (reference.bias_squared, ([1, 2], [[1], [2]]), "a column for each"),
    ],
)
def test_bad_input_is_named(function, inputs, message):
    with pytest.raises(ValueError, match=message):
        function(*inputs)
