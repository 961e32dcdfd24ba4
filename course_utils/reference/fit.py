"""How well predictions fit a response."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from course_utils.reference.arrays import vector, vectors
from course_utils.reference.least_squares import design_matrix, fit_ols


def rss(y: ArrayLike, y_hat: ArrayLike) -> float:
    """The residual sum of squares: Σ(y − ŷ)²."""
    y, y_hat = vectors(y=y, y_hat=y_hat)
    return float(np.sum((y - y_hat) ** 2))


def tss(y: ArrayLike) -> float:
    """The total sum of squares: Σ(y − ȳ)²."""
    y = vector(y, "y")
    return float(np.sum((y - y.mean()) ** 2))


def mss(y: ArrayLike, y_hat: ArrayLike) -> float:
    """The model sum of squares: Σ(ŷ − ȳ)².

    It equals TSS − RSS for the fitted values of least squares with an intercept, but not for
    predictions in general.
    """
    y, y_hat = vectors(y=y, y_hat=y_hat)
    return float(np.sum((y_hat - y.mean()) ** 2))


def mse(y: ArrayLike, y_hat: ArrayLike) -> float:
    """The mean squared error: RSS / n."""
    return rss(y, y_hat) / np.size(y)


def rmse(y: ArrayLike, y_hat: ArrayLike) -> float:
    """The root mean squared error, in the units of y."""
    return float(np.sqrt(mse(y, y_hat)))


def residual_df(n: int, k: int) -> int:
    """The degrees of freedom that k predictors and an intercept leave: n − k − 1."""
    if k < 0 or n - k - 1 < 1:
        raise ValueError(f"{n} rows and {k} predictors leave no residual degrees of freedom")
    return n - k - 1


def residual_standard_error(y: ArrayLike, y_hat: ArrayLike, k: int) -> float:
    """σ̂ for a fit with k predictors and an intercept: √(RSS / (n − k − 1))."""
    return float(np.sqrt(rss(y, y_hat) / residual_df(np.size(y), k)))


def r_squared(y: ArrayLike, y_hat: ArrayLike) -> float:
    """1 − RSS / TSS. It is negative for predictions that are worse than the mean of y."""
    if np.ptp(vector(y, "y")) == 0:
        raise ValueError("y is constant, so R² is undefined")
    return 1 - rss(y, y_hat) / tss(y)


def adjusted_r_squared(y: ArrayLike, y_hat: ArrayLike, k: int) -> float:
    """R² after a charge for each of k predictors: 1 − (RSS / (n − k − 1)) / (TSS / (n − 1))."""
    n = np.size(y)
    return 1 - (1 - r_squared(y, y_hat)) * (n - 1) / residual_df(n, k)


def f_statistic(y: ArrayLike, y_hat: ArrayLike, k: int) -> float:
    """F for the hypothesis that all k slopes are zero: (R² / k) / ((1 − R²) / (n − k − 1)).

    y_hat holds the fitted values of least squares with an intercept. A perfect fit gives infinity.
    """
    if k < 1:
        raise ValueError("the F statistic needs at least one predictor")
    explained, df = r_squared(y, y_hat), residual_df(np.size(y), k)
    return np.inf if explained == 1 else (explained / k) / ((1 - explained) / df)


def fit_statistics(X: ArrayLike, y: ArrayLike) -> dict[str, float]:
    """Measures of how well least squares, with an intercept, fits y. X has no column of ones."""
    coefficients = np.asarray(fit_ols(X, y))
    y_hat = np.asarray(design_matrix(X)) @ coefficients
    return {
        "rss": rss(y, y_hat),
        "mss": mss(y, y_hat),
        "rmse": rmse(y, y_hat),
        "sigma_hat": residual_standard_error(y, y_hat, k=len(coefficients) - 1),
        "r_squared": r_squared(y, y_hat),
    }


def plot_residuals(y: ArrayLike, y_hat: ArrayLike, ax: Axes) -> None:
    """Draw the residuals y − ŷ against the fitted values, with a line at zero."""
    y, y_hat = vectors(y=y, y_hat=y_hat)
    ax.scatter(y_hat, y - y_hat)
    ax.axhline(0, color="grey")
    ax.set(xlabel="Fitted value", ylabel="Residual")
