"""The investigation of 04-multicollinearity: simulated houses in fictional towns.

A town's rules tie insulation to two features, and only one of those affects the heating. So does
one of the two features that the rules ignore.
"""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from course_utils import reference
from course_utils.exercises import Investigation
from course_utils.reference.arrays import Array

ROWS = 80
MEAN_AND_SPREAD = {"altitude": (500, 110), "wind": (16, 3), "windows": (24, 4), "age": (35, 8)}
FEATURES = list(MEAN_AND_SPREAD)
PREDICTORS = ["insulation", *FEATURES]


def houses(rng: np.random.RandomState) -> pd.DataFrame:
    # Exactly uncorrelated, so that no town's pattern is blurred by chance.
    Q, _ = np.linalg.qr(reference.design_matrix(rng.normal(size=(2 * ROWS, 6))))
    *columns, leeway, noise = np.sqrt(2 * ROWS) * Q.T[1:]
    z = dict(zip(FEATURES, columns, strict=True))
    confounder, redundant, separate, _ = rng.permutation(FEATURES)

    required = sum(-z[name] if name == "age" else z[name] for name in (confounder, redundant))
    insulation = 20 + 2.5 * (required + rng.uniform(0.13, 0.22) * leeway)
    heating = 170 - rng.uniform(1, 4) * (insulation - 20) + 2.5 * noise
    heating += rng.uniform(16, 20) * z[confounder] + rng.uniform(6, 12) * z[separate]
    features = {name: mean + sd * z[name] for name, (mean, sd) in MEAN_AND_SPREAD.items()}
    table = pd.DataFrame({"heating": heating, "insulation": insulation, **features})
    return table.round(1).astype({"altitude": int, "age": int})


def columns(data: pd.DataFrame, names: list[str]) -> Array:
    """As `data[names].to_numpy()`, which takes longer than a fit."""
    return np.column_stack([data[name].to_numpy(float) for name in names])


def vifs(data: pd.DataFrame, names: list[str]) -> dict[str, float]:
    correlations = np.corrcoef(columns(data, names), rowvar=False)
    return dict(zip(names, np.diag(np.linalg.inv(correlations)), strict=True))


def significant_two(data: pd.DataFrame) -> set[str]:
    X, y = columns(data, PREDICTORS), data["heating"].to_numpy()
    t = np.abs(reference.fit_ols(X, y) / reference.standard_errors(X, y))[2:]
    return {FEATURES[place] for place in t.argsort()[-2:]}


def slope_with(data: pd.DataFrame, features: set[str]) -> float:
    X = columns(data, ["insulation", *sorted(features)])
    return float(reference.fit_ols(X, data["heating"].to_numpy())[1])


def report(data: pd.DataFrame, influential: set[str], threshold: float = 10) -> dict[str, Any]:
    factors = vifs(data, PREDICTORS)
    overlap = {name for name in FEATURES if factors[name] > threshold}
    return {
        "insulation_vif": float(factors["insulation"]),
        "overlap": overlap,
        "confounder": max(influential, key=lambda name: factors[name]),
        "slope": slope_with(data, influential),
    }


def analysis(data: pd.DataFrame) -> dict[str, Any]:
    return report(data, significant_two(data))


findings = Investigation(
    houses,
    analysis,
    rows=ROWS,
    options={"overlap": FEATURES, "confounder": FEATURES},
    hints=[
        "There are two separate questions: what overlaps with insulation, and what affects the "
        "heating? Only the second needs the response.",
        "Pairs can miss an overlap among three columns. And a feature that is correlated with the "
        "heating may only be standing in for another, so judge it with the others in the model.",
        "Compute the VIFs of all five predictors. In the fit with all five, find the two features "
        "whose slopes are many standard errors from zero. Refit with insulation and those two.",
    ],
)


@findings.also_right
def by_the_best_fitting_pair(data: pd.DataFrame) -> dict[str, Any]:
    def rss(pair: tuple[str, str]) -> float:
        design = reference.design_matrix(columns(data, ["insulation", *pair]))
        return float(np.linalg.lstsq(design, data["heating"], rcond=None)[1][0])

    return report(data, set(min(combinations(FEATURES, 2), key=rss)))


@findings.also_right
def with_a_threshold_of_five(data: pd.DataFrame) -> dict[str, Any]:
    return report(data, significant_two(data), threshold=5)


@findings.mistake(
    "You judged the overlap from pairs of columns. Two features together can predict insulation "
    "far better than either does alone, so regress it on all four."
)
def looks_only_at_pairs(data: pd.DataFrame) -> dict[str, Any]:
    r = np.asarray(np.corrcoef(columns(data, PREDICTORS), rowvar=False))[0, 1:]
    overlap = {name for name, size in zip(FEATURES, abs(r), strict=True) if size > 0.8}
    return analysis(data) | {"insulation_vif": float(1 / (1 - (r**2).max())), "overlap": overlap}


@findings.mistake(
    "Your VIFs come from regressions with no intercept, so columns look alike merely because they "
    "are far from zero. Add the constant before you compute them."
)
def leaves_out_the_constant(data: pd.DataFrame) -> dict[str, Any]:
    X = columns(data, PREDICTORS)
    factors = np.diag(np.linalg.inv(X.T @ X)) * np.sum(X**2, axis=0)
    overlap = {name for name, factor in zip(FEATURES, factors[1:], strict=True) if factor > 10}
    return analysis(data) | {"insulation_vif": float(factors[0]), "overlap": overlap}


@findings.mistake(
    "You treated the model with all five predictors as if it had no problem. Its slope is "
    "unbiased, but imprecise. Look at the VIFs, and then at which features affect the heating."
)
def sees_no_overlap(data: pd.DataFrame) -> dict[str, Any]:
    return analysis(data) | {"overlap": set(), "slope": slope_with(data, set(FEATURES))}


@findings.mistake(
    "Your model leaves out the features with high VIFs. One of them affects the heating, so your "
    "slope has omitted-variable bias. A confounder must stay, whatever its VIF."
)
def drops_every_high_vif(data: pd.DataFrame) -> dict[str, Any]:
    found = analysis(data)
    return found | {"slope": slope_with(data, set(FEATURES) - found["overlap"])}


@findings.mistake(
    "The feature that you call the confounder overlaps with insulation, but does it affect the "
    "heating? Look at its slope in the fit with all five predictors."
)
def takes_overlap_for_confounding(data: pd.DataFrame) -> dict[str, Any]:
    found = analysis(data)
    return found | {"confounder": min(found["overlap"] - {found["confounder"]})}


@findings.mistake(
    "The feature that you call the confounder affects the heating, but it is not related to "
    "insulation. A confounder is linked to both."
)
def takes_any_influence_for_confounding(data: pd.DataFrame) -> dict[str, Any]:
    found = analysis(data)
    return found | {"confounder": min(significant_two(data) - {found["confounder"]})}


@findings.mistake(
    "You computed the VIF with `heating` among the columns. A VIF is about the predictors alone, "
    "so leave the response out."
)
def counts_the_response(data: pd.DataFrame) -> dict[str, Any]:
    factors = vifs(data, ["heating", *PREDICTORS])
    overlap = {name for name in FEATURES if factors[name] > 5}
    return analysis(data) | {"insulation_vif": float(factors["insulation"]), "overlap": overlap}
