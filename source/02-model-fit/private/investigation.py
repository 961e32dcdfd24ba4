"""The investigation of 02-model-fit: whose predictions should a delivery company buy?

One supplier is honest, one overfits, and one follows new deliveries closely but is far too early or
far too late. Their names change places between populations, and so does the honest one's pattern.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from course_utils import reference
from course_utils.exercises import Investigation
from course_utils.reference.arrays import Array

SUPPLIERS = ["alder", "birch", "cedar"]
PATTERNS = ["bend", "fan", "none"]
GIVEN, UNSEEN = 32, 64
# The means of eight equally likely slices of a normal distribution.
NORMAL_SLICES = np.array([-1.65, -0.89, -0.49, -0.16, 0.16, 0.49, 0.89, 1.65])

Findings = dict[str, Any]
Loss = Callable[[pd.Series, pd.Series], float]


def honest_errors(rng: np.random.RandomState, position: Array, pattern: str) -> Array:
    """Errors of size about 1, for pairs of rows whose positions rise from −1 to 1."""
    # Every stretch holds each slice once, so that no sample shows a pattern by chance.
    slices = np.concatenate([rng.permutation(NORMAL_SLICES) for _ in position[::16]])
    noise = slices.repeat(2) + rng.normal(0, 0.25, len(position))
    if pattern == "bend":
        return 0.55 * noise + rng.choice([-2.8, 2.8]) * (position**2 - 1 / 3)
    if pattern == "fan":
        return noise * (0.9 + 0.78 * position)
    return noise


def deliveries(rng: np.random.RandomState) -> pd.DataFrame:
    honest, overfitted, shifted = map(str, rng.permutation(SUPPLIERS))
    pattern, sigma = rng.choice(PATTERNS), rng.uniform(3.5, 8)
    parts = []
    for given, pairs in [(True, GIVEN), (False, UNSEEN)]:
        position = np.linspace(-1, 1, pairs).repeat(2)
        expected = 55 + 20 * position + rng.normal(0, 0.5, 2 * pairs)
        errors = sigma * (0.8 if given else 1) * honest_errors(rng, position, pattern)
        minutes = expected + errors
        wobble = sigma * rng.normal(size=(2, 2 * pairs))
        shift = 0 if given else rng.choice([-1.5, 1.5]) * sigma
        columns = {
            "given": given,
            "minutes": minutes,
            # A little early or late too, or its squared correlation would pass for its R².
            honest: expected - 0.27 * shift,
            overfitted: minutes + 0.15 * wobble[0] if given else expected + 1.3 * wobble[0],
            shifted: expected + 0.55 * errors + 0.2 * wobble[1] + shift,
        }
        parts.append(pd.DataFrame(columns))
    # A student gets one row of each pair, so the pairs are shuffled whole.
    order = np.arange(2 * (GIVEN + UNSEEN)).reshape(-1, 2)
    table = pd.concat(parts).iloc[rng.permutation(order).ravel()]
    return table[["given", "minutes", *SUPPLIERS]].round(1)


def correlation(a: pd.Series, b: pd.Series) -> float:
    return float(np.corrcoef(a, b)[0, 1])


def mean_absolute_error(y: pd.Series, y_hat: pd.Series) -> float:
    return float(np.mean(np.abs(y - y_hat)))


def pattern_of(y: pd.Series, y_hat: pd.Series) -> str:
    residuals = reference.deviations(y - y_hat)
    if abs(correlation(residuals, (y_hat - y_hat.mean()) ** 2)) > 0.55:
        return "bend"
    return "fan" if correlation(residuals.abs(), y_hat) > 0.3 else "none"


def unseen(data: pd.DataFrame) -> pd.DataFrame:
    return data[~data["given"]]


def report(rows: pd.DataFrame, loss: Loss = reference.rmse) -> Findings:
    """The findings for the supplier with the least loss on these rows."""
    y = rows["minutes"]
    supplier = min(SUPPLIERS, key=lambda name: loss(y, rows[name]))
    return {
        "supplier": supplier,
        "expected_rmse": reference.rmse(y, rows[supplier]),
        "expected_r2": reference.r_squared(y, rows[supplier]),
        "pattern": pattern_of(y, rows[supplier]),
    }


def analysis(data: pd.DataFrame) -> Findings:
    return report(unseen(data))


findings = Investigation(
    deliveries,
    analysis,
    rows=GIVEN + UNSEEN,
    options={"supplier": SUPPLIERS, "pattern": PATTERNS},
    hints=[
        "No supplier will have seen the future deliveries. Which rows of your table are like that?",
        "A supplier can follow the actual times closely and still be wrong by ten minutes every "
        "time. Which measures would notice?",
        "Keep only the test rows, and compare the three RMSEs. For the best supplier, find R² from "
        "the sums of squares, and plot the residuals against the predictions.",
    ],
)


@findings.also_right
def chooses_by_absolute_error(data: pd.DataFrame) -> Findings:
    return report(unseen(data), mean_absolute_error)


@findings.also_right
def compares_with_the_training_mean(data: pd.DataFrame) -> Findings:
    """Some books measure test R² from the mean that was known in advance."""
    found, y = analysis(data), unseen(data)["minutes"]
    known_mean = data.loc[data["given"], "minutes"].mean()
    return found | {"expected_r2": 1 - found["expected_rmse"] ** 2 / np.mean((y - known_mean) ** 2)}


@findings.mistake(
    "You judged the suppliers on the deliveries that they were given. A model can fit the noise in "
    "those. Which rows are like future deliveries?"
)
def judges_on_training_rows(data: pd.DataFrame) -> Findings:
    return report(data[data["given"]])


@findings.mistake(
    "You used every row, including those that the suppliers fitted their models to. Those rows "
    "make the errors look smaller than they will be. Look at the column `given`."
)
def judges_on_all_rows(data: pd.DataFrame) -> Findings:
    return report(data)


@findings.mistake(
    "You chose the supplier with the highest correlation. A correlation does not notice when all "
    "of the predictions are too high or too low. Look at that supplier's mean residual."
)
def chooses_by_correlation(data: pd.DataFrame) -> Findings:
    return report(unseen(data), lambda y, y_hat: -correlation(y, y_hat))


@findings.mistake(
    "Your R² is the squared correlation. On a test set the two differ, because a correlation does "
    "not notice predictions that are too high or too low on average. Use the sums of squares."
)
def reports_the_squared_correlation(data: pd.DataFrame) -> Findings:
    found, rows = analysis(data), unseen(data)
    return found | {"expected_r2": correlation(rows["minutes"], rows[found["supplier"]]) ** 2}


@findings.mistake("Your RMSE is the MSE, whose unit is minutes squared. One step remains.")
def reports_the_mse(data: pd.DataFrame) -> Findings:
    found = analysis(data)
    return found | {"expected_rmse": found["expected_rmse"] ** 2}


@findings.mistake(
    "Your R² is the share of the RMSE that the supplier removes. R² is a share of *squared* error."
)
def share_of_the_rmse(data: pd.DataFrame) -> Findings:
    found = analysis(data)
    return found | {"expected_r2": 1 - np.sqrt(1 - found["expected_r2"])}
