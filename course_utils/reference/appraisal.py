"""Appraising houses: choosing sales, building features, and giving prices with intervals."""

import re
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from course_utils.reference.arrays import (
    Array,
    categories,
    like,
    numbers,
    same_rows,
    vector,
    vectors,
)

FORMULA = (
    "np.log(sale_price) ~ log_area + log_lot + age + baths + total_bsmt_sf + garage_cars"
    " + fireplaces + year_remod_add + neighborhood + overall_cond"
)


def market_sales(houses: pd.DataFrame, max_area: float) -> pd.DataFrame:
    """The sales whose condition is "Normal", of houses with at most `max_area` square feet."""
    normal = categories(houses["sale_condition"], "sale_condition") == "Normal"
    return houses[normal & (vector(houses["gr_liv_area"], "gr_liv_area") <= max_area)]


def house_features(houses: pd.DataFrame) -> pd.DataFrame:
    """`houses` with four more columns: log_area, log_lot, age when sold, and baths."""

    def column(name: str) -> Array:
        return vector(houses[name], name)

    return houses.assign(
        log_area=np.log(_positive(houses["gr_liv_area"], "gr_liv_area")),
        log_lot=np.log(_positive(houses["lot_area"], "lot_area")),
        age=column("year_sold") - column("year_built"),
        baths=column("full_bath") + column("half_bath") / 2,
    )


def pool_rare(labels: ArrayLike, train_labels: ArrayLike, min_count: int) -> pd.Series:
    """`labels`, with "Other" for each that `train_labels` holds fewer than `min_count` times."""
    given = categories(labels, "labels")
    counts = categories(train_labels, "train_labels").value_counts()
    return given.where(given.map(counts).fillna(0) >= min_count, "Other")


def out_of_fold_prices(formula: str, houses: pd.DataFrame, folds: ArrayLike) -> pd.Series:
    """Each house's price, exp(ŷ), by a model of log price that is fitted to the other folds."""
    fold_of = vector(folds, "folds")
    same_rows(houses=houses, folds=folds)
    if np.ptp(fold_of) == 0:
        raise ValueError("there must be at least two folds")
    log_prices = np.empty(len(houses))
    for fold in np.unique(fold_of):
        held_out = fold_of == fold
        prediction = _predict_log_price(formula, houses[~held_out], houses[held_out])
        log_prices[held_out] = prediction.predicted_mean
    return like(houses, np.exp(log_prices))


def price_intervals(
    formula: str, train: pd.DataFrame, new: pd.DataFrame, level: float
) -> pd.DataFrame:
    """Each new house's price, low and high: exp of a log price and of its prediction interval.

    The price estimates the median sale price of such houses, so it has no smearing factor.
    """
    if not 0 < level < 1:
        raise ValueError("level must be between 0 and 1, such as 0.9")
    prediction = _predict_log_price(formula, train, new)
    low, high = prediction.conf_int(obs=True, alpha=1 - level).T
    logs = {"price": prediction.predicted_mean, "low": low, "high": high}
    return np.exp(pd.DataFrame(logs, index=new.index))


def appraise(train: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """Prices and 90% intervals for the `new` houses, by one of many adequate models."""
    known, unknown = house_features(train), house_features(new)
    for name in ("neighborhood", "overall_cond"):
        # The rarest label is always pooled, so that unseen ones have a coefficient to share.
        min_count = max(10, train[name].value_counts().min() + 1)
        for table in (known, unknown):
            table[name] = pool_rare(table[name], train[name], min_count)
    return price_intervals(FORMULA, known, unknown, level=0.9)


def ratio_study(results: pd.DataFrame) -> pd.DataFrame:
    """By neighbourhood: the sales, the median of price / sale_price, and the share covered."""
    sold_for = _positive(results["sale_price"], "sale_price")
    price, low, high = (vector(results[name], name) for name in ("price", "low", "high"))
    houses = pd.DataFrame(
        {"ratio": price / sold_for, "covered": (low <= sold_for) & (sold_for <= high)},
        index=categories(results["neighborhood"], "neighborhood"),
    )
    return houses.groupby(level=0).agg(
        sales=("ratio", "size"), median_ratio=("ratio", "median"), coverage=("covered", "mean")
    )


def plot_ratios(y: ArrayLike, y_hat: ArrayLike, ax: Axes) -> None:
    """Draw each ratio ŷ / y against its appraisal ŷ, with a line at 1."""
    y, y_hat = vectors(y=y, y_hat=y_hat)
    ax.scatter(y_hat, y_hat / _positive(y, "y"))
    ax.axhline(1, color="grey")
    ax.set(xlabel="Appraisal", ylabel="Appraisal / sale price")


def _predict_log_price(formula: str, train: pd.DataFrame, new: pd.DataFrame) -> Any:
    """statsmodels' prediction for `new`, where it would neither drop rows nor guess."""
    import statsmodels.formula.api as smf  # Slow to import, and needed only here.

    response, _, terms = formula.partition("~")
    if response.strip() != "np.log(sale_price)":
        raise ValueError("the formula's response must be np.log(sale_price)")
    _positive(train["sale_price"], "sale_price")
    for name in train.columns.intersection(re.findall(r"\w+", terms)):
        if pd.api.types.is_numeric_dtype(train[name]):
            numbers(pd.concat([train[name], new[name]]), name)
        elif unseen := set(categories(new[name], name)) - set(categories(train[name], name)):
            raise ValueError(f"no training house has the {name} {min(unseen)!r}; pool rare labels")

    model = smf.ols(formula, train)
    _require_defined(model.exog, train)
    n, p = model.exog.shape
    if n <= p or np.linalg.matrix_rank(model.exog) < p:
        raise ValueError("the model is rank deficient, or leaves no residual degrees of freedom")
    prediction = model.fit().get_prediction(new)
    _require_defined(prediction.predicted_mean, new)
    return prediction


def _require_defined(values: Array, houses: pd.DataFrame) -> None:
    if len(values) < len(houses) or not np.isfinite(values).all():
        raise ValueError("the formula is undefined for some house; look for a log of zero or less")


def _positive(values: ArrayLike, name: str) -> Array:
    array = vector(values, name)
    if (array <= 0).any():
        raise ValueError(f"{name} must be positive")
    return array
