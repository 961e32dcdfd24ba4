"""The exercises of 07-validation."""

from typing import Any

import numpy as np
import statsmodels.api as sm
from matplotlib.axes import Axes
from numpy.random import Generator
from sklearn.linear_model import Lasso, Ridge, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from course_utils import reference
from course_utils.exercises import AXES, Exercise, Inputs, Then
from course_utils.exercises.inputs import held_out_predictions, linear_data
from course_utils.reference.arrays import Array

Pair = tuple[Array, Array]


def with_ones(X: Array) -> Array:
    return np.column_stack([np.ones(len(X)), X])


def fit_and_predict(X_train: Array, y_train: Array, X_new: Array) -> Array:
    return X_new @ np.linalg.lstsq(X_train, y_train, rcond=None)[0]


def out_of_fold(design: Array, y: Array, folds: Array) -> Array:
    y_hat = np.zeros(len(y))
    for fold in np.unique(folds):
        test = folds == fold
        y_hat[test] = fit_and_predict(design[~test], y[~test], design[test])
    return y_hat


def folded_data(rng: Generator, n: int, k: int, n_folds: int) -> Inputs:
    return *linear_data(rng, n, k), rng.permutation(n) % n_folds


FOUR_ROWS = np.array([[0.0], [1], [2], [3]]), np.array([2.0, 2, 6, 4])
TWO_FOLDS = np.array([0, 1, 0, 1])

cv_predictions = Exercise(
    reference.cv_predictions,
    example=(*FOUR_ROWS, TWO_FOLDS),
    cases={
        "ordinary": lambda rng: folded_data(rng, 17, 3, int(rng.integers(3, 6))),
        "one row in each fold": lambda rng: folded_data(rng, 12, 1, 12),
    },
    draws=2,
    hints=[
        "Do it for fold 0 alone first: which rows fit the model, and which are predicted?",
        "Comparing `folds` with a fold's number gives a mask of its rows, and `~` turns a mask "
        "into its opposite. A mask can also say where in an array to store values.",
        "Make an array of n floats. For each fold, fit to the rows outside it, predict the rows "
        "inside it, and store those predictions at the same rows of your array.",
    ],
)


@cv_predictions.mistake(
    "These are ordinary fitted values: the model saw every row that it predicts. Each fold needs "
    "its own fit, made without that fold's rows."
)
def fits_to_every_row(X: Array, y: Array, folds: Array) -> Array:
    return fit_and_predict(with_ones(X), y, with_ones(X))


@cv_predictions.mistake(
    "The right predictions, joined fold after fold, so they no longer line up with `y`. Put each "
    "one back at its own row."
)
def in_fold_order(X: Array, y: Array, folds: Array) -> Array:
    y_hat = out_of_fold(with_ones(X), y, folds)
    return np.concatenate([y_hat[folds == fold] for fold in np.unique(folds)])


@cv_predictions.mistake(
    "Your fits have no intercept. `X` has no column of ones, and `sm.OLS` does not add one."
)
def no_intercept(X: Array, y: Array, folds: Array) -> Array:
    return out_of_fold(X, y, folds)


@cv_predictions.mistake(
    "One fold was never predicted. The folds are numbered from 0, so there is one more of them "
    "than the largest number."
)
def skips_the_last_fold(X: Array, y: Array, folds: Array) -> Array:
    return np.where(folds < folds.max(), out_of_fold(with_ones(X), y, folds), 0)


@cv_predictions.mistake(
    "It works until a fold has just one row. Every column of a single row looks constant, so "
    "`sm.add_constant` adds nothing to it. Could the ones be added before the rows are split?"
)
def adds_the_constant_to_one_row(X: Array, y: Array, folds: Array) -> Array:
    y_hat = np.zeros(len(y))
    for fold in np.unique(folds):
        test = folds == fold
        y_hat[test] = fit_and_predict(with_ones(X[~test]), y[~test], sm.add_constant(X[test]))
    return y_hat


@cv_predictions.mistake(
    "You cut the rows into consecutive blocks, as scikit-learn does when it is given only a number "
    "of folds. `folds` says which fold each row is in."
)
def makes_its_own_folds(X: Array, y: Array, folds: Array) -> Array:
    return out_of_fold(with_ones(X), y, np.sort(folds))


@cv_predictions.mistake(
    "You fitted to the fold's own rows and predicted those same rows. Fit to all the rows outside "
    "it."
)
def fits_to_the_fold(X: Array, y: Array, folds: Array) -> Array:
    design, y_hat = with_ones(X), np.zeros(len(y))
    for fold in np.unique(folds):
        test = folds == fold
        y_hat[test] = fit_and_predict(design[test], y[test], design[test])
    return y_hat


@cv_predictions.mistake("Fold 0 was never predicted. The folds are numbered from 0.")
def skips_the_first_fold(X: Array, y: Array, folds: Array) -> Array:
    return np.where(folds > 0, out_of_fold(with_ones(X), y, folds), 0)


def folded_predictions(rng: Generator) -> Inputs:
    y, y_hat = held_out_predictions(rng)
    return y, y_hat, rng.permutation(len(y)) % rng.integers(3, 6)


fold_errors = Exercise(
    reference.fold_errors,
    example=(FOUR_ROWS[1], np.array([1.0, 4, 3, 8]), TWO_FOLDS),
    cases={"ordinary": folded_predictions},
    hints=[
        "Start with one squared error for each row.",
        "You want a mean within each group of rows, which is what `groupby` is for.",
        "Put the squared errors in a Series, group it by `folds`, and take each group's mean.",
    ],
)


@fold_errors.mistake(
    "You took square roots, which gives each fold's RMSE. Keep the errors squared."
)
def takes_roots(y: Array, y_hat: Array, folds: Array) -> list[float]:
    return [np.sqrt(np.mean((y - y_hat)[folds == fold] ** 2)) for fold in np.unique(folds)]


@fold_errors.mistake(
    "You added up each fold's squared errors, so a larger fold looks worse. Average them."
)
def sums_each_fold(y: Array, y_hat: Array, folds: Array) -> list[float]:
    return [np.sum((y - y_hat)[folds == fold] ** 2) for fold in np.unique(folds)]


@fold_errors.mistake(
    "You averaged each fold's errors and then squared, so highs and lows cancel. Square first."
)
def squares_the_mean(y: Array, y_hat: Array, folds: Array) -> list[float]:
    return [np.mean((y - y_hat)[folds == fold]) ** 2 for fold in np.unique(folds)]


@fold_errors.mistake(
    "The right errors, in the order in which the folds first appear. Fold 0 must come first."
)
def in_order_of_appearance(y: Array, y_hat: Array, folds: Array) -> list[float]:
    return [np.mean((y - y_hat)[folds == fold] ** 2) for fold in dict.fromkeys(folds)]


@fold_errors.mistake(
    "You divided each fold's total by the number of all the rows. A fold's mean uses the number of "
    "its own."
)
def divides_by_every_row(y: Array, y_hat: Array, folds: Array) -> list[float]:
    return [np.sum((y - y_hat)[folds == fold] ** 2) / len(y) for fold in np.unique(folds)]


@fold_errors.mistake("That is one error for all the rows together. Each fold needs its own.")
def pools_the_folds(y: Array, y_hat: Array, folds: Array) -> float:
    return float(np.mean((y - y_hat) ** 2))


cv_summary = Exercise(
    reference.cv_summary,
    example=(np.array([5.0, 10]),),
    cases={"ordinary": lambda rng: (rng.gamma(8, 2, rng.integers(4, 11)).round(2),)},
    hints=[
        "K is the number of errors that you were given.",
        "The standard deviation describes single folds. Their mean varies less, by a factor of √K.",
        "Find the mean. Find the standard deviation, taking care with NumPy's `ddof` argument, "
        "and divide it by the square root of K. Return both.",
    ],
)


@cv_summary.mistake(
    "Your second number is the spread of single folds. The standard error is the spread of their "
    "mean, which shrinks as folds are added."
)
def standard_deviation(errors: Array) -> tuple[float, float]:
    return errors.mean(), errors.std(ddof=1)


@cv_summary.mistake(
    "Your standard deviation divides by K, as NumPy's does unless told otherwise. This one "
    "divides by K − 1."
)
def population_spread(errors: Array) -> tuple[float, float]:
    return errors.mean(), errors.std() / np.sqrt(len(errors))


@cv_summary.mistake(
    "You divided the standard deviation by K. Averaging divides the variance by K, so what does "
    "it do to the standard deviation?"
)
def no_square_root(errors: Array) -> tuple[float, float]:
    return errors.mean(), errors.std(ddof=1) / len(errors)


def error_curve(rng: Generator, settings: np.ndarray, steps_back: int) -> Inputs:
    """Errors for which the rule chooses the model `steps_back` places before the best one."""
    best = int(rng.integers(steps_back + 1, len(settings) - 1))
    chosen = best - steps_back
    # Both are in units of the best model's standard error. The model just before the chosen one
    # misses the limit, but would pass if it were judged by its own, wider, standard error.
    excess = rng.uniform(0.2, 0.8, len(settings))
    spread = rng.uniform(1.8, 2.4, len(settings))
    excess[:chosen] = rng.uniform(1.2, 1.6) * np.arange(chosen, 0, -1)
    excess[best], spread[best] = 0, 1
    se = rng.uniform(1, 3)
    return settings, (rng.uniform(10, 30) + se * excess).round(2), (se * spread).round(2)


def model_on_the_limit(rng: Generator) -> Inputs:
    """Whole numbers, so that the tie is exact. The best model's standard error is the largest."""
    settings, chosen = np.arange(1, 8), int(rng.integers(1, 4))
    lowest, se = rng.integers(10, 30), rng.integers(3, 6)
    means = lowest + se + 3.0 * (chosen - np.arange(7))
    means[chosen + 1 :] = lowest + 1
    standard_errors = np.full(7, se - 1.0)
    means[5], standard_errors[5] = lowest, se
    return settings, means, standard_errors


def bumpy_curve(rng: Generator) -> Inputs:
    """The first model is within the limit, the next is not, and the third has a tiny SE."""
    excess = np.array([0.8, 1.5, 0.2, 0, 0.5]) * rng.uniform(0.9, 1.1, 5)
    spread = np.array([1.2, 1.4, 0.3, 1, 1.1])
    se = rng.uniform(1, 3)
    return np.arange(1, 6), (rng.uniform(10, 30) + se * excess).round(2), (se * spread).round(2)


one_se_rule = Exercise(
    reference.one_se_rule,
    example=(np.array([1, 2, 3, 4]), np.array([30.0, 21, 20, 23]), np.array([4.0, 3, 2, 3])),
    cases={
        "degrees": lambda rng: error_curve(rng, np.arange(1, 11), int(rng.integers(1, 4))),
        "penalties, largest first": lambda rng: error_curve(rng, 10.0 ** np.arange(0, -8, -1), 2),
        "no simpler model will do": lambda rng: error_curve(rng, np.arange(1, 9), 0),
        "a model exactly at the limit": model_on_the_limit,
        "a bumpy curve": bumpy_curve,
    },
    hints=[
        "There are two steps: set a limit, then look for a model that meets it.",
        "The limit comes from one model alone, the one with the lowest mean. `np.argmin` finds it.",
        "Add the best model's standard error to its mean. Go through the models in the order "
        "given, and return the setting of the first whose mean is no more than that.",
    ],
)


@one_se_rule.mistake(
    "You chose the model with the lowest error. That model only sets the limit: is a simpler one "
    "within it?"
)
def lowest_error(settings: Array, means: Array, standard_errors: Array) -> float:
    return settings[np.argmin(means)]


@one_se_rule.mistake(
    "You allowed each model its own standard error, which rewards a model for being unstable. "
    "There is one limit, and the best model sets it."
)
def own_standard_error(settings: Array, means: Array, standard_errors: Array) -> float:
    return settings[means <= means.min() + standard_errors][0]


@one_se_rule.mistake(
    "You chose the most flexible model within the limit. The rule wants the simplest, and the "
    "models are listed simplest first."
)
def last_within_the_limit(settings: Array, means: Array, standard_errors: Array) -> float:
    return settings[means <= means.min() + standard_errors[np.argmin(means)]][-1]


@one_se_rule.mistake(
    "You chose the smallest setting within the limit. That suits degrees, but for other settings "
    "a larger value is the simpler model. Go by the order of the list."
)
def smallest_setting(settings: Array, means: Array, standard_errors: Array) -> float:
    return settings[means <= means.min() + standard_errors[np.argmin(means)]].min()


@one_se_rule.mistake(
    "You passed over a model that is exactly at the limit. The limit is the lowest error plus that "
    "same model's standard error, and a model that equals it is within it."
)
def strict_limit(settings: Array, means: Array, standard_errors: Array) -> float:
    return settings[means < means.min() + standard_errors[np.argmin(means)]][0]


@one_se_rule.mistake("You found the right model, but returned its position. Return its setting.")
def returns_the_position(settings: Array, means: Array, standard_errors: Array) -> int:
    return int(np.argmax(means <= means.min() + standard_errors[np.argmin(means)]))


@one_se_rule.mistake(
    "You set the limit with the smallest standard error of any model. Use that of the model with "
    "the lowest error."
)
def smallest_standard_error(settings: Array, means: Array, standard_errors: Array) -> float:
    return settings[means <= means.min() + standard_errors.min()][0]


def residuals_and_leverages(X: Array, y: Array) -> Pair:
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    return fit.resid, fit.get_influence().hat_matrix_diag


leave_one_out_mse = Exercise(
    reference.leave_one_out_mse,
    cases={
        "ordinary": lambda rng: linear_data(rng, int(rng.integers(10, 16)), 2),
        "one predictor": lambda rng: linear_data(rng, 8, 1),
    },
    draws=2,
    hints=[
        "You need one fit, to all of the rows, and two arrays from it.",
        "Each residual is too small, because its row helped to make the fit. Dividing by 1 "
        "minus the leverage undoes that.",
        "Fit with an intercept, and get the residuals and leverages. Correct each residual, then "
        "square, then average.",
    ],
)


@leave_one_out_mse.mistake(
    "That is the training MSE. Each residual still has to be enlarged, by an amount that depends "
    "on its row's leverage."
)
def training_error(X: Array, y: Array) -> float:
    e, _ = residuals_and_leverages(X, y)
    return float(np.mean(e**2))


@leave_one_out_mse.mistake(
    "You squared the residual but not its divisor. Correct each residual first, and square the "
    "result."
)
def divisor_not_squared(X: Array, y: Array) -> float:
    e, h = residuals_and_leverages(X, y)
    return float(np.mean(e**2 / (1 - h)))


@leave_one_out_mse.mistake(
    "You added up the squared errors, which gives the statistic called PRESS. An MSE is a mean."
)
def press(X: Array, y: Array) -> float:
    e, h = residuals_and_leverages(X, y)
    return float(np.sum((e / (1 - h)) ** 2))


@leave_one_out_mse.mistake(
    "Your model has no intercept. `X` has no column of ones, and `sm.OLS` does not add one."
)
def through_the_origin(X: Array, y: Array) -> float:
    fit = sm.OLS(y, X).fit()
    return np.mean((fit.resid / (1 - fit.get_influence().hat_matrix_diag)) ** 2)


@leave_one_out_mse.mistake(
    "You multiplied each residual by 1 − h, which shrinks it. A row that is left out is missed by "
    "more."
)
def shrinks_the_residuals(X: Array, y: Array) -> float:
    e, h = residuals_and_leverages(X, y)
    return float(np.mean((e * (1 - h)) ** 2))


def fold_to_standardise(rng: Generator, n: int, n_folds: int) -> Inputs:
    X, _, folds = folded_data(rng, n, int(rng.integers(2, 4)), n_folds)
    return X, folds, int(rng.integers(n_folds))


def z_scores(X: Array, by: Array, ddof: int = 0) -> Array:
    return (X - by.mean(axis=0)) / by.std(axis=0, ddof=ddof)


standardise_fold = Exercise(
    reference.standardise_fold,
    example=(np.array([[10.0], [25], [30], [50]]), TWO_FOLDS, 1),
    cases={
        "ordinary": lambda rng: fold_to_standardise(rng, int(rng.integers(9, 13)), 3),
        "one row in each fold": lambda rng: fold_to_standardise(rng, 6, 6),
    },
    hints=[
        "Split the rows before you compute anything.",
        "There is one mean and one standard deviation for each column, and both sets use them.",
        "Take the rows outside the fold, and find their column means and standard deviations. "
        "Apply those to the same rows and then to the fold's rows, and return the two arrays.",
    ],
)


@standardise_fold.mistake(
    "You standardised all of `X` and then split it, so the held-out rows helped to set the means "
    "and standard deviations. Split first."
)
def standardises_before_splitting(X: Array, folds: Array, fold: int) -> Pair:
    Z = z_scores(X, X)
    return Z[folds != fold], Z[folds == fold]


@standardise_fold.mistake(
    "You standardised the held-out rows by their own means and standard deviations. The slopes "
    "will be in the training rows' units, so both sets must use those."
)
def each_set_by_itself(X: Array, folds: Array, fold: int) -> Pair:
    train, test = X[folds != fold], X[folds == fold]
    return z_scores(train, train), z_scores(test, test)


@standardise_fold.mistake(
    "Your standard deviation divides by one less than the number of rows, as pandas does unless "
    "told otherwise. Here it divides by the number of rows."
)
def sample_spread(X: Array, folds: Array, fold: int) -> Pair:
    train, test = X[folds != fold], X[folds == fold]
    return z_scores(train, train, ddof=1), z_scores(test, train, ddof=1)


@standardise_fold.mistake(
    "You used one mean and standard deviation for the whole table. Each column needs its own: "
    "look at the `axis` argument."
)
def one_scale_for_all_columns(X: Array, folds: Array, fold: int) -> Pair:
    train, test = X[folds != fold], X[folds == fold]
    return (train - train.mean()) / train.std(), (test - train.mean()) / train.std()


@standardise_fold.mistake(
    "You took the means and standard deviations from the fold's own rows. The fold is held out, so "
    "they come from all the others."
)
def trains_on_the_fold(X: Array, folds: Array, fold: int) -> Pair:
    train, test = X[folds == fold], X[folds != fold]
    return z_scores(train, train), z_scores(test, train)


def ridge_problem(rng: Generator, n: int, k: int) -> Inputs:
    return *linear_data(rng, n, k), round(rng.uniform(2, 30), 1)


def standardised_problem(rng: Generator) -> Inputs:
    X, y, penalty = ridge_problem(rng, int(rng.integers(8, 13)), 3)
    return z_scores(X, X), y, penalty


def penalised_solution(X: Array, y: Array, penalty: float) -> np.ndarray:
    return np.linalg.solve(X.T @ X + penalty * np.eye(X.shape[1]), X.T @ y)


fit_ridge = Exercise(
    reference.fit_ridge,
    example=(np.array([[1.0], [2], [3]]), np.array([2.0, 5, 8]), 1.0),
    cases={
        "standardised columns": standardised_problem,
        "columns that are not centred": lambda rng: ridge_problem(rng, 10, 2),
    },
    hints=[
        "Find the slopes first, from centred data. The intercept follows from them.",
        "The matrix on the left has a row and a column for each predictor, and the penalty goes on "
        "its diagonal alone. `*` multiplies entry by entry, so matrix products need `@`.",
        "Subtract the column means from `X` and the mean from `y`. Build the two sides of the "
        "equation and solve for the slopes. Then find the intercept, and put it in front.",
    ],
)


@fit_ridge.mistake(
    "You penalised the intercept along with the slopes, which pulls every prediction towards "
    "zero. Penalise only the slopes: centre the data, and find the intercept afterwards."
)
def penalises_the_intercept(X: Array, y: Array, penalty: float) -> Array:
    return penalised_solution(with_ones(X), y, penalty)


@fit_ridge.mistake(
    "Your intercept is the mean of `y`, which is right only when the columns of `X` have mean "
    "zero. The fit must pass through the point of means."
)
def intercept_is_the_mean(X: Array, y: Array, penalty: float) -> Array:
    return np.r_[y.mean(), penalised_solution(X - X.mean(axis=0), y - y.mean(), penalty)]


@fit_ridge.mistake(
    "You solved for the slopes without centring `X`. That works only when its columns have mean "
    "zero already."
)
def never_centres(X: Array, y: Array, penalty: float) -> Array:
    slopes = penalised_solution(X, y - y.mean(), penalty)
    return np.r_[y.mean() - X.mean(axis=0) @ slopes, slopes]


@fit_ridge.mistake(
    "You centred `X` by one mean for the whole table. Each column needs its own: look at the "
    "`axis` argument."
)
def one_mean_for_all_columns(X: Array, y: Array, penalty: float) -> Array:
    slopes = penalised_solution(X - X.mean(), y - y.mean(), penalty)
    return np.r_[y.mean() - X.mean(axis=0) @ slopes, slopes]


@fit_ridge.mistake("The slopes are right, but the intercept is missing. It goes first.")
def slopes_only(X: Array, y: Array, penalty: float) -> Array:
    return penalised_solution(X - X.mean(axis=0), y - y.mean(), penalty)


@fit_ridge.mistake(
    "You added the penalty to every entry of the matrix. It belongs on the diagonal alone, which "
    "is what the identity matrix is for."
)
def penalty_on_every_entry(X: Array, y: Array, penalty: float) -> Array:
    centred = X - X.mean(axis=0)
    slopes = np.linalg.solve(centred.T @ centred + penalty, centred.T @ (y - y.mean()))
    return np.r_[y.mean() - X.mean(axis=0) @ slopes, slopes]


@fit_ridge.mistake(
    "You penalised the slopes of standardised columns. This function takes the columns as they are "
    "given, and only centres them."
)
def standardises_the_columns(X: Array, y: Array, penalty: float) -> Array:
    return np.r_[y.mean(), penalised_solution(z_scores(X, X), y - y.mean(), penalty)]


@fit_ridge.mistake(
    "You solved for the slopes from the raw data, with no intercept. Centre the data first, and "
    "find the intercept afterwards."
)
def raw_slopes_only(X: Array, y: Array, penalty: float) -> Array:
    return penalised_solution(X, y, penalty)


@fit_ridge.mistake(
    "The slopes are right, but your intercept is zero, as it is for centred data. Find it from the "
    "means of the original `X` and `y`."
)
def intercept_of_centred_data(X: Array, y: Array, penalty: float) -> Array:
    return np.r_[0, penalised_solution(X - X.mean(axis=0), y - y.mean(), penalty)]


def ridge_path(rng: Generator) -> Inputs:
    X, y, _ = standardised_problem(rng)
    penalties = 10.0 ** np.arange(-2, 4)
    return penalties, np.array([reference.fit_ridge(X, y, p)[1:] for p in penalties]), AXES


plot_ridge_path = Exercise(
    reference.plot_ridge_path,
    cases={"ordinary": ridge_path},
    draws=2,
    hints=[
        "Each predictor gets one line, and its values are one column of `slopes`.",
        "Plot the penalties as they are, and change the scale of the axis afterwards.",
        "Plot each column against `penalties`. Make the horizontal axis logarithmic with "
        "`ax.set_xscale`, and set both labels.",
    ],
)


@plot_ridge_path.mistake(
    "The horizontal axis is linear, so all but the largest penalties are squashed against the "
    "left edge. Give it a logarithmic scale."
)
def linear_axis(penalties: Array, slopes: Array, ax: Axes) -> None:
    ax.plot(penalties, slopes)
    ax.set(xlabel="Penalty", ylabel="Slope")


@plot_ridge_path.mistake(
    "You plotted the logs of the penalties. The shape is right, but a reader should be able to "
    "read a penalty off the axis: keep the values, and change the axis's scale."
)
def plots_the_logs(penalties: Array, slopes: Array, ax: Axes) -> None:
    ax.plot(np.log10(penalties), slopes)
    ax.set(xlabel="Log of the penalty", ylabel="Slope")


@plot_ridge_path.mistake(
    "You plotted the natural logs of the penalties. A reader should be able to read a penalty off "
    "the axis: keep the values, and change the axis's scale."
)
def plots_the_natural_logs(penalties: Array, slopes: Array, ax: Axes) -> None:
    ax.plot(np.log(penalties), slopes)
    ax.set(xlabel="Log of the penalty", ylabel="Slope")


def mostly_noise(rng: Generator, n: int, k: int, n_folds: int, count: int) -> Inputs:
    X = rng.normal(0, rng.uniform(1, 5, k), (n, k)).round(2)
    y = rng.normal(50, 10, n).round(1)
    return X, y, rng.permutation(n) % n_folds, count


def strongest_predictors(X: Array, y: Array, count: int) -> list[int]:
    return list(np.argsort(-np.abs(np.corrcoef(y, X.T)[0, 1:]))[:count])


cv_with_selection = Exercise(
    reference.cv_with_selection,
    cases={
        "ordinary": lambda rng: mostly_noise(rng, 18, 8, 4, int(rng.integers(2, 4))),
        "more columns than rows": lambda rng: mostly_noise(rng, 12, 14, 3, 1),
    },
    draws=2,
    hints=[
        "Start from the loop of Exercise 1. One more step has to happen inside it.",
        "Choosing columns is part of fitting, so it may see only what the fit sees. Each fold may "
        "end up with different columns.",
        "For each fold, call `strongest_predictors` on the rows outside it. Keep those columns, "
        "fit to the rows outside the fold, and predict the rows inside it.",
    ],
)


@cv_with_selection.mistake(
    "You chose the columns using every row, so each held-out response helped to make its own "
    "model. That is the leak. Which rows may the choice see?"
)
def selects_outside_the_folds(X: Array, y: Array, folds: Array, count: int) -> Array:
    return out_of_fold(with_ones(X[:, strongest_predictors(X, y, count)]), y, folds)


@cv_with_selection.mistake(
    "You chose the columns on the held-out rows, the very ones that must stay unseen. Choose them "
    "on the rows that you fit to."
)
def selects_on_the_fold(X: Array, y: Array, folds: Array, count: int) -> Array:
    y_hat = np.zeros(len(y))
    for fold in np.unique(folds):
        test = folds == fold
        design = with_ones(X[:, strongest_predictors(X[test], y[test], count)])
        y_hat[test] = fit_and_predict(design[~test], y[~test], design[test])
    return y_hat


@cv_with_selection.mistake(
    "Your fits use every column of `X`. Each should use only the `count` columns chosen for it."
)
def never_selects(X: Array, y: Array, folds: Array, count: int) -> Array:
    return out_of_fold(with_ones(X), y, folds)


@cv_with_selection.mistake(
    "You chose the columns without the fold, but then fitted their slopes to every row. The fold "
    "must be left out of both steps."
)
def selects_inside_but_fits_to_every_row(X: Array, y: Array, folds: Array, count: int) -> Array:
    y_hat = np.zeros(len(y))
    for fold in np.unique(folds):
        test = folds == fold
        design = with_ones(X[:, strongest_predictors(X[~test], y[~test], count)])
        y_hat[test] = fit_and_predict(design, y, design[test])
    return y_hat


@cv_with_selection.mistake(
    "Your fits have no intercept. `X` has no column of ones, and `sm.OLS` does not add one."
)
def selects_without_intercept(X: Array, y: Array, folds: Array, count: int) -> Array:
    y_hat = np.zeros(len(y))
    for fold in np.unique(folds):
        test = folds == fold
        chosen = X[:, strongest_predictors(X[~test], y[~test], count)]
        y_hat[test] = fit_and_predict(chosen[~test], y[~test], chosen[test])
    return y_hat


def penalties_to_try(rng: Generator) -> Inputs:
    """Few rows and much noise, so that the smallest penalty is rarely the best."""
    X, y = linear_data(rng, 19, 3)
    y = (y + rng.normal(0, y.std() / 2, len(y))).round(1)
    penalties = round(rng.uniform(2, 5), 1) * np.array([0.001, 0.01, 0.1, 1, 10])
    return Then((X[:15], y[:15], penalties), predict=(X[15:],))


tuned_ridge = Exercise(
    reference.tuned_ridge,
    cases={"ordinary": penalties_to_try},
    hints=[
        "The pipeline has three steps. Each one receives what the step before it made.",
        "The penalty is fair only if all of the columns that ridge receives have the same scale. "
        "Do the squares and products of standardised columns have it?",
        "Make the new columns, then standardise, then let `RidgeCV` choose among the penalties. "
        "Fit the whole pipeline, and return it.",
    ],
)


@tuned_ridge.mistake(
    "You standardised before making the squares and products, so ridge received columns with "
    "different scales. Which step should come just before it?"
)
def standardises_too_early(X: Array, y: Array, penalties: Array) -> Any:
    return make_pipeline(StandardScaler(), PolynomialFeatures(), RidgeCV(penalties)).fit(X, y)


@tuned_ridge.mistake(
    "Your columns are not standardised, so the penalty depends on their units. `RidgeCV` does not "
    "standardise for you."
)
def leaves_the_units(X: Array, y: Array, penalties: Array) -> Any:
    return make_pipeline(PolynomialFeatures(), RidgeCV(penalties)).fit(X, y)


@tuned_ridge.mistake(
    "Your model has only the original columns. Making the squares and products is a step of the "
    "pipeline too, so that new rows get them as well."
)
def never_expands(X: Array, y: Array, penalties: Array) -> Any:
    return make_pipeline(StandardScaler(), RidgeCV(penalties)).fit(X, y)


@tuned_ridge.mistake("`RidgeCV` chose from its own default list. Give it the penalties to try.")
def default_penalties(X: Array, y: Array, penalties: Array) -> Any:
    return make_pipeline(PolynomialFeatures(), StandardScaler(), RidgeCV()).fit(X, y)


@tuned_ridge.mistake(
    "Your model has the smallest penalty. That happens if you choose by training error, or give "
    "`RidgeCV` a `cv` whose folds are too small to score. Its default is leave-one-out."
)
def smallest_penalty(X: Array, y: Array, penalties: Array) -> Any:
    return make_pipeline(PolynomialFeatures(), StandardScaler(), Ridge(min(penalties))).fit(X, y)


@tuned_ridge.mistake(
    "Your model has the products of different columns, but not their squares. It needs both."
)
def products_only(X: Array, y: Array, penalties: Array) -> Any:
    products = PolynomialFeatures(interaction_only=True)
    return make_pipeline(products, StandardScaler(), RidgeCV(penalties)).fit(X, y)


@tuned_ridge.mistake(
    "Your penalty is always 1, the default of `Ridge`. It should be chosen from `penalties`, by "
    "leaving rows out."
)
def never_tunes(X: Array, y: Array, penalties: Array) -> Any:
    return make_pipeline(PolynomialFeatures(), StandardScaler(), Ridge()).fit(X, y)


def lasso_problem(rng: Generator) -> Inputs:
    """A penalty well below the one that would remove every slope, and a response far from 0."""
    n = int(rng.integers(20, 30))
    X, y = linear_data(rng, n + 4, 3)
    y = (100 + 20 * z_scores(y, y)).round(1)
    largest = 2 * np.abs(z_scores(X[:n], X[:n]).T @ y[:n]).max()
    penalty = float(round(rng.uniform(0.2, 0.4) * largest))
    return Then((X[:n], y[:n], penalty), predict=(X[n:],))


lasso_pipeline = Exercise(
    reference.lasso_pipeline,
    cases={"ordinary": lasso_problem},
    # The lasso is found by iteration, and right answers may stop at slightly different places.
    tolerance=0.003,
    hints=[
        "The lasso needs the same preparation of its columns as ridge does.",
        "Dividing a whole expression by a positive number does not move its minimum. What must "
        "you divide ours by, so that its first term becomes scikit-learn's?",
        "Find `alpha` from the penalty and the number of rows. Make a pipeline that standardises "
        "and then fits the lasso. Fit it, and return it.",
    ],
)


@lasso_pipeline.mistake(
    "Your `alpha` is far too large, as it is if you pass the penalty itself. That is right for "
    "`Ridge`, but `Lasso` divides the RSS by a number first. Compare the two formulas."
)
def penalty_as_alpha(X: Array, y: Array, penalty: float) -> Any:
    return make_pipeline(StandardScaler(), Lasso(alpha=penalty)).fit(X, y)


@lasso_pipeline.mistake(
    "Your penalty is twice as strong as it should be. Look again at what scikit-learn divides the "
    "RSS by."
)
def divides_by_n(X: Array, y: Array, penalty: float) -> Any:
    return make_pipeline(StandardScaler(), Lasso(alpha=penalty / len(y))).fit(X, y)


@lasso_pipeline.mistake(
    "Your columns are not standardised, so their units decide which ones the lasso keeps."
)
def lasso_in_raw_units(X: Array, y: Array, penalty: float) -> Any:
    return Lasso(alpha=penalty / (2 * len(y))).fit(X, y)


@lasso_pipeline.mistake(
    "You standardised `X` yourself, outside the model, so new rows reach it in their original "
    "units. Make the scaler a step of the pipeline."
)
def standardises_outside_the_model(X: Array, y: Array, penalty: float) -> Any:
    return Lasso(alpha=penalty / (2 * len(y))).fit(z_scores(X, X), y)
