"""How well predictions fit a response."""

import numpy as np
from numpy.typing import ArrayLike

from course_utils.reference.arrays import vector, vectors

__all__ = ["adjusted_r_squared", "mse", "r_squared", "residual_df", "rmse", "rss", "tss"]


def rss(y: ArrayLike, y_hat: ArrayLike) -> float:
    """The residual sum of squares: Σ(y − ŷ)²."""
    y, y_hat = vectors(y=y, y_hat=y_hat)
    return float(np.sum((y - y_hat) ** 2))


def tss(y: ArrayLike) -> float:
    """The total sum of squares: Σ(y − ȳ)²."""
    y = vector(y, "y")
    return float(np.sum((y - y.mean()) ** 2))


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


def r_squared(y: ArrayLike, y_hat: ArrayLike) -> float:
    """1 − RSS / TSS. It is negative for predictions that are worse than the mean of y."""
    if np.ptp(vector(y, "y")) == 0:
        raise ValueError("y is constant, so R² is undefined")
    return 1 - rss(y, y_hat) / tss(y)


def adjusted_r_squared(y: ArrayLike, y_hat: ArrayLike, k: int) -> float:
    """R² after a charge for each of k predictors: 1 − (RSS / (n − k − 1)) / (TSS / (n − 1))."""
    n = np.size(y)
    return 1 - (1 - r_squared(y, y_hat)) * (n - 1) / residual_df(n, k)
