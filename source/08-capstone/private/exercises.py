"""The exercises of 08-capstone. Only `appraise` is judged on real houses."""

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from matplotlib.axes import Axes
from numpy.random import Generator

from course_utils import reference
from course_utils.exercises import AXES, Exercise, Inputs, Standards
from course_utils.reference.arrays import Array

from .houses import practice_houses, withheld_houses

NEIGHBOURHOODS = ["Edwards", "Gilbert", "Old_Town", "Sawyer", "Somerset", "Veenker"]


def row_labels(rng: Generator, n: int) -> np.ndarray:
    """Labels with gaps and in no order, like those of the lesson's shuffled training set."""
    return rng.choice(4 * n, n, replace=False)


def made_up_sales(rng: Generator, n: int) -> pd.DataFrame:
    # No two areas are equal, so that a limit between two of them is never exactly one.
    area = rng.choice(np.arange(700, 3000), n, replace=False)
    age = rng.integers(1, 90, n)
    price = 400 * area**0.85 * np.exp(-0.004 * age + rng.normal(0, 0.12, n))
    table = {"sale_price": price.round(-2), "gr_liv_area": area, "age": age}
    return pd.DataFrame(table, index=row_labels(rng, n))


def mixed_sales(rng: Generator) -> Inputs:
    sales = made_up_sales(rng, 12).drop(columns="age")
    # The two smallest houses are within any limit, so only their kinds of sale rule them out.
    larger = rng.permutation(["Normal"] * 8 + ["Abnorml", "Partial"])
    by_size = np.array(["Family", "Alloca", *larger])
    sales["sale_condition"] = by_size[sales["gr_liv_area"].to_numpy().argsort().argsort()]
    areas = sales.loc[sales["sale_condition"] == "Normal", "gr_liv_area"]
    return sales, float(areas.quantile(0.8))


def sale_on_the_limit(rng: Generator) -> Inputs:
    sales, max_area = mixed_sales(rng)
    return sales, int(reference.market_sales(sales, max_area)["gr_liv_area"].max())


market_sales = Exercise(
    reference.market_sales,
    cases={"ordinary": mixed_sales, "a house exactly at the limit": sale_on_the_limit},
    draws=2,
    rule="labelled",
    hints=[
        "A row stays only if it passes two tests.",
        "Each test is a comparison on one column, which gives True or False for every row.",
        "Build the two comparisons, join them with `&` (each in its own brackets), and select "
        "the rows where the result is True.",
    ],
)


@market_sales.mistake("You kept the rows that pass either test. A sale must pass both.")
def either_test(houses: pd.DataFrame, max_area: float) -> pd.DataFrame:
    return houses[(houses["sale_condition"] == "Normal") | (houses["gr_liv_area"] <= max_area)]


@market_sales.mistake(
    "You dropped only the sales marked `Abnorml`. Family sales and unfinished houses are out of "
    "scope too, so name the one kind that stays."
)
def drops_only_abnormal(houses: pd.DataFrame, max_area: float) -> pd.DataFrame:
    return houses[(houses["sale_condition"] != "Abnorml") & (houses["gr_liv_area"] <= max_area)]


@market_sales.mistake("You dropped a house of exactly `max_area` square feet. It is in scope.")
def strict_limit(houses: pd.DataFrame, max_area: float) -> pd.DataFrame:
    return houses[(houses["sale_condition"] == "Normal") & (houses["gr_liv_area"] < max_area)]


@market_sales.mistake(
    "The largest houses are still there. The limit on their area is the argument `max_area`, "
    "which is not always 4,000."
)
def ignores_the_limit(houses: pd.DataFrame, max_area: float) -> pd.DataFrame:
    return houses[(houses["sale_condition"] == "Normal") & (houses["gr_liv_area"] <= 4000)]


@market_sales.mistake(
    "Only the test of the area reaches your result, and the kind of sale matters too. If you "
    "filter twice, the second filter must start from what the first one left."
)
def ignores_the_kind_of_sale(houses: pd.DataFrame, max_area: float) -> pd.DataFrame:
    return houses[houses["gr_liv_area"] <= max_area]


@market_sales.mistake(
    "You listed the kinds of sale to drop, and missed one. It is safer to name the one kind that "
    "stays."
)
def lists_the_kinds_to_drop(houses: pd.DataFrame, max_area: float) -> pd.DataFrame:
    is_listed = houses["sale_condition"].isin(["Abnorml", "Family", "Partial"])
    return houses[~is_listed & (houses["gr_liv_area"] <= max_area)]


def raw_houses(rng: Generator) -> Inputs:
    table = {
        "gr_liv_area": rng.integers(700, 3000, 5),
        "lot_area": rng.integers(3000, 20000, 5),
        "year_built": rng.integers(1900, 2006, 5),
        "year_sold": rng.permutation(5) + 2006,
        "full_bath": rng.integers(1, 4, 5),
        "half_bath": rng.permutation(5) % 3,
        "neighborhood": rng.choice(NEIGHBOURHOODS, 5),
    }
    return (pd.DataFrame(table, index=row_labels(rng, 5)),)


house_features = Exercise(
    reference.house_features,
    cases={"ordinary": raw_houses},
    draws=2,
    rule="labelled",
    hints=[
        "Each new column is one line of arithmetic on whole columns.",
        "The caller's table must not change, so add the columns to a copy.",
        "`houses.assign(name=values, ...)` returns a new table with the old columns and yours. "
        "Give it the four columns from the table above.",
    ],
)


def with_features(houses: pd.DataFrame) -> pd.DataFrame:
    return houses.assign(
        log_area=np.log(houses["gr_liv_area"]),
        log_lot=np.log(houses["lot_area"]),
        age=houses["year_sold"] - houses["year_built"],
        baths=houses["full_bath"] + houses["half_bath"] / 2,
    )


@house_features.mistake(
    "You measured every age in 2010. The price was agreed in the year of that house's own sale."
)
def age_in_one_year(houses: pd.DataFrame) -> pd.DataFrame:
    return with_features(houses).assign(age=2010 - houses["year_built"])


@house_features.mistake("You counted each half bathroom as a whole one.")
def whole_half_baths(houses: pd.DataFrame) -> pd.DataFrame:
    return with_features(houses).assign(baths=houses["full_bath"] + houses["half_bath"])


@house_features.mistake("Those are logs to base 10. This course uses natural logs.")
def logs_to_base_ten(houses: pd.DataFrame) -> pd.DataFrame:
    return with_features(houses).assign(
        log_area=np.log10(houses["gr_liv_area"]), log_lot=np.log10(houses["lot_area"])
    )


@house_features.mistake(
    "You returned only the new columns. A formula may need the old ones too, so keep them."
)
def new_columns_only(houses: pd.DataFrame) -> pd.DataFrame:
    return with_features(houses)[["log_area", "log_lot", "age", "baths"]]


def training_labels_twice(rng: Generator) -> Inputs:
    min_count = int(rng.integers(2, 5))
    counts = [min_count + 2, min_count + 1, min_count - 1, 1]
    labels = rng.permutation(np.repeat(rng.permutation(NEIGHBOURHOODS)[:4], counts))
    train_labels = pd.Series(labels, index=row_labels(rng, len(labels)))
    return train_labels, train_labels, min_count


def new_labels(rng: Generator) -> Inputs:
    _, train_labels, min_count = training_labels_twice(rng)
    labels = pd.Series(rng.permutation(NEIGHBOURHOODS), index=row_labels(rng, len(NEIGHBOURHOODS)))
    return labels, train_labels, min_count


def count_on_the_limit(rng: Generator) -> Inputs:
    labels, train_labels, min_count = training_labels_twice(rng)
    return labels, train_labels, min_count + 1


pool_rare = Exercise(
    reference.pool_rare,
    example=(pd.Series(list("ABCD")), pd.Series(list("AAABBC")), 2),
    cases={
        "the training labels themselves": training_labels_twice,
        "new labels": new_labels,
        "a count exactly at the limit": count_on_the_limit,
    },
    draws=2,
    rule="same index",
    hints=[
        "Only one of the two Series decides which labels are common.",
        "List the labels to keep. A list of those to replace would miss any that the training "
        "set lacks.",
        "Count `train_labels` with `value_counts`, and pick the labels whose count is high "
        "enough. Keep each of `labels` that `isin` that list, and replace the others.",
    ],
)


@pool_rare.mistake(
    "You counted `labels` itself. One new house would then always be rare. Which houses did the "
    "model learn its coefficients from?"
)
def counts_the_new_labels(labels: pd.Series, train_labels: pd.Series, min_count: int) -> pd.Series:
    return labels.where(labels.map(labels.value_counts()) >= min_count, "Other")


@pool_rare.mistake(
    "A label that the training set lacks was not pooled. It has a count of zero, but "
    "`value_counts` does not list it. Decide by which labels are common."
)
def keeps_unseen_labels(labels: pd.Series, train_labels: pd.Series, min_count: int) -> pd.Series:
    return labels.mask(labels.map(train_labels.value_counts()) < min_count, "Other")


@pool_rare.mistake("You pooled a label that occurs exactly `min_count` times. That is enough.")
def strict_count(labels: pd.Series, train_labels: pd.Series, min_count: int) -> pd.Series:
    return labels.where(labels.map(train_labels.value_counts()) > min_count, "Other")


@pool_rare.mistake(
    "You looked up a label that the training set lacks. It has a count of zero, but `value_counts` "
    "does not list it."
)
def looks_up_unseen_labels(labels: pd.Series, train_labels: pd.Series, min_count: int) -> pd.Series:
    counts = train_labels.value_counts()
    return labels.map(lambda label: label if counts[label] >= min_count else "Other")


def sales_in_folds(rng: Generator) -> Inputs:
    terms = ["np.log(gr_liv_area)", "np.log(gr_liv_area) + age", "gr_liv_area + age"]
    formula = f"np.log(sale_price) ~ {rng.choice(terms)}"
    return formula, made_up_sales(rng, 14), rng.permutation(14) % rng.integers(6, 8)


out_of_fold_prices = Exercise(
    reference.out_of_fold_prices,
    example=(
        "np.log(sale_price) ~ 1",
        pd.DataFrame({"sale_price": [100, 200, 400, 800]}),
        np.array([0, 1, 0, 1]),
    ),
    cases={"ordinary": sales_in_folds},
    draws=2,
    hints=[
        "There is one fit for each fold, and it never sees that fold.",
        "`folds == fold` marks the rows to predict, and its opposite marks the rows to fit to. "
        "The same mask says where the predictions belong in the result.",
        "Make an empty array of floats, one for each house. For each fold, fit `smf.ols` to the "
        "other rows, `predict` this fold's rows, and store them in place. Undo the log.",
    ],
)


@out_of_fold_prices.mistake(
    "You fitted to all the houses, so each one helped to predict its own price. Leave a fold out "
    "of the fit that predicts it."
)
def fits_to_every_house(formula: str, houses: pd.DataFrame, folds: Array) -> Array:
    return np.exp(smf.ols(formula, houses).fit().predict(houses))


def predicted_folds(formula: str, houses: pd.DataFrame, folds: Array) -> pd.Series:
    return pd.concat(
        smf.ols(formula, houses[folds != fold]).fit().predict(houses[folds == fold])
        for fold in np.unique(folds)
    )


@out_of_fold_prices.mistake("Those are log prices. The result should be in dollars.")
def returns_log_prices(formula: str, houses: pd.DataFrame, folds: Array) -> Array:
    return predicted_folds(formula, houses, folds).loc[houses.index]


@out_of_fold_prices.mistake(
    "The right prices, but listed fold by fold, so they no longer match the houses' order. Put "
    "each one back in its own row."
)
def listed_by_fold(formula: str, houses: pd.DataFrame, folds: Array) -> Array:
    return np.exp(predicted_folds(formula, houses, folds))


@out_of_fold_prices.mistake(
    "The right prices, but sorted by index label. The houses have been shuffled, so their labels "
    "are not in order. Follow the order of the rows."
)
def sorted_by_label(formula: str, houses: pd.DataFrame, folds: Array) -> Array:
    return np.exp(predicted_folds(formula, houses, folds).sort_index())


@out_of_fold_prices.mistake(
    "You multiplied by a smearing factor, which aims at the mean price. These prices are only exp "
    "of each prediction."
)
def smears(formula: str, houses: pd.DataFrame, folds: Array) -> Array:
    prices = np.zeros(len(houses))
    for fold in np.unique(folds):
        fit = smf.ols(formula, houses[folds != fold]).fit()
        prices[folds == fold] = (
            np.exp(fit.predict(houses[folds == fold])) * np.exp(fit.resid).mean()
        )
    return prices


def sales_and_new_houses(rng: Generator, terms: str, level: float) -> Inputs:
    new = made_up_sales(rng, 4).drop(columns="sale_price")
    return f"np.log(sale_price) ~ {terms}", made_up_sales(rng, 15), new, level


price_intervals = Exercise(
    reference.price_intervals,
    cases={
        "90% intervals": lambda rng: sales_and_new_houses(rng, "np.log(gr_liv_area) + age", 0.9),
        "other levels": lambda rng: sales_and_new_houses(
            rng, "gr_liv_area", rng.choice([0.6, 0.8, 0.99])
        ),
    },
    draws=2,
    rule="labelled",
    hints=[
        "Do everything on the log scale, and convert to dollars last.",
        "`summary_frame` has two pairs of limits. One is for the average of many such houses, "
        "and the other is for a single observation.",
        "Fit to `train` and get the prediction for `new`. Ask for its summary frame, with "
        "`alpha` as the share of misses. Pick three columns, rename them and exponentiate.",
    ],
)


def limits(
    formula: str, train: pd.DataFrame, new: pd.DataFrame, alpha: float, kind: str = "obs"
) -> pd.DataFrame:
    table = smf.ols(formula, train).fit().get_prediction(new).summary_frame(alpha=alpha)
    logs = table[["mean", f"{kind}_ci_lower", f"{kind}_ci_upper"]]
    return np.exp(logs).set_axis(["price", "low", "high"], axis=1)


@price_intervals.mistake(
    "That is the confidence interval for the average of such houses. One house also has its own "
    "noise, so its interval is much wider. Look at the other pair of limits."
)
def interval_for_the_mean(
    formula: str, train: pd.DataFrame, new: pd.DataFrame, level: float
) -> pd.DataFrame:
    return limits(formula, train, new, 1 - level, "mean")


@price_intervals.mistake("All three columns are still log prices. They should be in dollars.")
def stays_in_logs(
    formula: str, train: pd.DataFrame, new: pd.DataFrame, level: float
) -> pd.DataFrame:
    return np.log(limits(formula, train, new, 1 - level))


@price_intervals.mistake(
    "You passed `level` as `alpha`, which is the share of houses that the intervals may miss."
)
def level_as_alpha(
    formula: str, train: pd.DataFrame, new: pd.DataFrame, level: float
) -> pd.DataFrame:
    return limits(formula, train, new, level)


@price_intervals.mistake(
    "Those are 95% intervals, statsmodels' default, whatever `level` is. Set `alpha` from it."
)
def default_level(
    formula: str, train: pd.DataFrame, new: pd.DataFrame, level: float
) -> pd.DataFrame:
    return limits(formula, train, new, 0.05)


@price_intervals.mistake(
    "Your intervals are too wide, because you halved `alpha`. It is the share of misses on both "
    "sides together, and statsmodels halves it for you."
)
def halves_alpha(
    formula: str, train: pd.DataFrame, new: pd.DataFrame, level: float
) -> pd.DataFrame:
    return limits(formula, train, new, (1 - level) / 2)


# No two students build the same model, so the rule explains a failure, and not a list of mistakes.
appraise = Exercise(
    reference.appraise,
    cases={"new houses": withheld_houses},
    practice_cases={"new houses": practice_houses},
    draws=1,
    rule=Standards(("price", "low", "high"), max_error=10, min_coverage=85, max_width=55),
    hints=[
        "You have written every step. Prepare both tables in the same way, then ask for intervals. "
        "An error about expected levels means that `new` has a category that the fit never saw.",
        "A large error or wide intervals need more information: what would a buyer ask about, "
        "besides size, age and location? If coverage is low, check the kind of interval.",
        "Add features to both tables. Pool the neighbourhoods in both, by the counts in the "
        "original `train`. Model log price on size, age, neighbourhood, condition, basement, "
        "garage and lot, and return 90% prediction intervals in dollars.",
    ],
)


def appraised_sales(rng: Generator, sizes: list[int]) -> Inputs:
    n = sum(sizes)
    sold_for = made_up_sales(rng, n)["sale_price"]
    places = np.repeat(rng.permutation(NEIGHBOURHOODS)[: len(sizes)], sizes)
    # Some sales fall below their interval, some inside it and some above.
    ratios = np.resize([0.75, 0.97, 1.35, 1.03], n) * rng.uniform(0.95, 1.05, n)
    price = (sold_for * ratios).round()
    table = {"neighborhood": places, "sale_price": sold_for, "price": price}
    results = pd.DataFrame(table).assign(low=(0.85 * price).round(), high=(1.18 * price).round())
    return (results.iloc[rng.permutation(n)],)


def sales_on_the_limits(rng: Generator) -> Inputs:
    results = appraised_sales(rng, [4, 4])[0].copy()
    cheap, dear = results["sale_price"] < results["low"], results["sale_price"] > results["high"]
    results.loc[cheap.idxmax(), "low"] = results.loc[cheap.idxmax(), "sale_price"]
    results.loc[dear.idxmax(), "high"] = results.loc[dear.idxmax(), "sale_price"]
    return (results,)


ratio_study = Exercise(
    reference.ratio_study,
    cases={
        "ordinary": lambda rng: appraised_sales(rng, rng.integers(3, 7, 3).tolist()),
        "a neighbourhood with one sale": lambda rng: appraised_sales(rng, [5, 1, 4]),
        "sales exactly at the limits": sales_on_the_limits,
    },
    draws=2,
    rule="labelled",
    hints=[
        "Work out two things for each house before you group anything.",
        "Each house has a ratio, and is covered or not. The mean of True and False values is the "
        "share that are True.",
        "Add a ratio column and a covered column to a copy. Group by neighbourhood, and use `agg` "
        "to make the three named columns.",
    ],
)


def by_place(
    results: pd.DataFrame, ratio: pd.Series, covered: pd.Series, average: str = "median"
) -> pd.DataFrame:
    groups = results.assign(ratio=ratio, covered=covered).groupby("neighborhood")
    return groups.agg(
        sales=("ratio", "size"), median_ratio=("ratio", average), coverage=("covered", "mean")
    )


def is_covered(results: pd.DataFrame) -> pd.Series:
    return results["sale_price"].between(results["low"], results["high"])


@ratio_study.mistake(
    "Your ratio is upside down. It should be above 1 when the appraisal is too high."
)
def inverted_ratio(results: pd.DataFrame) -> pd.DataFrame:
    return by_place(results, results["sale_price"] / results["price"], is_covered(results))


@ratio_study.mistake("That is the mean ratio, which one odd sale can change a lot. Use the median.")
def mean_ratio(results: pd.DataFrame) -> pd.DataFrame:
    return by_place(results, results["price"] / results["sale_price"], is_covered(results), "mean")


@ratio_study.mistake(
    "You asked whether the appraisal is inside its own interval, and it always is. Which price "
    "was the interval meant to contain?"
)
def covers_the_appraisal(results: pd.DataFrame) -> pd.DataFrame:
    covered = results["price"].between(results["low"], results["high"])
    return by_place(results, results["price"] / results["sale_price"], covered)


@ratio_study.mistake("Your coverage is a percentage. Return a share, between 0 and 1.")
def coverage_in_per_cent(results: pd.DataFrame) -> pd.DataFrame:
    return by_place(results, results["price"] / results["sale_price"], 100 * is_covered(results))


@ratio_study.mistake("You counted a sale exactly at `low` or `high` as a miss. It is covered.")
def strict_coverage(results: pd.DataFrame) -> pd.DataFrame:
    covered = results["sale_price"].between(results["low"], results["high"], inclusive="neither")
    return by_place(results, results["price"] / results["sale_price"], covered)


@ratio_study.mistake(
    "The numbers are right, but `neighborhood` is a column. It should be the index, which is "
    "where `groupby` puts it."
)
def place_as_a_column(results: pd.DataFrame) -> pd.DataFrame:
    ratio = results["price"] / results["sale_price"]
    return by_place(results, ratio, is_covered(results)).reset_index()


@ratio_study.mistake(
    "You divided the median appraisal by the median sale price, which may belong to different "
    "houses. Find each house's ratio first."
)
def ratio_of_medians(results: pd.DataFrame) -> pd.DataFrame:
    medians = results.groupby("neighborhood")[["price", "sale_price"]].transform("median")
    return by_place(results, medians["price"] / medians["sale_price"], is_covered(results))


@ratio_study.mistake("Your coverage checks only the upper limit. A sale below `low` is a miss too.")
def ignores_the_lower_limit(results: pd.DataFrame) -> pd.DataFrame:
    covered = results["sale_price"] <= results["high"]
    return by_place(results, results["price"] / results["sale_price"], covered)


def prices_and_appraisals(rng: Generator) -> Inputs:
    y = made_up_sales(rng, 15)["sale_price"].to_numpy()
    return y, (y * rng.lognormal(0, 0.12, len(y))).round(), AXES


plot_ratios = Exercise(
    reference.plot_ratios,
    cases={"ordinary": prices_and_appraisals},
    draws=2,
    hints=[
        "The plot has three parts: the points, one line, and a label on each axis.",
        "The sale price appears only inside the ratio. A perfect appraisal has a ratio of 1.",
        "Scatter the appraisals across and the ratios up. Add the line with `ax.axhline`, then "
        "set both labels.",
    ],
)


@plot_ratios.mistake(
    "The sale price is on the horizontal axis. Put the appraisal there: the next figure shows how "
    "much that choice matters."
)
def against_sale_price(y: Array, y_hat: Array, ax: Axes) -> None:
    ax.scatter(y, y_hat / y)
    ax.axhline(1)
    ax.set(xlabel="Sale price", ylabel="Ratio")


@plot_ratios.mistake(
    "Your ratio is upside down. A point should lie above the line when its appraisal is too high."
)
def plots_inverted_ratio(y: Array, y_hat: Array, ax: Axes) -> None:
    ax.scatter(y_hat, y / y_hat)
    ax.axhline(1)
    ax.set(xlabel="Appraisal", ylabel="Ratio")


@plot_ratios.mistake(
    "Your line is at 0, where it belongs in a plot of residuals. What is the ratio of a perfect "
    "appraisal?"
)
def line_at_zero(y: Array, y_hat: Array, ax: Axes) -> None:
    ax.scatter(y_hat, y_hat / y)
    ax.axhline(0)
    ax.set(xlabel="Appraisal", ylabel="Ratio")


@plot_ratios.mistake(
    "Your line is at the mean ratio, so it hides any bias. What is the ratio of a perfect "
    "appraisal?"
)
def line_at_the_mean(y: Array, y_hat: Array, ax: Axes) -> None:
    ax.scatter(y_hat, y_hat / y)
    ax.axhline(float(np.mean(y_hat / y)))
    ax.set(xlabel="Appraisal", ylabel="Ratio")
