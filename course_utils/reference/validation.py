"""Cross-validation, and ridge regression with a penalty chosen by it.

`folds` gives each row's fold, numbered from 0, so that nothing here depends on chance.
"""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

from course_utils.reference.arrays import (
    Array,
    like,
    matrix,
    named_coefficients,
    same_rows,
    vector,
    vectors,
)
from course_utils.reference.fit import mse
from course_utils.reference.inference import leverage
from course_utils.reference.least_squares import design_matrix, fit_ols


def cv_predictions(X: ArrayLike, y: ArrayLike, folds: ArrayLike) -> Any:
    """Each row's prediction from a least-squares fit to the rows of all the other folds."""
    predictors, response = matrix(X, "X"), vector(y, "y")
    y_hat = np.empty_like(response)
    for test in _held_out(folds, X=X, y=y):
        y_hat[test] = _predict(predictors[~test], response[~test], predictors[test])
    return like(y, y_hat)


def cv_with_selection(X: ArrayLike, y: ArrayLike, folds: ArrayLike, count: int) -> Any:
    """As `cv_predictions`, on the `count` columns most correlated with y in each training set."""
    predictors, response = matrix(X, "X"), vector(y, "y")
    if not 1 <= count <= predictors.shape[1]:
        raise ValueError(f"count must be between 1 and {predictors.shape[1]}")
    y_hat = np.empty_like(response)
    for test in _held_out(folds, X=X, y=y):
        chosen = predictors[:, _by_correlation(predictors[~test], response[~test])[:count]]
        y_hat[test] = _predict(chosen[~test], response[~test], chosen[test])
    return like(y, y_hat)


def fold_errors(y: ArrayLike, y_hat: ArrayLike, folds: ArrayLike) -> Array:
    """The mean squared error in each fold, fold 0 first."""
    actual, predicted = vectors(y=y, y_hat=y_hat)
    tests = _held_out(folds, y=y, y_hat=y_hat)
    return np.array([mse(actual[test], predicted[test]) for test in tests])


def cv_summary(errors: ArrayLike) -> tuple[float, float]:
    """The mean of K folds' errors, and its standard error s / √K, where s² divides by K − 1.

    Folds share training rows, so their errors are dependent and the standard error is rough.
    """
    errors = vector(errors, "errors")
    if len(errors) < 2:
        raise ValueError("a standard error needs the errors of at least two folds")
    return float(errors.mean()), float(errors.std(ddof=1) / np.sqrt(len(errors)))


def one_se_rule(settings: ArrayLike, means: ArrayLike, standard_errors: ArrayLike) -> Any:
    """The first setting whose mean error is at most the lowest plus the lowest's standard error.

    `settings` runs from the simplest model to the most flexible.
    """
    error, se = vectors(means=means, standard_errors=standard_errors)
    same_rows(settings=settings, means=means)
    if se.min() < 0:
        raise ValueError("a standard error cannot be negative")
    best = error.argmin()
    return np.asarray(settings)[error <= error[best] + se[best]].item(0)


def leave_one_out_mse(X: ArrayLike, y: ArrayLike) -> float:
    """The mean of (e / (1 − h))², from the residuals e and leverages h of one least-squares fit."""
    e = vector(y, "y") - _predict(X, y, X)
    h = np.asarray(leverage(X))
    if h.max() > 1 - 1e-12:
        raise ValueError("a row has leverage 1, so the model cannot be fitted without it")
    return float(np.mean((e / (1 - h)) ** 2))


def standardise_fold(X: ArrayLike, folds: ArrayLike, fold: int) -> tuple[Any, Any]:
    """The rows outside `fold` and those in it, as (x − mean) / sd by the outside rows' columns.

    The standard deviation divides by the number of rows.
    """
    values, tests = matrix(X, "X"), _held_out(folds, X=X)
    if fold not in range(len(tests)):
        raise ValueError(f"fold must be between 0 and {len(tests) - 1}")
    test = tests[fold]
    train = values[~test]
    if not np.ptp(train, axis=0).all():
        raise ValueError("a column is constant in the training rows, so it cannot be standardised")
    Z = like(X, ((values - train.mean(axis=0)) / train.std(axis=0)).reshape(np.shape(X)))
    return Z[~test], Z[test]


def fit_ridge(X: ArrayLike, y: ArrayLike, penalty: float) -> Any:
    """The coefficients that minimise RSS + penalty × Σ slope², intercept first and unpenalised.

    X is used as given, so standardise it first. Any positive penalty copes with rank deficiency.
    """
    if not 0 <= penalty < np.inf:
        raise ValueError("penalty must be a finite number, at least 0")
    if penalty == 0:
        return fit_ols(X, y)
    predictors, response = matrix(X, "X"), vector(y, "y")
    same_rows(X=X, y=y)
    centre = predictors.mean(axis=0)
    # The SVD avoids forming XᵀX, which would square the condition number.
    U, d, Vt = np.linalg.svd(predictors - centre, full_matrices=False)
    slopes = Vt.T @ (d / (d**2 + penalty) * (U.T @ (response - response.mean())))
    return named_coefficients(X, np.r_[response.mean() - centre @ slopes, slopes])


def plot_ridge_path(penalties: ArrayLike, slopes: ArrayLike, ax: Axes) -> None:
    """Draw each column of `slopes` against the penalties, which go on a logarithmic axis."""
    across, up = vector(penalties, "penalties"), matrix(slopes, "slopes")
    same_rows(penalties=penalties, slopes=slopes)
    if across.min() <= 0:
        raise ValueError("penalties must be positive to go on a logarithmic axis")
    ax.plot(across, up)
    ax.set(xscale="log", xlabel="Penalty", ylabel="Slope")


def _held_out(folds: ArrayLike, **data: ArrayLike) -> list[NDArray[np.bool_]]:
    """A mask of each fold's rows, once `folds` is known to describe the rows of `data`."""
    labels = vector(folds, "folds")
    same_rows(**data, folds=folds)
    distinct = np.unique(labels)
    if len(distinct) < 2 or not np.array_equal(distinct, np.arange(len(distinct))):
        raise ValueError("folds must number two or more folds 0, 1, 2, ... with none empty")
    return [labels == fold for fold in distinct]


def _predict(X_train: ArrayLike, y_train: ArrayLike, X_new: ArrayLike) -> Array:
    return np.asarray(design_matrix(X_new) @ fit_ols(X_train, y_train))


def _by_correlation(X: Array, y: Array) -> NDArray[np.intp]:
    """Column positions, from the largest absolute correlation with y down. Ties go to the left."""
    if not (np.ptp(y) and np.ptp(X, axis=0).all()):
        raise ValueError("y or a column of X is constant in a training set, so has no correlation")
    centred = X - X.mean(axis=0)
    strength = np.abs(centred.T @ (y - y.mean())) / np.linalg.norm(centred, axis=0)
    return np.argsort(-strength, kind="stable")
