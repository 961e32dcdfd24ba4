import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import (
    GridSearchCV,
    PredefinedSplit,
    cross_val_predict,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from course_utils import reference
from course_utils.exercises.inputs import linear_data
from course_utils.lab import load

generators = st.integers(0, 10**6).map(np.random.default_rng)

X, Y, FOLDS = [0, 1, 2, 3], [2, 2, 6, 4], [0, 1, 0, 1]


def test_leave_one_out_matches_r_by_the_shortcut_and_by_refitting():
    cars = load("auto_mpg")
    X, y = cars[["displacement", "horsepower", "weight", "acceleration"]], cars["mpg"]
    from_r = pytest.approx(18.3395860772, abs=1e-10)
    assert reference.leave_one_out_mse(X, y) == from_r
    assert reference.mse(y, reference.cv_predictions(X, y, range(len(y)))) == from_r


def test_the_lessons_worked_examples():
    y_hat = reference.cv_predictions(X, Y, FOLDS)
    assert y_hat == pytest.approx([1, 4, 3, 8])
    assert reference.fold_errors(Y, y_hat, FOLDS) == pytest.approx([5, 10])
    assert reference.cv_summary([5, 10]) == pytest.approx((7.5, 2.5))
    assert reference.one_se_rule([1, 2, 3, 4], [30, 21, 20, 23], [4, 3, 2, 3]) == 2
    train, test = reference.standardise_fold([10, 25, 30, 50], FOLDS, 1)
    assert (list(train), list(test)) == ([-1, 1], [0.5, 3])
    assert reference.fit_ridge([1, 2, 3], [2, 5, 8], 1) == pytest.approx([1, 2])


@given(generators)
def test_leave_one_out_predictions_match_statsmodels(rng):
    X, y = linear_data(rng, 12, 3)
    deleted = sm.OLS(y, sm.add_constant(X)).fit().get_influence().resid_press
    assert y - reference.cv_predictions(X, y, rng.permutation(12)) == pytest.approx(deleted)


@given(generators, st.sampled_from([0, 0.01, 1, 1000]))
def test_ridge_matches_statsmodels(rng, penalty):
    X, y = linear_data(rng, 15, 3)
    weights = np.r_[0, np.full(3, penalty / 15)]
    fit = sm.OLS(y, sm.add_constant(X)).fit_regularized(alpha=weights, L1_wt=0)
    assert reference.fit_ridge(X, y, penalty) == pytest.approx(fit.params, abs=1e-7)


@given(generators)
def test_the_folds_errors_and_their_summary_match_scikit_learn(rng):
    (X, y), folds = linear_data(rng, 17, 2), rng.permutation(17) % 3
    scores = cross_val_score(
        LinearRegression(), X, y, cv=PredefinedSplit(folds), scoring="neg_mean_squared_error"
    )
    errors = reference.fold_errors(y, reference.cv_predictions(X, y, folds), folds)
    assert errors == pytest.approx(-scores)
    assert reference.cv_summary(errors) == pytest.approx((-scores.mean(), stats.sem(scores)))


@given(generators)
def test_the_one_standard_error_rule_agrees_with_a_grid_search(rng):
    X, y = linear_data(rng, 12, 2)
    penalties = np.logspace(3, -1, 3)
    search = GridSearchCV(Ridge(), {"alpha": penalties}, scoring="neg_mean_squared_error", cv=2)
    results = search.fit(X, y).cv_results_
    # With two folds, the standard error equals the standard deviation that divides by K.
    means, errors = -results["mean_test_score"], results["std_test_score"]
    assert reference.one_se_rule(penalties, means, 0 * errors) == search.best_params_["alpha"]

    chosen = reference.one_se_rule(penalties, means, errors)
    limit = errors[search.best_index_] - search.best_score_
    assert means[penalties == chosen] <= limit
    assert (means[penalties > chosen] > limit).all()


@given(generators)
def test_the_leave_one_out_error_matches_statsmodels(rng):
    X, y = linear_data(rng, 12, 3)
    press = sm.OLS(y, sm.add_constant(X)).fit().get_influence().ess_press
    assert reference.leave_one_out_mse(X, y) == pytest.approx(press / 12)


@given(generators)
def test_selection_inside_the_folds_matches_scikit_learn(rng):
    X, y, folds = rng.normal(size=(20, 30)), rng.normal(size=20), rng.permutation(20) % 2
    model = make_pipeline(SelectKBest(f_regression, k=3), LinearRegression())
    y_hat = cross_val_predict(model, X, y, cv=PredefinedSplit(folds))
    assert reference.cv_with_selection(X, y, folds, 3) == pytest.approx(y_hat)


@given(generators)
def test_standardising_a_fold_matches_scikit_learn(rng):
    X, folds = rng.normal(5, 3, (12, 2)), rng.permutation(12) % 3
    Z = StandardScaler().fit(X[folds != 1]).transform(X)
    train, test = reference.standardise_fold(X, folds, 1)
    assert train == pytest.approx(Z[folds != 1])
    assert test == pytest.approx(Z[folds == 1])


@given(generators)
def test_the_tuned_pipeline_matches_leaving_each_row_out_in_turn(rng):
    (X, y), penalties = linear_data(rng, 10, 2), [0.01, 1, 100]
    Z = stats.zscore(np.column_stack([X, X**2, X.prod(axis=1)]))

    def miss(row, penalty):
        b = reference.fit_ridge(np.delete(Z, row, axis=0), np.delete(y, row), penalty)
        return y[row] - b[0] - Z[row] @ b[1:]

    best = min(penalties, key=lambda penalty: sum(miss(row, penalty) ** 2 for row in range(10)))
    y_hat = reference.predict_many(Z, reference.fit_ridge(Z, y, best))
    assert reference.tuned_ridge(X, y, penalties).predict(X) == pytest.approx(y_hat)


@given(generators, st.sampled_from([5, 50, 500]))
def test_the_lasso_matches_statsmodels(rng, penalty):
    X, y = linear_data(rng, 20, 3)
    model = sm.OLS(y - y.mean(), stats.zscore(X))
    # Each restart lets statsmodels reconsider a slope that it has set to zero.
    fit = model.fit_regularized(alpha=penalty / 40, L1_wt=1)
    for _ in range(2):
        fit = model.fit_regularized(alpha=penalty / 40, L1_wt=1, start_params=fit.params)
    y_hat = reference.lasso_pipeline(X, y, penalty).predict(X)
    assert y_hat == pytest.approx(y.mean() + fit.fittedvalues, abs=1e-3)


def test_ridge_shares_a_slope_between_identical_columns():
    assert reference.fit_ridge([[1, 1], [2, 2], [3, 3]], [2, 5, 8], 2) == pytest.approx([1, 1, 1])


@given(generators)
def test_a_folds_responses_have_no_say_in_its_predictions(rng):
    X, y, folds = rng.normal(size=(20, 30)), rng.normal(size=20), rng.permutation(20) % 4
    altered = np.where(folds == 0, 100 * X[:, 0], y)
    before, after = (reference.cv_with_selection(X, each, folds, 2) for each in (y, altered))
    assert after[folds == 0] == pytest.approx(before[folds == 0])


def test_a_strong_negative_correlation_is_selected_before_a_weak_positive_one():
    x, weak = np.arange(8), [1, 0, 0, 1, 1, 0, 0, 0]
    y_hat = reference.cv_with_selection(np.column_stack([weak, x]), -x, FOLDS * 2, 1)
    assert y_hat == pytest.approx(-x)


def test_a_model_exactly_at_the_limit_is_chosen():
    assert reference.one_se_rule(["line", "curve"], [12, 10], [0, 2]) == "line"


def test_labels_are_kept():
    table = pd.DataFrame({"x": X, "y": Y}, index=list("abcd"))
    x, y = table[["x"]], table["y"]
    assert reference.cv_predictions(x, y, FOLDS)["d"] == pytest.approx(8)
    assert reference.cv_with_selection(x, y, FOLDS, 1)["d"] == pytest.approx(8)
    assert reference.standardise_fold(x, FOLDS, 1)[1]["x"].to_dict() == {"b": 0, "d": 2}
    assert list(reference.fit_ridge(x, y, 1).index) == ["Intercept", "x"]


@pytest.mark.parametrize(
    ("function", "inputs", "message"),
    [
        (reference.cv_predictions, (X, Y, [0, 1]), "lengths differ"),
        (reference.cv_predictions, (X, Y, [0, 0, 0, 0]), "two or more folds"),
        (reference.cv_predictions, (X, Y, [1, 2, 1, 2]), "none empty"),
        (reference.cv_predictions, ([0, 1, 0, 3], Y, FOLDS), "rank deficient"),
        (reference.cv_with_selection, (X, Y, FOLDS, 2), "between 1 and 1"),
        (reference.cv_with_selection, (X, [5, 5, 5, 5], FOLDS, 1), "constant"),
        (reference.fold_errors, (Y, [1, 2, 3, None], FOLDS), "missing"),
        (reference.cv_summary, ([5],), "at least two"),
        (reference.one_se_rule, ([1], [3, 2], [1, 1]), "lengths differ"),
        (reference.one_se_rule, ([1, 2], [3, 2], [1, -1]), "negative"),
        (reference.leave_one_out_mse, ([0, 0, 0, 1], Y), "leverage 1"),
        (reference.standardise_fold, (X, FOLDS, 2), "between 0 and 1"),
        (reference.standardise_fold, ([7, 1, 7, 3], FOLDS, 1), "constant"),
        (reference.fit_ridge, (X, Y, -1), "at least 0"),
        (reference.fit_ridge, (X, Y, np.nan), "finite"),
        (reference.lasso_pipeline, (X, Y, 0), "positive"),
        (reference.tuned_ridge, (X, Y[:3], [1]), "lengths differ"),
        (reference.plot_ridge_path, ([0, 1], [2, 1], None), "positive"),
    ],
)
def test_bad_input_is_named(function, inputs, message):
    with pytest.raises(ValueError, match=message):
        function(*inputs)
