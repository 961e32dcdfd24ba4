"""Slopes that are meant as effects: what adjusting does to them, and what it cannot do.

Whether a slope is an effect depends on how the data arose, which no function here can check.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from course_utils.reference.arrays import vectors
from course_utils.reference.fit import residual_df
from course_utils.reference.inference import confidence_intervals, standard_errors
from course_utils.reference.least_squares import fit_ols, slope


def adjusted_effect(
    data: pd.DataFrame, treatment: str, outcome: str, controls: Sequence[str]
) -> tuple[float, float, float]:
    """The treatment's slope with the controls in the model, then the ends of its 95% interval."""
    table = _columns(data, treatment, *controls, outcome)
    X, y = table.drop(columns=outcome).to_numpy(), table[outcome]
    b = fit_ols(X, y)
    low, high = confidence_intervals(b, standard_errors(X, y), residual_df(*X.shape), 0.95)[1]
    return float(b[1]), float(low), float(high)


def omitted_variable_bias(
    data: pd.DataFrame, treatment: str, outcome: str, omitted: str
) -> tuple[float, float, float]:
    """b₂, d and b₂ × d, which is how far the treatment's slope moves if `omitted` is left out.

    b₂ is the slope of `omitted` in the model with both, and d is its slope on the treatment.
    """
    b2 = _slope_of(omitted, data, outcome, [treatment])
    d = _slope_of(treatment, data, omitted, [])
    return b2, d, b2 * d


def split_effect(
    data: pd.DataFrame, treatment: str, mediator: str, outcome: str, controls: Sequence[str]
) -> tuple[float, float]:
    """The direct effect, and the indirect one through the mediator. They add up to the total."""
    total = _slope_of(treatment, data, outcome, controls)
    direct = _slope_of(treatment, data, outcome, [mediator, *controls])
    return direct, total - direct


def run_experiment(
    y_without: ArrayLike, y_with: ArrayLike, prior: ArrayLike, treated: ArrayLike
) -> tuple[float, float]:
    """The difference in means, and the estimate adjusted for `prior`, from one assignment.

    Each row shows `y_with` if `treated` is 1 there, and `y_without` if it is 0.
    """
    y0, y1, z, x = vectors(y_without=y_without, y_with=y_with, prior=prior, treated=treated)
    if set(x) != {0, 1}:
        raise ValueError("treated must hold only 0s and 1s, and some of each")
    y = np.where(x == 1, y1, y0)
    return slope(x, y), float(fit_ols(np.column_stack([x, z]), y)[1])


def drop_or_fill(
    data: pd.DataFrame, treatment: str, outcome: str, control: str
) -> tuple[float, float]:
    """The adjusted slope if rows that lack the control are dropped, and if they get its mean."""
    used = _columns(data, treatment, outcome, control)
    dropped = used.dropna(subset=control)
    filled = used.fillna({control: used[control].mean()})
    return (
        _slope_of(treatment, dropped, outcome, [control]),
        _slope_of(treatment, filled, outcome, [control]),
    )


def _slope_of(predictor: str, data: pd.DataFrame, response: str, others: Sequence[str]) -> float:
    table = _columns(data, predictor, *others, response)
    return float(fit_ols(table.drop(columns=response).to_numpy(), table[response])[1])


def _columns(data: pd.DataFrame, *names: str) -> pd.DataFrame:
    if unknown := [name for name in names if name not in data]:
        raise ValueError(f"data has no column {unknown[0]!r}")
    if len(set(names)) < len(names):
        raise ValueError("a column can have only one role in a model")
    return data[list(names)]
