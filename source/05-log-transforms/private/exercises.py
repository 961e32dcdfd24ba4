"""The exercises of 05-log-transforms."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.random import Generator

from course_utils import reference
from course_utils.exercises import AXES, Exercise, Inputs
from course_utils.exercises.inputs import linear_data
from course_utils.reference.arrays import Array

NAMES = ["age", "area", "cost", "depth", "height", "mass", "price", "speed"]


def some_names(rng: Generator, count: int) -> list[str]:
    return rng.choice(NAMES, count, replace=False).tolist()


def table_to_fit(rng: Generator, k: int) -> Inputs:
    X, y = linear_data(rng, 14, k + 1)
    names = some_names(rng, k + 2)
    *predictors, _unused, response = names
    table = pd.DataFrame(np.column_stack([X, y]), columns=names)
    return table.sort_index(axis=1), response, predictors


fit_formula = Exercise(
    reference.fit_formula,
    cases={
        "ordinary": lambda rng: table_to_fit(rng, 4),
        "one predictor": lambda rng: table_to_fit(rng, 1),
    },
    draws=2,
    hints=[
        "A formula is ordinary text. Build it first, and print it to see that it reads well.",
        "A string's `join` method puts that string between the items of a list.",
        "Join the predictors with plus signs, and put the response and a tilde in front. Give "
        "that and the table to `smf.ols`, then fit the model that it returns.",
    ],
)


# The mistakes import statsmodels themselves, so that importing this module stays quick.
@fit_formula.mistake(
    "You returned only the coefficients. Return the whole fit, which also holds the residuals and "
    "the summary."
)
def returns_coefficients(data: pd.DataFrame, response: str, predictors: list[str]) -> Any:
    import statsmodels.formula.api as smf

    return smf.ols(response + " ~ " + " + ".join(predictors), data).fit().params


@fit_formula.mistake(
    "Your model has no intercept, so it is forced through the origin. A formula adds one unless "
    "told not to, but `sm.OLS` does not."
)
def no_intercept(data: pd.DataFrame, response: str, predictors: list[str]) -> Any:
    import statsmodels.api as sm

    return sm.OLS(data[response], data[predictors]).fit()


@fit_formula.mistake(
    "You used every other column of the table as a predictor. Use only those in `predictors`."
)
def uses_every_column(data: pd.DataFrame, response: str, predictors: list[str]) -> Any:
    import statsmodels.formula.api as smf

    return smf.ols(response + " ~ " + " + ".join(data.columns.drop(response)), data).fit()


@fit_formula.mistake("You set the model up but did not fit it. Call its `fit` method.")
def never_fits(data: pd.DataFrame, response: str, predictors: list[str]) -> Any:
    import statsmodels.formula.api as smf

    return smf.ols(response + " ~ " + " + ".join(predictors), data)


def curved_data(rng: Generator) -> tuple[Array, Array]:
    x = rng.lognormal(4, 0.8, 15).round(1)
    return x, (10 + 6 * np.log(x) + rng.normal(0, 1.5, len(x))).round(1)


plot_before_and_after = Exercise(
    reference.plot_before_and_after,
    cases={"ordinary": lambda rng: (*curved_data(rng), AXES, AXES)},
    draws=1,
    hints=[
        "Each panel needs its own points and its own two labels.",
        "The two panels have the same heights. Only the horizontal positions differ.",
        "Call `scatter` on `left` with the raw values, and on `right` with the natural log of "
        "`x`. Then set both labels on each.",
    ],
)


def scatter_with_labels(x: Array, y: Array, ax: Axes) -> None:
    ax.scatter(x, y)
    ax.set(xlabel="x", ylabel="y")


@plot_before_and_after.mistake(
    "You logged `y` as well as `x`. Leave the response alone, so that the panels differ in one "
    "thing only."
)
def logs_both(x: Array, y: Array, left: Axes, right: Axes) -> None:
    scatter_with_labels(x, y, left)
    scatter_with_labels(np.log(x), np.log(y), right)


@plot_before_and_after.mistake(
    "You used base 10. The shape is right, but the numbers along the axis are not those of the "
    "natural log that the model will use."
)
def plots_base_ten(x: Array, y: Array, left: Axes, right: Axes) -> None:
    scatter_with_labels(x, y, left)
    scatter_with_labels(np.log10(x), y, right)


def skewed(rng: Generator, low: float, high: float, n: int = 15) -> Array:
    """Positive values with a skewness between `low` and `high`."""
    while True:
        x = (1 + rng.lognormal(3, 0.2 + 0.3 * low, n)).round(1)
        if low < reference.skewness(x) < high:
            return x


def left_skewed(rng: Generator) -> Array:
    x = skewed(rng, 1.7, 3)
    return (x.max() + 5 - x).round(1)


skewness = Exercise(
    reference.skewness,
    example=(np.array([1.0, 2, 6]),),
    cases={
        "a long right tail": lambda rng: (skewed(rng, 0.7, 3, int(rng.integers(10, 20))),),
        "a long left tail": lambda rng: ((30 - skewed(rng, 1.7, 3)).round(1),),
    },
    hints=[
        "Work from the inside out: the mean, the standard deviation, then each z.",
        "A z says how many standard deviations a value lies above the mean, so some are negative.",
        "Subtract the mean, divide by the standard deviation, cube, and average the cubes.",
    ],
)


@skewness.mistake(
    "That is the version in pandas, which has a small-sample adjustment. The lesson's formula has "
    "none."
)
def adjusted_for_sample_size(x: Array) -> float:
    return pd.Series(x).skew()


@skewness.mistake("Your standard deviation divides by n − 1. In this formula it divides by n.")
def sample_standard_deviation(x: Array) -> float:
    return np.mean(((x - x.mean()) / x.std(ddof=1)) ** 3)


@skewness.mistake(
    "You cubed the distances from the mean but not the standard deviation, so the result depends "
    "on the units. The whole of z is cubed."
)
def cubes_only_the_distances(x: Array) -> float:
    return np.mean((x - x.mean()) ** 3) / x.std()


@skewness.mistake("You added the cubes up, so the result grows with the sample. Average them.")
def sums_the_cubes(x: Array) -> float:
    return np.sum(((x - x.mean()) / x.std()) ** 3)


@skewness.mistake("You averaged the zs before cubing, and they always average zero. Cube first.")
def cubes_the_mean(x: Array) -> float:
    return np.mean((x - x.mean()) / x.std()) ** 3


@skewness.mistake(
    "That is Pearson's rule, from the gap between the mean and the median. The lesson's formula "
    "averages the cubes of z."
)
def mean_minus_median(x: Array) -> float:
    return 3 * (x.mean() - np.median(x)) / x.std()


def table_to_screen(rng: Generator, threshold: float, minima: tuple[float, ...] = ()) -> Inputs:
    """Columns whose skewness is well clear of 0.5 and 1.5, and a skewed one for each minimum."""
    columns = [skewed(rng, 1.7, 3), skewed(rng, 0.7, 1.1), skewed(rng, -0.3, 0.3), left_skewed(rng)]
    for minimum in minima:
        x = skewed(rng, 1.7, 3)
        columns.append((x - x.min() + minimum).round(1))
    table = pd.DataFrame(np.column_stack(columns), columns=some_names(rng, len(columns)))
    return table.sort_index(axis=1), threshold


log_candidates = Exercise(
    reference.log_candidates,
    cases={
        "ordinary": lambda rng: table_to_screen(rng, 0.5),
        "zeros and negatives": lambda rng: table_to_screen(rng, 0.5, minima=(0, -4, 0.2)),
        "a stricter threshold": lambda rng: table_to_screen(rng, 1.5),
    },
    hints=[
        "Take one column at a time. It has two tests to pass.",
        "A column's smallest value tells you whether all of it can be logged.",
        "Loop over the column names. Keep a name if the column's minimum is above zero and its "
        "skewness is above the threshold.",
    ],
)


def skew(x: pd.Series) -> float:
    return np.mean(((x - x.mean()) / x.std(ddof=0)) ** 3)


@log_candidates.mistake(
    "You also chose columns with a long left tail. A log stretches the low values apart, so it "
    "would make that tail longer. The sign of the skewness matters."
)
def either_tail(data: pd.DataFrame, threshold: float) -> list[str]:
    return [name for name in data if data[name].min() > 0 and abs(skew(data[name])) > threshold]


@log_candidates.mistake(
    "You chose by skewness alone, and some of those columns cannot be logged. Look at each "
    "column's smallest value."
)
def ignores_the_sign(data: pd.DataFrame, threshold: float) -> list[str]:
    return [name for name in data if skew(data[name]) > threshold]


@log_candidates.mistake(
    "You excluded negative values but allowed a zero. Zero has no logarithm either."
)
def allows_zero(data: pd.DataFrame, threshold: float) -> list[str]:
    return [name for name in data if data[name].min() >= 0 and skew(data[name]) > threshold]


@log_candidates.mistake("You always compare with 0.5. The caller chooses the `threshold`.")
def fixed_threshold(data: pd.DataFrame, threshold: float) -> list[str]:
    return [name for name in data if data[name].min() > 0 and skew(data[name]) > 0.5]


@log_candidates.mistake(
    "You excluded zeros but allowed negative values. If you used `all`, compare the values "
    "with zero before you call it."
)
def allows_negatives(data: pd.DataFrame, threshold: float) -> list[str]:
    return [name for name in data if data[name].all() and skew(data[name]) > threshold]


def table_to_log(rng: Generator) -> Inputs:
    names = some_names(rng, 4)
    table = pd.DataFrame(rng.lognormal(2, 1, (5, 4)).round(2), columns=names)
    return table.sort_index(axis=1), names[: rng.integers(2, 4)]


def table_with_other_columns(rng: Generator) -> Inputs:
    table, columns = table_to_log(rng)
    others = {"origin": rng.choice(["usa", "japan"], 5), "change": rng.integers(-5, 1, 5)}
    return table.assign(**others).set_axis(rng.choice(30, 5, replace=False)), columns


log_columns = Exercise(
    reference.log_columns,
    example=(pd.DataFrame({"weight": [1, 10, 100], "year": [70, 71, 72]}), ["weight"]),
    cases={"ordinary": table_to_log, "beside text and negative values": table_with_other_columns},
    rule="labelled",
    hints=[
        "Giving a table a second name does not copy it.",
        "Assigning to a column name that does not exist yet adds that column.",
        "Copy the table. For each name, build the new name and store the log of the old column "
        "under it. Return the copy.",
    ],
)


@log_columns.mistake(
    "You used base 10. It would give the same predictions, but other coefficients, and the rules "
    "for reading them assume the natural log."
)
def base_ten(data: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    return data.join(np.log10(data[columns]).add_prefix("log_"))


@log_columns.mistake(
    "You took the log of 1 + x. That is a different transform, which depends on the units of x. "
    "These columns are positive, so they need no shift."
)
def adds_one(data: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    return data.join(np.log1p(data[columns]).add_prefix("log_"))


@log_columns.mistake(
    "The values are right, but you added them to the caller's own table. Work on a copy, so that "
    "`data` stays as it was."
)
def changes_its_input(data: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    for name in columns:
        data["log_" + name] = np.log(data[name])
    return data


@log_columns.mistake(
    "You stored the logs under the old names, where they could be mistaken for raw values. Keep "
    "the old columns and add new ones."
)
def overwrites_the_columns(data: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    return data.assign(**{name: np.log(data[name]) for name in columns})


doubling_effect = Exercise(
    reference.doubling_effect,
    example=(10.0,),
    cases={
        "a positive coefficient": lambda rng: (round(rng.uniform(1, 9), 3),),
        "a negative coefficient": lambda rng: (round(rng.uniform(-12, -1), 3),),
    },
    hints=[
        "Write the prediction at x and at 2x, and subtract one from the other.",
        "The log of a product is a sum of logs. What is left of ln(2x) once ln(x) is taken away?",
        "Doubling x raises its log by the natural log of 2, and each unit of that is worth `beta`.",
    ],
)


@doubling_effect.mistake(
    "You doubled the coefficient. It is x that doubles: by how much does that raise its log?"
)
def doubles_the_coefficient(beta: float) -> float:
    return 2 * beta


@doubling_effect.mistake(
    "The coefficient itself is the effect of adding 1 to ln x, which multiplies x by about 2.718. "
    "A doubling adds less than 1."
)
def returns_the_coefficient(beta: float) -> float:
    return beta


@doubling_effect.mistake(
    "You used a base-10 log. The model's predictor is a natural log, so the step must be one too."
)
def base_ten_step(beta: float) -> float:
    return beta * np.log10(2)


@doubling_effect.mistake(
    "That is the factor for a model in which y is logged too. Here y is not, so a doubling adds "
    "an amount to it."
)
def reads_it_as_log_log(beta: float) -> float:
    return 2**beta


@doubling_effect.mistake(
    "That is the percentage change for a model in which y is logged too. Here y is not, so a "
    "doubling adds an amount to it."
)
def percentage_for_log_log(beta: float) -> float:
    return 100 * (2**beta - 1)


@doubling_effect.mistake(
    "That is the rule for a rise of 1% in x. A doubling raises ln x by much more than 0.01."
)
def one_per_cent_rule(beta: float) -> float:
    return beta / 100


@doubling_effect.mistake(
    "You exponentiated, as for a logged response. Here only x is logged, so there is no log of y "
    "to undo."
)
def undoes_a_log(beta: float) -> float:
    return np.exp(beta)


@doubling_effect.mistake("You doubled the coefficient and took its log. It is x that doubles.")
def logs_the_doubled_coefficient(beta: float) -> float:
    return np.log(2 * beta)


def coefficient_and_change(rng: Generator, sign: int, direction: int = 1) -> Inputs:
    return round(sign * rng.uniform(0.03, 0.3), 3), round(direction * rng.uniform(1.5, 6), 1)


percent_effect = Exercise(
    reference.percent_effect,
    example=(0.1, 5.0),
    cases={
        "a rise": lambda rng: coefficient_and_change(rng, +1),
        "a fall": lambda rng: coefficient_and_change(rng, -1),
        "a negative change": lambda rng: coefficient_and_change(rng, -1, direction=-1),
    },
    hints=[
        "First find the change in ln y, and then the factor by which that multiplies y.",
        "A factor of 1.2 is a change of +20%, and a factor of 0.9 is a change of −10%.",
        "Exponentiate the product of the two arguments. Take away 1, and turn the fraction into a "
        "percentage.",
    ],
)


@percent_effect.mistake(
    "That is the shortcut, 100 times the change in ln y, which is close only for small changes. "
    "Undo the log to find the exact factor."
)
def uses_the_shortcut(beta: float, change: float) -> float:
    return 100 * beta * change


@percent_effect.mistake(
    "That is the new value as a percentage of the old, not the change. What should a coefficient "
    "of zero give?"
)
def forgets_minus_one(beta: float, change: float) -> float:
    return 100 * np.exp(beta * change)


@percent_effect.mistake("That is a fraction. Return a percentage, such as 25 for a quarter.")
def returns_a_fraction(beta: float, change: float) -> float:
    return np.exp(beta * change) - 1


@percent_effect.mistake(
    "You found the percentage for one unit and multiplied it by the change. Percentages "
    "compound, so find the whole change in ln y before you undo the log."
)
def does_not_compound(beta: float, change: float) -> float:
    return 100 * (np.exp(beta) - 1) * change


@percent_effect.mistake(
    "You took 1 away after multiplying by 100. Check your brackets: subtract 1 from the factor."
)
def subtracts_one_last(beta: float, change: float) -> float:
    return 100 * np.exp(beta * change) - 1


@percent_effect.mistake(
    "You compounded the coefficient as if it were a rate of interest. It is a change in ln y, so "
    "undo the log to find the factor."
)
def compounds_the_coefficient(beta: float, change: float) -> float:
    return 100 * ((1 + beta) ** change - 1)


@percent_effect.mistake("You took a log of `change`. It is already the change in the model's term.")
def logs_the_change(beta: float, change: float) -> float:
    return 100 * (np.exp(beta * np.log(1 + change)) - 1)


def centred(values: Array) -> Inputs:
    return (values - values.mean(),)


smearing_factor = Exercise(
    reference.smearing_factor,
    example=(np.log([0.5, 1, 2]),),
    cases={
        "ordinary": lambda rng: centred(rng.normal(0, 0.6, rng.integers(10, 20))),
        "lopsided residuals": lambda rng: centred(rng.exponential(0.6, rng.integers(10, 20))),
    },
    hints=[
        "A residual on the log scale stands for a ratio: actual over predicted.",
        "The factor is the average of those ratios, so turn residuals into ratios first.",
        "Exponentiate every residual, and then take the mean.",
    ],
)


@smearing_factor.mistake(
    "You averaged before undoing the log. Least-squares residuals average zero, so that always "
    "gives 1 and corrects nothing. The order of the two steps matters."
)
def averages_first(log_residuals: Array) -> float:
    return np.exp(np.mean(log_residuals))


@smearing_factor.mistake(
    "That is the correction for normal errors, from their variance. Smearing assumes no shape: "
    "it uses each residual as it is."
)
def assumes_normal_errors(log_residuals: Array) -> float:
    return np.exp(np.var(log_residuals) / 2)


@smearing_factor.mistake(
    "Your ratios are upside down. A residual is actual minus fitted, so it needs no change of sign."
)
def inverts_the_ratios(log_residuals: Array) -> float:
    return float(np.mean(np.exp(-log_residuals)))


@smearing_factor.mistake(
    "That is the correction for normal errors, from their sample variance. Smearing assumes no "
    "shape: it uses each residual as it is."
)
def assumes_normal_sample(log_residuals: Array) -> float:
    return np.exp(np.var(log_residuals, ddof=1) / 2)


def log_predictions(rng: Generator, shift: float) -> Inputs:
    log_y_hat = rng.normal(3, 0.8, rng.integers(12, 20))
    y = np.exp(log_y_hat + rng.normal(0, 0.3, len(log_y_hat)))
    return y.round(2), (log_y_hat + shift).round(2), round(rng.uniform(1.03, 1.2), 2)


original_scale_r_squared = Exercise(
    reference.original_scale_r_squared,
    example=(np.array([10.0, 20, 30]), np.log([8, 10, 18]), 1.5),
    cases={
        "ordinary": lambda rng: log_predictions(rng, 0),
        "worse than the mean": lambda rng: log_predictions(rng, 1),
    },
    hints=[
        "Before you compare them, the predictions must be in the same units as `y`.",
        "Undo the log, then apply the factor. After that it is the usual R².",
        "Multiply the exponentiated predictions by `factor`. Find RSS from them and TSS from `y` "
        "alone, and subtract the ratio from 1.",
    ],
)


@original_scale_r_squared.mistake(
    "You logged `y`, which gives R² on the log scale. Bring the predictions to the scale of `y` "
    "instead."
)
def stays_on_the_log_scale(y: Array, log_y_hat: Array, factor: float) -> float:
    return 1 - np.mean((np.log(y) - log_y_hat) ** 2) / np.var(np.log(y))


@original_scale_r_squared.mistake(
    "You undid the log but left out `factor`, so the predictions aim below the mean."
)
def omits_the_factor(y: Array, log_y_hat: Array, factor: float) -> float:
    return 1 - np.mean((y - np.exp(log_y_hat)) ** 2) / np.var(y)


@original_scale_r_squared.mistake(
    "You applied the factor to the logs. It is a ratio in the units of `y`, so undo the log first."
)
def multiplies_the_logs(y: Array, log_y_hat: Array, factor: float) -> float:
    return 1 - np.mean((y - np.exp(factor * log_y_hat)) ** 2) / np.var(y)


@original_scale_r_squared.mistake(
    "That is the squared correlation, which would not notice if every prediction were twice too "
    "large. Use the sums of squares."
)
def squared_correlation(y: Array, log_y_hat: Array, factor: float) -> float:
    return np.corrcoef(y, np.exp(log_y_hat))[0, 1] ** 2


@original_scale_r_squared.mistake(
    "You compared `y` with predictions that are still logs. Undo the log first."
)
def never_undoes_the_log(y: Array, log_y_hat: Array, factor: float) -> float:
    return 1 - np.mean((y - factor * log_y_hat) ** 2) / np.var(y)


@original_scale_r_squared.mistake(
    "You used MSS / TSS, which holds only for a least-squares fit on this same scale. Use the form "
    "that looks at the errors."
)
def mss_over_tss(y: Array, log_y_hat: Array, factor: float) -> float:
    return np.mean((factor * np.exp(log_y_hat) - y.mean()) ** 2) / np.var(y)
