"""The investigation of 03-inference: simulated apple trees on a fictional farm."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from course_utils import reference
from course_utils.exercises import Investigation
from course_utils.reference.arrays import Array

CATEGORIES = ["variety", "field", "picker"]
ROWS = 81
T_STAR = stats.t.ppf(0.975, ROWS - 4)
NEW_TREE = pd.DataFrame({"water": [45], "variety": 2, "field": 2, "picker": 2})

Findings = dict[str, Any]


def farm(rng: np.random.RandomState) -> pd.DataFrame:
    """One category goes with both water and harvest. On some farms the true slope is zero."""
    category = CATEGORIES[rng.randint(3)]
    slope = rng.choice([0, 1, -0.7], p=[0.35, 0.45, 0.2]) * rng.uniform(0.4, 1.2)
    noise, typical = rng.uniform(2.5, 5), rng.uniform(55, 85)
    # Group 2 is never the middle one, so that treating the labels as numbers fits badly.
    ranks = np.array([[0, 1, -1], [-1, 1, 0], [0, -1, 1], [1, -1, 0]])[rng.randint(4)]
    step = rng.uniform(2.5, 3.5) * noise * (-1 if slope > 0 else 1)

    trees = pd.DataFrame(list(itertools.product([1, 2, 3], repeat=3)) * 3, columns=CATEGORIES)
    trees = trees.iloc[rng.permutation(ROWS)]
    rank = ranks[trees[category] - 1]
    while True:
        water = (42 + 6 * rank + rng.normal(0, 6, ROWS)).round()
        harvest = typical + slope * (water - 42) + step * rank + rng.normal(0, noise, ROWS)
        trees = trees.assign(water=water.astype(int), harvest=harvest)
        if is_clear(trees, category, slope):
            break
    # A student gets one of each pair of rows. The two differ too little to change a decision.
    pairs = trees.iloc[np.repeat(np.arange(ROWS), 2)].reset_index(drop=True)
    pairs["harvest"] = (pairs["harvest"] + rng.normal(0, noise / 5, 2 * ROWS)).round(1)
    return pairs[["harvest", "water", *CATEGORIES]]


def is_clear(trees: pd.DataFrame, category: str, slope: float) -> bool:
    """Whether the slope is far from the 0.05 line, and the other categories show no effect."""
    others = [name for name in CATEGORIES if name != category]

    def p_values(categories: Sequence[str]) -> Array:
        X = predictors(trees, categories)
        return reference.coefficient_p_values(X, trees["harvest"].to_numpy())

    p = p_values([category, *others])
    slope_is_clear = p[1] < 1e-4 if slope else p[1] > 0.4
    return bool(slope_is_clear and p[4:].min() > 0.3 and p_values(others)[2:].min() > 0.2)


def predictors(trees: pd.DataFrame, categories: Sequence[str]) -> Array:
    dummies = [trees[name].to_numpy()[:, None] == [2, 3] for name in categories]
    return np.column_stack([trees["water"].to_numpy(float), *dummies])


def best_category(trees: pd.DataFrame) -> str:
    y = trees["harvest"].to_numpy()

    def rss(name: str) -> float:
        design = reference.design_matrix(predictors(trees, [name]))
        return float(np.linalg.lstsq(design, y, rcond=None)[1][0])

    return min(CATEGORIES, key=rss)


def report(trees: pd.DataFrame, X: Array, x_new: Array, level: float = 0.9) -> Findings:
    """The findings from one model, whose first predictor is water."""
    y, df = trees["harvest"].to_numpy(), reference.residual_df(*X.shape)
    b, se = reference.fit_ols(X, y), reference.standard_errors(X, y)
    lower, upper = reference.confidence_intervals(b, se, df, 0.95)[1].tolist()
    return {
        "category": best_category(trees),
        "slope_interval": (lower, upper),
        "significant": not lower <= 0 <= upper,
        "harvest_range": reference.prediction_interval(X, y, x_new, level),
    }


def allowing_for(trees: pd.DataFrame, categories: Sequence[str], level: float = 0.9) -> Findings:
    return report(trees, predictors(trees, categories), predictors(NEW_TREE, categories)[0], level)


def analysis(trees: pd.DataFrame) -> Findings:
    return allowing_for(trees, [best_category(trees)])


findings = Investigation(
    farm,
    analysis,
    rows=ROWS,
    options={"category": CATEGORIES},
    hints=[
        "Plot harvest against water three times, with the points coloured by each category.",
        "Compare trees within a group, as you compared penguins within a species. Remember that "
        "the groups' numbers are labels, not amounts, so a formula needs `C(...)`.",
        "Fit water with the dummies of each category in turn, and keep the model whose dummies "
        "clearly differ from zero. Read the slope's interval and p-value from it. Then ask it for "
        "the kind of interval that suits one tree, at the level that the farmer wants.",
    ],
)


@findings.also_right
def keeps_all_three_categories(trees: pd.DataFrame) -> Findings:
    return allowing_for(trees, CATEGORIES)


def other_categories(trees: pd.DataFrame) -> list[str]:
    best = best_category(trees)
    return [name for name in CATEGORIES if name != best]


@findings.also_right
def keeps_one_more_category(trees: pd.DataFrame) -> Findings:
    return allowing_for(trees, [best_category(trees), other_categories(trees)[0]])


@findings.also_right
def keeps_the_other_category(trees: pd.DataFrame) -> Findings:
    return allowing_for(trees, [best_category(trees), other_categories(trees)[1]])


@findings.also_right
def rounds_the_multiplier(trees: pd.DataFrame) -> Findings:
    """With 77 degrees of freedom, t* is 1.99, so two standard errors is a fair 95% margin."""
    found = analysis(trees)
    return found | {"slope_interval": rescaled(found["slope_interval"], 2 / T_STAR)}


@findings.also_right
def uses_the_normal_multiplier(trees: pd.DataFrame) -> Findings:
    found = analysis(trees)
    return found | {"slope_interval": rescaled(found["slope_interval"], 1.96 / T_STAR)}


def rescaled(interval: tuple[float, float], factor: float) -> tuple[float, float]:
    lower, upper = interval
    centre, margin = (lower + upper) / 2, factor * (upper - lower) / 2
    return float(centre - margin), float(centre + margin)


@findings.mistake(
    "Your model has water alone, so its slope partly compares one group with another, as the "
    "penguins' first slope did. Put the category that you found into the model."
)
def pools_the_groups(trees: pd.DataFrame) -> Findings:
    return allowing_for(trees, [])


@findings.mistake(
    "Your model treats the labels 1, 2 and 3 as amounts, so it forces group 2 to lie halfway "
    "between the others. Three groups need two dummies, which a formula makes with `C(...)`."
)
def treats_labels_as_amounts(trees: pd.DataFrame) -> Findings:
    columns = ["water", best_category(trees)]
    return report(trees, trees[columns].to_numpy(float), NEW_TREE[columns].to_numpy(float)[0])


def for_the_mean(trees: pd.DataFrame, level: float) -> Findings:
    found = allowing_for(trees, [best_category(trees)], level)
    row = np.append(1, predictors(NEW_TREE, [found["category"]]))
    h = row @ reference.unscaled_covariance(predictors(trees, [found["category"]])) @ row
    return found | {"harvest_range": rescaled(found["harvest_range"], np.sqrt(h / (1 + h)))}


@findings.mistake(
    "Your range is for the mean harvest of all such trees. The farmer asks about one tree, which "
    "also has its own error."
)
def range_for_the_mean(trees: pd.DataFrame) -> Findings:
    return for_the_mean(trees, level=0.9)


@findings.mistake(
    "Your range is for the mean harvest of all such trees, but the farmer asks about one tree. "
    "Check its level too: the default is 95%."
)
def range_for_the_mean_at_the_default_level(trees: pd.DataFrame) -> Findings:
    return for_the_mean(trees, level=0.95)


@findings.mistake(
    "Your range for the tree is a 95% one, which is the default. What level does the farmer want?"
)
def default_level(trees: pd.DataFrame) -> Findings:
    return allowing_for(trees, [best_category(trees)], level=0.95)


@findings.mistake(
    "Your interval for the slope reaches one standard error to each side. Such intervals cover "
    "the truth only about two times in three."
)
def one_standard_error(trees: pd.DataFrame) -> Findings:
    found = analysis(trees)
    return found | {"slope_interval": rescaled(found["slope_interval"], 1 / T_STAR)}
