"""The exercises of 03-inference."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from matplotlib.axes import Axes
from numpy.random import Generator
from scipy import stats

from course_utils import reference
from course_utils.exercises import AXES, Exercise, Inputs
from course_utils.exercises.inputs import linear_data
from course_utils.reference.arrays import Array

Interval = tuple[float, float]

FOUR_X, FOUR_Y = np.array([[1.0], [2], [3], [4]]), np.array([1.0, 3, 2, 4])
FOUR_ESTIMATES = np.array([0.5, 0.8]), np.array([1.162, 0.424]), 2
SPECIES = ["Adelie", "Chinstrap", "Emperor", "Gentoo", "King", "Macaroni"]


def species(rng: Generator, count: int, baseline_rank: int) -> Inputs:
    names = sorted(rng.choice(SPECIES, count, replace=False).tolist())
    birds = rng.permutation(np.repeat(names, rng.integers(2, 4, count)))
    rows = np.sort(rng.choice(40, len(birds), replace=False))
    return pd.Series(birds.tolist(), rows, name="species"), names[baseline_rank]


dummy_code = Exercise(
    reference.dummy_code,
    example=(pd.Series(["Gentoo", "Adelie", "Chinstrap", "Gentoo"], name="species"), "Adelie"),
    cases={
        "ordinary": lambda rng: species(rng, int(rng.integers(3, 5)), 0),
        "another reference group": lambda rng: species(rng, 4, int(rng.integers(1, 4))),
        "two groups": lambda rng: species(rng, 2, 1),
    },
    rule="labelled",
    hints=[
        "Each column answers one question about every row: is it in this group?",
        "`pd.get_dummies` makes a column for every group, which is one too many.",
        "Make all the columns, drop the reference group's, and turn True and False into numbers.",
    ],
)


@dummy_code.mistake(
    "The reference group has a column too. The columns then add up to the intercept's column of "
    "ones, so the coefficients have no single best value. That group's rows should be all zeros."
)
def keeps_every_group(groups: pd.Series, baseline: str) -> pd.DataFrame:
    return pd.get_dummies(groups, dtype=int)


@dummy_code.mistake(
    "You left out whichever group comes first in the alphabet. That is a common default, but here "
    "the caller chooses the reference group."
)
def drops_the_first_group(groups: pd.Series, baseline: str) -> pd.DataFrame:
    return pd.get_dummies(groups, drop_first=True, dtype=int)


@dummy_code.mistake(
    "You left out the reference group's rows along with its column. Those rows stay in the data, "
    "with a zero in every column."
)
def drops_the_baseline_rows(groups: pd.Series, baseline: str) -> pd.DataFrame:
    return pd.get_dummies(groups[groups != baseline], dtype=int)


def sample(rng: Generator, k: int) -> tuple[Array, Array]:
    return linear_data(rng, int(rng.integers(10, 16)), k)


def several_predictors(rng: Generator) -> tuple[Array, Array]:
    return sample(rng, int(rng.integers(2, 4)))


def with_a_dummy(rng: Generator) -> tuple[Array, Array]:
    X, y = sample(rng, 1)
    dummy = rng.permutation(np.arange(len(y)) % 2)
    return np.column_stack([dummy, X]), (y + 4 * dummy).round(2)


def predictor_and_residuals(X: Array, y: Array) -> Inputs:
    e = y - reference.predict_many(X, reference.fit_ols(X, y))
    return X[:, -1], e, X.shape[1]


def within_groups(rng: Generator) -> Inputs:
    """As in the lesson, where x is measured from its own group's mean."""
    X, y = with_a_dummy(rng)
    x, e, k = predictor_and_residuals(X, y)
    return x - pd.Series(x).groupby(X[:, 0]).transform("mean").to_numpy(), e, k


slope_standard_error = Exercise(
    reference.slope_standard_error,
    example=(FOUR_X[:, 0], np.array([-0.3, 0.9, -0.9, 0.3]), 1),
    cases={
        "one predictor": lambda rng: predictor_and_residuals(*sample(rng, 1)),
        "two predictors": within_groups,
    },
    hints=[
        "The top of the fraction measures the noise, and needs only `e` and `k`. The bottom "
        "measures the spread of x.",
        "In the tiny case, the top is √0.9 and the bottom is √5. Print yours and compare.",
        "Divide the RSS by n − k − 1 and take the root. Add up the squared distances of x from "
        "its mean and take the root. Divide the first result by the second.",
    ],
)


def spread(x: Array) -> float:
    return np.sqrt(np.sum((x - x.mean()) ** 2))


@slope_standard_error.mistake(
    "You divided by the standard deviation of x, which is built on a mean. The formula has a sum, "
    "and that is why more rows make a slope more precise."
)
def divides_by_the_sd_of_x(x: Array, e: Array, k: int) -> float:
    return float(np.std(e, ddof=k + 1) / np.std(x))


@slope_standard_error.mistake(
    "You measured x from zero. What makes a slope precise is how far the values lie from their "
    "own mean."
)
def measures_x_from_zero(x: Array, e: Array, k: int) -> float:
    return np.std(e, ddof=k + 1) / np.sqrt(np.sum(x**2))


@slope_standard_error.mistake(
    "You divided the RSS by n. The line was fitted to these same points, so that understates the "
    "noise. How many degrees of freedom are left?"
)
def uses_the_sd_of_the_residuals(x: Array, e: Array, k: int) -> float:
    return np.std(e) / spread(x)


@slope_standard_error.mistake(
    "You divided the RSS by n − 2, which is right only for one predictor. Which argument have you "
    "not used?"
)
def assumes_one_predictor(x: Array, e: Array, k: int) -> float:
    return np.std(e, ddof=2) / spread(x)


@slope_standard_error.mistake(
    "That is the variance of the slope. A standard error has the same units as the slope itself."
)
def returns_the_variance(x: Array, e: Array, k: int) -> float:
    return np.var(e, ddof=k + 1) / spread(x) ** 2


@slope_standard_error.mistake(
    "You divided the RSS by n − 1, as for a sample SD. Every fitted coefficient uses up a degree "
    "of freedom."
)
def uses_the_sample_sd(x: Array, e: Array, k: int) -> float:
    return np.std(e, ddof=1) / spread(x)


@slope_standard_error.mistake(
    "σ̂ / √n is the standard error of a mean. A slope's also depends on how far x is spread out."
)
def treats_it_as_a_mean(x: Array, e: Array, k: int) -> float:
    return np.std(e, ddof=k + 1) / np.sqrt(len(e))


unscaled_covariance = Exercise(
    reference.unscaled_covariance,
    example=(FOUR_X,),
    cases={
        "ordinary": lambda rng: several_predictors(rng)[:1],
        "with a dummy column": lambda rng: with_a_dummy(rng)[:1],
    },
    hints=[
        "Build D first, and print it. For the tiny case it should look like the one in the text.",
        "DᵀD has a row and a column for each coefficient. If yours has n of each, look at the "
        "order of the product.",
        "Put a column of ones in front of X. Multiply the transpose of that matrix by the matrix "
        "itself, and invert the result.",
    ],
)


@unscaled_covariance.mistake(
    "Your matrix has no row or column for the intercept. X is not yet the design matrix."
)
def inverts_without_the_ones(X: Array) -> Array:
    return np.linalg.inv(X.T @ X).astype(float)


@unscaled_covariance.mistake(
    "You divided 1 by each entry. The inverse of a matrix is a different operation, which uses all "
    "the entries together."
)
def inverts_each_entry(X: Array) -> Array:
    design = sm.add_constant(X)
    return 1 / (design.T @ design)


@unscaled_covariance.mistake("That is DᵀD. One more step turns it into V.")
def never_inverts(X: Array) -> Array:
    design = sm.add_constant(X)
    return design.T @ design


@unscaled_covariance.mistake(
    "Your column of ones comes last, so the intercept's entries are in the wrong place."
)
def ones_come_last(X: Array) -> Array:
    design = sm.add_constant(X, prepend=False)
    return np.linalg.inv(design.T @ design)


standard_errors = Exercise(
    reference.standard_errors,
    example=(FOUR_X, FOUR_Y),
    cases={
        "ordinary": several_predictors,
        "one predictor": lambda rng: sample(rng, 1),
        "with a dummy column": with_a_dummy,
    },
    hints=[
        "There are two ingredients: σ̂, which needs the residuals, and a matrix that needs only X.",
        "Put the column of ones in first. The same inverse then gives both the coefficients and "
        "the diagonal that you need.",
        "Build D and invert DᵀD. Find the coefficients, the residuals, and RSS over n − k − 1. "
        "Multiply that by the diagonal of the inverse, and take square roots.",
    ],
)


def rss_and_diagonal(design: Array, y: Array) -> tuple[float, Array]:
    inverse = np.linalg.inv(design.T @ design)
    return np.sum((y - design @ inverse @ design.T @ y) ** 2), np.diag(inverse)


@standard_errors.mistake(
    "Those are the variances of the coefficients. A standard error is a standard deviation, in the "
    "same units as its coefficient."
)
def returns_variances(X: Array, y: Array) -> Array:
    rss, diagonal = rss_and_diagonal(sm.add_constant(X), y)
    return rss / (len(y) - X.shape[1] - 1) * diagonal


@standard_errors.mistake(
    "You divided the RSS by n. The model was fitted to these same points, so that understates "
    "the noise. How many degrees of freedom are left?"
)
def divides_by_n(X: Array, y: Array) -> Array:
    rss, diagonal = rss_and_diagonal(sm.add_constant(X), y)
    return np.sqrt(rss / len(y) * diagonal)


@standard_errors.mistake(
    "You divided the RSS by n − k. The intercept is estimated too, and uses up a degree of freedom."
)
def intercept_costs_nothing(X: Array, y: Array) -> Array:
    rss, diagonal = rss_and_diagonal(sm.add_constant(X), y)
    return np.sqrt(rss / (len(y) - X.shape[1]) * diagonal)


@standard_errors.mistake(
    "You counted the intercept twice. k counts the columns of X, before the ones are added."
)
def intercept_costs_two(X: Array, y: Array) -> Array:
    design = sm.add_constant(X)
    rss, diagonal = rss_and_diagonal(design, y)
    return np.sqrt(rss / (len(y) - design.shape[1] - 1) * diagonal)


@standard_errors.mistake(
    "Your model has no intercept, so one standard error is missing and the others are off. X comes "
    "without a column of ones."
)
def fits_no_intercept(X: Array, y: Array) -> Array:
    rss, diagonal = rss_and_diagonal(X, y)
    return np.sqrt(rss / (len(y) - X.shape[1] - 1) * diagonal)


@standard_errors.mistake(
    "Your σ̂ is the spread of `y` itself. The noise is only what the fit leaves over."
)
def spread_of_the_response(X: Array, y: Array) -> Array:
    _, diagonal = rss_and_diagonal(sm.add_constant(X), y)
    return np.std(y) * np.sqrt(diagonal)


@standard_errors.mistake(
    "Your σ̂ is the sample SD of `y` itself. The noise is only what the fit leaves over."
)
def sample_sd_of_the_response(X: Array, y: Array) -> Array:
    _, diagonal = rss_and_diagonal(sm.add_constant(X), y)
    return np.std(y, ddof=1) * np.sqrt(diagonal)


@standard_errors.mistake(
    "You divided the RSS by n − 1, as for a sample SD. Every fitted coefficient uses up a degree "
    "of freedom."
)
def sample_sd_of_the_residuals(X: Array, y: Array) -> Array:
    rss, diagonal = rss_and_diagonal(sm.add_constant(X), y)
    return np.sqrt(rss / (len(y) - 1) * diagonal)


@standard_errors.mistake("You divided the RSS by n − 2, which is right only for one predictor.")
def always_two_coefficients(X: Array, y: Array) -> Array:
    rss, diagonal = rss_and_diagonal(sm.add_constant(X), y)
    return np.sqrt(rss / (len(y) - 2) * diagonal)


@standard_errors.mistake(
    "You have σ̂ under the root, where the formula has σ̂². A standard error grows in step with σ̂."
)
def sigma_under_the_root(X: Array, y: Array) -> Array:
    rss, diagonal = rss_and_diagonal(sm.add_constant(X), y)
    return np.sqrt(np.sqrt(rss / (len(y) - X.shape[1] - 1)) * diagonal)


@standard_errors.mistake(
    "You left out the noise. The diagonal depends only on X, and has to be scaled by σ̂²."
)
def leaves_out_the_noise(X: Array, y: Array) -> Array:
    return np.sqrt(rss_and_diagonal(sm.add_constant(X), y)[1])


def estimates(rng: Generator, signs: list[int]) -> Inputs:
    count = int(rng.integers(3, 6))
    se = rng.uniform(0.1, 2.5, count).round(2)
    t = rng.uniform(0.3, 4, count) * np.resize(signs, count)
    return (t * se).round(2), se, int(rng.integers(4, 30))


p_values = Exercise(
    reference.p_values,
    example=FOUR_ESTIMATES,
    cases={
        "positive coefficients": lambda rng: estimates(rng, [1]),
        "both signs": lambda rng: estimates(rng, [-1, 1]),
    },
    hints=[
        "First find how many standard errors each coefficient is from zero.",
        "A t of −3 is as surprising as a t of +3, and the two tails have equal areas.",
        "Divide the coefficients by their standard errors and drop the signs. Find the area to the "
        "right of each under the t distribution, and double it.",
    ],
)


@p_values.mistake(
    "That is the area of one tail. An estimate as far from zero on the other side would count as "
    "evidence too."
)
def one_sided(coefficients: Array, se: Array, df: int) -> Array:
    return stats.t.sf(np.abs(coefficients / se), df)


@p_values.mistake(
    "You used the normal distribution, which treats σ as known. It is estimated, so the tails are "
    "heavier. Which argument have you not used?"
)
def normal_tails(coefficients: Array, se: Array, df: int) -> Array:
    return 2 * stats.norm.sf(np.abs(coefficients / se))


@p_values.mistake(
    "A negative coefficient gets a p-value above 1. Only the distance from zero matters, not the "
    "side."
)
def keeps_the_sign(coefficients: Array, se: Array, df: int) -> Array:
    return 2 * stats.t.sf(coefficients / se, df)


@p_values.mistake(
    "You doubled the area to the left of |t|, which is most of the distribution. A p-value is the "
    "area further out."
)
def wrong_tail(coefficients: Array, se: Array, df: int) -> Array:
    return 2 * stats.t.cdf(np.abs(coefficients / se), df)


def other_level(rng: Generator) -> float:
    return float(rng.choice([0.8, 0.9, 0.99]))


confidence_intervals = Exercise(
    reference.confidence_intervals,
    example=(*FOUR_ESTIMATES, 0.95),
    cases={
        "95 per cent": lambda rng: (*estimates(rng, [1, -1]), 0.95),
        "other levels": lambda rng: (*estimates(rng, [1, -1]), other_level(rng)),
    },
    hints=[
        "One multiplier, t*, serves every coefficient. Find it first.",
        "If the middle of the distribution holds `level`, how much is in each tail? And so how "
        "much lies to the left of t*?",
        "Give `stats.t.ppf` the area to the left of t*. Multiply the result by the standard "
        "errors, subtract and add, and stack the two results as columns.",
    ],
)


def either_side(centres: Array, margins: Array) -> Array:
    return np.column_stack([centres - margins, centres + margins])


@confidence_intervals.mistake(
    "1.96 is right only for 95% and a very large sample. The multiplier depends on both `level` "
    "and `df`."
)
def always_1_96(coefficients: Array, se: Array, df: int, level: float) -> Array:
    return either_side(coefficients, 1.96 * se)


@confidence_intervals.mistake(
    "Your multiplier comes from the normal distribution, so the intervals are too narrow in small "
    "samples. Allow for σ being estimated."
)
def normal_multiplier(coefficients: Array, se: Array, df: int, level: float) -> Array:
    return either_side(coefficients, stats.norm.ppf((1 + level) / 2) * se)


@confidence_intervals.mistake(
    "You put all of 1 − level in one tail, so your 95% interval is really a 90% one. The two tails "
    "share it."
)
def one_tail(coefficients: Array, se: Array, df: int, level: float) -> Array:
    return either_side(coefficients, stats.t.ppf(level, df) * se)


@confidence_intervals.mistake(
    "Your intervals are always 95% ones. Work out the area from `level` instead."
)
def ignores_the_level(coefficients: Array, se: Array, df: int, level: float) -> Array:
    return either_side(coefficients, stats.t.ppf(0.975, df) * se)


@confidence_intervals.mistake(
    "The upper limits come first. The quantile of the left tail is negative, and t* is positive."
)
def negative_multiplier(coefficients: Array, se: Array, df: int, level: float) -> Array:
    return either_side(coefficients, stats.t.ppf((1 - level) / 2, df) * se)


@confidence_intervals.mistake(
    "The limits are right, but you returned all the lower ones and then all the upper ones. Give "
    "each coefficient a row of its own."
)
def limits_in_rows(coefficients: Array, se: Array, df: int, level: float) -> Array:
    return either_side(coefficients, stats.t.ppf((1 + level) / 2, df) * se).T


@confidence_intervals.mistake(
    "You halved the level. It is the share outside the interval that the two tails split."
)
def halves_the_level(coefficients: Array, se: Array, df: int, level: float) -> Array:
    return either_side(coefficients, stats.t.ppf(1 - level / 2, df) * se)


def new_point(rng: Generator, k: int, level: float) -> Inputs:
    X, y = sample(rng, k)
    return X, y, rng.normal(X.mean(axis=0), X.std(axis=0)).round(1), level


prediction_interval = Exercise(
    reference.prediction_interval,
    cases={
        "ordinary": lambda rng: new_point(rng, int(rng.integers(2, 4)), 0.95),
        "other levels": lambda rng: new_point(rng, 2, other_level(rng)),
        "one predictor": lambda rng: new_point(rng, 1, 0.95),
    },
    hints=[
        "There are three steps: fit, predict for one row, and pick two numbers from the table.",
        "The new row must look like a row of the design matrix, so it starts with a 1. Put that in "
        "yourself: `sm.add_constant` would treat `x_new` as a column.",
        "Fit with a constant. Pass the new row to `get_prediction`, and ask for its "
        "`summary_frame` at the right `alpha`. Return the limits for an observation from its "
        "only row.",
    ],
)


def forecast(X: Array, y: Array, x_new: Array, alpha: float) -> pd.Series:
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    return fit.get_prediction(np.append(1, x_new)).summary_frame(alpha=alpha).iloc[0]


@prediction_interval.mistake(
    "That is the confidence interval for the mean of all such birds. One bird also has noise of "
    "its own, so its interval is wider."
)
def interval_for_the_mean(X: Array, y: Array, x_new: Array, level: float) -> Interval:
    row = forecast(X, y, x_new, 1 - level)
    return row["mean_ci_lower"], row["mean_ci_upper"]


@prediction_interval.mistake(
    "You passed the level as `alpha`, and got a very narrow interval. `alpha` is the share that "
    "the interval leaves out."
)
def level_as_alpha(X: Array, y: Array, x_new: Array, level: float) -> Interval:
    row = forecast(X, y, x_new, level)
    return row["obs_ci_lower"], row["obs_ci_upper"]


@prediction_interval.mistake(
    "Your interval is always a 95% one, which is the default. `level` has to reach `alpha`."
)
def default_alpha(X: Array, y: Array, x_new: Array, level: float) -> Interval:
    row = forecast(X, y, x_new, 0.05)
    return row["obs_ci_lower"], row["obs_ci_upper"]


@prediction_interval.mistake(
    "ŷ ± 1.96 σ̂ treats the fitted line and σ̂ as exact. Both are estimates: the first adds a term "
    "under the root, and the second needs t*."
)
def rule_of_thumb(X: Array, y: Array, x_new: Array, level: float) -> Interval:
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    y_hat, margin = np.append(1, x_new) @ fit.params, 1.96 * np.sqrt(fit.scale)
    return y_hat - margin, y_hat + margin


@prediction_interval.mistake(
    "The limits are right, but each is still a column of the table, with one row. Take the number "
    "out of each, for example with `.iloc`."
)
def limits_as_columns(X: Array, y: Array, x_new: Array, level: float) -> object:
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    table = fit.get_prediction(np.append(1, x_new)).summary_frame(alpha=1 - level)
    return table["obs_ci_lower"], table["obs_ci_upper"]


@prediction_interval.mistake(
    "You allowed for one bird's noise, but treated the fitted line as exact. Its own uncertainty "
    "adds a term under the root."
)
def treats_the_line_as_exact(X: Array, y: Array, x_new: Array, level: float) -> Interval:
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    y_hat = np.append(1, x_new) @ fit.params
    return stats.t.interval(level, fit.df_resid, y_hat, np.sqrt(fit.scale))


@prediction_interval.mistake(
    "Your interval is too wide, because you halved `alpha`. statsmodels splits it between the two "
    "tails for you."
)
def halves_alpha(X: Array, y: Array, x_new: Array, level: float) -> Interval:
    row = forecast(X, y, x_new, (1 - level) / 2)
    return row["obs_ci_lower"], row["obs_ci_upper"]


@prediction_interval.mistake(
    "Your model has no intercept. `sm.OLS` does not add one, and the new row needs its 1 as well."
)
def predicts_without_intercept(X: Array, y: Array, x_new: Array, level: float) -> Interval:
    low, high = sm.OLS(y, X).fit().get_prediction(x_new).conf_int(obs=True, alpha=1 - level)[0]
    return low, high


plot_qq = Exercise(
    reference.plot_qq,
    cases={"ordinary": lambda rng: (rng.gumbel(-1, 2, rng.integers(15, 25)).round(1), AXES)},
    draws=2,
    hints=[
        "The heights come from the data. The horizontal positions depend only on n.",
        "The smallest residual has i = 1 and goes with the smallest quantile.",
        "Make the n shares (i − 0.5) / n and pass them to `stats.norm.ppf`. Scatter the results "
        "across and a sorted copy of `e` up. Then set both labels.",
    ],
)


def draw_points(across: Array, up: Array, ax: Axes) -> None:
    ax.scatter(across, up)
    ax.set(xlabel="Normal quantile", ylabel="Residual")


@plot_qq.mistake(
    "The residuals are still in the order of the rows. The smallest must meet the smallest "
    "quantile, and so on up."
)
def never_sorts(e: Array, ax: Axes) -> None:
    draw_points(stats.norm.ppf((np.arange(len(e)) + 0.5) / len(e)), e, ax)


@plot_qq.mistake(
    "You plotted the shares themselves, from 0 to 1. Turn each into the normal value that has that "
    "share below it."
)
def plots_the_shares(e: Array, ax: Axes) -> None:
    draw_points((np.arange(len(e)) + 0.5) / len(e), np.sort(e), ax)


@plot_qq.mistake(
    "Your i starts at 0, so the first share is negative and its point is lost. The formula counts "
    "from 1."
)
def counts_from_zero(e: Array, ax: Axes) -> None:
    draw_points(stats.norm.ppf((np.arange(len(e)) - 0.5) / len(e)), np.sort(e), ax)


@plot_qq.mistake(
    "That is a valid Q-Q plot, but with statsmodels' default shares, i / (n + 1). This exercise "
    "asks for (i − 0.5) / n."
)
def statsmodels_shares(e: Array, ax: Axes) -> None:
    sm.qqplot(e, ax=ax)


@plot_qq.mistake(
    "That is a valid Q-Q plot, but `probplot` chooses its shares by a rule of its own. This "
    "exercise asks for (i − 0.5) / n."
)
def scipy_shares(e: Array, ax: Axes) -> None:
    stats.probplot(e, plot=ax, fit=False)


leverage = Exercise(
    reference.leverage,
    example=(FOUR_X,),
    cases={
        "ordinary": lambda rng: several_predictors(rng)[:1],
        "with a dummy column": lambda rng: with_a_dummy(rng)[:1],
    },
    hints=[
        "Start from the same design matrix D as for the standard errors.",
        "The hat matrix is n by n, and you want n numbers from it. They should add up to k + 1.",
        "Multiply D, the inverse of DᵀD and the transpose of D, in that order and with `@`. Return "
        "the diagonal.",
    ],
)


@leverage.mistake(
    "Your leverages add up to k, not k + 1, and measure distance from zero rather than from the "
    "centre of the data. Which column is missing?"
)
def no_column_of_ones(X: Array) -> Array:
    return np.diag(X @ np.linalg.inv(X.T @ X) @ X.T)


@leverage.mistake(
    "That is the whole hat matrix. A row's leverage is the weight of its own response in its own "
    "fitted value."
)
def whole_hat_matrix(X: Array) -> Array:
    design = sm.add_constant(X)
    return design @ np.linalg.inv(design.T @ design) @ design.T


@leverage.mistake(
    "Every leverage is 1, as happens when each row of the hat matrix is added up. A leverage is "
    "the weight of a row's own response alone."
)
def sums_the_rows(X: Array) -> Array:
    design = sm.add_constant(X)
    return (design @ np.linalg.inv(design.T @ design) @ design.T).sum(axis=1)


def residuals_and_leverages(X: Array, y: Array) -> Inputs:
    e = y - reference.design_matrix(X) @ reference.fit_ols(X, y)
    return e, reference.leverage(X), X.shape[1]


cooks_distance = Exercise(
    reference.cooks_distance,
    example=(np.array([-0.3, 0.9, -0.9, 0.3]), np.array([0.7, 0.3, 0.3, 0.7]), 1),
    cases={
        "ordinary": lambda rng: residuals_and_leverages(*several_predictors(rng)),
        "one predictor": lambda rng: residuals_and_leverages(*sample(rng, 1)),
    },
    hints=[
        "Everything in the formula is an argument, except σ̂².",
        "The residuals give you both the RSS and n.",
        "Find σ̂² as RSS over n − k − 1. Work out the residual factor and the leverage factor as "
        "two arrays, and multiply them.",
    ],
)


@cooks_distance.mistake(
    "Your leverage factor has 1 − h only once, so it understates the rows that matter most. Look "
    "at its denominator again."
)
def gap_not_squared(e: Array, h: Array, k: int) -> Array:
    noise = np.sum(e**2) / (len(e) - k - 1)
    return e**2 / ((k + 1) * noise) * h / (1 - h)


@cooks_distance.mistake(
    "You divided by the number of predictors. The formula divides by the number of coefficients, "
    "and the intercept is one of them."
)
def counts_only_slopes(e: Array, h: Array, k: int) -> Array:
    noise = np.sum(e**2) / (len(e) - k - 1)
    return e**2 / (k * noise) * h / (1 - h) ** 2


@cooks_distance.mistake(
    "Your σ̂² is the plain mean of the squared residuals. Divide the RSS by the residual degrees of "
    "freedom, as for the standard errors."
)
def plain_mean_square(e: Array, h: Array, k: int) -> Array:
    return e**2 / ((k + 1) * np.mean(e**2)) * h / (1 - h) ** 2


@cooks_distance.mistake(
    "You multiplied by σ̂² instead of dividing by it. Python works from left to right, so a product "
    "in a denominator needs brackets."
)
def product_without_brackets(e: Array, h: Array, k: int) -> Array:
    noise = np.sum(e**2) / (len(e) - k - 1)
    return e**2 / (k + 1) * noise * h / (1 - h) ** 2


@cooks_distance.mistake(
    "You divided by σ̂ where the formula has σ̂². The residual is squared, and the units must cancel."
)
def sigma_not_squared(e: Array, h: Array, k: int) -> Array:
    sigma = np.sqrt(np.sum(e**2) / (len(e) - k - 1))
    return e**2 / ((k + 1) * sigma) * h / (1 - h) ** 2


@cooks_distance.mistake(
    "Your σ̂² is the sample variance of the residuals, which divides by n − 1. Divide the RSS by "
    "the residual degrees of freedom."
)
def sample_variance_as_noise(e: Array, h: Array, k: int) -> Array:
    return e**2 / ((k + 1) * np.var(e, ddof=1)) * h / (1 - h) ** 2
