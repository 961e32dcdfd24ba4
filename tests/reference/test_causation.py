import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st

from course_utils import reference

generators = st.integers(0, 10**6).map(np.random.default_rng)


def related_columns(rng):
    return pd.DataFrame(rng.normal(size=(30, 4)) + rng.normal(size=(30, 1)), columns=[*"xmzy"])


def slopes(formula, data):
    return smf.ols(formula, data).fit().params


@given(generators, st.sampled_from([[], ["z"], ["z", "m"]]))
def test_adjusted_effect_matches_statsmodels(rng, controls):
    data = related_columns(rng)
    fit = smf.ols("y ~ " + " + ".join([*controls, "x"]), data).fit()
    expected = fit.params["x"], *fit.conf_int().loc["x"]
    assert reference.adjusted_effect(data, "x", "y", controls) == pytest.approx(expected)


@given(generators)
def test_the_bias_is_the_gap_between_the_short_and_long_fits(rng):
    data = related_columns(rng)
    short, long = slopes("y ~ x", data), slopes("y ~ x + z", data)
    expected = long["z"], slopes("z ~ x", data)["x"], short["x"] - long["x"]
    assert reference.omitted_variable_bias(data, "x", "y", "z") == pytest.approx(expected)


@given(generators)
def test_the_indirect_effect_is_the_product_along_its_path(rng):
    data = related_columns(rng)
    long = slopes("y ~ x + m + z", data)
    expected = long["x"], slopes("m ~ x + z", data)["x"] * long["m"]
    assert reference.split_effect(data, "x", "m", "y", ["z"]) == pytest.approx(expected)


@given(generators)
def test_an_experiment_sees_one_outcome_in_each_row(rng):
    data = related_columns(rng).assign(x=rng.permutation(30) % 2)
    expected = slopes("y ~ x", data)["x"], slopes("y ~ x + z", data)["x"]
    y_without, y_with = data["y"].mask(data["x"] == 1, 99), data["y"].mask(data["x"] == 0, -99)
    estimates = reference.run_experiment(y_without, y_with, data["z"], data["x"])
    assert estimates == pytest.approx(expected)


@given(generators)
def test_drop_or_fill_ignores_gaps_in_unused_columns(rng):
    data = related_columns(rng)
    data.loc[:7, "z"] = data.loc[20:, "m"] = np.nan
    expected = slopes("y ~ x + z", data)["x"], slopes("y ~ x + z", data.fillna(data.mean()))["x"]
    assert reference.drop_or_fill(data, "x", "y", "z") == pytest.approx(expected)


@pytest.mark.parametrize(("controls", "cause"), [(["w"], "no column 'w'"), (["y"], "one role")])
def test_a_control_must_be_another_column(controls, cause):
    with pytest.raises(ValueError, match=cause):
        reference.adjusted_effect(related_columns(np.random.default_rng(0)), "x", "y", controls)


@pytest.mark.parametrize("treated", [[1, 1, 1, 1], [0, 1, 2, 1]])
def test_an_experiment_needs_two_groups(treated):
    with pytest.raises(ValueError, match="0s and 1s"):
        reference.run_experiment([1, 2, 3, 4], [2, 3, 4, 6], [1, 3, 2, 5], treated)
