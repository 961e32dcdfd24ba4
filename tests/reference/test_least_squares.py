import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st

from course_utils import reference
from course_utils.lab import load

generators = st.integers(0, 10**6).map(np.random.default_rng)


def fit_statistics(y, y_hat, k):
    """R², the residual standard error and F, as R's summary gives them."""
    n, rss, tss = len(y), reference.rss(y, y_hat), reference.tss(y)
    noise = rss / (n - k - 1)
    return 1 - rss / tss, np.sqrt(noise), (tss - rss) / k / noise


def test_the_penguin_line_matches_r():
    penguins = load("penguins").dropna(subset="body_mass_g")
    x, y = penguins["flipper_length_mm"], penguins["body_mass_g"]
    b1 = reference.slope(x, y)
    y_hat = reference.predict(x, reference.intercept(x, y, b1), b1)
    expected = (0.758992519357, 394.278177509, 1070.74459221)
    assert fit_statistics(y, y_hat, 1) == pytest.approx(expected, rel=1e-10)


def test_the_auto_coefficients_match_r():
    cars = load("auto_mpg")
    X = cars[["displacement", "horsepower", "weight", "acceleration"]]
    expected = [45.2511396993, -0.00600087098, -0.0436077309, -0.00528050780, -0.0231479993]
    assert list(reference.fit_ols(X, cars["mpg"])) == pytest.approx(expected, rel=1e-8)


def test_longley_matches_r_and_nist():
    X = load("longley")
    y = X.pop("totemp")
    coefficients = reference.fit_ols(X, y)
    from_r = (0.995479004577, 304.854073562, 330.285339235)
    y_hat = reference.predict_many(X, coefficients)
    assert fit_statistics(y, y_hat, 6) == pytest.approx(from_r, rel=1e-10)
    certified = [
        -3482258.63459582,
        15.0618722713733,
        -0.0358191792925910,
        -2.02022980381683,
        -1.03322686717359,
        -0.0511041056535807,
        1829.15146461355,
    ]
    assert list(coefficients) == pytest.approx(certified, rel=1e-9)


@pytest.mark.parametrize("noise", [0, 100])
def test_an_ill_conditioned_polynomial_is_recovered(noise):
    # Every value is an integer below 2⁵³, so it is stored exactly. An eighth difference of any
    # polynomial of degree 7 is zero, so adding its weights to y leaves the exact answer unmoved.
    X = np.arange(25)[:, None] ** np.arange(1, 8)
    exact = np.array([7000, -6000, 500, -400, 30, -20, 3, -1])
    eighth_difference = np.pad([1, -8, 28, -56, 70, -56, 28, -8, 1], 8)
    y = exact[0] + X @ exact[1:] + noise * eighth_difference
    assert not (eighth_difference @ reference.design_matrix(X)).any()
    assert np.linalg.cond(reference.design_matrix(X)) > 1e10
    assert reference.fit_ols(X, y) == pytest.approx(exact, rel=1e-7)


@given(generators, st.integers(1, 5))
def test_the_fit_matches_statsmodels(rng, k):
    X, y = rng.normal(size=(20, k)), rng.normal(size=20)
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    assert reference.design_matrix(X) == pytest.approx(fit.model.exog)
    coefficients = reference.fit_ols(X, y)
    assert coefficients == pytest.approx(fit.params)
    y_hat = reference.predict_many(X, coefficients)
    assert reference.residuals(y, y_hat) == pytest.approx(fit.resid)


@given(generators)
def test_one_predictor_gives_the_line(rng):
    x, y = rng.normal(size=(2, 20))
    b1 = reference.slope(x, y)
    b0 = reference.intercept(x, y, b1)
    fit = sm.OLS(y, sm.add_constant(x)).fit()
    assert [b0, b1] == pytest.approx(fit.params)
    assert reference.fit_ols(x, y) == pytest.approx(fit.params)
    assert reference.predict(x, b0, b1) == pytest.approx(fit.fittedvalues)


@given(generators)
def test_a_change_of_units_only_rescales_the_slopes(rng):
    X, y, units = rng.normal(size=(20, 3)), rng.normal(size=20), np.array([1e-12, 1, 1e12])
    rescaled = reference.fit_ols(X * units, y) * [1, *units]
    assert rescaled == pytest.approx(reference.fit_ols(X, y))


@given(generators)
def test_predict_mass_keeps_the_rows_that_statsmodels_keeps(rng):
    penguins = load("penguins")
    new = penguins.tail()
    penguins = penguins.mask(rng.random(penguins.shape) < 0.1)
    fit = smf.ols("body_mass_g ~ flipper_length_mm + bill_length_mm", penguins).fit()
    pd.testing.assert_series_equal(reference.predict_mass(penguins, new), fit.predict(new))


@pytest.mark.parametrize(
    "redundant",
    [
        pytest.param(lambda X: X[:, 0], id="a copy"),
        pytest.param(lambda X: X[:, 0] / 25.4, id="other units"),
        pytest.param(lambda X: 32 + 1.8 * X[:, 0], id="another scale and origin"),
        pytest.param(lambda X: X.sum(axis=1), id="a total"),
        pytest.param(lambda X: np.full(len(X), 0.1), id="a constant"),
        pytest.param(lambda X: np.zeros(len(X)), id="zeros"),
    ],
)
@given(rng=generators)
def test_a_redundant_column_is_refused(redundant, rng):
    X, y = rng.normal(200, 15, (30, 2)), rng.normal(size=30)
    with pytest.raises(ValueError, match="rank deficient"):
        reference.fit_ols(np.column_stack([X, redundant(X)]), y)


def test_a_dummy_for_every_level_is_refused():
    penguins = load("penguins").dropna()
    with pytest.raises(ValueError, match="rank deficient"):
        reference.fit_ols(pd.get_dummies(penguins["species"]), penguins["body_mass_g"])


def test_labels_are_kept():
    birds = pd.DataFrame({"x": [190, 200, 210], "y": [3600, 4400, 4600]}, index=["a", "b", "c"])
    coefficients = reference.fit_ols(birds[["x"]], birds["y"])
    assert coefficients.to_dict() == pytest.approx({"Intercept": -5800, "x": 50})
    assert reference.design_matrix(birds[["x"]]).loc["b"].to_dict() == {"Intercept": 1, "x": 200}
    y_hat = reference.predict(birds["x"], -5800, 50)
    pd.testing.assert_series_equal(reference.predict_many(birds[["x"]], coefficients), y_hat)
    assert reference.residuals(birds["y"], y_hat).to_dict() == {"a": -100, "b": 200, "c": -100}


@pytest.mark.parametrize(
    ("function", "inputs", "message"),
    [
        (reference.predict, ([1, None], 0, 1), "missing"),
        (reference.predict, ([1, 2], 0, np.nan), "b1 has missing"),
        (reference.residuals, ([1, 2], [1]), "lengths differ"),
        (reference.slope, ([0.1, 0.1, 0.1], [1, 2, 3]), "constant"),
        (reference.intercept, ([], [], 1), "empty"),
        (reference.design_matrix, (["Adelie"],), "only numbers"),
        (reference.fit_ols, ([[1, 2], [3, 5]], [1, 2]), "3 coefficients .* 2 rows"),
        (reference.fit_ols, ([1, 2, 3], [1, 2]), "lengths differ"),
        (reference.fit_ols, (pd.Series([1, 2]), pd.Series([1, 2], index=[1, 0])), "row labels"),
        (reference.predict_many, ([[1, 2]], [1, 2]), "an intercept, then a slope"),
        (
            reference.predict_many,
            (pd.DataFrame({"b": [1], "a": [2]}), pd.Series({"Intercept": 0, "a": 1, "b": 2})),
            "the slopes are for",
        ),
    ],
)
def test_bad_input_is_named(function, inputs, message):
    with pytest.raises(ValueError, match=message):
        function(*inputs)
