"""The exercises of 09-interactions."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from numpy.random import Generator
from scipy import stats

from course_utils import reference
from course_utils.exercises import Exercise, Inputs
from course_utils.reference.arrays import Array

Pair = tuple[float, float]

DISTRICTS = ["Centre", "East", "Harbour", "Hill", "Park", "West"]
FOUR_X = np.array([1.0, 2, 3, 4])


def lines(rng: Generator, count: int) -> tuple[Array, Array, Array]:
    """x, y and each row's group number. Every group has its own line."""
    group = rng.permutation(np.repeat(np.arange(count), rng.integers(5, 9, count)))
    x = (rng.uniform(50, 150, len(group)) + 15 * group).round()
    intercepts = rng.uniform(20, 80, count)
    slopes = rng.permutation(0.5 + 0.4 * np.arange(count)) + rng.uniform(0, 0.2, count)
    y = intercepts[group] + slopes[group] * x + rng.normal(0, 6, len(x))
    return x, y.round(1), group


def districts(rng: Generator, count: int) -> Inputs:
    x, y, group = lines(rng, count)
    names = rng.choice(DISTRICTS, count, replace=False)[group.astype(int)].tolist()
    return pd.Series(x, name="area"), pd.Series(y, name="price"), pd.Series(names, name="district")


group_slopes = Exercise(
    reference.group_slopes,
    example=(
        pd.Series([1.0, 2, 3, 1, 2, 3]),
        pd.Series([3.0, 5, 7, 4, 9, 14]),
        pd.Series(["East", "East", "East", "West", "West", "West"]),
    ),
    cases={
        "three groups": lambda rng: districts(rng, 3),
        "other numbers of groups": lambda rng: districts(rng, int(rng.choice([2, 4]))),
    },
    rule="labelled",
    hints=[
        "Solve it for one group first. Which rows does that group's line use?",
        "The same rows must be picked from both x and y. The names come from `groups` itself.",
        "Start with an empty dict. For each different name, pick its rows, fit a line to them, and "
        "store the slope under that name.",
    ],
)


@group_slopes.mistake(
    "Every group has the same slope, because each line was fitted to all the rows. Fit it to that "
    "group's rows only."
)
def fits_all_the_rows(x: pd.Series, y: pd.Series, groups: pd.Series) -> dict[str, float]:
    return {name: np.polyfit(x, y, 1)[0] for name in groups.unique()}


@group_slopes.mistake(
    "Those are the intercepts. Look at the order in which your method returns the coefficients."
)
def returns_intercepts(x: pd.Series, y: pd.Series, groups: pd.Series) -> dict[str, float]:
    return {
        name: np.polyfit(x[groups == name], y[groups == name], 1)[1] for name in sorted(set(groups))
    }


@group_slopes.mistake(
    "Those are the slopes of x on y. The response is y. Which does your method expect first?"
)
def swaps_x_and_y(x: pd.Series, y: pd.Series, groups: pd.Series) -> dict[str, float]:
    return {
        name: np.polyfit(y[groups == name], x[groups == name], 1)[0] for name in sorted(set(groups))
    }


@group_slopes.mistake(
    "Your lines have no intercept, so each is forced through zero. `sm.OLS` does not add one."
)
def lines_through_zero(x: pd.Series, y: pd.Series, groups: pd.Series) -> dict[str, float]:
    return dict((x * y).groupby(groups).sum() / (x * x).groupby(groups).sum())


@group_slopes.mistake(
    "Those are correlations, which have no units. A slope is in units of y for each unit of x."
)
def correlations(x: pd.Series, y: pd.Series, groups: pd.Series) -> dict[str, float]:
    return {name: x[groups == name].corr(y[groups == name]) for name in sorted(set(groups))}


@group_slopes.mistake(
    "You divided each group's mean y by its mean x. That is the slope of a line from zero, and not "
    "of the fitted line."
)
def ratios_of_means(x: pd.Series, y: pd.Series, groups: pd.Series) -> dict[str, float]:
    return dict(y.groupby(groups).mean() / x.groupby(groups).mean())


gap_at = Exercise(
    reference.gap_at,
    cases={"ordinary": lambda rng: (*lines(rng, 2), int(rng.choice([60, 70, 80, 140, 150])))},
    hints=[
        "The dummy's coefficient is the gap where the other predictor is zero.",
        "Make a predictor that is zero where x equals x0. Use it in place of x everywhere.",
        "Subtract x0 from x. Fit y to that column, the dummy and their product. Return the dummy's "
        "own coefficient and its standard error.",
    ],
)


def estimate(y: Array, *columns: Array) -> Pair:
    """The first column's coefficient and standard error."""
    fit = sm.OLS(y, sm.add_constant(np.column_stack(columns))).fit()
    return fit.params[1], fit.bse[1]


@gap_at.mistake(
    "That is the gap at x = 0. The dummy's coefficient compares the groups where their product "
    "column is zero, so that column must be built from the centred x."
)
def never_centres(x: Array, y: Array, dummy: Array, x0: float) -> Pair:
    return estimate(y, dummy, x, dummy * x)


@gap_at.mistake("That is the gap at the mean of x. Here the caller chooses the centre.")
def centres_at_the_mean(x: Array, y: Array, dummy: Array, x0: float) -> Pair:
    return estimate(y, dummy, x, dummy * (x - x.mean()))


@gap_at.mistake(
    "Your lines are parallel, so their gap is the same at every x. Which term lets the slopes "
    "differ?"
)
def parallel_lines(x: Array, y: Array, dummy: Array, x0: float) -> Pair:
    return estimate(y, dummy, x - x0)


@gap_at.mistake(
    "That is the product's coefficient, which is the difference between the slopes. Which "
    "coefficient is a difference in height?"
)
def difference_of_slopes(x: Array, y: Array, dummy: Array, x0: float) -> Pair:
    return estimate(y, dummy * (x - x0), dummy, x - x0)


@gap_at.mistake(
    "Your gap is right, but its standard error belongs to the gap at x = 0. Centre x and fit "
    "again, so that the gap you want is itself a coefficient."
)
def standard_error_at_zero(x: Array, y: Array, dummy: Array, x0: float) -> Pair:
    return estimate(y, dummy, x, dummy * (x - x0))[0], estimate(y, dummy, x, dummy * x)[1]


@gap_at.mistake(
    "Your gap is right, but you combined two standard errors as if the coefficients were "
    "independent. They are not. Centre x, so that the gap is itself a coefficient."
)
def ignores_the_covariance(x: Array, y: Array, dummy: Array, x0: float) -> Pair:
    (gap, gap_se), (tilt, tilt_se) = (
        estimate(y, dummy, x, dummy * x),
        estimate(y, dummy * x, x, dummy),
    )
    return gap + x0 * tilt, np.hypot(gap_se, x0 * tilt_se)


@gap_at.mistake(
    "Your gap is right, but standard errors do not add up as coefficients do. Centre x, so that "
    "the gap is itself a coefficient."
)
def adds_standard_errors(x: Array, y: Array, dummy: Array, x0: float) -> Pair:
    (gap, gap_se), (tilt, tilt_se) = (
        estimate(y, dummy, x, dummy * x),
        estimate(y, dummy * x, x, dummy),
    )
    return gap + x0 * tilt, gap_se + x0 * tilt_se


@gap_at.mistake(
    "That is the coefficient of x, which is the reference group's slope. Which coefficient is a "
    "difference in height?"
)
def slope_of_the_reference(x: Array, y: Array, dummy: Array, x0: float) -> Pair:
    return estimate(y, x - x0, dummy, dummy * (x - x0))


@gap_at.mistake(
    "That is the gap at minus x0. Which sign makes the new predictor zero where x equals x0?"
)
def centres_the_wrong_way(x: Array, y: Array, dummy: Array, x0: float) -> Pair:
    return estimate(y, dummy, x, dummy * (x + x0))


def two_models(rng: Generator, extra: int) -> Inputs:
    df, rss = int(rng.integers(12, 60)), rng.uniform(50, 900)
    f = rng.uniform(1.5, 6)
    return round(rss * (1 + f * extra / df), 1), df + extra, round(rss, 1), df


nested_f_test = Exercise(
    reference.nested_f_test,
    example=(100.0, 22, 60.0, 20),
    cases={
        "several extra terms": lambda rng: two_models(rng, int(rng.integers(3, 6))),
        "one extra term": lambda rng: two_models(rng, 1),
    },
    hints=[
        "First find q. Each extra coefficient uses one degree of freedom.",
        "The top and the bottom of F are each a sum of squares divided by its degrees of freedom. "
        "The F distribution needs those same two divisors, in that order.",
        "Divide the fall in RSS by q. Divide that by the large model's RSS per degree of freedom. "
        "Then find the area to the right of the result.",
    ],
)


def f_ratio(rss_small: float, df_small: int, rss_large: float, df_large: int) -> float:
    return (rss_small - rss_large) / (df_small - df_large) / (rss_large / df_large)


@nested_f_test.mistake(
    "You used the whole fall in RSS. More terms lower the RSS more, even if they are useless, so "
    "F uses the fall for each extra coefficient."
)
def whole_fall(rss_small: float, df_small: int, rss_large: float, df_large: int) -> Pair:
    f = (rss_small - rss_large) / (rss_large / df_large)
    return f, stats.f.sf(f, df_small - df_large, df_large)


@nested_f_test.mistake(
    "You estimated the noise from the small model. If the extra terms matter, its residuals hold "
    "their pattern as well as noise."
)
def small_models_noise(rss_small: float, df_small: int, rss_large: float, df_large: int) -> Pair:
    f = (rss_small - rss_large) / (df_small - df_large) / (rss_small / df_small)
    return f, stats.f.sf(f, df_small - df_large, df_large)


@nested_f_test.mistake(
    "F is right, but you doubled the area, as for a t test. A difference in either direction makes "
    "F larger, so only one tail counts."
)
def two_tails(rss_small: float, df_small: int, rss_large: float, df_large: int) -> Pair:
    f = f_ratio(rss_small, df_small, rss_large, df_large)
    return f, 2 * stats.f.sf(f, df_small - df_large, df_large)


@nested_f_test.mistake(
    "F is right, but its first degrees of freedom are not the small model's. What did you divide "
    "the top of the fraction by?"
)
def passes_both_dfs(rss_small: float, df_small: int, rss_large: float, df_large: int) -> Pair:
    f = f_ratio(rss_small, df_small, rss_large, df_large)
    return f, stats.f.sf(f, df_small, df_large)


def areas_and_ages(rng: Generator) -> Inputs:
    n = int(rng.integers(14, 20))
    x, z = rng.uniform(50, 200, n).round(), rng.uniform(0, 90, n).round()
    slopes = rng.uniform(1, 2) - rng.uniform(0.005, 0.01) * z
    y = 30 + slopes * x + rng.uniform(-0.5, 0.5) * z + rng.normal(0, 6, n)
    return x, y.round(1), z, np.sort(rng.uniform(5, 85, rng.integers(2, 5)).round())


slope_at = Exercise(
    reference.slope_at,
    cases={"ordinary": areas_and_ages},
    hints=[
        "One fit to all the rows is enough. `z_values` is needed only afterwards.",
        "Two of the four terms contain x. Their coefficients make its slope.",
        "Fit the model with both main effects and the product. Multiply the product's coefficient "
        "by each value of z, and add the coefficient of x.",
    ],
)


def coefficients(y: Array, *columns: Array) -> Array:
    return sm.OLS(y, sm.add_constant(np.column_stack(columns))).fit().params


@slope_at.mistake(
    "That is how much the slope has changed since z = 0. What was the slope at z = 0?"
)
def only_the_change(x: Array, y: Array, z: Array, z_values: Array) -> Array:
    return coefficients(y, x, z, x * z)[3] * z_values


@slope_at.mistake(
    "You started from the coefficient of z. The slope of x comes from the terms that contain x."
)
def other_main_effect(x: Array, y: Array, z: Array, z_values: Array) -> Array:
    b = coefficients(y, x, z, x * z)
    return b[2] + b[3] * z_values


@slope_at.mistake(
    "Your model has no main effect for z, which forces all its lines to meet at x = 0. In a "
    "formula, `:` makes only the product."
)
def leaves_out_z(x: Array, y: Array, z: Array, z_values: Array) -> Array:
    b = coefficients(y, x, x * z)
    return b[1] + b[2] * z_values


@slope_at.mistake(
    "You used the coefficient of z alone, which moves the line up or down. Which coefficient "
    "changes its slope?"
)
def z_changes_the_slope(x: Array, y: Array, z: Array, z_values: Array) -> Array:
    b = coefficients(y, x, z, x * z)
    return b[1] + b[2] * z_values


@slope_at.mistake("Your model has no intercept. `sm.OLS` does not add one.")
def slopes_without_intercept(x: Array, y: Array, z: Array, z_values: Array) -> Array:
    b = sm.OLS(y, np.column_stack([x, z, x * z])).fit().params
    return b[0] + b[2] * z_values


def fan(rng: Generator) -> tuple[Array, Array, Array]:
    """x, y and the standard deviation of each error, which grows with x."""
    x = rng.uniform(40, 250, rng.integers(10, 16)).round()
    sd = (x * rng.uniform(0.05, 0.2)).round(1)
    return x, (rng.uniform(30, 80) + rng.uniform(0.5, 1.5) * x + rng.normal(0, sd)).round(1), sd


def fan_of_residuals(rng: Generator) -> Inputs:
    x, y, _ = fan(rng)
    return x, y - reference.predict_many(x, reference.fit_ols(x, y))


robust_standard_error = Exercise(
    reference.robust_standard_error,
    example=(FOUR_X, np.array([-0.3, 0.9, -0.9, 0.3])),
    cases={"ordinary": fan_of_residuals},
    hints=[
        "Build the columns d, h and u in turn, and compare each with the tiny case's table.",
        "Each row's d is multiplied by that same row's u before anything is added up.",
        "Find d, then h, then u. Add up the squares of d times u, and take the root. Divide by "
        "the sum of the squares of d, which is outside the root.",
    ],
)


@robust_standard_error.mistake(
    "That is the ordinary standard error, which gives every row the same noise. Each row's own "
    "residual must stay with its own distance from the mean."
)
def ordinary_error(x: Array, e: Array) -> float:
    return np.sqrt(np.sum(e**2) / (len(e) - 2) / np.sum((x - x.mean()) ** 2))


@robust_standard_error.mistake(
    "You used the residuals as they are. That version is called HC0, and it is too small in small "
    "samples. HC3 first corrects each residual for its row's leverage."
)
def ignores_leverage(x: Array, e: Array) -> float:
    d = x - x.mean()
    return np.sqrt(np.sum(d**2 * e**2)) / np.sum(d**2)


@robust_standard_error.mistake(
    "You squared the residual but not 1 − h. That version is called HC2. In HC3, all of u is "
    "squared."
)
def corrects_after_squaring(x: Array, e: Array) -> float:
    d = x - x.mean()
    h = 1 / len(x) + d**2 / np.sum(d**2)
    return np.sqrt(np.sum(d**2 * e**2 / (1 - h))) / np.sum(d**2)


@robust_standard_error.mistake(
    "Your root covers the bottom of the fraction too, so the result has the units of y and not of "
    "a slope. Look at where the root ends."
)
def root_of_everything(x: Array, e: Array) -> float:
    d = x - x.mean()
    h = 1 / len(x) + d**2 / np.sum(d**2)
    return np.sqrt(np.sum((d * e / (1 - h)) ** 2) / np.sum(d**2))


@robust_standard_error.mistake(
    "Your leverage lacks the 1 / n that every row has, even one at the mean of x."
)
def leverage_without_intercept(x: Array, e: Array) -> float:
    d = x - x.mean()
    h = d**2 / np.sum(d**2)
    return np.sqrt(np.sum((d * e / (1 - h)) ** 2)) / np.sum(d**2)


@robust_standard_error.mistake(
    "You scaled all the residuals by one factor. That version is called HC1. HC3 corrects each for "
    "its own row's leverage."
)
def one_correction_for_all(x: Array, e: Array) -> float:
    d = x - x.mean()
    return np.sqrt(np.sum(d**2 * e**2) * len(x) / (len(x) - 2)) / np.sum(d**2)


@robust_standard_error.mistake("You measured x from zero. Each d is a distance from the mean of x.")
def never_centres_x(x: Array, e: Array) -> float:
    h = 1 / len(x) + x**2 / np.sum(x**2)
    return np.sqrt(np.sum((x * e / (1 - h)) ** 2)) / np.sum(x**2)


weighted_slope = Exercise(
    reference.weighted_slope,
    cases={"ordinary": fan},
    hints=[
        "Should a noisy row get more weight or less?",
        "You are given standard deviations, but the weights are defined by variances.",
        "Turn each standard deviation into a variance, and divide 1 by it. Fit with those weights "
        "and a column of ones, and return the second coefficient.",
    ],
)


def slope_with(weights: Array, x: Array, y: Array) -> float:
    return sm.WLS(y, sm.add_constant(x), weights=weights).fit().params[1]


@weighted_slope.mistake(
    "Your weights are one divided by the standard deviation. A row with twice the standard "
    "deviation should get a quarter of the weight, not a half."
)
def one_over_sd(x: Array, y: Array, sd: Array) -> float:
    return slope_with(1 / sd, x, y)


@weighted_slope.mistake(
    "Your weights are the variances, so the noisiest rows count most. They should count least."
)
def variances_as_weights(x: Array, y: Array, sd: Array) -> float:
    return slope_with(sd**2, x, y)


@weighted_slope.mistake(
    "You passed the standard deviations as the weights, so the noisiest rows count most. Look at "
    "how the two machines were weighted."
)
def sd_as_weights(x: Array, y: Array, sd: Array) -> float:
    return slope_with(sd, x, y)


@weighted_slope.mistake(
    "That is the ordinary slope, in which all rows count equally. `sm.OLS` does not use weights."
)
def no_weights(x: Array, y: Array, sd: Array) -> float:
    return np.polyfit(x, y, 1)[0]


@weighted_slope.mistake(
    "Your weights are squared twice. `np.polyfit` squares the weights that it is given, and "
    "`sm.WLS` does not."
)
def weights_squared_twice(x: Array, y: Array, sd: Array) -> float:
    return slope_with(1 / sd**4, x, y)


@weighted_slope.mistake(
    "You weighted the sums, but measured x and y from their plain means. The means need the same "
    "weights."
)
def unweighted_means(x: Array, y: Array, sd: Array) -> float:
    dx, dy = x - x.mean(), y - y.mean()
    return np.sum(dx * dy / sd**2) / np.sum(dx**2 / sd**2)


@weighted_slope.mistake(
    "Your line has no intercept, so it is forced through zero. `sm.WLS` does not add one."
)
def weighted_through_zero(x: Array, y: Array, sd: Array) -> float:
    return np.sum(x * y / sd**2) / np.sum(x**2 / sd**2)


@weighted_slope.mistake(
    "You divided x and y by the standard deviations, but not the intercept's column of ones. Every "
    "column needs it."
)
def leaves_the_ones_unscaled(x: Array, y: Array, sd: Array) -> float:
    return np.polyfit(x / sd, y / sd, 1)[0]
