"""The investigation of 09-interactions: simulated homes of a fictional gas company."""

from typing import Any

import numpy as np
import pandas as pd

from course_utils import reference
from course_utils.exercises import Between, Investigation
from course_utils.reference.arrays import Array

OTHERS = ["walls", "kind", "area"]
ROWS = 90
WOOD_HOUSE = {"walls": "wood", "kind": "house", "area": 120, "cold": 10}

Findings = dict[str, Any]


def design(homes: Any, depends_on: str | None) -> Array:
    """Ones, cold, the other predictors, and last the products of cold with one of them."""
    cold, walls, kind, area = (np.asarray(homes[name]) for name in ["cold", *OTHERS])
    stone, wood, house = walls == "stone", walls == "wood", kind == "house"
    factors = {"walls": [stone, wood], "kind": [house], "area": [area], None: []}[depends_on]
    products = [cold * factor for factor in factors]
    return np.column_stack([np.ones(cold.size), cold, stone, wood, house, area, *products])


class Model:
    """A least-squares fit. Each finding is a contrast: a weighted sum of its coefficients."""

    def __init__(self, homes: pd.DataFrame, depends_on: str | None) -> None:
        self.depends_on = depends_on
        self.D, y = design(homes, depends_on), homes["gas"].to_numpy()
        self.pseudoinverse = np.linalg.pinv(self.D)
        self.b = self.pseudoinverse @ y
        self.e = y - self.D @ self.b
        self.rss, self.df = float(self.e @ self.e), len(y) - len(self.b)
        self.slope_contrast = self.contrast(cold=9)

    def contrast(self, **change: object) -> Array:
        """The company's house, minus the same house after a change."""
        changed = design(WOOD_HOUSE | change, self.depends_on)
        return (design(WOOD_HOUSE, self.depends_on) - changed)[0]

    def slope_error(self, noise: Array | float) -> float:
        """The slope's standard error, given an estimate of each row's standard deviation."""
        return float(np.linalg.norm(self.slope_contrast @ self.pseudoinverse * noise))

    def ordinary_error(self) -> float:
        return self.slope_error(np.sqrt(self.rss / self.df))

    def hc0_error(self) -> float:
        return self.slope_error(self.e)

    def hc3_error(self) -> float:
        h = np.sum(self.D * self.pseudoinverse.T, axis=1)
        return self.slope_error(self.e / (1 - h))

    def findings(self) -> Findings:
        return {
            "depends_on": self.depends_on,
            "slope": float(self.slope_contrast @ self.b),
            # Every kind of robust error lies between these two. The margins allow for a bootstrap.
            "standard_error": Between(0.92 * self.hc0_error(), 1.08 * self.hc3_error()),
            "wood_minus_brick": float(self.contrast(walls="brick") @ self.b),
        }


def interaction_p_values(homes: pd.DataFrame) -> dict[str, float]:
    small = Model(homes, None)
    return {
        name: reference.nested_f_test(small.rss, small.df, large.rss, large.df)[1]
        for name, large in ((name, Model(homes, name)) for name in OTHERS)
    }


def best_model(homes: pd.DataFrame) -> Model:
    p = interaction_p_values(homes)
    return Model(homes, min(OTHERS, key=p.__getitem__))


def customers(rng: np.random.RandomState) -> pd.DataFrame:
    """The slope of cold depends on one other predictor, and the noise grows with the cold."""
    depends_on = OTHERS[rng.randint(3)]
    scale = 2 ** rng.uniform(-1, 0.7)
    while True:
        walls = rng.permutation(np.resize(["brick", "stone", "wood"], ROWS))
        kind = rng.permutation(np.resize(["flat", "house"], ROWS))
        area = rng.randint(50, 160, ROWS)
        cold = (1 + 19 * rng.beta(1, 2.2, ROWS)).round(1)
        extra_slope = {
            "walls": (walls == "wood") + 0.5 * (walls == "stone"),
            "kind": kind == "house",
            "area": (area - 50) / 70,
        }[depends_on]
        slope = rng.uniform(3, 5) + rng.uniform(3, 4.5) * extra_slope
        level = 0.15 * area + 6 * (kind == "house") + rng.uniform(6, 14) * (walls == "wood")
        noise = scale * (1.5 + 0.3 * cold + 0.035 * cold**2)
        gas = scale * (8 + level + slope * cold) + rng.normal(0, noise)
        homes = pd.DataFrame({"gas": gas, "cold": cold, "walls": walls, "kind": kind, "area": area})
        if is_clear(homes, depends_on):
            break
    # A student gets one of each pair of rows. The two differ too little to change a decision.
    pairs = homes.iloc[np.repeat(np.arange(ROWS), 2)].reset_index(drop=True)
    return pairs.assign(gas=(pairs["gas"] + rng.normal(0, np.repeat(noise, 2) / 10)).round(1))


def is_clear(homes: pd.DataFrame, depends_on: str) -> bool:
    """Whether only the true interaction shows, and the ordinary error is plainly too small."""
    model = Model(homes, depends_on)
    if model.hc0_error() < 1.4 * model.ordinary_error():
        return False
    p = interaction_p_values(homes)
    return p.pop(depends_on) < 1e-9 and min(p.values()) > 0.25


def analysis(homes: pd.DataFrame) -> Findings:
    return best_model(homes).findings()


findings = Investigation(
    customers,
    analysis,
    rows=ROWS,
    options={"depends_on": OTHERS},
    hints=[
        "Start from the model with no products. Add each interaction in turn, and test it.",
        "The coefficient of `cold` is its slope where the other predictor is zero. You can make "
        "the company's house that zero: centre a number, or choose a category's reference group.",
        "Choose the interaction by F tests. Fit again so that the slope you want is a coefficient, "
        "and plot the residuals against `cold` to choose its standard error. For the last "
        "question, predict for both houses and subtract.",
    ],
)


@findings.also_right
def chooses_by_residual_variance_with_hc3(homes: pd.DataFrame) -> Findings:
    model = min((Model(homes, name) for name in OTHERS), key=lambda model: model.rss / model.df)
    return model.findings() | {"standard_error": model.hc3_error()}


@findings.also_right
def with_hc1(homes: pd.DataFrame) -> Findings:
    model = best_model(homes)
    return model.findings() | {"standard_error": model.hc0_error() * (ROWS / model.df) ** 0.5}


@findings.mistake(
    "That is the ordinary standard error, which assumes that all rows have the same variance. "
    "Plot the residuals against `cold`."
)
def trusts_the_ordinary_error(homes: pd.DataFrame) -> Findings:
    model = best_model(homes)
    return model.findings() | {"standard_error": model.ordinary_error()}


def reading_one_coefficient(homes: pd.DataFrame, coefficient: int) -> Findings:
    model = best_model(homes)
    model.slope_contrast = np.eye(len(model.b))[coefficient]
    return model.findings()


@findings.mistake(
    "Your slope is the main effect of `cold`, which holds in the reference group, or at an area of "
    "zero. The company asks about a different home."
)
def reports_the_main_effect(homes: pd.DataFrame) -> Findings:
    return reading_one_coefficient(homes, coefficient=1)


@findings.mistake(
    "Your numbers are main effects, each of which holds where the other predictor in its product "
    "is zero. And the ordinary standard error assumes equal variance. Make the company's house the "
    "zero, and plot the residuals against `cold`."
)
def copies_the_table_of_coefficients(homes: pd.DataFrame) -> Findings:
    model = best_model(homes)
    model.slope_contrast = np.eye(len(model.b))[1]
    copied = {"standard_error": model.ordinary_error(), "wood_minus_brick": float(model.b[3])}
    return model.findings() | copied


@findings.mistake(
    "Your gap between wood and brick is the main effect of wood, which is the gap where `cold` is "
    "zero. Are the two lines parallel in your model?"
)
def gap_on_a_warm_day(homes: pd.DataFrame) -> Findings:
    model = best_model(homes)
    if model.depends_on != "walls":
        raise ValueError("The lines for wood and brick are parallel, so the gap is the same.")
    return model.findings() | {"wood_minus_brick": float(model.b[3])}


@findings.mistake(
    "Your slope is a product's coefficient, which is a difference between slopes. What must you "
    "combine it with to get a slope?"
)
def reports_the_product(homes: pd.DataFrame) -> Findings:
    return reading_one_coefficient(homes, coefficient=-1)


@findings.mistake(
    "Your numbers come from a model with one slope for all homes. Put the interaction that you "
    "found into the model."
)
def leaves_out_the_product(homes: pd.DataFrame) -> Findings:
    return Model(homes, None).findings() | {"depends_on": best_model(homes).depends_on}
