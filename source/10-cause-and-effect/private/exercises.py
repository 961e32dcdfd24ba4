"""The exercises of 10-cause-and-effect."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from numpy.random import Generator

from course_utils import reference
from course_utils.exercises import Choice, Exercise, Inputs, Value
from course_utils.reference.arrays import Array

ROWS = 16


def study(rng: Generator) -> pd.DataFrame:
    """`age` and `income` are confounders, and `sleep` lies on a path from `dose` to `health`."""
    age, income, *noise = rng.normal(size=(5, ROWS))
    a = rng.uniform(0.6, 1.5, 7)
    dose = a[0] * age - a[1] * income + noise[0]
    sleep = a[2] * dose - a[3] * age + noise[1]
    health = a[4] * dose + a[5] * sleep - a[6] * age + 2 * income + noise[2]
    columns = {"age": 50 + 8 * age, "sleep": 7 + 0.5 * sleep, "dose": 20 + 3 * dose}
    return pd.DataFrame(columns | {"health": 60 + 4 * health, "income": 40 + 6 * income}).round(1)


def coeffs(data: pd.DataFrame, response: str, predictors: list[str]) -> pd.Series:
    return sm.OLS(data[response], sm.add_constant(data[predictors])).fit().params


adjusted_effect = Exercise(
    reference.adjusted_effect,
    cases={
        "ordinary": lambda rng: (study(rng), "dose", "health", ["age"]),
        "two controls": lambda rng: (study(rng), "dose", "sleep", ["income", "age"]),
        "no controls": lambda rng: (study(rng), "sleep", "health", []),
    },
    draws=2,
    hints=[
        "There is one fit. Which columns of the table belong in it, and which do not?",
        "The predictors are the treatment and the controls. A fit's `params` and `conf_int()` are "
        "labelled by the predictors' names.",
        "Make one list of the treatment and the controls. Fit the outcome on those columns, with "
        "an intercept. Then look up the treatment's slope and its row of the intervals.",
    ],
)


def slope_and_interval(X: pd.DataFrame, y: pd.Series, name: str) -> list[float]:
    fit = sm.OLS(y, X).fit()
    return [fit.params[name], *fit.conf_int().loc[name]]


@adjusted_effect.mistake(
    "You adjusted for every other column of the table. The choice of controls decides what the "
    "slope means, so use only those that are listed."
)
def adjusts_for_everything(
    data: pd.DataFrame, treatment: str, outcome: str, controls: list[str]
) -> list[float]:
    return slope_and_interval(sm.add_constant(data.drop(columns=outcome)), data[outcome], treatment)


@adjusted_effect.mistake(
    "That is the slope with no adjustment. A control is held fixed only if it is in the same fit "
    "as the treatment."
)
def ignores_the_controls(
    data: pd.DataFrame, treatment: str, outcome: str, controls: list[str]
) -> list[float]:
    return slope_and_interval(sm.add_constant(data[[treatment]]), data[outcome], treatment)


@adjusted_effect.mistake("Your model has no intercept. `sm.OLS` does not add one by itself.")
def has_no_intercept(
    data: pd.DataFrame, treatment: str, outcome: str, controls: list[str]
) -> list[float]:
    return slope_and_interval(data[[treatment, *controls]], data[outcome], treatment)


@adjusted_effect.mistake(
    "Your slope is right, but 1.96 standard errors is too few for a small sample. The fit's own "
    "interval uses the t distribution."
)
def uses_1_96(data: pd.DataFrame, treatment: str, outcome: str, controls: list[str]) -> list[float]:
    fit = sm.OLS(data[outcome], sm.add_constant(data[[treatment, *controls]])).fit()
    slope, margin = fit.params[treatment], 1.96 * fit.bse[treatment]
    return [slope, slope - margin, slope + margin]


@adjusted_effect.mistake(
    "That is the intercept, which comes first. Look the treatment up by its name."
)
def reads_the_intercept(
    data: pd.DataFrame, treatment: str, outcome: str, controls: list[str]
) -> list[float]:
    return slope_and_interval(sm.add_constant(data[[treatment, *controls]]), data[outcome], "const")


omitted_variable_bias = Exercise(
    reference.omitted_variable_bias,
    example=(
        pd.DataFrame({"x": [0.0, 0, 1, 1], "z": [5.0, 7, 2, 4], "y": [10.0, 14, 5, 9]}),
        "x",
        "y",
        "z",
    ),
    cases={
        "ordinary": lambda rng: (study(rng), "dose", "health", "age"),
        "other columns": lambda rng: (study(rng), "sleep", "health", "income"),
    },
    draws=2,
    hints=[
        "You need two fits, and they have different responses.",
        "b₂ comes from the long regression. For d, the omitted variable is the response.",
        "Fit the outcome on the treatment and the omitted variable, and take the omitted "
        "variable's slope. Fit the omitted variable on the treatment, and take that slope. "
        "Return both, and their product.",
    ],
)


@omitted_variable_bias.mistake(
    "Your d comes from predicting the treatment from the omitted variable. That follows the arrow "
    "in the diagram, but the formula asks the opposite: how much does the omitted variable differ "
    "between rows that are one unit of treatment apart?"
)
def follows_the_arrow(
    data: pd.DataFrame, treatment: str, outcome: str, omitted: str
) -> list[float]:
    b2 = coeffs(data, outcome, [treatment, omitted])[omitted]
    d = coeffs(data, treatment, [omitted])[omitted]
    return [b2, d, b2 * d]


@omitted_variable_bias.mistake(
    "Your b₂ comes from a fit with the omitted variable alone, so it includes some of the "
    "treatment's effect. Look again at the long regression."
)
def fits_the_omitted_alone(
    data: pd.DataFrame, treatment: str, outcome: str, omitted: str
) -> list[float]:
    b2 = coeffs(data, outcome, [omitted])[omitted]
    d = coeffs(data, omitted, [treatment])[treatment]
    return [b2, d, b2 * d]


@omitted_variable_bias.mistake(
    "You took the treatment's slope from the long regression. The bias depends on how much the "
    "omitted variable matters to the outcome."
)
def takes_the_treatments_slope(
    data: pd.DataFrame, treatment: str, outcome: str, omitted: str
) -> list[float]:
    b1 = coeffs(data, outcome, [treatment, omitted])[treatment]
    d = coeffs(data, omitted, [treatment])[treatment]
    return [b1, d, b1 * d]


@omitted_variable_bias.mistake(
    "Your d is a correlation, which has no units. The formula needs a slope: units of the omitted "
    "variable for each unit of treatment."
)
def uses_a_correlation(
    data: pd.DataFrame, treatment: str, outcome: str, omitted: str
) -> list[float]:
    b2 = coeffs(data, outcome, [treatment, omitted])[omitted]
    r = data[omitted].corr(data[treatment])
    return [b2, r, b2 * r]


@omitted_variable_bias.mistake("Your fits have no intercept. `sm.OLS` does not add one by itself.")
def fits_without_intercepts(
    data: pd.DataFrame, treatment: str, outcome: str, omitted: str
) -> list[float]:
    b2 = sm.OLS(data[outcome], data[[treatment, omitted]]).fit().params[omitted]
    d = sm.OLS(data[omitted], data[[treatment]]).fit().params[treatment]
    return [b2, d, b2 * d]


split_effect = Exercise(
    reference.split_effect,
    cases={
        "ordinary": lambda rng: (study(rng), "dose", "sleep", "health", ["age", "income"]),
        "no controls": lambda rng: (study(rng), "dose", "sleep", "health", []),
    },
    draws=2,
    hints=[
        "Which fit leaves the path through the mediator open, and which closes it?",
        "A confounder would bias both of those fits, so both need the controls.",
        "The treatment's slope with the controls is the total effect. With the mediator as well, "
        "it is the direct effect. The indirect effect is the rest of the total.",
    ],
)


@split_effect.mistake(
    "Your total effect has no controls, so the confounders' bias is counted as part of the "
    "indirect effect. Which fits need the controls?"
)
def leaves_the_total_confounded(
    data: pd.DataFrame, treatment: str, mediator: str, outcome: str, controls: list[str]
) -> list[float]:
    direct = coeffs(data, outcome, [treatment, mediator, *controls])[treatment]
    return [direct, coeffs(data, outcome, [treatment])[treatment] - direct]


@split_effect.mistake(
    "Your indirect effect is the mediator's own slope. That is only the second arrow of the path. "
    "How far does one unit of treatment move the mediator?"
)
def takes_the_mediators_slope(
    data: pd.DataFrame, treatment: str, mediator: str, outcome: str, controls: list[str]
) -> list[float]:
    b = coeffs(data, outcome, [treatment, mediator, *controls])
    return [b[treatment], b[mediator]]


@split_effect.mistake(
    "Your direct effect comes from the fit without the mediator. There the mediator is free to "
    "change, so that slope counts both paths."
)
def calls_the_total_direct(
    data: pd.DataFrame, treatment: str, mediator: str, outcome: str, controls: list[str]
) -> list[float]:
    total = coeffs(data, outcome, [treatment, *controls])[treatment]
    return [total, total - coeffs(data, outcome, [treatment, mediator, *controls])[treatment]]


@split_effect.mistake(
    "None of your fits has the controls, so both effects are confounded. Adding a mediator does "
    "not remove the need for them."
)
def splits_without_controls(
    data: pd.DataFrame, treatment: str, mediator: str, outcome: str, controls: list[str]
) -> list[float]:
    direct = coeffs(data, outcome, [treatment, mediator])[treatment]
    return [direct, coeffs(data, outcome, [treatment])[treatment] - direct]


@split_effect.mistake(
    "Your slope of the outcome on the mediator is not adjusted for the treatment, so it includes "
    "some of the direct effect."
)
def second_arrow_unadjusted(
    data: pd.DataFrame, treatment: str, mediator: str, outcome: str, controls: list[str]
) -> list[float]:
    first = coeffs(data, mediator, [treatment, *controls])[treatment]
    second = coeffs(data, outcome, [mediator, *controls])[mediator]
    return [coeffs(data, outcome, [treatment, mediator, *controls])[treatment], first * second]


@split_effect.mistake(
    "Your slope of the mediator on the treatment has no controls, so it is confounded. Every fit "
    "needs them."
)
def first_arrow_confounded(
    data: pd.DataFrame, treatment: str, mediator: str, outcome: str, controls: list[str]
) -> list[float]:
    b = coeffs(data, outcome, [treatment, mediator, *controls])
    return [b[treatment], coeffs(data, mediator, [treatment])[treatment] * b[mediator]]


@split_effect.mistake(
    "Your direct effect has no controls, so it is confounded. The mediator joins the controls, and "
    "does not replace them."
)
def mediator_replaces_the_controls(
    data: pd.DataFrame, treatment: str, mediator: str, outcome: str, controls: list[str]
) -> list[float]:
    direct = coeffs(data, outcome, [treatment, mediator])[treatment]
    return [direct, coeffs(data, outcome, [treatment, *controls])[treatment] - direct]


@split_effect.mistake(
    "Your second number is the total effect. The indirect effect is only the part of it that is "
    "not direct."
)
def calls_the_total_indirect(
    data: pd.DataFrame, treatment: str, mediator: str, outcome: str, controls: list[str]
) -> list[float]:
    direct = coeffs(data, outcome, [treatment, mediator, *controls])[treatment]
    return [direct, coeffs(data, outcome, [treatment, *controls])[treatment]]


what_to_adjust = Choice(
    {"B", "D"},
    wrong={
        "A": "Cycling changes fitness, so fitness is a mediator. Holding it fixed would hide part "
        "of the effect that you want.",
        "C": "The bonus depends on both cycling and sick days, so it is a collider. Holding it "
        "fixed would create a false link between them.",
    },
    missed={
        "B": "Age influences both cycling and sick days. What does leaving it out do to the slope?",
        "D": "The old illness came first, and it influences both cycling and sick days.",
    },
    hints=[
        "Draw the diagram, with an arrow for each influence that the question mentions.",
        "For each variable, do its arrows point towards cycling or come from it?",
        "Keep each variable that influences both cycling and sick days. Leave out each one that "
        "cycling influences.",
    ],
)


def lottery(rng: Generator, winners: int) -> Inputs:
    prior = rng.normal(60, 10, ROWS).round()
    y_without = (10 + 0.7 * prior + rng.normal(0, 4, ROWS)).round()
    y_with = (y_without + rng.normal(rng.uniform(4, 12), 2, ROWS)).round()
    return y_without, y_with, prior, (rng.permutation(ROWS) < winners).astype(int)


run_experiment = Exercise(
    reference.run_experiment,
    cases={"ordinary": lambda rng: lottery(rng, 8), "unequal groups": lambda rng: lottery(rng, 5)},
    draws=2,
    hints=[
        "First work out what the researcher sees: one score for each pupil.",
        "`np.where` chooses between two arrays, row by row. Both estimates use only the scores "
        "that are seen.",
        "Build the observed scores. Subtract the mean of the untreated from the mean of the "
        "treated. Then regress the observed scores on `treated` and `prior`, with an intercept, "
        "and take the slope of `treated`.",
    ],
)


def gap(y: Array, treated: Array) -> float:
    return y[treated == 1].mean() - y[treated == 0].mean()


def adjusted_gap(y: Array, treated: Array, prior: Array) -> float:
    return sm.OLS(y, sm.add_constant(np.column_stack([treated, prior]))).fit().params[1]


@run_experiment.mistake(
    "Your first estimate uses both scores of every pupil. That is the true effect, which no "
    "researcher can see. The lottery shows only one score for each pupil."
)
def sees_both_outcomes(
    y_without: Array, y_with: Array, prior: Array, treated: Array
) -> list[float]:
    y = np.where(treated == 1, y_with, y_without)
    return [float(np.mean(y_with - y_without)), adjusted_gap(y, treated, prior)]


@run_experiment.mistake(
    "You adjusted by subtracting the prior score, which assumes that its slope is exactly 1. Let "
    "the regression estimate that slope."
)
def subtracts_the_prior(
    y_without: Array, y_with: Array, prior: Array, treated: Array
) -> list[float]:
    y = np.where(treated == 1, y_with, y_without)
    return [gap(y, treated), gap(y - prior, treated)]


@run_experiment.mistake(
    "The treated pupils show their scores without the treatment, and the others show their scores "
    "with it. Check which array you take where `treated` is 1."
)
def swaps_the_outcomes(
    y_without: Array, y_with: Array, prior: Array, treated: Array
) -> list[float]:
    y = np.where(treated == 1, y_without, y_with)
    return [gap(y, treated), adjusted_gap(y, treated, prior)]


@run_experiment.mistake(
    "You used `treated` as an index. Its 0s and 1s then pick rows 0 and 1 again and again. "
    "To select a group, you need an array of True and False."
)
def indexes_by_zeros_and_ones(
    y_without: Array, y_with: Array, prior: Array, treated: Array
) -> list[float]:
    y, rows = np.where(treated == 1, y_with, y_without), treated.astype(int)
    return [y[rows].mean() - y[~rows].mean(), adjusted_gap(y, treated, prior)]


@run_experiment.mistake(
    "Your second estimate is the slope of `prior`. The intercept comes first, at position 0, and "
    "the slopes follow in the order of the columns."
)
def slope_of_the_prior(
    y_without: Array, y_with: Array, prior: Array, treated: Array
) -> list[float]:
    y = np.where(treated == 1, y_with, y_without)
    return [gap(y, treated), adjusted_gap(y, prior, treated)]


@run_experiment.mistake("Your regression has no intercept. `sm.OLS` does not add one by itself.")
def adjusts_without_intercept(
    y_without: Array, y_with: Array, prior: Array, treated: Array
) -> list[float]:
    y = np.where(treated == 1, y_with, y_without)
    return [gap(y, treated), sm.OLS(y, np.column_stack([treated, prior])).fit().params[0]]


@run_experiment.mistake(
    "Your regression uses every pupil's score with the treatment, even for those who did not get "
    "it. Use the scores that are seen."
)
def regresses_unseen_scores(
    y_without: Array, y_with: Array, prior: Array, treated: Array
) -> list[float]:
    y = np.where(treated == 1, y_with, y_without)
    return [gap(y, treated), adjusted_gap(y_with, treated, prior)]


def with_gaps(rng: Generator, *columns: str) -> Inputs:
    """Each of the columns lacks three values, in rows where the others have theirs."""
    data, rows = study(rng), rng.permutation(ROWS)
    for place, name in enumerate(columns):
        data.loc[rows[3 * place : 3 * place + 3], name] = np.nan
    return data, "dose", "health", "age"


drop_or_fill = Exercise(
    reference.drop_or_fill,
    cases={
        "ordinary": lambda rng: with_gaps(rng, "age"),
        "gaps in an unused column": lambda rng: with_gaps(rng, "age", "income"),
    },
    draws=2,
    hints=[
        "Make two new tables, and fit the same model to each.",
        "`dropna` looks at every column unless you give it a `subset`. A column's `mean` skips "
        "its missing values.",
        "For one table, drop the rows that lack the control. For the other, fill the control's "
        "gaps with its mean. In each, regress the outcome on the treatment and the control.",
    ],
)


@drop_or_fill.mistake(
    "You also dropped rows with a gap in a column that the model does not use. Those rows have "
    "all that the fit needs."
)
def drops_for_any_gap(
    data: pd.DataFrame, treatment: str, outcome: str, control: str
) -> list[float]:
    tables = data.dropna(), data.fillna(data.mean())
    return [coeffs(table, outcome, [treatment, control])[treatment] for table in tables]


@drop_or_fill.mistake(
    "You filled the gaps with zero. A missing value is not a zero: use the mean of the values "
    "that are known."
)
def fills_with_zero(data: pd.DataFrame, treatment: str, outcome: str, control: str) -> list[float]:
    tables = data.dropna(subset=control), data.fillna(0)
    return [coeffs(table, outcome, [treatment, control])[treatment] for table in tables]


@drop_or_fill.mistake(
    "Your two slopes are the same, because the rows were already gone when you filled the gaps. "
    "Start each table from the original."
)
def fills_after_dropping(
    data: pd.DataFrame, treatment: str, outcome: str, control: str
) -> list[float]:
    return 2 * [coeffs(data.dropna(subset=control), outcome, [treatment, control])[treatment]]


@drop_or_fill.mistake("You filled the gaps with the median. This exercise uses the mean.")
def fills_with_the_median(
    data: pd.DataFrame, treatment: str, outcome: str, control: str
) -> list[float]:
    tables = data.dropna(subset=control), data.fillna(data.median())
    return [coeffs(table, outcome, [treatment, control])[treatment] for table in tables]


@drop_or_fill.mistake(
    "Your two slopes are the same, because the gaps were already filled when you dropped rows. "
    "Start each table from the original."
)
def drops_after_filling(
    data: pd.DataFrame, treatment: str, outcome: str, control: str
) -> list[float]:
    return 2 * [coeffs(data.fillna(data.mean()), outcome, [treatment, control])[treatment]]


@drop_or_fill.mistake(
    "You dropped the control's whole column, so the first slope is not adjusted. Drop only the "
    "rows that lack it."
)
def drops_the_control(
    data: pd.DataFrame, treatment: str, outcome: str, control: str
) -> list[float]:
    filled = coeffs(data.fillna(data.mean()), outcome, [treatment, control])[treatment]
    return [coeffs(data, outcome, [treatment])[treatment], filled]


def gap_that_explains_it() -> float:
    return 6 / 1.5


hidden_gap = Value(
    gap_that_explains_it,
    hints=[
        "If the true effect is zero, all of the observed difference is bias.",
        "The bias is b₂ × d. Which two of those three numbers do you know?",
        "Set b₂ × d equal to the observed difference, and solve for d.",
    ],
)


@hidden_gap.mistake("You multiplied the two numbers. The 6 points are the product b₂ × d already.")
def multiplies() -> float:
    return 6 * 1.5


@hidden_gap.mistake("Your ratio is upside down. Check its units: the answer should be in hours.")
def divides_the_wrong_way() -> float:
    return 1.5 / 6
