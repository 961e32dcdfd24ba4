"""Finding predictors that overlap, and choosing among them.

Functions that return columns give their names, or their positions if X has no labels.
"""

from collections.abc import Hashable
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from course_utils.reference.arrays import (
    Array,
    column_names,
    matrix,
    numbers,
    same_columns,
    same_rows,
    vector,
)
from course_utils.reference.fit import adjusted_r_squared, r_squared, rmse
from course_utils.reference.inference import coefficient_p_values
from course_utils.reference.least_squares import design_matrix, fit_ols, scaled_qr


def train_test_rmse(
    X_train: ArrayLike, y_train: ArrayLike, X_test: ArrayLike, y_test: ArrayLike
) -> tuple[float, float]:
    """The RMSE of one fit to the training set: on that set, then on the test set."""
    train, test = matrix(X_train, "X_train"), matrix(X_test, "X_test")
    same_columns(X_train=X_train, X_test=X_test)
    same_rows(X_test=X_test, y_test=y_test)
    b = np.asarray(fit_ols(X_train, y_train))
    return rmse(y_train, design_matrix(train) @ b), rmse(y_test, design_matrix(test) @ b)


def bootstrap_coefficients(X: ArrayLike, y: ArrayLike, samples: ArrayLike) -> Any:
    """A row of coefficients, intercept first, for each row of row positions in `samples`."""
    predictors, response = matrix(X, "X"), vector(y, "y")
    same_rows(X=X, y=y)
    positions = numbers(samples, "samples")
    if positions.ndim != 2 or not np.isin(positions, np.arange(len(response))).all():
        raise ValueError(f"samples must be a table of row positions, 0 to {len(response) - 1}")
    fits = np.array([fit_ols(predictors[rows], response[rows]) for rows in positions.astype(int)])
    if (names := column_names(X)) is None:
        return fits
    return pd.DataFrame(fits, columns=["Intercept", *names])


def plot_correlations(X: ArrayLike, ax: Axes) -> None:
    """Draw the correlation matrix as a heat map, with colours that run from −1 to 1."""
    r = _correlations(X)
    ax.figure.colorbar(ax.imshow(r, vmin=-1, vmax=1, cmap="RdBu_r"), ax=ax)
    ax.set_xticks(range(len(r)), r.columns)
    ax.set_yticks(range(len(r)), r.columns)


def correlated_pairs(X: ArrayLike, threshold: float) -> set[frozenset[Hashable]]:
    """The pairs of columns whose correlation, ignoring its sign, is above `threshold`."""
    if not 0 <= threshold <= 1:
        raise ValueError("threshold must be between 0 and 1")
    r = _correlations(X)
    return {frozenset((a, b)) for a, b in combinations(r, 2) if abs(r[a][b]) > threshold}


def vif(X: ArrayLike) -> Any:
    """1 / (1 − R²) for each column, regressed on the others and an intercept. A lone one has 1.

    The factors come as a Series if X has labels. An exact dependence is an error, not infinity.
    """
    table = _table(X)
    scaled_qr(table)  # Refuses an exact dependence, which one column's own fit might not notice.
    factors = pd.Series(1.0, index=table.columns)
    if table.shape[1] > 1:
        for name, column in table.items():
            factors[name] = 1 / (1 - r_squared(column, _fitted(table.drop(columns=name), column)))
    return factors.to_numpy() if column_names(X) is None else factors


def condition_number(X: ArrayLike) -> float:
    """√(largest / smallest eigenvalue) of the correlation matrix."""
    scaled_qr(X)  # Refuses an exact dependence, for which the ratio would be rounding error.
    values = matrix(X, "X")
    # The same ratio, from singular values, which keep twice as many digits as the eigenvalues.
    return float(np.linalg.cond((values - values.mean(axis=0)) / values.std(axis=0)))


def drop_by_vif(X: ArrayLike, threshold: float) -> set[Hashable]:
    """The columns left after repeatedly dropping the largest VIF while it is above `threshold`."""
    if not threshold >= 1:
        raise ValueError("threshold must be at least 1, the smallest possible VIF")
    kept = _table(X)
    while (factors := vif(kept)).max() > threshold:
        kept = kept.drop(columns=factors.idxmax())
    return set(kept)


def best_subset(X: ArrayLike, y: ArrayLike) -> set[Hashable]:
    """Of all 2^k − 1 non-empty sets of columns, the one with the highest adjusted R²."""
    table = _table(X)
    same_rows(X=X, y=y)

    def score(subset: list[Hashable]) -> float:
        return adjusted_r_squared(y, _fitted(table[subset], y), len(subset))

    sizes = range(1, table.shape[1] + 1)
    return set(max((list(s) for size in sizes for s in combinations(table, size)), key=score))


def backward_eliminate(X: ArrayLike, y: ArrayLike, alpha: float) -> set[Hashable]:
    """The columns left after repeatedly dropping the largest p-value while it is above `alpha`.

    The model is refitted after each drop. The intercept always stays, so no column need be left.
    """
    if not 0 < alpha < 1:
        raise ValueError("alpha must be between 0 and 1, such as 0.05")
    table = _table(X)
    same_rows(X=X, y=y)
    kept = list(table)
    while kept and (p := coefficient_p_values(table[kept].to_numpy(), y)[1:]).max() > alpha:
        del kept[p.argmax()]
    return set(kept)


def _table(X: ArrayLike) -> pd.DataFrame:
    """X as a checked table, whose columns are numbered if they have no names."""
    table = pd.DataFrame(matrix(X, "X"), columns=pd.DataFrame(X).columns)
    if table.columns.has_duplicates:
        raise ValueError("the columns of X must have different names")
    return table


def _correlations(X: ArrayLike) -> pd.DataFrame:
    table = _table(X)
    if (table.nunique() == 1).any():
        raise ValueError("a column of X is constant, so its correlations are undefined")
    return table.corr()


def _fitted(X: pd.DataFrame, y: ArrayLike) -> Array:
    return design_matrix(X.to_numpy()) @ fit_ols(X.to_numpy(), y)
