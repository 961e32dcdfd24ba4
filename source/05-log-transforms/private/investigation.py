"""The investigation of 05-log-transforms: how much more does a larger shop sell?

The three predictors are equally skewed, but only one or two act through their logs. In about half
of the populations the errors are percentages, so that the response needs a log too.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from course_utils import reference
from course_utils.exercises import Investigation
from course_utils.reference.arrays import Array

RANGES = {"area": (30, 750), "traffic": (50, 1250), "adverts": (40, 1000)}
PREDICTORS = list(RANGES)
CHOICES = [set(names) for size in range(4) for names in combinations(PREDICTORS, size)]
PLANS = pd.DataFrame({"area": [200, 400], "traffic": 300, "adverts": 250})
ROWS = 120

Findings = dict[str, Any]


def design(table: pd.DataFrame, logged: set[str]) -> Array:
    columns = {name: table[name].to_numpy(dtype=float) for name in PREDICTORS}
    terms = [np.log(x) if name in logged else x for name, x in columns.items()]
    return np.column_stack([np.ones(len(table)), *terms])


def shops(rng: np.random.RandomState) -> pd.DataFrame:
    n = 2 * ROWS
    sizes = {name: low * (high / low) ** rng.rand(n) for name, (low, high) in RANGES.items()}
    table = pd.DataFrame(sizes).round().astype(int)
    terms = design(table, CHOICES[rng.randint(1, len(CHOICES) - 1)])[:, 1:]
    # In standard deviations of the noise, which is small enough for a wrong form to show a bend.
    signal = (terms - terms.mean(axis=0)) / terms.std(axis=0) @ rng.uniform(2.6, 3.6, 3)
    score = signal + rng.normal(size=n).clip(-2.5, 2.5)
    if rng.rand() < 0.5:
        sales = rng.uniform(5000, 15000) * np.exp(rng.uniform(0.11, 0.14) * score)
    else:
        sales = rng.uniform(400, 1200) * (score - score.min() + 1.5)
    return table.assign(sales=sales.round(-1).astype(int))


@dataclass(frozen=True)
class Model:
    log_response: bool
    logged: set[str]
    coefficients: Array
    residuals: Array

    def planned(self) -> Array:
        """The predictions for the two planned shops, on the scale of the model's response."""
        return design(PLANS, self.logged) @ self.coefficients


def fit(data: pd.DataFrame, log_response: bool, logged: set[str]) -> Model:
    X, sales = design(data, logged), data["sales"].to_numpy(dtype=float)
    y = np.log(sales) if log_response else sales
    coefficients = np.linalg.lstsq(X, y, rcond=None)[0]
    return Model(log_response, logged, coefficients, y - X @ coefficients)


def straightest(data: pd.DataFrame, log_response: bool) -> Model:
    models = (fit(data, log_response, logged) for logged in CHOICES)
    return min(models, key=lambda model: float(model.residuals.std()))


def best(data: pd.DataFrame) -> Model:
    """Box and Cox's choice: times the geometric mean, residuals of the log are in dollars too."""
    in_dollars, in_logs = straightest(data, False), straightest(data, True)
    geometric_mean = np.exp(np.log(data["sales"]).mean())
    is_log_better = geometric_mean * in_logs.residuals.std() < in_dollars.residuals.std()
    return in_logs if is_log_better else in_dollars


def report(model: Model, factor: float = 1) -> Findings:
    """`factor` corrects the prediction of a model whose response is logged."""
    small, large = model.planned()
    if model.log_response:
        effect, prediction = 100 * np.expm1(large - small), factor * np.exp(small)
    else:
        effect, prediction = large - small, small
    return {
        "log_response": model.log_response,
        "logged": model.logged,
        "effect": float(effect),
        "prediction": float(prediction),
    }


def analysis(data: pd.DataFrame) -> Findings:
    return report(best(data))


findings = Investigation(
    shops,
    analysis,
    rows=ROWS,
    options={"logged": PREDICTORS},
    hints=[
        "All three predictors are skewed, so their histograms cannot decide. Fit a model, and plot "
        "its residuals against each predictor and against the fitted values.",
        "While the response stays the same, R² can tell you whether a predictor's log helps. It "
        "cannot choose between sales and their log: look for a bend or a fan.",
        "Find the best form of the predictors for sales, and again for the log of sales. Keep the "
        "model with no bend or fan. Predict both shops, and undo the log if there is one.",
    ],
)


@findings.also_right
def predicts_the_mean_by_smearing(data: pd.DataFrame) -> Findings:
    model = best(data)
    return report(model, reference.smearing_factor(model.residuals) if model.log_response else 1)


@findings.also_right
def predicts_the_mean_for_normal_errors(data: pd.DataFrame) -> Findings:
    model = best(data)
    variance = model.residuals.var(ddof=len(model.coefficients))
    return report(model, np.exp(variance / 2) if model.log_response else 1)


@findings.mistake(
    "You logged every predictor, perhaps because each is skewed. A log bends a relationship that "
    "was straight. Plot your residuals against each predictor in turn."
)
def logs_whatever_is_skewed(data: pd.DataFrame) -> Findings:
    return report(fit(data, best(data).log_response, set(PREDICTORS)))


@findings.mistake(
    "You logged no predictor. R² can be high while the model misses a curve. Plot your residuals "
    "against each predictor in turn."
)
def logs_no_predictor(data: pd.DataFrame) -> Findings:
    return report(fit(data, best(data).log_response, set()))


@findings.mistake(
    "Your response is on the wrong scale. Neither its skewness nor R² can choose between sales and "
    "their log. Plot residuals against fitted values for both, and look for a bend or a fan."
)
def wrong_scale_for_the_response(data: pd.DataFrame) -> Findings:
    return report(straightest(data, not best(data).log_response))


@findings.mistake(
    "Your effect is for a rise of 1 in the model's term for area. By how much does that term rise "
    "from the smaller shop to the larger one?"
)
def effect_of_one_unit(data: pd.DataFrame) -> Findings:
    model = best(data)
    slope = float(model.coefficients[1])
    return report(model) | {"effect": 100 * np.expm1(slope) if model.log_response else slope}


@findings.mistake(
    "Check the scale of your effect. A model of sales gives it in dollars. A model of their log "
    "gives a change in the log, and 100 times that is only a shortcut for the exact percentage."
)
def effect_on_the_wrong_scale(data: pd.DataFrame) -> Findings:
    model = best(data)
    small, large = model.planned()
    change = large - small if model.log_response else large / small - 1
    return report(model) | {"effect": float(100 * change)}
