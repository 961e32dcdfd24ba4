import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures
from statsmodels.stats.weightstats import DescrStatsW
from statsmodels.tools import eval_measures

from course_utils import reference

generators = st.integers(0, 10**6).map(np.random.default_rng)


@given(generators)
def test_bias_matches_statsmodels(rng):
    y, y_hat = rng.normal(size=(2, 20))
    assert reference.bias(y, y_hat) == pytest.approx(eval_measures.bias(y_hat, y))


@given(generators)
def test_the_variances_and_the_squared_bias_match_the_libraries(rng):
    f, predictions = rng.normal(size=6), rng.normal(size=(9, 6))
    fits = DescrStatsW(predictions)
    assert reference.variance(predictions[:, 0]) == pytest.approx(fits.var[0])
    assert reference.model_variance(predictions) == pytest.approx(fits.var.mean())
    assert reference.bias_squared(f, predictions) == pytest.approx(mean_squared_error(f, fits.mean))


@given(generators)
def test_splitting_scaling_and_powers_match_scikit_learn(rng):
    X, order = rng.normal(size=(12, 2)), rng.permutation(12)
    train, test = reference.split_train_test(X, order, 7)
    their_train, their_test = train_test_split(X[order], train_size=7, shuffle=False)
    assert np.array_equal(train, their_train) and np.array_equal(test, their_test)

    scaled = MinMaxScaler().fit(train).transform(test)
    assert reference.min_max_scale(test, train) == pytest.approx(scaled)

    expand = PolynomialFeatures(3, include_bias=False).fit(X)
    is_power = np.count_nonzero(expand.powers_, axis=1) == 1
    assert reference.polynomial_features(X, 3) == pytest.approx(expand.transform(X)[:, is_power])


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
