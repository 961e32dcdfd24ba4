from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.outliers_influence import variance_inflation_factor

from course_utils import reference
from course_utils.lab import load

generators = st.integers(0, 10**6).map(np.random.default_rng)

TABLE = pd.DataFrame({"a": [1, 2, 3, 4], "b": [1, 3, 2, 4]})
DEPENDENT = TABLE.assign(total=TABLE["a"] + TABLE["b"])
Y = [2, 1, 5, 3]


def overlapping_data(rng):
    X = rng.normal(5, 1, (30, 4)) + rng.normal(0, 2, (30, 1))
    return X, X @ rng.normal(0, 0.3, 4) + rng.normal(size=30)


def fit(X, y):
    return sm.OLS(y, sm.add_constant(X)).fit()


def test_auto_vifs_match_r():
    X = load("auto_mpg")[["displacement", "horsepower", "weight", "acceleration"]]
    from_r = dict(zip(X, [10.68692209, 8.82302178, 10.28445635, 2.60325523], strict=True))
    assert reference.vif(X).to_dict() == pytest.approx(from_r, abs=1e-8)


def test_longley_vifs_match_r():
    from_r = [135.532438, 1788.513483, 33.618891, 3.588930, 399.151022, 758.980597]
    X = load("longley").drop(columns="totemp")
    assert list(reference.vif(X)) == pytest.approx(from_r, abs=1e-6)


@given(generators)
def test_vif_matches_statsmodels_in_any_units(rng):
    X, _ = overlapping_data(rng)
    expected = [variance_inflation_factor(sm.add_constant(X), j) for j in range(1, 5)]
    assert reference.vif(X * [1e-6, 1, 1e3, 1e9]) == pytest.approx(expected)


@given(generators)
def test_the_condition_number_squared_bounds_the_vifs(rng):
    X, _ = overlapping_data(rng)
    squared = reference.condition_number(X) ** 2
    assert squared == pytest.approx(np.linalg.cond(np.corrcoef(X.T)))
    assert squared >= reference.vif(X).max()


@given(generators)
def test_fits_match_statsmodels(rng):
    X, y = overlapping_data(rng)
    samples = rng.integers(30, size=(2, 30))
    expected = np.array([fit(X[rows], y[rows]).params for rows in samples])
    assert reference.bootstrap_coefficients(X, y, samples) == pytest.approx(expected)

    trained = fit(X[:20], y[:20])
    misses = trained.resid, y[20:] - trained.predict(sm.add_constant(X[20:]))
    errors = [np.sqrt(np.mean(e**2)) for e in misses]
    assert reference.train_test_rmse(X[:20], y[:20], X[20:], y[20:]) == pytest.approx(errors)


@given(generators)
def test_no_subset_beats_the_best(rng):
    X, y = overlapping_data(rng)
    subsets = [s for size in range(1, 5) for s in combinations(range(4), size)]
    best = max(subsets, key=lambda s: fit(X[:, s], y).rsquared_adj)
    assert reference.best_subset(X, y) == set(best)


@given(generators)
def test_what_survives_elimination_meets_the_threshold(rng):
    X, y = overlapping_data(rng)
    assert reference.vif(X[:, list(reference.drop_by_vif(X, 3))]).max() <= 3
    if kept := list(reference.backward_eliminate(X, y, 0.05)):
        assert fit(X[:, kept], y).pvalues[1:].max() <= 0.05


def test_longley_selections():
    X = load("longley")
    y = X.pop("totemp")
    assert reference.drop_by_vif(X, 10) == {"unemp", "armed", "pop"}
    assert reference.backward_eliminate(X, y, 0.05) == {"gnp", "unemp", "armed", "year"}


def test_two_columns_with_a_correlation_of_four_fifths():
    assert reference.vif(TABLE).to_dict() == pytest.approx({"a": 25 / 9, "b": 25 / 9})
    assert reference.condition_number(TABLE) == pytest.approx(3)
    assert reference.correlated_pairs(TABLE * [1, -1], 0.7) == {frozenset("ab")}
    assert reference.correlated_pairs(TABLE.to_numpy().tolist(), 0.7) == {frozenset((0, 1))}


def test_a_lone_column_overlaps_with_nothing():
    assert reference.vif(TABLE["a"]).to_dict() == {"a": 1}
    assert reference.condition_number([1, 2, 4]) == 1
    assert len(reference.drop_by_vif(TABLE, 1)) == 1


def test_bootstrap_coefficients_keep_their_labels():
    fits = reference.bootstrap_coefficients(pd.Series([0, 1, 2], name="x"), [1, 3, 2], [[0, 0, 1]])
    assert fits.loc[0].to_dict() == pytest.approx({"Intercept": 1, "x": 2})


@pytest.mark.parametrize(
    ("function", "inputs", "message"),
    [
        (reference.vif, (DEPENDENT,), "rank deficient"),
        (reference.vif, (TABLE.assign(const=1),), "rank deficient"),
        (reference.vif, (TABLE.set_axis(["a", "a"], axis=1),), "different names"),
        (reference.vif, (TABLE.where(TABLE > 1),), "missing"),
        (reference.condition_number, (DEPENDENT,), "rank deficient"),
        (reference.correlated_pairs, (TABLE.assign(c=1), 0.5), "constant"),
        (reference.correlated_pairs, (TABLE, 80), "between 0 and 1"),
        (reference.drop_by_vif, (TABLE, 0.1), "at least 1"),
        (reference.best_subset, (TABLE, [1, 1, 1, 1]), "constant"),
        (reference.best_subset, (TABLE, Y[:3]), "lengths differ"),
        (reference.backward_eliminate, (TABLE, Y, 5), "between 0 and 1"),
        (reference.backward_eliminate, (TABLE, pd.Series(Y)[::-1], 0.05), "row labels"),
        (reference.bootstrap_coefficients, (TABLE, Y, [[0, 1, 2, 4]]), "row positions"),
        (reference.bootstrap_coefficients, (TABLE, Y, [[0, 0, 0, 1]]), "rank deficient"),
        (reference.train_test_rmse, (TABLE, Y, TABLE[["b", "a"]], Y), "same columns"),
    ],
)
def test_bad_input_is_named(function, inputs, message):
    with pytest.raises(ValueError, match=message):
        function(*inputs)
