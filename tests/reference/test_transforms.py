import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

from course_utils import reference
from course_utils.lab import load

generators = st.integers(0, 10**6).map(np.random.default_rng)

SKEWED = ["displacement", "horsepower", "weight"]
RAW = [*SKEWED, "acceleration"]
LOGGED = ["log_displacement", "log_horsepower", "log_weight", "acceleration"]


def fit_cars(predictors):
    return reference.fit_formula(reference.log_columns(load("auto_mpg"), SKEWED), "mpg", predictors)


def headline(fit):
    return fit.nobs, fit.rsquared, fit.rsquared_adj, np.sqrt(fit.scale), fit.fvalue


def from_r(*values):
    """Values from R 4.5.3's lm, on the same files."""
    return pytest.approx(values, rel=1e-8)


def test_the_raw_auto_model_matches_r():
    fit = fit_cars(RAW)
    assert headline(fit) == from_r(
        392, 0.706981186572, 0.703952568345, 4.24672337696, 233.433577184
    )
    assert tuple(fit.params) == from_r(
        45.2511396993, -0.00600087098, -0.0436077309, -0.00528050780, -0.0231479993
    )
    assert tuple(fit.bse) == from_r(
        2.45604469, 0.00670930550, 0.0165734633, 0.000810854065, 0.125601162
    )


def test_the_auto_model_with_three_logs_matches_r():
    fit = fit_cars(LOGGED)
    assert headline(fit) == from_r(392, 0.747579988093, 0.744970995722, 3.94155972458, 286.53973709)
    assert tuple(fit.params) == from_r(
        154.568468872, -3.27048983207, -11.0810942010, -7.24563440326, -0.375980016331
    )


@pytest.mark.parametrize(
    ("predictor", "expected"),
    [
        ("income", (187, 0.417877617554, 0.414731010082, 5.92817650833, 132.80258856)),
        ("log_income", (187, 0.651688385688, 0.649805620206, 4.5856188613, 346.133595317)),
    ],
)
def test_the_gapminder_models_match_r(predictor, expected):
    countries = reference.log_columns(load("gapminder"), ["income"])
    assert headline(reference.fit_formula(countries, "health", [predictor])) == from_r(*expected)


def test_the_three_skewed_auto_columns_are_the_candidates():
    assert reference.log_candidates(load("auto_mpg")[RAW], 0.5) == set(SKEWED)


def test_zeros_left_tails_and_constants_are_not_candidates():
    table = {"right": [1, 2, 9], "zero": [0, 1, 9], "left": [1, 8, 9], "constant": [2, 2, 2]}
    assert reference.log_candidates(table, 0.5) == {"right"}


@given(generators)
def test_skewness_matches_scipy(rng):
    x = rng.lognormal(size=20)
    assert reference.skewness(x) == pytest.approx(stats.skew(x))


@given(generators)
def test_candidates_match_the_skewness_of_scipy(rng):
    table = pd.DataFrame(rng.lognormal(0, 0.4, size=(20, 4)), columns=list("abcd"))
    assert reference.log_candidates(table, 0.7) == set(table.columns[stats.skew(table) > 0.7])


@given(generators)
def test_a_formula_with_logged_columns_matches_scikit_learn(rng):
    table = pd.DataFrame(rng.lognormal(size=(15, 3)), columns=["a", "b", "y"])
    ours = reference.fit_formula(reference.log_columns(table, ["a"]), "y", ["log_a", "b"])
    theirs = LinearRegression().fit(np.column_stack([np.log(table["a"]), table["b"]]), table["y"])
    assert list(ours.params) == pytest.approx([theirs.intercept_, *theirs.coef_])


@given(generators)
def test_smeared_predictions_match_a_gamma_model_with_an_offset(rng):
    log_y_hat, log_residuals = rng.normal(0, 0.5, size=(2, 15))
    y = np.exp(log_y_hat + log_residuals)
    gamma = sm.families.Gamma(sm.families.links.Log())
    y_hat = sm.GLM(y, np.ones(15), gamma, offset=log_y_hat).fit(tol=1e-12).fittedvalues
    factor = reference.smearing_factor(log_residuals)
    assert factor * np.exp(log_y_hat) == pytest.approx(y_hat)
    ours = reference.original_scale_r_squared(y, log_y_hat, factor)
    assert ours == pytest.approx(r2_score(y, y_hat), abs=1e-6)


@given(generators)
def test_effects_match_the_predictions_of_statsmodels(rng):
    table = pd.DataFrame(rng.lognormal(size=(12, 2)), columns=["x", "y"])
    table = reference.log_columns(table, ["x", "y"])
    doubled = reference.log_columns({"x": [3, 6]}, ["x"])

    level_log = reference.fit_formula(table, "y", ["log_x"])
    before, after = level_log.predict(doubled)
    assert reference.doubling_effect(level_log.params["log_x"]) == pytest.approx(after - before)

    for term, change in [("x", 3), ("log_x", np.log(2))]:
        fit = reference.fit_formula(table, "log_y", [term])
        before, after = np.exp(fit.predict(doubled))
        percent = reference.percent_effect(fit.params[term], change)
        assert percent == pytest.approx(100 * (after / before - 1))


@given(generators)
def test_smearing_a_constant_prediction_gives_the_mean(rng):
    y = rng.lognormal(size=20)
    log_y_hat = np.full(20, np.log(y).mean())
    factor = reference.smearing_factor(np.log(y) - log_y_hat)
    assert factor * np.exp(log_y_hat[0]) == pytest.approx(y.mean())
    assert reference.original_scale_r_squared(y, log_y_hat, factor) == pytest.approx(0)


def test_labels_are_kept_and_inputs_are_not_changed():
    table = pd.DataFrame({"a": [1, np.e]}, index=["x", "y"])
    assert reference.log_columns(table, ["a"])["log_a"].to_dict() == {"x": 0, "y": 1}
    assert list(table) == ["a"]
    assert list(reference.doubling_effect(table["a"]).index) == ["x", "y"]
    assert list(reference.percent_effect(table["a"], 1).index) == ["x", "y"]


TABLE = {
    "y": [1, 3, 2, 5],
    "x": [0, 1, 2, 3],
    "twice_x": [0, 2, 4, 6],
    "flat": [1, 1, 1, 1],
    "gap": [1, None, 2, 4],
    "top speed": [3, 1, 4, 1],
}


@pytest.mark.parametrize(
    ("function", "inputs", "message"),
    [
        (reference.fit_formula, (TABLE, "y", ["x", "twice_x"]), "rank deficient"),
        (reference.fit_formula, (TABLE, "y", ["gap"]), "gap has missing"),
        (reference.fit_formula, (TABLE, "flat", ["x"]), "flat is constant"),
        (reference.fit_formula, (TABLE, "y", ["z"]), "no column called 'z'"),
        (reference.fit_formula, (TABLE, "y", ["top speed"]), "rename it"),
        (reference.fit_formula, (TABLE, "y", []), "at least one"),
        (reference.log_columns, (TABLE, ["x"]), "x has zero or negative"),
        (reference.log_candidates, (TABLE, 0.5), "gap has missing"),
        (reference.skewness, ([2, 2, 2],), "constant"),
        (reference.doubling_effect, (np.nan,), "missing"),
        (reference.percent_effect, (0.1, np.nan), "missing"),
        (reference.smearing_factor, ([],), "empty"),
        (reference.original_scale_r_squared, ([1, 2], [0], 1), "lengths differ"),
        (reference.original_scale_r_squared, ([2, 2], [0, 1], 1), "constant"),
        (reference.original_scale_r_squared, ([1, 2], [0, 1], 0), "positive"),
        (reference.plot_before_and_after, ([0, 1], [1, 2], None, None), "zero or negative"),
    ],
)
def test_bad_input_is_named(function, inputs, message):
    with pytest.raises(ValueError, match=message):
        function(*inputs)
