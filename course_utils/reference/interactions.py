"""Slopes that depend on another predictor, tests of them, and noise of unequal size."""

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike

from course_utils.reference.arrays import Array, categories, same_rows, vector, vectors
from course_utils.reference.inference import leverage, standard_errors
from course_utils.reference.least_squares import fit_ols, slope


def group_slopes(x: ArrayLike, y: ArrayLike, groups: ArrayLike) -> pd.Series:
    """The least-squares slope of y on x within each group, labelled by the group's name."""
    same_rows(x=x, y=y, groups=groups)
    x, y = vectors(x=x, y=y)
    labels = categories(groups, "groups").to_numpy()
    slopes = {name: slope(x[labels == name], y[labels == name]) for name in sorted(set(labels))}
    return pd.Series(slopes)


def gap_at(x: ArrayLike, y: ArrayLike, dummy: ArrayLike, x0: float) -> tuple[float, float]:
    """How far the line of group 1 lies above that of group 0 at x₀, and its standard error.

    That is the dummy's coefficient in the model with an interaction, once x is centred at x₀.
    """
    x, y, dummy = vectors(x=x, y=y, dummy=dummy)
    if set(dummy) != {0, 1}:
        raise ValueError("dummy must hold both 0s and 1s, and nothing else")
    X = np.column_stack([dummy, x - x0, dummy * (x - x0)])
    return float(fit_ols(X, y)[1]), float(standard_errors(X, y)[1])


def slope_at(x: ArrayLike, y: ArrayLike, z: ArrayLike, z_values: ArrayLike) -> Array:
    """The slope of x, b₁ + b₃z, at each of `z_values`, where ŷ = b₀ + b₁x + b₂z + b₃xz."""
    x, y, z = vectors(x=x, y=y, z=z)
    _, b1, _, b3 = fit_ols(np.column_stack([x, z, x * z]), y)
    return b1 + b3 * vector(z_values, "z_values")


def nested_f_test(
    rss_small: float, df_small: int, rss_large: float, df_large: int
) -> tuple[float, float]:
    """F = (fall in RSS / extra coefficients) / σ̂² of the large model, and its p-value."""
    if not df_small > df_large > 0:
        raise ValueError("the small model must leave more degrees of freedom, and the large some")
    if not rss_small >= rss_large > 0:
        raise ValueError("the large model's RSS must be positive, and at most the small model's")
    extra = df_small - df_large
    f = ((rss_small - rss_large) / extra) / (rss_large / df_large)
    return float(f), float(scipy.stats.f.sf(f, extra, df_large))


def robust_standard_error(x: ArrayLike, e: ArrayLike) -> float:
    """The HC3 standard error of a line's slope: √Σ(d e / (1 − h))² / Σd², where d = x − x̄."""
    x, e = vectors(x=x, e=e)
    d, h = x - x.mean(), leverage(x)
    if h.max() > 1 - 1e-12:
        raise ValueError("one row alone decides the slope, so its noise cannot be estimated")
    return float(np.sqrt(np.sum((d * e / (1 - h)) ** 2)) / np.sum(d**2))


def weighted_slope(x: ArrayLike, y: ArrayLike, sd: ArrayLike) -> float:
    """The slope of the line that minimises Σ(e / sd)², which gives each row the weight 1 / sd²."""
    x, y, sd = vectors(x=x, y=y, sd=sd)
    if sd.min() <= 0:
        raise ValueError("sd must be positive")
    if np.ptp(x) == 0:
        raise ValueError("x is constant, so the slope is undefined")
    w = 1 / sd**2
    dx, dy = x - np.average(x, weights=w), y - np.average(y, weights=w)
    return float(np.sum(w * dx * dy) / np.sum(w * dx**2))
