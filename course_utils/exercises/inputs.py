"""Generators of inputs that several labs share. Each returns one call's arguments."""

import numpy as np

from course_utils import reference
from course_utils.reference.arrays import Array


def linear_data(rng: np.random.Generator, n: int, k: int) -> tuple[Array, Array]:
    """`n` rows of `k` predictors, and a response that follows them with noise."""
    X = rng.normal(rng.uniform(5, 20, k), rng.uniform(1, 5, k), (n, k)).round(2)
    slopes = rng.uniform(0.5, 3, k) * rng.choice([-1, 1], k)
    return X, (rng.uniform(20, 80) + X @ slopes + rng.normal(0, 3, n)).round(2)


def training_predictions(rng: np.random.Generator) -> tuple[Array, Array]:
    """A response and its own least-squares fitted values."""
    X, y = linear_data(rng, int(rng.integers(12, 24)), 2)
    return y, reference.design_matrix(X) @ reference.fit_ols(X, y)


def held_out_predictions(rng: np.random.Generator) -> tuple[Array, Array]:
    """A response and predictions that are useful, but off in level and in scale."""
    while True:
        y = rng.normal(50, 12, rng.integers(12, 24)).round(1)
        shift = rng.uniform(2, 5) * rng.choice([-1, 1])
        y_hat = (50 + shift + 0.7 * (y - 50) + rng.normal(0, 4, len(y))).round(1)
        if reference.r_squared(y, y_hat) > 0.1:
            return y, y_hat
