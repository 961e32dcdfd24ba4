import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from pytest import approx

from course_utils import reference
from course_utils.exercises.inputs import linear_data
from course_utils.lab import load

generators = st.integers(0, 10**6).map(np.random.default_rng)

CARS = load("auto_mpg")
FEATURES, MPG = CARS[["displacement", "horsepower", "weight", "acceleration"]], CARS["mpg"]
FOUR_X, FOUR_Y = [1, 2, 3, 4], [1, 3, 2, 4]


def residuals(X, y):
    return y - reference.design_matrix(X) @ reference.fit_ols(X, y)


def test_standard_errors_match_r():
    from_r = [2.45604469, 0.00670930550, 0.0165734633, 0.000810854065, 0.125601162]
    assert list(reference.standard_errors(FEATURES, MPG)) == approx(from_r, rel=1e-8)


def test_leverage_and_cooks_distance_match_r():
    h = reference.leverage(FEATURES)
    distances = reference.cooks_distance(residuals(FEATURES, MPG), h, 4)
    # R counts rows from 1.
    assert (h.argmax() + 1, h.max()) == approx((14, 0.17920146937), rel=1e-9)
    assert (distances.argmax() + 1, distances.max()) == approx((389, 0.0942490626), rel=1e-9)


def test_the_prediction_interval_matches_r():
    interval = reference.prediction_interval(FEATURES, MPG, [200, 100, 3000, 15], 0.95)
    assert interval == approx((15.1366304581, 31.8662676035), rel=1e-10)


@given(generators, st.integers(1, 4), st.floats(0.5, 0.999))
def test_inference_matches_statsmodels(rng, k, level):
    X, y = linear_data(rng, 15, k)
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    assert reference.standard_errors(X, y) == approx(fit.bse)
    assert reference.coefficient_p_values(X, y) == approx(fit.pvalues, abs=0, rel=1e-6)
    intervals = reference.confidence_intervals(fit.params, fit.bse, fit.df_resid, level)
    assert intervals == approx(fit.conf_int(1 - level))
    x_new = rng.uniform(0, 30, k)
    limits = fit.get_prediction([1, *x_new]).conf_int(obs=True, alpha=1 - level)[0]
    assert reference.prediction_interval(X, y, x_new, level) == approx(tuple(limits))
    assert reference.leverage(X) == approx(fit.get_influence().hat_matrix_diag)
    assert reference.unscaled_covariance(X) == approx(fit.normalized_cov_params)
    own_part = sm.OLS(X[:, -1], fit.model.exog[:, :-1]).fit().resid
    assert reference.slope_standard_error(own_part, fit.resid, k) == approx(fit.bse[-1])
    distances = reference.cooks_distance(fit.resid, reference.leverage(X), k)
    assert distances == approx(fit.get_influence().cooks_distance[0])


@given(generators)
def test_dummies_and_the_qq_plot_match_statsmodels(rng):
    groups = pd.Series(rng.permutation(list("abc") * 4))
    e = rng.normal(size=12)
    table = pd.DataFrame({"e": e, "group": groups})
    built = sm.OLS.from_formula("e ~ C(group, Treatment('b'))", table).exog
    assert reference.dummy_code(groups, "b").to_numpy() == approx(built[:, 1:])
    ax, theirs = Figure().subplots(), sm.ProbPlot(e, a=0.5)
    reference.plot_qq(e, ax)
    points = np.column_stack([theirs.theoretical_quantiles, theirs.sample_quantiles])
    assert np.asarray(ax.collections[0].get_offsets()) == approx(points)


@given(generators)
def test_cooks_distance_is_how_far_the_fit_moves_without_the_row(rng):
    X, y = linear_data(rng, 12, 2)
    e = residuals(X, y)
    shift = reference.design_matrix(X) @ (reference.fit_ols(X, y) - reference.fit_ols(X[1:], y[1:]))
    moved = shift @ shift / (3 * (e @ e) / 9)
    assert reference.cooks_distance(e, reference.leverage(X), 2)[0] == approx(moved)


def test_p_values_do_not_depend_on_units():
    rescaled = reference.coefficient_p_values(FEATURES * [1e-9, 1, 1e9, 1], MPG * 1e-20)
    assert list(rescaled) == approx(list(reference.coefficient_p_values(FEATURES, MPG)))


def test_the_lessons_tiny_case():
    e, h = [-0.3, 0.9, -0.9, 0.3], reference.leverage(FOUR_X)
    assert reference.standard_errors(FOUR_X, FOUR_Y)[1] == approx(0.424, abs=5e-4)
    assert reference.coefficient_p_values(FOUR_X, FOUR_Y)[1] == approx(0.2)
    assert reference.confidence_intervals([0.8], [0.424], 2, 0.95)[0] == approx([-1, 2.6], abs=0.05)
    assert h == approx([0.7, 0.3, 0.3, 0.7])
    assert reference.cooks_distance(e, h, 1)[:2] == approx([0.39, 0.28], abs=0.005)
    ax = Figure().subplots()
    reference.plot_qq(e, ax)
    points = np.array([[-1.15, -0.9], [-0.32, -0.3], [0.32, 0.3], [1.15, 0.9]])
    assert np.asarray(ax.collections[0].get_offsets()) == approx(points, abs=0.005)


def test_labels_are_kept():
    X, y = FEATURES[10:40], MPG[10:40]
    coefficients, se = reference.fit_ols(X, y), reference.standard_errors(X, y)
    intervals = reference.confidence_intervals(coefficients, se, 25, 0.9)
    for labelled in (se, reference.coefficient_p_values(X, y), intervals):
        assert labelled.index.equals(coefficients.index)
    assert reference.leverage(X).index.equals(X.index)
    dummies = reference.dummy_code(pd.Series(["c", "b", "a"], index=[7, 8, 9]), "b")
    assert dummies.to_dict("split") == {
        "index": [7, 8, 9],
        "columns": ["a", "c"],
        "data": [[0, 1], [0, 0], [1, 0]],
    }


@pytest.mark.parametrize(
    ("function", "inputs", "message"),
    [
        (reference.dummy_code, (["a", None], "a"), "missing"),
        (reference.dummy_code, (["a", "b"], "c"), "not one of the groups"),
        (reference.slope_standard_error, ([2, 2, 2], [1, -2, 1], 1), "constant"),
        (reference.standard_errors, (FOUR_X, [1, 2, 3]), "lengths differ"),
        (reference.standard_errors, ([1, 2], [1, 3]), "no residual degrees of freedom"),
        (reference.coefficient_p_values, (FOUR_X, [5, 5, 5, 5]), "constant"),
        (reference.coefficient_p_values, (FOUR_X, [3, 5, 7, 9]), "fitted exactly"),
        (reference.p_values, ([1], [0], 5), "must be positive"),
        (reference.p_values, ([1], [1], 0), "df must be positive"),
        (reference.confidence_intervals, ([1], [1], 5, 95), "between 0 and 1"),
        (reference.prediction_interval, (FOUR_X, FOUR_Y, [1, 2], 0.9), "each column"),
        (reference.prediction_interval, (FEATURES, MPG, FEATURES.mean()[::-1], 0.9), "same order"),
        (reference.leverage, ([[1, 2], [2, 4], [3, 6], [4, 8]],), "rank deficient"),
        (reference.cooks_distance, ([0, 1, -1], [1, 0.5, 0.5], 1), "below 1"),
        (reference.cooks_distance, ([0, 0, 0], [0.5, 0.5, 0.5], 1), "every residual is zero"),
    ],
)
def test_bad_input_is_named(function, inputs, message):
    with pytest.raises(ValueError, match=message):
        function(*inputs)
