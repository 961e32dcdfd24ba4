"""The exercises of 02-model-fit."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from matplotlib.axes import Axes
from numpy.random import Generator

from course_utils import reference
from course_utils.exercises import AXES, Exercise, Inputs
from course_utils.exercises.inputs import held_out_predictions, linear_data, training_predictions
from course_utils.reference.arrays import Array

# The lesson's worked example: mpg, and the least-squares line on weight.
FIVE_CARS = (np.array([27.0, 28, 24, 20, 21]), np.array([28.0, 26, 24, 22, 20]))

BOTH_KINDS = {"fitted values": training_predictions, "held-out data": held_out_predictions}

rss = Exercise(
    reference.rss,
    example=FIVE_CARS,
    cases=BOTH_KINDS,
    hints=[
        "Start with one car: how far is its actual value from its prediction?",
        "Subtracting one array from another gives every residual at once.",
        "Find the residuals, square each of them, and then add up the squares.",
    ],
)


@rss.mistake(
    "You added the residuals as they are, so misses above and below cancel. For a least-squares "
    "fit they cancel exactly. What does the formula do to each one first?"
)
def residuals_not_squared(y: Array, y_hat: Array) -> float:
    return np.sum(y - y_hat)


@rss.mistake(
    "You squared the total, after misses above and below had cancelled. Check your brackets: each "
    "residual is squared on its own."
)
def squares_the_total(y: Array, y_hat: Array) -> float:
    return np.sum(y - y_hat) ** 2


@rss.mistake("You averaged the squares, which gives the mean squared error. RSS is their total.")
def averages_the_squares(y: Array, y_hat: Array) -> float:
    return float(np.mean((y - y_hat) ** 2))


@rss.mistake("You added up the sizes of the residuals. RSS adds up their squares.")
def absolute_residuals(y: Array, y_hat: Array) -> float:
    return np.sum(np.abs(y - y_hat))


def small_values(rng: Generator) -> Inputs:
    """Such as gallons a mile. With so little spread, a rounded mean changes the result."""
    return (rng.normal(0.042, 0.0005, rng.integers(7, 12)).round(5),)


tss = Exercise(
    reference.tss,
    example=FIVE_CARS[:1],
    cases={"ordinary": lambda rng: training_predictions(rng)[:1], "small values": small_values},
    hints=[
        "With no predictors, what would you guess for every car?",
        "TSS is the RSS of that one guess, the mean of `y`.",
        "Subtract the mean of `y` from each value, square the differences, and add them up.",
    ],
)


@tss.mistake("You measured each value's distance from zero. TSS measures spread about the mean.")
def response_not_centred(y: Array) -> float:
    return np.sum(y**2)


@tss.mistake("That is the variance, an average of the squared distances. TSS is their total.")
def returns_the_variance(y: Array) -> float:
    return float(np.var(y))


@tss.mistake(
    "You multiplied by n − 1, but NumPy's variance divides by n unless told otherwise. Adding up "
    "the squares directly avoids the question."
)
def undoes_the_wrong_divisor(y: Array) -> float:
    return np.var(y) * (len(y) - 1)


mss = Exercise(
    reference.mss,
    example=FIVE_CARS,
    cases=BOTH_KINDS,
    hints=[
        "Look at the middle panel of the lab's first figure. What does each bar join?",
        "`y` is needed for one thing only: its mean.",
        "Subtract the mean of `y` from each prediction, square the differences, and add them up.",
    ],
)


@mss.mistake(
    "That is RSS, which compares predictions with the actual values. MSS asks how far the "
    "predictions move away from the mean."
)
def returns_rss(y: Array, y_hat: Array) -> float:
    return np.sum((y_hat - y) ** 2)


@mss.mistake(
    "You measured each prediction's distance from zero. Like TSS, MSS is measured from the mean."
)
def predictions_not_centred(y: Array, y_hat: Array) -> float:
    return np.sum(y_hat**2)


@mss.mistake(
    "You centred the predictions on their own mean. That matches the mean of `y` for a "
    "least-squares fit with an intercept, but not on new data. Which mean does the formula use?"
)
def centres_on_mean_prediction(y: Array, y_hat: Array) -> float:
    return np.sum((y_hat - y_hat.mean()) ** 2)


@mss.mistake(
    "You took TSS − RSS. That shortcut holds for a least-squares fit with an intercept, but not on "
    "new data. Work from the definition of MSS."
)
def subtracts_rss_from_tss(y: Array, y_hat: Array) -> float:
    return np.sum((y - y.mean()) ** 2) - np.sum((y - y_hat) ** 2)


def worse_than_the_mean(rng: Generator) -> Inputs:
    y, y_hat = held_out_predictions(rng)
    return y, (y_hat + rng.uniform(2, 3) * y.std()).round(1)


r_squared = Exercise(
    reference.r_squared,
    example=FIVE_CARS,
    cases={**BOTH_KINDS, "predictions worse than the mean": worse_than_the_mean},
    hints=[
        "R² compares two squared errors: your model's and the mean-only model's.",
        "The lesson gives two forms. Only the first holds for any predictions.",
        "Divide RSS by the TSS of `y` to get the share that is left, and take that away from 1.",
    ],
)


@r_squared.mistake(
    "That is the squared correlation, which does not notice shifted or stretched predictions. "
    "It need not equal R² on new data. Compare the sizes of the errors instead."
)
def squared_correlation(y: Array, y_hat: Array) -> float:
    return np.corrcoef(y, y_hat)[0, 1] ** 2


@r_squared.mistake(
    "Your denominator is the spread of the predictions, as if the arguments were swapped. TSS "
    "belongs to the actual values."
)
def arguments_swapped(y: Array, y_hat: Array) -> float:
    return 1 - np.sum((y - y_hat) ** 2) / np.sum((y_hat - y_hat.mean()) ** 2)


@r_squared.mistake(
    "You stopped the result at 0. Despite its name, R² can be negative, and that is worth "
    "knowing: the predictions are worse than the mean of `y`."
)
def clipped_at_zero(y: Array, y_hat: Array) -> float:
    return max(0, 1 - np.sum((y - y_hat) ** 2) / np.sum((y - y.mean()) ** 2))


@r_squared.mistake(
    "You used MSS / TSS, which relies on TSS = MSS + RSS. On new data that fails, and very bad "
    "predictions would score well. Use the form that looks at the errors."
)
def mss_over_tss(y: Array, y_hat: Array) -> float:
    return np.sum((y_hat - y.mean()) ** 2) / np.sum((y - y.mean()) ** 2)


@r_squared.mistake(
    "That is the share of the variation that is left over. Perfect predictions should score 1."
)
def share_left_over(y: Array, y_hat: Array) -> float:
    return np.sum((y - y_hat) ** 2) / np.sum((y - y.mean()) ** 2)


@r_squared.mistake(
    "You compared variances, and a variance removes the residuals' mean. Predictions that are all "
    "too high would then score well. Use RSS itself."
)
def ratio_of_variances(y: Array, y_hat: Array) -> float:
    return float(1 - np.var(y - y_hat) / np.var(y))


@r_squared.mistake(
    "That is the correlation between the actual values and the predictions. R² compares two sums "
    "of squares."
)
def plain_correlation(y: Array, y_hat: Array) -> float:
    return np.corrcoef(y, y_hat)[0, 1]


@r_squared.mistake(
    "You compared the spread of the predictions with that of `y`, which does not notice whether "
    "they are close. Use the form that looks at the errors."
)
def spread_of_predictions(y: Array, y_hat: Array) -> float:
    return float(np.var(y_hat) / np.var(y))


mse = Exercise(
    reference.mse,
    example=FIVE_CARS,
    cases=BOTH_KINDS,
    hints=[
        "Read the name backwards: error, squared, mean.",
        "It is RSS, shared equally among the rows.",
        "Square each residual, and take the plain mean of the squares.",
    ],
)


@mse.mistake("That is RSS, which grows with the number of rows. MSE is the squared error per row.")
def never_divides(y: Array, y_hat: Array) -> float:
    return np.sum((y - y_hat) ** 2)


@mse.mistake(
    "You squared the mean residual, after misses above and below had cancelled. Square first."
)
def squares_the_mean(y: Array, y_hat: Array) -> float:
    return np.mean(y - y_hat) ** 2


@mse.mistake("You divided by n − 1, as for a sample variance. MSE is a plain mean.")
def divides_by_one_less(y: Array, y_hat: Array) -> float:
    return np.sum((y - y_hat) ** 2) / (len(y) - 1)


@mse.mistake(
    "That is the variance of the residuals. It removes their mean, so it ignores predictions that "
    "are all too high or low. MSE measures the residuals from zero."
)
def variance_of_residuals(y: Array, y_hat: Array) -> float:
    return float(np.var(y - y_hat))


@mse.mistake(
    "You divided by n − 2, as for an estimate of the noise's variance. MSE is a plain mean."
)
def divides_by_two_less(y: Array, y_hat: Array) -> float:
    return np.sum((y - y_hat) ** 2) / (len(y) - 2)


@mse.mistake("That is the mean absolute error. MSE averages the squares of the residuals.")
def mean_absolute_error(y: Array, y_hat: Array) -> float:
    return float(np.mean(np.abs(y - y_hat)))


rmse = Exercise(
    reference.rmse,
    example=FIVE_CARS,
    cases=BOTH_KINDS,
    hints=[
        "The result should be in the units of `y`. What are the units of MSE?",
        "Read the name backwards: error, squared, mean, root. The order matters.",
        "Find the mean squared error, and take one square root at the very end.",
    ],
)


@rmse.mistake("That is the MSE, which is in squared units. One step remains.")
def mse_without_root(y: Array, y_hat: Array) -> float:
    return float(np.mean((y - y_hat) ** 2))


@rmse.mistake(
    "That is the mean absolute error, which you also get by taking roots before averaging. For "
    "RMSE the root comes last."
)
def root_before_mean(y: Array, y_hat: Array) -> float:
    return float(np.mean(np.sqrt((y - y_hat) ** 2)))


@rmse.mistake("You divided by n after taking the root. The whole mean belongs under the root.")
def divides_outside_the_root(y: Array, y_hat: Array) -> float:
    return np.sqrt(np.sum((y - y_hat) ** 2)) / len(y)


@rmse.mistake(
    "That is the standard deviation of the residuals. It removes their mean, so it ignores "
    "predictions that are all too high or low. RMSE measures the residuals from zero."
)
def spread_of_residuals(y: Array, y_hat: Array) -> float:
    return float(np.std(y - y_hat))


def fitted_values(X: Array, y: Array) -> Array:
    return reference.design_matrix(X) @ reference.fit_ols(X, y)


def fit_with(rng: Generator, k: int) -> Inputs:
    X, y = linear_data(rng, int(rng.integers(12, 24)), k)
    return y, fitted_values(X, y), k


def several_predictors(rng: Generator) -> Inputs:
    """A fit whose adjusted R² is clearly positive."""
    while True:
        y, y_hat, k = fit_with(rng, int(rng.integers(2, 7)))
        if reference.adjusted_r_squared(y, y_hat, k) > 0.1:
            return y, y_hat, k


residual_standard_error = Exercise(
    reference.residual_standard_error,
    example=(*FIVE_CARS, 1),
    cases={"several predictors": several_predictors, "one predictor": lambda rng: fit_with(rng, 1)},
    hints=[
        "It is the RMSE with a different divisor.",
        "Each fitted coefficient uses up one degree of freedom, and `k` does not count them all.",
        "Divide RSS by the number of rows minus the number of coefficients, intercept included. "
        "Then take the square root.",
    ],
)


@residual_standard_error.mistake(
    "That is σ̂², the estimate of the noise's variance. A standard error is in the units of `y`."
)
def variance_without_root(y: Array, y_hat: Array, k: int) -> float:
    return np.sum((y - y_hat) ** 2) / (len(y) - k - 1)


@residual_standard_error.mistake(
    "You divided by n, which gives the RMSE. Fitting makes the residuals too small, so divide by "
    "the degrees of freedom that are left."
)
def divides_by_n(y: Array, y_hat: Array, k: int) -> float:
    return np.sqrt(np.sum((y - y_hat) ** 2) / len(y))


@residual_standard_error.mistake(
    "You divided by n − k. The model fitted one more coefficient than it has predictors: which?"
)
def intercept_not_counted(y: Array, y_hat: Array, k: int) -> float:
    return np.sqrt(np.sum((y - y_hat) ** 2) / (len(y) - k))


@residual_standard_error.mistake(
    "You divided by n − 2, which is right for one predictor only. The divisor depends on `k`."
)
def assumes_one_predictor(y: Array, y_hat: Array, k: int) -> float:
    return np.sqrt(np.sum((y - y_hat) ** 2) / (len(y) - 2))


@residual_standard_error.mistake(
    "Your result is zero apart from rounding, as happens when least-squares residuals are added up "
    "as they are. The numerator is a sum of squares."
)
def sums_plain_residuals(y: Array, y_hat: Array, k: int) -> float:
    return np.sum(y - y_hat) / (len(y) - k - 1)


@residual_standard_error.mistake(
    "That is the standard error of the mean residual. σ̂ is the size of one residual, and does not "
    "shrink as rows are added."
)
def standard_error_of_the_mean(y: Array, y_hat: Array, k: int) -> float:
    return np.std(y - y_hat, ddof=1) / np.sqrt(len(y))


@residual_standard_error.mistake(
    "You divided by n − 1, as for a sample SD. Every fitted coefficient uses up a degree of "
    "freedom."
)
def sample_sd_of_residuals(y: Array, y_hat: Array, k: int) -> float:
    return float(np.std(y - y_hat, ddof=1))


def useless_predictors(rng: Generator) -> Inputs:
    """A fit so weak that its adjusted R² is negative."""
    while True:
        k = int(rng.integers(3, 7))
        X, y = rng.normal(size=(14, k)), rng.normal(50, 12, 14).round(1)
        y_hat = fitted_values(X, y)
        if reference.adjusted_r_squared(y, y_hat, k) < -0.05:
            return y, y_hat, k


adjusted_r_squared = Exercise(
    reference.adjusted_r_squared,
    example=(*FIVE_CARS, 1),
    cases={"ordinary": several_predictors, "useless predictors": useless_predictors},
    hints=[
        "It has the shape of R², with each sum of squares turned into an estimate of a variance.",
        "RSS and TSS have different degrees of freedom. How many numbers were fitted to get each?",
        "Divide RSS by its degrees of freedom and TSS by its own. Take the ratio of the two, and "
        "subtract it from 1.",
    ],
)


@adjusted_r_squared.mistake(
    "That is the plain R². If both sums have the same divisor, or none, there is no penalty for "
    "the predictors. Each has its own degrees of freedom."
)
def not_adjusted(y: Array, y_hat: Array, k: int) -> float:
    return 1 - np.sum((y - y_hat) ** 2) / np.sum((y - y.mean()) ** 2)


@adjusted_r_squared.mistake("You gave RSS n − k degrees of freedom. The intercept uses one too.")
def intercept_not_charged(y: Array, y_hat: Array, k: int) -> float:
    return 1 - np.sum((y - y_hat) ** 2) / (len(y) - k) / np.var(y, ddof=1)


@adjusted_r_squared.mistake(
    "You divided TSS by n, as NumPy's variance does unless told otherwise. Estimating the mean of "
    "`y` uses up a degree of freedom."
)
def tss_over_n(y: Array, y_hat: Array, k: int) -> float:
    return 1 - np.sum((y - y_hat) ** 2) / (len(y) - k - 1) / np.var(y)


@adjusted_r_squared.mistake(
    "The two degrees of freedom have changed places, so extra predictors earn a reward. Adjusted "
    "R² should never be above R²."
)
def degrees_of_freedom_swapped(y: Array, y_hat: Array, k: int) -> float:
    left_over = np.sum((y - y_hat) ** 2) / np.sum((y - y.mean()) ** 2)
    return 1 - left_over * (len(y) - k - 1) / (len(y) - 1)


@adjusted_r_squared.mistake(
    "You stopped the result at 0. Adjusted R² is negative when the predictors achieve less than "
    "noise would on average, so leave it as it is."
)
def never_negative(y: Array, y_hat: Array, k: int) -> float:
    return max(0, 1 - np.sum((y - y_hat) ** 2) / (len(y) - k - 1) / np.var(y, ddof=1))


@adjusted_r_squared.mistake(
    "You divided by TSS and then by n − 1. The whole of TSS / (n − 1) is the denominator, so it "
    "needs brackets of its own."
)
def denominator_without_brackets(y: Array, y_hat: Array, k: int) -> float:
    noise = np.sum((y - y_hat) ** 2) / (len(y) - k - 1)
    return 1 - noise / np.sum((y - y.mean()) ** 2) / (len(y) - 1)


def named_table(rng: Generator, k: int) -> Inputs:
    X, y = linear_data(rng, int(rng.integers(10, 16)), k)
    return pd.DataFrame(X, columns=["weight", "horsepower", "displacement"][:k]), y


fit_statistics = Exercise(
    reference.fit_statistics,
    cases={
        "several predictors": lambda rng: named_table(rng, int(rng.integers(2, 4))),
        "one predictor": lambda rng: named_table(rng, 1),
    },
    rule="labelled",
    hints=[
        "Fit the model as the start of the lab did. Then choose each attribute by what it "
        "means, not by what its name suggests.",
        "Three of the five are attributes with no change. The other two are square roots of RSS "
        "over a divisor, and their divisors differ.",
        "Add the constant and fit. Read the two sums of squares and R². For the RMSE, share "
        "RSS among all of the rows; for σ̂, among the residual degrees of freedom.",
    ],
)


def as_dictionary(*values: float) -> dict[str, float]:
    return dict(zip(["rss", "mss", "rmse", "sigma_hat", "r_squared"], values, strict=True))


@fit_statistics.mistake(
    "Your model has no intercept, so statsmodels measured MSS and R² from zero. `sm.OLS` uses "
    "only the columns that you give it."
)
def no_intercept(X: pd.DataFrame, y: Array) -> dict[str, float]:
    fit = sm.OLS(y, X).fit()
    return as_dictionary(fit.ssr, fit.ess, np.sqrt(fit.ssr / len(y)), fit.scale**0.5, fit.rsquared)


@fit_statistics.mistake(
    "RSS and MSS have changed places. In statsmodels, the E of `ess` is not for 'error' and the R "
    "of `ssr` is not for 'regression'. Look again at the table of names."
)
def sums_of_squares_swapped(X: pd.DataFrame, y: Array) -> dict[str, float]:
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    return as_dictionary(fit.ess, fit.ssr, np.sqrt(fit.ssr / len(y)), fit.scale**0.5, fit.rsquared)


@fit_statistics.mistake(
    "Your RMSE is σ̂. Despite its name, `mse_resid` divides by the residual degrees of freedom, "
    "while our MSE is a plain mean."
)
def mse_resid_as_mse(X: pd.DataFrame, y: Array) -> dict[str, float]:
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    return as_dictionary(fit.ssr, fit.ess, fit.mse_resid**0.5, fit.scale**0.5, fit.rsquared)


@fit_statistics.mistake(
    "Your `sigma_hat` is in squared units. `mse_resid` and `scale` both estimate the variance of "
    "the noise, not its standard deviation."
)
def variance_as_sigma_hat(X: pd.DataFrame, y: Array) -> dict[str, float]:
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    return as_dictionary(fit.ssr, fit.ess, np.sqrt(fit.ssr / len(y)), fit.scale, fit.rsquared)


@fit_statistics.mistake(
    "Your model has no intercept. `sm.OLS` uses only the columns that you give it."
)
def own_sums_without_intercept(X: pd.DataFrame, y: Array) -> dict[str, float]:
    fit = sm.OLS(y, X).fit()
    mss, tss = np.sum((fit.predict() - y.mean()) ** 2), np.sum((y - y.mean()) ** 2)
    sigma_hat = np.sqrt(fit.ssr / (fit.df_resid - 1))
    return as_dictionary(fit.ssr, mss, np.sqrt(fit.ssr / len(y)), sigma_hat, 1 - fit.ssr / tss)


@fit_statistics.mistake(
    "You took `ess` for the RSS, in the RMSE too. In statsmodels, its E is not for 'error'. Look "
    "again at the table of names."
)
def ess_as_the_error(X: pd.DataFrame, y: Array) -> dict[str, float]:
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    return as_dictionary(fit.ess, fit.ssr, np.sqrt(fit.ess / len(y)), fit.scale**0.5, fit.rsquared)


@fit_statistics.mistake(
    "Your σ̂ counts the intercept twice. k is the number of columns of `X` before the ones are "
    "added."
)
def ones_counted_in_k(X: pd.DataFrame, y: Array) -> dict[str, float]:
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    sigma_hat = np.sqrt(fit.ssr / (fit.df_resid - 1))
    return as_dictionary(fit.ssr, fit.ess, np.sqrt(fit.ssr / len(y)), sigma_hat, fit.rsquared)


plot_residuals = Exercise(
    reference.plot_residuals,
    cases={"ordinary": lambda rng: (*training_predictions(rng), AXES)},
    draws=2,
    hints=[
        "The plot has three parts: the points, one line, and a label on each axis.",
        "A point's height is its residual, so a perfect prediction sits at a height of zero.",
        "Scatter the fitted values across and the residuals up. Add the level line, which "
        "`ax.axhline` can draw. Then set both labels.",
    ],
)


@plot_residuals.mistake(
    "The plot is upside down. A residual is positive when the actual value is above the fitted one."
)
def upside_down(y: Array, y_hat: Array, ax: Axes) -> None:
    ax.scatter(y_hat, y_hat - y)
    ax.axhline(0)
    ax.set(xlabel="Fitted value", ylabel="Residual")


@plot_residuals.mistake(
    "You put the actual values across. Each contains its own residual, so that plot slopes upward "
    "even when the model is right. Which values are uncorrelated with the residuals?"
)
def against_actual_values(y: Array, y_hat: Array, ax: Axes) -> None:
    ax.scatter(y, y - y_hat)
    ax.axhline(0)
    ax.set(xlabel="Actual value", ylabel="Residual")


@plot_residuals.mistake(
    "The heights of your points are the actual values. Show only what the fit left over."
)
def actual_values_up(y: Array, y_hat: Array, ax: Axes) -> None:
    ax.scatter(y_hat, y)
    ax.axhline(0)
    ax.set(xlabel="Fitted value", ylabel="Residual")
