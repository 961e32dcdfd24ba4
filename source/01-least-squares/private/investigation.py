"""The investigation of 01-least-squares: simulated delivery trips, one with a wrong time."""

from typing import Any

import numpy as np
import pandas as pd

from course_utils import reference
from course_utils.exercises import Investigation

ROWS = 60
PREDICTORS = ["distance_m", "stops", "load_kg", "returns"]
MEANS, SDS = np.array([45_000, 30, 400, 5]), np.array([11_000, 8, 100, 1.7])
PLANNED = np.array([30_000, 20, 280, 3])

Findings = dict[str, Any]


def trips(rng: np.random.RandomState) -> pd.DataFrame:
    """Trips whose predictors rise together, and whose time depends mostly on one of them.

    That one is never `returns`, whose small unit always gives it the steepest slope.
    """
    size = rng.normal(size=(2 * ROWS, 1))
    z = 0.65 * size + 0.76 * rng.normal(size=(2 * ROWS, 4))
    failed = 2 * rng.randint(5, ROWS) + np.arange(2)
    z[failed] = rng.normal(-1.4, 0.2, (2, 4))
    X = (MEANS + SDS * z.clip(-2.5, 2.5)).round()

    minutes_per_sd = rng.uniform(10, 18, 4)
    minutes_per_sd[rng.randint(3)] = rng.uniform(50, 70)
    minutes = rng.uniform(10, 40) + X @ (minutes_per_sd / SDS) + rng.normal(0, 9, 2 * ROWS)
    # An ordinary time for a long trip, so that only the pattern gives it away.
    minutes[failed] = np.quantile(minutes, 0.8)

    table = pd.DataFrame(X, columns=PREDICTORS)
    table["distance_m"] = table["distance_m"].round(-1)
    table.insert(0, "minutes", minutes.round())
    return table.astype(int)


def columns(data: pd.DataFrame, names: list[str]) -> Any:
    """As `data[names].to_numpy()`, which takes longer than a fit."""
    return np.column_stack([data[name].to_numpy() for name in names])


def fit(data: pd.DataFrame, predictors: list[str]) -> Any:
    return reference.fit_ols(columns(data, predictors), data["minutes"].to_numpy())


def misses(data: pd.DataFrame, predictors: list[str]) -> Any:
    X, y = columns(data, predictors), data["minutes"].to_numpy()
    return y - reference.predict_many(X, reference.fit_ols(X, y))


def largest_miss(data: pd.DataFrame, predictors: list[str]) -> int:
    return int(data.index[np.abs(misses(data, predictors)).argmax()])


def best_alone(data: pd.DataFrame) -> str:
    """The line with the least RSS is that of the strongest correlation."""
    r = np.corrcoef(columns(data, ["minutes", *PREDICTORS]), rowvar=False)[0, 1:]
    return PREDICTORS[np.abs(r).argmax()]


def report(wrong_row: int, used: pd.DataFrame) -> Findings:
    b = fit(used, PREDICTORS)
    return {
        "wrong_row": wrong_row,
        "best_predictor": best_alone(used),
        "minutes_per_km": float(1000 * b[1]),
        "predicted_minutes": float(b[0] + PLANNED @ b[1:]),
    }


def real_trips(data: pd.DataFrame) -> pd.DataFrame:
    return data.drop(index=largest_miss(data, PREDICTORS))


def analysis(data: pd.DataFrame) -> Findings:
    row = largest_miss(data, PREDICTORS)
    return report(row, data.drop(index=row))


findings = Investigation(
    trips,
    analysis,
    rows=ROWS,
    options={"best_predictor": PREDICTORS},
    hints=[
        "Plot the time against each predictor. Which band is the narrowest? Look there for a "
        "point that lies far from the rest, because a wide band can hide it.",
        "A wrong time shows as a large residual, and it should not shape your other answers. "
        "Slopes in different units cannot be compared, but the RSS of two lines can.",
        "Find the largest residual and drop that row. Compare the four single predictors by RSS. "
        "Then fit all four together, and remember that the distance is in metres.",
    ],
)


@findings.also_right
def from_the_narrowest_band(data: pd.DataFrame) -> Findings:
    """Chooses the predictor by its correlation, and finds the wrong time on its plot."""
    best = best_alone(data)
    row = largest_miss(data, [best])
    return report(row, data.drop(index=row)) | {"best_predictor": best}


@findings.also_right
def replaces_the_wrong_time(data: pd.DataFrame) -> Findings:
    """Keeps the row, with the time that the other trips predict for it."""
    row = largest_miss(data, PREDICTORS)
    predicted = reference.predict_many(data[PREDICTORS], fit(data.drop(index=row), PREDICTORS))
    return report(row, data.assign(minutes=data["minutes"].mask(data.index == row, predicted)))


@findings.mistake(
    "The wrong time is still in your model, and it pulls the fit towards itself. Which rows "
    "describe real trips?"
)
def keeps_the_wrong_time(data: pd.DataFrame) -> Findings:
    return report(largest_miss(data, PREDICTORS), data)


@findings.mistake(
    "You chose the longest time, but that trip had a lot of work. Look for a time that does not "
    "suit its own trip."
)
def drops_the_longest_time(data: pd.DataFrame) -> Findings:
    row = int(data["minutes"].idxmax())
    return report(row, data.drop(index=row))


@findings.mistake(
    "You chose the predictor with the steepest slope, but a slope depends on its units. Which "
    "line misses by the least?"
)
def steepest_slope(data: pd.DataFrame) -> Findings:
    real = real_trips(data)
    steepest = max(PREDICTORS, key=lambda name: fit(real, [name])[1])
    return analysis(data) | {"best_predictor": steepest}


@findings.mistake(
    "Your slope comes from distance alone, so it compares trips that also differ in stops, load "
    "and returns. Which model compares trips that are alike in those?"
)
def distance_alone(data: pd.DataFrame) -> Findings:
    slope = fit(real_trips(data), ["distance_m"])[1]
    return analysis(data) | {"minutes_per_km": float(1000 * slope)}


@findings.mistake("Your slope is in minutes per metre. Which unit did the manager ask for?")
def per_metre(data: pd.DataFrame) -> Findings:
    return analysis(data) | {"minutes_per_km": float(fit(real_trips(data), PREDICTORS)[1])}


@findings.mistake(
    "Your prediction is for a trip of 30 metres. A new row needs the same units as the data."
)
def predicts_for_30_metres(data: pd.DataFrame) -> Findings:
    b = fit(real_trips(data), PREDICTORS)
    return analysis(data) | {"predicted_minutes": float(b[0] + [30, *PLANNED[1:]] @ b[1:])}
