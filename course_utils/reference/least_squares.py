"""Fitting a linear model by least squares."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular

from course_utils.reference.arrays import (
    Array,
    column_names,
    like,
    matrix,
    named_coefficients,
    numbers,
    same_rows,
    vector,
    vectors,
)


def predict(x: ArrayLike, b0: float, b1: float) -> Any:
    """The height of a line at each x: ŷ = b₀ + b₁x."""
    return like(x, numbers(b0, "b0") + numbers(b1, "b1") * numbers(x, "x"))


def residuals(y: ArrayLike, y_hat: ArrayLike) -> Any:
    """y − ŷ: positive where the prediction is too low."""
    actual, predicted = vectors(y=y, y_hat=y_hat)
    return like(y, actual - predicted)


def slope(x: ArrayLike, y: ArrayLike) -> float:
    """The least-squares slope of y on x: Σ(x − x̄)(y − ȳ) / Σ(x − x̄)²."""
    x, y = vectors(x=x, y=y)
    if np.ptp(x) == 0:
        raise ValueError("x is constant, so the slope is undefined")
    dx, dy = x - x.mean(), y - y.mean()
    return float(np.sum(dx * dy) / np.sum(dx**2))


def intercept(x: ArrayLike, y: ArrayLike, b1: float) -> float:
    """The intercept that minimises the RSS among lines of slope b₁: ȳ − b₁x̄."""
    x, y = vectors(x=x, y=y)
    return float(y.mean() - numbers(b1, "b1") * x.mean())


def plot_fit(x: ArrayLike, y: ArrayLike, b0: float, b1: float, ax: Axes) -> None:
    """Draw the points, and the line ŷ = b₀ + b₁x across their range."""
    x, y = vectors(x=x, y=y)
    ends = np.array([x.min(), x.max()])
    ax.scatter(x, y)
    ax.plot(ends, predict(ends, b0, b1), color="black")
    ax.set(xlabel="Predictor", ylabel="Response")


def design_matrix(X: ArrayLike) -> Any:
    """The predictors behind a column of ones, which a DataFrame calls "Intercept"."""
    predictors = matrix(X, "X")
    design = np.column_stack([np.ones(len(predictors)), predictors])
    if (names := column_names(X)) is None:
        return design
    return pd.DataFrame(design, index=pd.DataFrame(X).index, columns=["Intercept", *names])


def scaled_qr(X: ArrayLike) -> tuple[Array, Array, Array]:
    """Q, R and column lengths such that the design matrix is Q @ R * lengths.

    Scaling the columns keeps R accurate when they differ greatly in size, and makes the test of
    rank independent of their units.
    """
    design = np.asarray(design_matrix(X))
    n, p = design.shape
    if n < p:
        raise ValueError(f"{p} coefficients cannot be fitted to {n} rows")
    lengths = np.linalg.norm(design, axis=0)
    Q, R = np.linalg.qr(design / np.where(lengths > 0, lengths, 1))
    if np.linalg.matrix_rank(R, tol=max(n, 100) * np.finfo(float).eps) < p:
        raise ValueError(
            "X is rank deficient: a column is constant or an exact combination of the others"
        )
    return Q, R, lengths


def fit_ols(X: ArrayLike, y: ArrayLike) -> Any:
    """The coefficients that minimise the RSS, intercept first. X has no column of ones.

    They come as a Series if X has labels, and as an array otherwise.
    """
    response = vector(y, "y")
    Q, R, lengths = scaled_qr(X)
    same_rows(X=X, y=y)
    return named_coefficients(X, solve_triangular(R, Q.T @ response) / lengths)


def predict_many(X: ArrayLike, coefficients: ArrayLike) -> Any:
    """ŷ = b₀ + b₁x₁ + … + bₖxₖ for each row of X, which has no column of ones."""
    design, b = np.asarray(design_matrix(X)), vector(coefficients, "coefficients")
    if len(b) != design.shape[1]:
        raise ValueError("coefficients must hold an intercept, then a slope for each column of X")
    labels = list(coefficients.index[1:]) if isinstance(coefficients, pd.Series) else []
    names = column_names(X)
    if names and any(isinstance(label, str) for label in labels) and labels != names:
        raise ValueError(f"the slopes are for {labels}, but the columns of X are {names}")
    return like(X, design @ b)


def predict_mass(train: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    """The body mass of `new` penguins, by least squares on flipper length and bill length.

    A row of `train` is left out only if it lacks one of those three measurements.
    """
    predictors, response = ["flipper_length_mm", "bill_length_mm"], "body_mass_g"
    measured = train.dropna(subset=[*predictors, response])
    return predict_many(new[predictors], fit_ols(measured[predictors], measured[response]))
