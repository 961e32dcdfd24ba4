"""Choosing columns to log, fitting with them, and reading the result on the original scale."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from course_utils.reference.arrays import Array, like, numbers, vector, vectors
from course_utils.reference.fit import r_squared
from course_utils.reference.least_squares import scaled_qr


def _column(table: pd.DataFrame, name: str) -> Array:
    if name not in table:
        raise ValueError(f"data has no column called {name!r}")
    return vector(table[name], name)


def _log(values: Array, name: str) -> Array:
    if values.min() <= 0:
        raise ValueError(f"{name} has zero or negative values, which have no logarithm")
    return np.log(values)


def fit_formula(data: Any, response: str, predictors: Sequence[str]) -> Any:
    """The statsmodels fit of `response ~ first + second + ...`, which name numeric columns.

    Missing values and rank deficiency, which statsmodels would let pass, are errors.
    """
    import statsmodels.formula.api as smf  # Slow to import, and needed only here.

    table = pd.DataFrame(data)
    if not len(predictors):
        raise ValueError("name at least one predictor")
    if np.ptp(_column(table, response)) == 0:
        raise ValueError(f"{response} is constant, so there is nothing to predict")
    scaled_qr(np.column_stack([_column(table, name) for name in predictors]))  # Checks the rank.
    for name in [response, *predictors]:
        if not str(name).isidentifier():
            raise ValueError(f"a formula cannot name the column {name!r}; rename it")
    return smf.ols(f"{response} ~ {' + '.join(predictors)}", data=table).fit()


def skewness(x: ArrayLike) -> float:
    """The mean of z³, where z = (x − x̄) / s and s divides by n. A long right tail is positive."""
    x = vector(x, "x")
    if np.ptp(x) == 0:
        raise ValueError("x is constant, so its skewness is undefined")
    return float(np.mean(((x - x.mean()) / x.std()) ** 3))


def log_candidates(data: Any, threshold: float) -> set[str]:
    """The columns that are wholly positive and have a skewness above `threshold`.

    A constant column is never a candidate.
    """
    table = pd.DataFrame(data)
    columns = {name: _column(table, name) for name in table}
    return {name for name, x in columns.items() if 0 < min(x) < max(x) and skewness(x) > threshold}


def log_columns(data: Any, columns: Sequence[str]) -> pd.DataFrame:
    """A copy of `data` with the natural log of each of `columns` added as `log_<name>`."""
    table = pd.DataFrame(data)
    return table.assign(**{f"log_{name}": _log(_column(table, name), name) for name in columns})


def doubling_effect(beta: ArrayLike) -> Any:
    """The change in ŷ when x doubles, where `beta` is the coefficient of ln x: β ln 2."""
    return like(beta, numbers(beta, "beta") * np.log(2))


def percent_effect(beta: ArrayLike, change: float) -> Any:
    """The percentage change in ŷ when a term in a model of ln y rises by Δ: 100(exp(βΔ) − 1)."""
    return like(beta, 100 * np.expm1(numbers(beta, "beta") * numbers(change, "change")))


def smearing_factor(log_residuals: ArrayLike) -> float:
    """Duan's factor, the mean of exp(residual), which turns exp(fitted ln y) into a mean of y."""
    return float(np.mean(np.exp(vector(log_residuals, "log_residuals"))))


def original_scale_r_squared(y: ArrayLike, log_y_hat: ArrayLike, factor: float) -> float:
    """1 − RSS / TSS in the units of y, for the predictions ŷ = factor × exp(log_y_hat)."""
    y, log_y_hat = vectors(y=y, log_y_hat=log_y_hat)
    if not 0 < factor < np.inf:
        raise ValueError("factor must be a positive number")
    return r_squared(y, factor * np.exp(log_y_hat))


def plot_before_and_after(x: ArrayLike, y: ArrayLike, left: Axes, right: Axes) -> None:
    """Draw y against x on `left`, and against the natural log of x on `right`."""
    x, y = vectors(x=x, y=y)
    for ax, values, label in [(left, x, "x"), (right, _log(x, "x"), "ln x")]:
        ax.scatter(values, y)
        ax.set(xlabel=label, ylabel="y")
