"""The real sales that `appraise` is judged on. README.md gives the reasons for their prices."""

from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from numpy.random import Generator

from course_utils import reference
from course_utils.exercises import Target
from course_utils.lab import load

WITHHELD = Path(__file__).parent / "ames_withheld.csv"
# Seeds of splits that no sound model finds unlucky. The secret has no part in them, so that no
# course is harder than another.
PRACTICE_SPLIT, WITHHELD_SPLIT = 36, 18

# Columns with so few values that a student might treat them as categories.
FEW_VALUES = [
    "overall_cond",
    "bldg_type",
    "full_bath",
    "half_bath",
    "bedroom_abvgr",
    "totrms_abvgrd",
    "fireplaces",
    "garage_cars",
]
EVERY_COLUMN = (
    "np.log(sale_price) ~ np.log(gr_liv_area) + gr_liv_area + first_flr_sf + second_flr_sf"
    " + np.log(lot_area) + lot_area + total_bsmt_sf + garage_area + year_built + I(year_built**2)"
    " + year_remod_add + year_sold + neighborhood + central_air + " + " + ".join(FEW_VALUES)
)


def practice_houses(rng: Generator) -> Target:
    return to_appraise(*split(in_scope(load("ames")), PRACTICE_SPLIT))


def withheld_houses(rng: Generator) -> Target:
    sales = repriced(in_scope(pd.read_csv(WITHHELD)), rng)
    train, new = split(sales, WITHHELD_SPLIT)
    return to_appraise(train, new.iloc[rng.permutation(len(new))])


def in_scope(ames: pd.DataFrame) -> pd.DataFrame:
    """Market sales, less those with an age of zero, of which a student might take the log."""
    sales = reference.market_sales(ames, 4000).drop(columns="sale_condition")
    return sales.query("year_sold > year_built")


def repriced(sales: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """The same houses, each sold with the opposite luck, in a market with a secret price level."""
    fit = smf.ols(EVERY_COLUMN, sales).fit()
    level = rng.choice([-1, 1]) * rng.uniform(0.15, 0.4)
    prices = np.exp(level + fit.fittedvalues - fit.resid)
    return sales.assign(sale_price=prices.round().astype(int))


def split(sales: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """700 sales to learn from, and the others.

    Code that runs on one half of Ames must run on the other. So `train` always lacks a
    neighbourhood, but never another category.
    """
    shuffled = sales.sample(frac=1, random_state=seed)
    train = shuffled[shuffled["neighborhood"] != "Veenker"].head(700)
    new = shuffled.drop(train.index)
    return train, new[new[FEW_VALUES].isin(train[FEW_VALUES].to_dict("list")).all(axis=1)]


def to_appraise(train: pd.DataFrame, new: pd.DataFrame) -> Target:
    return Target((train, new.drop(columns="sale_price")), new["sale_price"].to_numpy())
