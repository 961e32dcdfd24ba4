import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from sklearn import metrics
from statsmodels.tools import eval_measures

from course_utils import reference
from course_utils.lab import load

generators = st.integers(0, 10**6).map(np.random.default_rng)

cars, longley, countries = load("auto_mpg"), load("longley"), load("gapminder")
penguins = load("penguins").dropna(subset="body_mass_g")
engine = cars[["displacement", "horsepower", "weight"]]

# X, y, and what R 4.5.3's summary(lm(...)) gives for n, R², adjusted R², σ̂ and F.
MODELS = {
    "auto, raw": (
        engine.join(cars["acceleration"]),
        cars["mpg"],
        (392, 0.706981186572, 0.703952568345, 4.24672337696, 233.433577184),
    ),
    "auto, three logs": (
        np.log(engine).join(cars["acceleration"]),
        cars["mpg"],
        (392, 0.747579988093, 0.744970995722, 3.94155972458, 286.53973709),
    ),
    "longley": (
        longley.drop(columns="totemp"),
        longley["totemp"],
        (16, 0.995479004577, 0.992465007629, 304.854073562, 330.285339235),
    ),
    "penguins": (
        penguins[["flipper_length_mm"]],
        penguins["body_mass_g"],
        (342, 0.758992519357, 0.758283673826, 394.278177509, 1070.74459221),
    ),
    "gapminder, income": (
        countries[["income"]],
        countries["health"],
        (187, 0.417877617554, 0.414731010082, 5.92817650833, 132.80258856),
    ),
    "gapminder, log income": (
        np.log(countries[["income"]]),
        countries["health"],
        (187, 0.651688385688, 0.649805620206, 4.5856188613, 346.133595317),
    ),
}


@pytest.mark.parametrize(("X", "y", "from_r"), MODELS.values(), ids=MODELS)
def test_measures_of_fit_match_r(X, y, from_r):
    y_hat, k = reference.design_matrix(X) @ reference.fit_ols(X, y), X.shape[1]
    ours = (
        len(y),
        reference.r_squared(y, y_hat),
        reference.adjusted_r_squared(y, y_hat, k),
        reference.residual_standard_error(y, y_hat, k),
        reference.f_statistic(y, y_hat, k),
    )
    assert ours == pytest.approx(from_r, rel=1e-9)


@given(generators, st.integers(1, 5))
def test_measures_of_fit_match_statsmodels(rng, k):
    X, y = rng.normal(size=(15, k)), rng.normal(size=15)
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    assert reference.fit_statistics(X, y) == pytest.approx(
        {
            "rss": fit.ssr,
            "mss": fit.ess,
            "rmse": eval_measures.rmse(y, fit.fittedvalues),
            "sigma_hat": np.sqrt(fit.scale),
            "r_squared": fit.rsquared,
        }
    )
    assert reference.tss(y) == pytest.approx(fit.centered_tss)
    assert reference.adjusted_r_squared(y, fit.fittedvalues, k) == pytest.approx(fit.rsquared_adj)
    assert reference.f_statistic(y, fit.fittedvalues, k) == pytest.approx(fit.fvalue)


@given(generators)
def test_measures_of_any_predictions_match_scikit_learn(rng):
    y, y_hat = rng.normal(size=(2, 12))
    assert reference.mse(y, y_hat) == pytest.approx(metrics.mean_squared_error(y, y_hat))
    assert reference.r_squared(y, y_hat) == pytest.approx(metrics.r2_score(y, y_hat))


@given(generators)
def test_for_any_predictions_the_sums_of_squares_differ_by_the_cross_term(rng):
    y, y_hat = rng.normal(size=(2, 12))
    gap = reference.tss(y) - reference.mss(y, y_hat) - reference.rss(y, y_hat)
    assert gap == pytest.approx(2 * (y_hat - y.mean()) @ (y - y_hat))


def test_one_predictor_may_be_a_list_a_series_or_a_table():
    weight, mpg = pd.Series([2000, 2500, 3000, 3500, 4000]), [27, 28, 24, 20, 21]
    expected = {
        "rss": 10,
        "mss": 40,
        "rmse": 2**0.5,
        "sigma_hat": (10 / 3) ** 0.5,
        "r_squared": 0.8,
    }
    for X in (list(weight), weight, weight.to_frame()):
        assert reference.fit_statistics(X, mpg) == pytest.approx(expected)


def test_predictions_worse_than_the_mean_have_a_negative_r_squared():
    assert reference.r_squared([1, 2, 3], [3, 4, 5]) == -5


def test_a_perfect_fit_has_an_infinite_f_statistic():
    assert reference.f_statistic([1, 2, 3], [1, 2, 3], k=1) == np.inf


def test_the_residual_plot_has_fitted_values_across_and_residuals_up():
    ax = Figure().subplots()
    reference.plot_residuals([27, 28], [28, 26], ax)
    assert ax.collections[0].get_offsets().tolist() == [[28, -1], [26, 2]]


@pytest.mark.parametrize(
    ("function", "inputs", "message"),
    [
        (reference.rss, ([1, 2], [1]), "lengths differ"),
        (reference.mss, (pd.Series([1, 2]), pd.Series([1, 2], index=[1, 0])), "row labels"),
        (reference.tss, ([1, None],), "missing"),
        (reference.rmse, ([], []), "empty"),
        (reference.mse, ([1, 2], [[1], [2]]), "one-dimensional"),
        (reference.r_squared, ([0.1, 0.1, 0.1], [1, 2, 3]), "constant"),
        (reference.residual_df, (10, -1), "degrees of freedom"),
        (reference.adjusted_r_squared, ([1, 2], [1, 2], 1), "degrees of freedom"),
        (reference.residual_standard_error, ([1, 2], [1, 2], 1), "degrees of freedom"),
        (reference.f_statistic, ([1, 2, 3], [2, 2, 2], 0), "at least one predictor"),
        (reference.f_statistic, ([2, 2, 2], [2, 2, 2], 1), "constant"),
        (reference.fit_statistics, ([5, 5, 5], [1, 2, 4]), "rank deficient"),
    ],
)
def test_bad_input_is_named(function, inputs, message):
    with pytest.raises(ValueError, match=message):
        function(*inputs)
