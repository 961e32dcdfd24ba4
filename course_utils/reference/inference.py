"""How sure a fit is: standard errors, tests and intervals, and checks on what they assume."""

from typing import Any

import numpy as np
import pandas as pd
import scipy  # It imports `stats`, which is slow, only when that is used.
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular

from course_utils.reference.arrays import (
    Array,
    categories,
    column_names,
    like,
    matrix,
    vector,
    vectors,
)
from course_utils.reference.fit import residual_df, rss
from course_utils.reference.least_squares import design_matrix, fit_ols, scaled_qr


def dummy_code(groups: Any, baseline: str) -> pd.DataFrame:
    """A column of 0s and 1s for each group but the baseline, named after it, in sorted order."""
    labels = categories(groups, "groups")
    if baseline not in (names := set(labels)):
        raise ValueError(f"the baseline {baseline!r} is not one of the groups")
    columns = {name: labels == name for name in sorted(names - {baseline})}
    return pd.DataFrame(columns, index=labels.index).astype(int)


def slope_standard_error(x: ArrayLike, e: ArrayLike, k: int) -> float:
    """σ̂ / √Σ(x − x̄)², from the residuals of k predictors' fit.

    If k > 1, x must be what is left of its predictor after a regression on the others.
    """
    x, e = vectors(x=x, e=e)
    if np.ptp(x) == 0:
        raise ValueError("x is constant, so the slope is undefined")
    sigma = np.sqrt(np.sum(e**2) / residual_df(len(e), k))
    return float(sigma / np.sqrt(np.sum((x - x.mean()) ** 2)))


def unscaled_covariance(X: ArrayLike) -> Array:
    """(DᵀD)⁻¹ for the design matrix D. Times σ², it is the coefficients' covariance matrix."""
    root = _inverse_root(X)
    return root @ root.T


def standard_errors(X: ArrayLike, y: ArrayLike) -> Any:
    """σ̂ √diag((DᵀD)⁻¹) for the design matrix D: intercept first, labelled as by `fit_ols`."""
    coefficients, sigma, _ = _fit(X, y)
    return like(coefficients, sigma * np.linalg.norm(_inverse_root(X), axis=1))


def p_values(coefficients: ArrayLike, se: ArrayLike, df: int) -> Any:
    """The two-sided p-value of each t = coefficient / se, on `df` degrees of freedom."""
    estimates, errors = _estimates(coefficients, se)
    return like(coefficients, 2 * scipy.stats.t.sf(np.abs(estimates / errors), _positive(df)))


def coefficient_p_values(X: ArrayLike, y: ArrayLike) -> Any:
    """The two-sided p-value of each coefficient: intercept first, labelled as by `fit_ols`."""
    coefficients, sigma, df = _fit(X, y)
    # What is left of an exact fit is rounding error, and a t statistic from that means nothing.
    if sigma <= 1e-13 * np.abs(vector(y, "y")).max():
        raise ValueError("y is constant or fitted exactly, so there is no noise to test against")
    return p_values(coefficients, standard_errors(X, y), df)


def confidence_intervals(coefficients: ArrayLike, se: ArrayLike, df: int, level: float) -> Any:
    """coefficient ± t* × se, as a row of (lower, upper) for each coefficient."""
    estimates, errors = _estimates(coefficients, se)
    margins = _critical_t(level, df) * errors
    limits = np.column_stack([estimates - margins, estimates + margins])
    if isinstance(coefficients, pd.Series):
        return pd.DataFrame(limits, index=coefficients.index, columns=["lower", "upper"])
    return limits


def prediction_interval(
    X: ArrayLike, y: ArrayLike, x_new: ArrayLike, level: float
) -> tuple[float, float]:
    """Limits for one new response at the k values `x_new`: ŷ ± t* √(σ̂² + SE(ŷ)²)."""
    coefficients, sigma, df = _fit(X, y)
    row = np.append(1, vector(x_new, "x_new"))
    names = column_names(X)
    mislabelled = names and isinstance(x_new, pd.Series) and list(map(str, x_new.index)) != names
    if len(row) != len(coefficients) or mislabelled:
        raise ValueError("x_new must have one value for each column of X, in the same order")
    y_hat = row @ coefficients
    se_mean = sigma * np.linalg.norm(row @ _inverse_root(X))
    margin = _critical_t(level, df) * np.hypot(sigma, se_mean)
    return float(y_hat - margin), float(y_hat + margin)


def leverage(X: ArrayLike) -> Any:
    """The diagonal of the hat matrix D (DᵀD)⁻¹ Dᵀ, where D is X behind a column of ones."""
    Q, _, _ = scaled_qr(X)
    return like(X, np.sum(Q**2, axis=1))


def cooks_distance(e: ArrayLike, h: ArrayLike, k: int) -> Any:
    """e² / ((k + 1) σ̂²) × h / (1 − h)², from the residuals and leverages of k predictors' fit."""
    residuals, leverages = vectors(e=e, h=h)
    if not residuals.any():
        raise ValueError("every residual is zero, so Cook's distance is undefined")
    if leverages.min() < 0 or leverages.max() > 1 - 1e-12:
        raise ValueError("each leverage must be at least 0 and below 1")
    noise = np.sum(residuals**2) / residual_df(len(residuals), k)
    return like(e, residuals**2 / ((k + 1) * noise) * leverages / (1 - leverages) ** 2)


def plot_qq(e: ArrayLike, ax: Axes) -> None:
    """Draw the i-th smallest of n residuals against the normal quantile of (i − 0.5) / n."""
    ordered = np.sort(vector(e, "e"))
    n = len(ordered)
    ax.scatter(scipy.stats.norm.ppf((np.arange(1, n + 1) - 0.5) / n), ordered)
    ax.set(xlabel="Normal quantile", ylabel="Residual")


def _fit(X: ArrayLike, y: ArrayLike) -> tuple[Any, float, int]:
    """The coefficients, σ̂ and the residual degrees of freedom."""
    coefficients = fit_ols(X, y)
    df = residual_df(*matrix(X, "X").shape)
    y_hat = np.asarray(design_matrix(X)) @ np.asarray(coefficients)
    return coefficients, float(np.sqrt(rss(y, y_hat) / df)), df


def _inverse_root(X: ArrayLike) -> Array:
    """W such that W Wᵀ = (DᵀD)⁻¹. Forming DᵀD itself would lose twice as many digits."""
    _, R, lengths = scaled_qr(X)
    return np.asarray(solve_triangular(R, np.eye(len(R))) / lengths[:, None])


def _estimates(coefficients: ArrayLike, se: ArrayLike) -> tuple[Array, Array]:
    estimates, errors = vectors(coefficients=coefficients, se=se)
    if errors.min() <= 0:
        raise ValueError("standard errors must be positive")
    return estimates, errors


def _critical_t(level: float, df: int) -> float:
    """t*, such that the share `level` of the t distribution lies between −t* and t*."""
    if not 0 < level < 1:
        raise ValueError("level must be between 0 and 1, such as 0.95")
    return float(scipy.stats.t.isf((1 - level) / 2, _positive(df)))


def _positive(df: int) -> int:
    if not df > 0:
        raise ValueError("df must be positive")
    return df
