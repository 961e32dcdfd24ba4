import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.weightstats import DescrStatsW

from course_utils import reference

generators = st.integers(0, 10**6).map(np.random.default_rng)


@given(generators)
def test_deviations_are_the_residuals_of_the_mean_only_model(rng):
    x = rng.normal(50, 5, 8)
    assert reference.deviations(x) == pytest.approx(sm.OLS(x, np.ones(8)).fit().resid)


@given(generators)
def test_spreads_and_z_scores_match_statsmodels(rng):
    X = rng.normal([1, 20, 300], [1, 5, 40], (8, 3))
    described = DescrStatsW(X, ddof=1)
    assert reference.column_sds(X) == pytest.approx(described.std)
    assert reference.z_scores(X) == pytest.approx(described.demeaned / described.std)


@given(generators)
def test_weighted_sums_are_predictions_without_an_intercept(rng):
    X = rng.normal(size=(8, 3))
    fit = sm.OLS(rng.normal(size=8), X).fit()
    assert reference.weighted_sums(X, fit.params) == pytest.approx(fit.fittedvalues)


def test_the_largest_row_is_found_even_if_labels_repeat():
    table = pd.DataFrame({"mass": [3, 9, 5], "name": list("abc")}, index=[1, 0, 0])
    assert reference.value_at_largest(table, "mass", "name") == "b"


def test_a_column_is_added_to_a_copy():
    table = pd.DataFrame({"mass": [3, 9]}, index=[1, 0])
    assert reference.with_column(table, "age", [4, 7]).loc[0].to_dict() == {"mass": 9, "age": 7}
    assert list(table) == ["mass"]


@pytest.mark.parametrize(
    ("function", "inputs", "message"),
    [
        (reference.column_sds, ([[1, 2]],), "at least two rows"),
        (reference.z_scores, ([[1, 0.1], [2, 0.1], [3, 0.1]],), "constant"),
        (reference.weighted_sums, ([[1, 2]], [1]), "each column"),
    ],
)
def test_bad_input_is_named(function, inputs, message):
    with pytest.raises(ValueError, match=message):
        function(*inputs)
