"""Working with the rows and columns of a table."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from course_utils.reference.arrays import Array, like, matrix, vector


def deviations(x: ArrayLike) -> Any:
    """Each value's distance from the mean, with its sign: x − x̄."""
    values = vector(x, "x")
    return like(x, values - values.mean())


def column_sds(X: ArrayLike) -> Array:
    """The sample standard deviation of each column: s = √(Σ(x − x̄)² / (n − 1))."""
    values = matrix(X, "X")
    if len(values) < 2:
        raise ValueError("a standard deviation needs at least two rows")
    return np.std(values, axis=0, ddof=1)


def z_scores(X: ArrayLike) -> Any:
    """Each value in sample standard deviations from its column's mean: (x − x̄) / s."""
    values = matrix(X, "X")
    if np.any(np.ptp(values, axis=0) == 0):
        raise ValueError("a column of X is constant, so its z-scores are undefined")
    return like(X, (values - values.mean(axis=0)) / column_sds(values))


def weighted_sums(X: ArrayLike, weights: ArrayLike) -> Any:
    """w₁x₁ + … + wₖxₖ for each row of X."""
    values, w = matrix(X, "X"), vector(weights, "weights")
    if len(w) != values.shape[1]:
        raise ValueError("weights must hold a number for each column of X")
    return like(X, values @ w)


def value_at_largest(table: pd.DataFrame, by: str, column: str) -> Any:
    """The value of `column` in the first row where `by` is largest."""
    return table[column].iloc[table[by].argmax()]


def with_column(table: pd.DataFrame, name: str, values: ArrayLike) -> pd.DataFrame:
    """A copy of `table` in which the column `name` holds `values`."""
    return table.assign(**{name: values})
