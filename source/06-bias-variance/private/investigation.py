"""The investigation of 06-bias-variance: simulated hires at a fictional bicycle station.

Demand rises steadily, has one peak, or has two, so that degree 1, 3 or 6 predicts best. The old
formula is a polynomial that is either simpler than that or far more flexible.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.polynomial import Polynomial

from course_utils import reference
from course_utils.exercises import Investigation
from course_utils.reference.arrays import Array

DEGREES = (1, 3, 6)
TOO_FLEXIBLE = 10
APRIL_ROWS, MAY_ROWS = 16, 74
FORECAST_HOUR = 17.0

Findings = dict[str, Any]


class Rows(NamedTuple):
    """Some rows of the table, as arrays."""

    hour: Array
    hires: Array
    old_forecast: Array


def demand(rng: np.random.RandomState, degree: int) -> Polynomial:
    """The true curve, as a multiple of the station's usual number of hires."""
    hours = np.linspace(6, 22, 33)

    def peak(hour: float, width: float) -> np.ndarray:
        return np.exp(-0.5 * ((hours - hour) / width) ** 2)

    shapes = {
        1: 1.1 + rng.choice([-1, 1]) * rng.uniform(0.03, 0.05) * (hours - 14),
        3: 0.6 + peak(rng.uniform(15, 18), 4),
        6: 0.6 + peak(rng.uniform(8.5, 9.5), 1.6) + peak(rng.uniform(17, 18.5), 1.8),
    }
    return Polynomial.fit(hours, shapes[degree], degree)


def counts(rng: np.random.RandomState, degree: int, old_degree: int) -> pd.DataFrame:
    """Each April row comes twice, so that every sample has the rows that made the old formula."""
    curve, level = demand(rng, degree), rng.uniform(50, 400)

    def hires_at(hours: Array, noise: Array) -> Array:
        return (level * (curve(hours) + noise)).round()

    quarter_hours = np.linspace(24, 88, APRIL_ROWS).round()
    quarter_hours[1:-1] += rng.randint(-1, 2, APRIL_ROWS - 2)
    april_hours = rng.permutation(quarter_hours) / 4
    # April's noise holds a false pattern, which only too high a degree can follow.
    wave = rng.choice([-0.15, 0.15]) * np.cos((degree + 1) * np.pi * (april_hours - 6) / 16)
    april = hires_at(april_hours, wave + rng.normal(rng.uniform(-0.06, 0.06), 0.07, APRIL_ROWS))
    may_hours = rng.randint(24, 89, MAY_ROWS).repeat(2) / 4
    may = hires_at(may_hours, rng.normal(0, 0.11, len(may_hours)))
    hours = np.append(april_hours.repeat(2), may_hours)
    return pd.DataFrame(
        {
            "month": ["April"] * 2 * APRIL_ROWS + ["May"] * 2 * MAY_ROWS,
            "hour": hours,
            "hires": np.append(april.repeat(2), may).astype(int),
            "old_forecast": Polynomial.fit(april_hours, april, old_degree)(hours).round(1),
        }
    )


def is_clear_cut(table: pd.DataFrame, degree: int) -> bool:
    """Whether `degree` wins by a wide margin, and its test error is unlike any training error."""
    april, may = months(table)
    best = error(fit(april, degree), may)
    rivals = [error(fit(april, other), may) for other in DEGREES if other != degree]
    return (
        min(*rivals, old_error(may)) > 1.35 * best
        and error(fit(april, max(DEGREES)), april) < 0.8 * best
        and error(fit(may, degree), may) < 0.92 * best
        and not 1.25 < old_error(may) / old_error(april) < 2.2
        and table[["hires", "old_forecast"]].min(axis=None) > 0
    )


def station(rng: np.random.RandomState) -> pd.DataFrame:
    models = [(1, TOO_FLEXIBLE), (3, 1), (3, TOO_FLEXIBLE), (6, 2), (6, 3), (1, TOO_FLEXIBLE)]
    degree, old_degree = models[rng.randint(len(models))]
    while not is_clear_cut(table := counts(rng, degree, old_degree), degree):
        pass
    return table


def all_rows(data: pd.DataFrame) -> Rows:
    return Rows(*(data[name].to_numpy() for name in Rows._fields))


def months(data: pd.DataFrame) -> tuple[Rows, Rows]:
    is_april, columns = data["month"].to_numpy() == "April", all_rows(data)
    return Rows(*(c[is_april] for c in columns)), Rows(*(c[~is_april] for c in columns))


def fit(rows: Rows, degree: int) -> Polynomial:
    return Polynomial.fit(rows.hour, rows.hires, degree)


def error(model: Polynomial, rows: Rows) -> float:
    return reference.rmse(rows.hires, model(rows.hour))


def old_error(rows: Rows) -> float:
    return reference.rmse(rows.hires, rows.old_forecast)


def report(data: pd.DataFrame, degree: int) -> Findings:
    april, may = months(data)
    model = fit(april, degree)
    return {
        "degree": degree,
        "rmse": error(model, may),
        "forecast": float(model(FORECAST_HOUR)),
        "old_formula": "overfits" if old_error(april) < error(model, april) else "underfits",
    }


def analysis(data: pd.DataFrame) -> Findings:
    april, may = months(data)
    return report(data, min(DEGREES, key=lambda degree: error(fit(april, degree), may)))


findings = Investigation(
    station,
    analysis,
    rows=APRIL_ROWS + MAY_ROWS,
    options={"old_formula": ["underfits", "overfits"]},
    hints=[
        "Plot hires against hour, with a colour for each month, and add the old forecasts. Which "
        "rows are the training set, and which can test a model?",
        "Each model has two errors: one on the rows that it was fitted to, and one on other rows. "
        "Only one of them can choose a model. You need both to say why a model fails. (With so few "
        "April rows, a simple model's training error can be the larger of the two.)",
        "Fit each degree to April, and find its RMSE in each month. Do the same for the old "
        "forecasts. Only a model that overfits has a lower training error than yours.",
    ],
)


@findings.also_right
def refits_to_both_months_for_the_forecast(data: pd.DataFrame) -> Findings:
    found = analysis(data)
    return found | {"forecast": float(fit(all_rows(data), found["degree"])(FORECAST_HOUR))}


@findings.also_right
def judges_the_old_formula_by_its_own_two_errors(data: pd.DataFrame) -> Findings:
    april, may = months(data)
    has_large_gap = old_error(may) > 1.7 * old_error(april)
    return analysis(data) | {"old_formula": "overfits" if has_large_gap else "underfits"}


@findings.mistake(
    "You judged the models on the rows that they were fitted to. That error can only fall as the "
    "degree rises. Which rows has no model seen?"
)
def trusts_the_training_error(data: pd.DataFrame) -> Findings:
    april, _ = months(data)
    degree = min(DEGREES, key=lambda degree: error(fit(april, degree), april))
    return report(data, degree) | {"rmse": error(fit(april, degree), april)}


@findings.mistake(
    "You fitted the model again to May before you scored it there, so May was no longer a test "
    "set. Score the same fit that you made from April."
)
def fits_to_the_test_set(data: pd.DataFrame) -> Findings:
    found, (_, may) = analysis(data), months(data)
    return found | {"rmse": error(fit(may, found["degree"]), may)}


@findings.mistake(
    "That is the size of the mean error, in which high and low forecasts cancel. It does not say "
    "how far off a single forecast is."
)
def reports_the_bias(data: pd.DataFrame) -> Findings:
    found, (april, may) = analysis(data), months(data)
    y_hat = fit(april, found["degree"])(may.hour)
    return found | {"rmse": abs(reference.bias(may.hires, y_hat))}


@findings.mistake("That is the mean squared error. The RMSE is in the same units as the hires.")
def reports_the_mse(data: pd.DataFrame) -> Findings:
    found = analysis(data)
    return found | {"rmse": found["rmse"] ** 2}


@findings.mistake(
    "A high test error can come from either fault, so it cannot tell them apart. How does the old "
    "formula compare with your model on the rows that both were fitted to?"
)
def confuses_the_two_faults(data: pd.DataFrame) -> Findings:
    found = analysis(data)
    opposite = {"underfits": "overfits", "overfits": "underfits"}
    return found | {"old_formula": opposite[found["old_formula"]]}
