"""Fitting a linear model by least squares."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular

from course_utils.reference.arrays import Array, column_names, matrix, same_rows, vector

__all__ = ["design_matrix", "fit_ols"]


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
    coefficients = solve_triangular(R, Q.T @ response) / lengths
    if (names := column_names(X)) is None:
        return coefficients
    return pd.Series(coefficients, index=["Intercept", *names])
