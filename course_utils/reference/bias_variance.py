"""Training and test sets, and the bias and variance of predictions."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from course_utils.reference.arrays import (
    column_names,
    like,
    matrix,
    numbers,
    same_columns,
    vector,
    vectors,
)


def split_train_test(data: Any, order: ArrayLike, n_train: int) -> tuple[Any, Any]:
    """The rows at the first `n_train` positions in `order`, and the rows at the others."""
    rows = data.iloc if isinstance(data, pd.Series | pd.DataFrame) else np.asarray(data)
    positions = vector(order, "order")
    if not np.array_equal(np.sort(positions), np.arange(len(data))):
        raise ValueError("order must hold each row's position exactly once")
    if not 0 < n_train < len(data):
        raise ValueError(f"n_train must be between 1 and {len(data) - 1}")
    train, test = np.split(positions.astype(int), [n_train])
    return rows[train], rows[test]


def min_max_scale(X: ArrayLike, X_train: ArrayLike) -> Any:
    """(x − min) / (max − min) for each column of X, with the min and max of X_train's column."""
    values, train = matrix(X, "X"), matrix(X_train, "X_train")
    same_columns(X=X, X_train=X_train)
    spread = np.ptp(train, axis=0)
    if not spread.all():
        raise ValueError("a column of X_train is constant, so it has no range to scale by")
    return like(X, ((values - train.min(axis=0)) / spread).reshape(np.shape(X)))


def polynomial_features(X: ArrayLike, degree: int) -> Any:
    """X, then its squares, and so on up to `degree`, side by side. No products, no ones."""
    if degree < 1:
        raise ValueError("degree must be at least 1")
    powers = range(1, degree + 1)
    features = np.hstack([matrix(X, "X") ** power for power in powers])
    if (names := column_names(X)) is None:
        return features
    labels = [name if power == 1 else f"{name}^{power}" for power in powers for name in names]
    return like(X, features).set_axis(labels, axis=1)


def bias(y: ArrayLike, y_hat: ArrayLike) -> float:
    """The mean of ŷ − y: positive when predictions run high."""
    y, y_hat = vectors(y=y, y_hat=y_hat)
    return float(np.mean(y_hat - y))


def variance(y_hat: ArrayLike) -> float:
    """E[ŷ²] − E[ŷ]², computed about the mean so that large values lose no digits."""
    return float(np.var(vector(y_hat, "y_hat")))


def bias_squared(f: ArrayLike, predictions: ArrayLike) -> float:
    """(mean prediction − f)² at each point, averaged. `predictions` has a row for each fit."""
    truth, fits = vector(f, "f"), numbers(predictions, "predictions")
    if fits.shape[1:] != truth.shape:
        raise ValueError("predictions must have a row for each fit and a column for each f")
    return float(np.mean((fits.mean(axis=0) - truth) ** 2))


def model_variance(predictions: ArrayLike) -> float:
    """The variance across fits (rows) at each point (column), averaged over the points."""
    return float(matrix(predictions, "predictions").var(axis=0).mean())


def plot_predictions(y: ArrayLike, y_hat: ArrayLike, ax: Axes) -> None:
    """Draw predictions against actual values, with the line on which they would be equal."""
    y, y_hat = vectors(y=y, y_hat=y_hat)
    ax.scatter(y, y_hat)
    ax.axline((y.mean(), y.mean()), slope=1, color="grey")
    ax.set(xlabel="Actual", ylabel="Predicted")
