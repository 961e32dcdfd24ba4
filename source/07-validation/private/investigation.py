"""The investigation of 07-validation: simulated scans of fruit juice by a fictional meter.

The four readings are collinear, and the five scans of one juice are nearly the same, so a fold must
hold whole juices. Sugar follows a difference between readings, their common level, or neither, so
that a small, a medium or a large penalty predicts best.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from course_utils import reference
from course_utils.exercises import Between, Investigation
from course_utils.reference.arrays import Array

BANDS = ["band_1", "band_2", "band_3", "band_4"]
PENALTIES = (1000.0, 10.0, 0.1)
JUICES, SCANS = 14, 5
NEW_SCAN = np.array([[0.62, 0.71, 0.55, 0.66]])

Findings = dict[str, Any]
# From training rows to the spread by which each column is divided before the fit.
Scaling = Callable[[Array], Array]


def scans(rng: np.random.RandomState, penalty: float) -> pd.DataFrame:
    common, own = rng.normal(size=(JUICES, 1)), rng.normal(size=(JUICES, len(BANDS)))
    readings = np.array([0.52, 0.62, 0.47, 0.56]) + 0.08 * common + 0.02 * own
    first, second = rng.choice(len(BANDS), 2, replace=False)
    signals = {
        0.1: 0.5 * common[:, 0] + 0.6 * (own[:, first] - own[:, second]),
        10.0: common[:, 0],
        1000.0: np.zeros(JUICES),
    }
    noise = rng.normal(0, {0.1: 0.3, 10.0: 0.6, 1000.0: 1.0}[penalty], JUICES)
    sugar = rng.uniform(70, 170) + rng.uniform(6, 16) * (signals[penalty] + noise)

    juice = np.arange(JUICES).repeat(2 * SCANS)
    scanned = rng.normal(readings[juice], 0.001).round(3)
    table = pd.DataFrame(scanned, columns=BANDS).assign(sugar=sugar[juice].round(1))
    table.insert(0, "juice", juice)
    return table


def is_clear_cut(data: pd.DataFrame, penalty: float) -> bool:
    """Whether both rules choose `penalty` by a wide margin, and the leak would be plain to see."""
    means, standard_errors = cross_validate(data, by_juice(data), standard)
    at = PENALTIES.index(penalty)
    best = means[at]
    return bool(
        np.delete(means, at).min() > 1.25 * best
        and (means[:at] > 1.1 * (best + standard_errors[at])).all()
        and cross_validate(data, by_row(data), standard)[0][at] < 0.9 * best
        and data["sugar"].min() > 30
    )


def juices(rng: np.random.RandomState) -> pd.DataFrame:
    penalty = PENALTIES[rng.randint(len(PENALTIES))]
    while not is_clear_cut((table := scans(rng, penalty))[::2], penalty):
        pass
    return table


def standard(X: Array) -> Array:
    return X.std(axis=0)


def ridge(X: Array, y: Array, X_new: Array, scaling: Scaling) -> Array:
    """A row of predictions for each penalty."""
    centre, spread = X.mean(axis=0), scaling(X)
    Z = (X - centre) / spread
    slopes = np.linalg.inv(Z.T @ Z + np.multiply.outer(PENALTIES, np.eye(len(BANDS)))) @ (Z.T @ y)
    return y.mean() + slopes @ ((X_new - centre) / spread).T


def readings_and_sugar(data: pd.DataFrame) -> tuple[Array, Array]:
    return np.column_stack([data[band].to_numpy() for band in BANDS]), data["sugar"].to_numpy()


def by_juice(data: pd.DataFrame) -> np.ndarray:
    return data["juice"].to_numpy()


def by_row(data: pd.DataFrame) -> np.ndarray:
    return np.arange(len(data)) % 10


def cross_validate(data: pd.DataFrame, folds: np.ndarray, scaling: Scaling) -> tuple[Array, Array]:
    """The CV error of each penalty, and its standard error."""
    X, y = readings_and_sugar(data)
    tests = [folds == fold for fold in np.unique(folds)]
    misses = [y[test] - ridge(X[~test], y[~test], X[test], scaling) for test in tests]
    errors = np.column_stack([np.mean(miss**2, axis=1) for miss in misses])
    means, standard_errors = np.transpose([reference.cv_summary(row) for row in errors])
    return means, standard_errors


def report(data: pd.DataFrame, folds: np.ndarray, scaling: Scaling, margin: float = 1) -> Findings:
    """The findings for the simplest model within `margin` standard errors of the lowest error."""
    means, standard_errors = cross_validate(data, folds, scaling)
    penalty = reference.one_se_rule(PENALTIES, means, margin * standard_errors)
    at = PENALTIES.index(penalty)
    [sugar] = ridge(*readings_and_sugar(data), NEW_SCAN, scaling)[at]
    return {"penalty": penalty, "cv_error": means[at], "sugar": sugar}


def analysis(data: pd.DataFrame) -> Findings:
    return report(data, by_juice(data), standard)


findings = Investigation(
    juices,
    analysis,
    rows=JUICES * SCANS,
    hints=[
        "Look at the first ten rows. When the meter meets a new juice, what will it never have "
        "seen? Your folds must hide the same thing.",
        "Scans of one juice are almost copies of each other. If one is held out while another is "
        "in the training set, the model has already seen the answer.",
        "Make each juice a fold. For each penalty, standardise and fit without that juice, and "
        "score on it. Then fit the chosen penalty to all of the rows, and predict the new scan.",
    ],
)


@findings.also_right
def standardises_as_pandas_does(data: pd.DataFrame) -> Findings:
    return report(data, by_juice(data), lambda X: X.std(axis=0, ddof=1))


def on_one_scale(data: pd.DataFrame, ddof: int) -> Scaling:
    """A leak, but mostly so small that refusing it would fail some students and pass others."""
    readings, _ = readings_and_sugar(data)
    spread = readings.std(axis=0, ddof=ddof)
    return lambda X: spread


@findings.also_right
def standardises_once(data: pd.DataFrame) -> Findings:
    return report(data, by_juice(data), on_one_scale(data, ddof=0))


@findings.also_right
def standardises_once_as_pandas_does(data: pd.DataFrame) -> Findings:
    return report(data, by_juice(data), on_one_scale(data, ddof=1))


@findings.also_right
def takes_the_lowest_error(data: pd.DataFrame) -> Findings:
    return report(data, by_juice(data), standard, margin=0)


@findings.mistake(
    "You gave the readings to ridge as they are. They vary so little that they need large slopes, "
    "which the penalty then prevents. What must happen to the columns first?"
)
def never_standardises(data: pd.DataFrame) -> Findings:
    return report(data, by_juice(data), lambda X: np.ones(len(BANDS)))


@findings.mistake(
    "That is the training error of your final model, which has seen every juice. Report the "
    "error on juices that were held out."
)
def reports_the_training_error(data: pd.DataFrame) -> Findings:
    found, (X, y) = analysis(data), readings_and_sugar(data)
    y_hat = ridge(X, y, X, standard)[PENALTIES.index(found["penalty"])]
    return found | {"cv_error": reference.mse(y, y_hat)}


@findings.mistake("That is a root mean squared error. The CV error is the mean of the folds' MSEs.")
def reports_the_root(data: pd.DataFrame) -> Findings:
    found = analysis(data)
    return found | {"cv_error": np.sqrt(found["cv_error"])}


SPLIT_JUICES = (
    "Your folds seem to split the scans of one juice, so each held-out scan had near copies in the "
    "training set. That is a leak. What will be new to the meter when it is used?"
)


def with_split_juices(data: pd.DataFrame, margin: float) -> Findings:
    """Random folds give a range of errors. The mistakes above are exact, so they come first."""
    found = report(data, by_row(data), standard, margin)
    return found | {"cv_error": Between(0.85 * found["cv_error"], 1.2 * found["cv_error"])}


@findings.mistake(SPLIT_JUICES)
def splits_the_juices(data: pd.DataFrame) -> Findings:
    return with_split_juices(data, margin=1)


@findings.mistake(SPLIT_JUICES)
def splits_the_juices_and_takes_the_lowest_error(data: pd.DataFrame) -> Findings:
    return with_split_juices(data, margin=0)
