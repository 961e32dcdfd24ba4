import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from course_utils import reference
from course_utils.exercises.inputs import linear_data

FOUR_X, FOUR_Y = [1, 2, 3, 4], [1, 3, 2, 4]


def table(seed):
    rng = np.random.default_rng(seed)
    X, y = linear_data(rng, 18, 2)
    groups = rng.permutation(list("abc") * 6)
    return pd.DataFrame({"x": X[:, 0], "z": X[:, 1], "y": y, "group": groups})


tables = st.integers(0, 10**6).map(table)


@given(tables)
def test_group_slopes_match_statsmodels(data):
    fit = smf.ols("y ~ group + group:x", data).fit()
    expected = {name: fit.params[f"group[{name}]:x"] for name in "abc"}
    assert reference.group_slopes(data.x, data.y, data.group).to_dict() == approx(expected)


@given(tables, st.floats(-10, 30))
def test_the_gap_matches_a_contrast_in_the_uncentred_model(data, x0):
    dummy = (data.group == "a").astype(int)
    gap = smf.ols("y ~ dummy * x", data.assign(dummy=dummy)).fit().t_test([0, 1, 0, x0])
    assert reference.gap_at(data.x, data.y, dummy, x0) == approx((gap.effect.item(), gap.sd.item()))


@given(tables, st.floats(-10, 30))
def test_a_slope_is_the_change_in_statsmodels_prediction(data, z):
    y_hat = smf.ols("y ~ x * z", data).fit().predict(pd.DataFrame({"x": [5, 6], "z": z}))
    assert reference.slope_at(data.x, data.y, data.z, [z]) == approx([y_hat[1] - y_hat[0]])


@given(tables)
def test_the_f_test_matches_statsmodels(data):
    small, large = smf.ols("y ~ x", data).fit(), smf.ols("y ~ x * group", data).fit()
    test = reference.nested_f_test(small.ssr, small.df_resid, large.ssr, large.df_resid)
    assert test == approx(large.compare_f_test(small)[:2])


@given(tables)
def test_robust_and_weighted_fits_match_statsmodels(data):
    design, sd = sm.add_constant(data.x), 1 + data.z.abs()
    robust = sm.OLS(data.y, design).fit(cov_type="HC3")
    assert reference.robust_standard_error(data.x, robust.resid) == approx(robust.bse["x"])
    weighted = sm.WLS(data.y, design, weights=1 / sd**2).fit()
    assert reference.weighted_slope(data.x, data.y, sd) == approx(weighted.params["x"])


def test_the_lessons_worked_examples():
    assert reference.nested_f_test(100, 22, 60, 20) == approx((6.67, 0.006), rel=0.01)
    e = [-0.3, 0.9, -0.9, 0.3]
    assert reference.robust_standard_error(FOUR_X, e) == approx(0.462, abs=5e-4)


@pytest.mark.parametrize(
    ("function", "inputs", "message"),
    [
        (reference.group_slopes, (FOUR_X, FOUR_Y, ["a", "a", "a", None]), "missing"),
        (reference.group_slopes, (FOUR_X, FOUR_Y, ["a", "a"]), "lengths differ"),
        (reference.gap_at, (FOUR_X, FOUR_Y, [1, 2, 1, 2], 0), "0s and 1s"),
        (reference.nested_f_test, (100, 20, 60, 22), "more degrees of freedom"),
        (reference.nested_f_test, (60, 22, 100, 20), "at most"),
        (reference.robust_standard_error, ([1, 1, 2], [1, -1, 0]), "one row alone"),
        (reference.weighted_slope, (FOUR_X, FOUR_Y, [1, 1, 0, 1]), "positive"),
        (reference.weighted_slope, ([2, 2, 2, 2], FOUR_Y, FOUR_X), "constant"),
    ],
)
def test_bad_input_is_named(function, inputs, message):
    with pytest.raises(ValueError, match=message):
        function(*inputs)
