"""The exercises of 01-least-squares."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from matplotlib.axes import Axes
from numpy.random import Generator

from course_utils import reference
from course_utils.exercises import AXES, Exercise, Inputs
from course_utils.exercises.inputs import held_out_predictions, linear_data, training_predictions
from course_utils.reference.arrays import Array

FLIPPERS = np.array([190.0, 200, 210])
MASSES = np.array([3600.0, 4400, 4600])
FLIPPERS_AND_BILLS = np.array([[190.0, 40], [200, 50], [210, 45]])


def points_and_a_line(rng: Generator, direction: int) -> tuple[Array, Array, float, float]:
    """Points scattered about a rising or falling line, with its intercept and slope."""
    x = rng.uniform(-10, 20, rng.integers(6, 12)).round(1)
    b0, b1 = round(-direction * rng.uniform(15, 30), 1), round(direction * rng.uniform(1.5, 3), 2)
    return x, (b0 + b1 * x + rng.normal(0, 4, len(x))).round(1), b0, b1


def line_to_follow(rng: Generator, direction: int) -> Inputs:
    x, _, b0, b1 = points_and_a_line(rng, direction)
    return x, b0, b1


predict = Exercise(
    reference.predict,
    example=(FLIPPERS, -2000.0, 30.0),
    cases={
        "a rising line": lambda rng: line_to_follow(rng, +1),
        "a falling line": lambda rng: line_to_follow(rng, -1),
    },
    hints=[
        "Work out one prediction by hand. What did you multiply, and what did you add?",
        "Arithmetic on a NumPy array acts on every entry, so you need no loop. Python writes "
        "multiplication as `*`.",
        "Multiply `x` by the slope, add the intercept, and `return` the result.",
    ],
)


@predict.mistake(
    "The intercept and slope have changed places. Which of the two says how much the prediction "
    "changes with `x`?"
)
def coefficients_swapped(x: Array, b0: float, b1: float) -> Array:
    return b0 * x + b1


@predict.mistake("The intercept is missing. What should the line predict where `x` is zero?")
def forgets_intercept(x: Array, b0: float, b1: float) -> Array:
    return b1 * x


@predict.mistake(
    "You wrote in the lesson's guess, so your function knows only that line. Use the `b0` and `b1` "
    "that it is given."
)
def always_the_guess(x: Array, b0: float, b1: float) -> Array:
    return -2000 + 30 * x


residuals = Exercise(
    reference.residuals,
    example=(MASSES, np.array([3700.0, 4000, 4300])),
    cases={"ordinary": held_out_predictions, "a least-squares fit": training_predictions},
    hints=[
        "Start with one bird: how much heavier is it than the line predicts?",
        "A residual keeps its sign, and there is one for each bird.",
        "Subtract the array of predictions from the array of actual values, and return the result.",
    ],
)


@residuals.mistake(
    "The signs are reversed. A bird that is heavier than predicted has a positive residual, so "
    "which value comes first?"
)
def sign_reversed(y: Array, y_hat: Array) -> Array:
    return y_hat - y


@residuals.mistake(
    "You dropped the signs. A residual says which side of the line a point is on, as well as how "
    "far away it is."
)
def absolute_values(y: Array, y_hat: Array) -> Array:
    return np.abs(y - y_hat)


@residuals.mistake("You squared the residuals. That step comes later; here they keep their signs.")
def squares_them(y: Array, y_hat: Array) -> Array:
    return (y - y_hat) ** 2


@residuals.mistake("You added the residuals up. Return them all, one for each bird.")
def sums_them(y: Array, y_hat: Array) -> float:
    return np.sum(y - y_hat)


slope = Exercise(
    reference.slope,
    example=(FLIPPERS, MASSES),
    cases={
        "a rising line": lambda rng: points_and_a_line(rng, +1)[:2],
        "a falling line": lambda rng: points_and_a_line(rng, -1)[:2],
    },
    hints=[
        "Follow the worked table: each of its columns is one array.",
        "Begin with the deviations of `x` from its mean, and of `y` from its mean. The formula "
        "needs nothing else.",
        "Sum the products of the two deviations. Divide that by the sum of the squared deviations "
        "of `x`. Python writes a power as `**`.",
    ],
)


@slope.mistake(
    "That is the slope for predicting `x` from `y`. Whose squared deviations belong below the "
    "fraction bar?"
)
def axes_swapped(x: Array, y: Array) -> float:
    return np.sum((x - x.mean()) * (y - y.mean())) / np.sum((y - y.mean()) ** 2)


@slope.mistake(
    "That is the correlation, which has no units. A slope is in units of `y` per unit of `x`: "
    "look again at the denominator."
)
def correlation(x: Array, y: Array) -> float:
    return np.corrcoef(x, y)[0, 1]


@slope.mistake(
    "Your covariance divides by n − 1 and your variance by n, as NumPy's do by default. The two "
    "divisors must cancel: look at `ddof`, or use plain sums."
)
def mixed_divisors(x: Array, y: Array) -> float:
    return np.cov(x, y)[0, 1] / np.var(x)


@slope.mistake(
    "You used the raw values, which forces the line through (0, 0). The formula uses each value's "
    "deviation from its mean."
)
def never_centres(x: Array, y: Array) -> float:
    return np.sum(x * y) / np.sum(x**2)


@slope.mistake(
    "Your slope is zero, as happens when deviations are added up before they are multiplied: they "
    "cancel. Follow the table, which finds each bird's product first."
)
def adds_before_multiplying(x: Array, y: Array) -> float:
    return np.sum(x - x.mean()) * np.sum(y - y.mean()) / np.sum((x - x.mean()) ** 2)


@slope.mistake(
    "That is the rise over the run between the first and last points. Least squares uses every "
    "point."
)
def joins_two_points(x: Array, y: Array) -> float:
    return (y[-1] - y[0]) / (x[-1] - x[0])


@slope.mistake(
    "You divided the range of `y` by the range of `x`, which uses only the extremes. Least squares "
    "uses every point."
)
def ratio_of_ranges(x: Array, y: Array) -> float:
    return np.ptp(y) / np.ptp(x)


@slope.mistake(
    "That is the ratio of the two means, the slope of a line from (0, 0). The formula uses each "
    "value's deviation from its mean."
)
def ratio_of_means(x: Array, y: Array) -> float:
    return y.mean() / x.mean()


@slope.mistake(
    "You divided bird by bird. The top and the bottom of the fraction are each added up first."
)
def divides_before_adding(x: Array, y: Array) -> Array:
    return (x - x.mean()) * (y - y.mean()) / (x - x.mean()) ** 2


def points_and_their_slope(rng: Generator, direction: int) -> Inputs:
    x, y, _, _ = points_and_a_line(rng, direction)
    return x, y, reference.slope(x, y)


intercept = Exercise(
    reference.intercept,
    example=(FLIPPERS, MASSES, 50.0),
    cases={
        "a rising line": lambda rng: points_and_their_slope(rng, +1),
        "a falling line": lambda rng: points_and_their_slope(rng, -1),
    },
    hints=[
        "You know the slope, and one point that the line must pass through.",
        "Start at the point of means, and follow the line back to where `x` is zero.",
        "Multiply the mean of `x` by the slope, and subtract that from the mean of `y`.",
    ],
)


@intercept.mistake(
    "A sign is wrong. Going from the mean of `x` back to zero undoes the line's climb, and you "
    "have added the climb again."
)
def adds_the_climb(x: Array, y: Array, b1: float) -> float:
    return y.mean() + b1 * x.mean()


@intercept.mistake(
    "The two means have changed places. The intercept is a height, in the units of `y`, so which "
    "mean should the slope multiply?"
)
def means_swapped(x: Array, y: Array, b1: float) -> float:
    return x.mean() - b1 * y.mean()


@intercept.mistake(
    "You have a value for each bird, but a line has one intercept. A bar over a letter stands for "
    "its mean."
)
def takes_no_means(x: Array, y: Array, b1: float) -> Array:
    return y - b1 * x


@intercept.mistake(
    "Your line goes through the first point, which may lie off the best line. Which point is "
    "always on it?"
)
def through_the_first_point(x: Array, y: Array, b1: float) -> float:
    return y[0] - b1 * x[0]


@intercept.mistake(
    "That is the mean of `y`, the line's height at the mean of `x`. The intercept is its height at "
    "zero."
)
def mean_response(x: Array, y: Array, b1: float) -> float:
    return y.mean()


def line_to_plot(rng: Generator, direction: int) -> Inputs:
    """Points on both sides of zero, so that a line drawn from zero always runs among them."""
    while True:
        x, y, b0, b1 = points_and_a_line(rng, direction)
        if x.min() < 0 and x.max() > 5:
            return x, y, b0, b1, AXES


plot_fit = Exercise(
    reference.plot_fit,
    cases={
        "a rising line": lambda rng: line_to_plot(rng, +1),
        "a falling line": lambda rng: line_to_plot(rng, -1),
    },
    draws=1,
    hints=[
        "The plot has three parts: the points, one line, and a label on each axis.",
        "The points are at the actual values and the line is at the predicted ones. "
        "`ax.scatter` draws points, and `ax.plot` joins them up.",
        "Scatter `x` across and `y` up. Work out the line's height at each `x`, and plot those "
        "heights against `x`. Then set both labels.",
    ],
)


@plot_fit.mistake("The response is on the horizontal axis. The predictor goes across, and `y` up.")
def response_across(x: Array, y: Array, b0: float, b1: float, ax: Axes) -> None:
    ax.scatter(y, x)
    ax.plot(b0 + b1 * x, x)
    ax.set(xlabel="y", ylabel="x")


@plot_fit.mistake(
    "Your line zigzags through the actual values. It should pass through the predicted ones."
)
def joins_the_dots(x: Array, y: Array, b0: float, b1: float, ax: Axes) -> None:
    ax.scatter(x, y)
    ax.plot(x, y)
    ax.set(xlabel="x", ylabel="y")


@plot_fit.mistake(
    "You fitted a new line to the points. Draw the one that `b0` and `b1` describe, so that the "
    "plot can show a poor line as well as a good one."
)
def fits_its_own_line(x: Array, y: Array, b0: float, b1: float, ax: Axes) -> None:
    ax.scatter(x, y)
    ax.plot(x, np.polyval(np.polyfit(x, y, 1), x))
    ax.set(xlabel="x", ylabel="y")


def predictors(rng: Generator, n: int, k: int) -> Array:
    return rng.uniform(1, 50, (n, k)).round(1)


design_matrix = Exercise(
    reference.design_matrix,
    example=(FLIPPERS_AND_BILLS,),
    cases={
        "ordinary": lambda rng: (predictors(rng, int(rng.integers(5, 8)), 3),),
        "one predictor": lambda rng: (predictors(rng, int(rng.integers(4, 8)), 1),),
        "one row": lambda rng: (predictors(rng, 1, 2),),
    },
    hints=[
        "The result has as many rows as `X`, and one more column.",
        "`len(X)` counts the rows, and `np.ones` makes an array of ones of any length.",
        "Make a one for each row. Give `np.column_stack` a list of two things: the ones, then `X`.",
    ],
)


@design_matrix.mistake(
    "The ones are in the last column. The intercept comes first, so they do too."
)
def ones_last(X: Array) -> Array:
    return np.column_stack([X, np.ones(len(X))])


@design_matrix.mistake(
    "Your new column holds zeros, which would remove the intercept. What must multiply it to "
    "leave it unchanged?"
)
def column_of_zeros(X: Array) -> Array:
    return np.column_stack([np.zeros(len(X)), X])


@design_matrix.mistake(
    "With one row every column looks constant, and `sm.add_constant` then adds nothing. Look at "
    "its `has_constant` argument, or build the column yourself."
)
def skips_a_single_row(X: Array) -> Array:
    return sm.add_constant(X)


@design_matrix.mistake(
    "You added as many columns of ones as `X` has columns. There is one intercept, so it needs "
    "just one."
)
def block_of_ones(X: Array) -> Array:
    return np.hstack([np.ones_like(X), X])


def rows_and_coefficients(rng: Generator, n: int, k: int) -> Inputs:
    return predictors(rng, n, k), rng.uniform(-9, 9, k + 1).round(2)


predict_many = Exercise(
    reference.predict_many,
    example=(FLIPPERS_AND_BILLS, np.array([-5000.0, 40, 25])),
    cases={
        "ordinary": lambda rng: rows_and_coefficients(rng, int(rng.integers(5, 8)), 3),
        "one predictor": lambda rng: rows_and_coefficients(rng, 5, 1),
        "one row": lambda rng: rows_and_coefficients(rng, 1, 2),
    },
    hints=[
        "There is one more coefficient than `X` has columns. Which is the extra one?",
        "Once the ones are in front, each row has an entry for each coefficient. A matrix product "
        "multiplies them in pairs and adds up each row.",
        "Build the design matrix from `X`, and take its matrix product with the coefficients.",
    ],
)


@predict_many.mistake(
    "You have each term, but have not added up the rows. `*` multiplies entry by entry; a matrix "
    "product also does the adding."
)
def multiplies_entries(X: Array, coefficients: Array) -> Array:
    return np.column_stack([np.ones(len(X)), X]) * coefficients


@predict_many.mistake("The intercept is missing. Every prediction includes it, once.")
def slopes_only(X: Array, coefficients: Array) -> Array:
    return X @ coefficients[1:]


@predict_many.mistake(
    "The shapes do not match. The matrix goes on the left of `@`, with a column for each "
    "coefficient. `X` alone has too few: which matrix has a column for the intercept?"
)
def no_column_of_ones(X: Array, coefficients: Array) -> Array:
    return X @ coefficients


@predict_many.mistake(
    "Each column met the coefficient one place too early. The first coefficient is the intercept, "
    "so the slopes start after it."
)
def slopes_start_too_early(X: Array, coefficients: Array) -> Array:
    return coefficients[0] + X @ coefficients[:-1]


@predict_many.mistake("You took the last coefficient for the intercept. It is the first.")
def intercept_taken_from_the_end(X: Array, coefficients: Array) -> Array:
    return X @ coefficients[:-1] + coefficients[-1]


def one_column(rng: Generator) -> Inputs:
    x, y, _, _ = points_and_a_line(rng, +1)
    return x.reshape(-1, 1), y


fit_ols = Exercise(
    reference.fit_ols,
    example=(FLIPPERS.reshape(-1, 1), MASSES),
    cases={
        "two predictors": lambda rng: linear_data(rng, int(rng.integers(8, 13)), 2),
        "one predictor": one_column,
        "many predictors": lambda rng: linear_data(rng, 15, int(rng.integers(3, 6))),
    },
    hints=[
        "The normal equations are about the design matrix, so build that first.",
        "They have the form 'a matrix times the unknown coefficients equals a vector', which is "
        "what `np.linalg.solve` takes.",
        "The matrix is the design's transpose times the design. The vector is the design's "
        "transpose times `y`. Both are matrix products. Solve, and return the result.",
    ],
)


@fit_ols.mistake(
    "You fitted no intercept, which forces the prediction to be zero when every predictor is. "
    "`X` arrives without its column of ones."
)
def no_intercept(X: Array, y: Array) -> np.ndarray:
    return np.linalg.solve(X.T @ X, X.T @ y)


@fit_ols.mistake(
    "The right coefficients, but the intercept is last. They come out in the order of the design "
    "matrix's columns."
)
def intercept_last(X: Array, y: Array) -> Array:
    D = np.column_stack([X, np.ones(len(X))])
    return np.linalg.solve(D.T @ D, D.T @ y)


@fit_ols.mistake(
    "You found each slope on its own. Predictors share information, so their slopes must be "
    "solved for together."
)
def one_slope_at_a_time(X: Array, y: Array) -> Array:
    slopes = np.array([np.polyfit(x, y, 1)[0] for x in X.T])
    return np.array([y.mean() - X.mean(axis=0) @ slopes, *slopes])


@fit_ols.mistake(
    "`np.linalg.lstsq` returns four things, and you passed them all on. Its documentation says "
    "which holds the coefficients."
)
def all_that_lstsq_returns(X: Array, y: Array) -> object:
    return np.linalg.lstsq(np.column_stack([np.ones(len(X)), X]), y)


def colony(rng: Generator, n: int) -> pd.DataFrame:
    flipper = rng.normal(200, 14, n).round()
    bill = (0.22 * flipper + rng.normal(0, 4, n)).round(1)
    return pd.DataFrame(
        {
            "bill_length_mm": bill,
            "flipper_length_mm": flipper,
            "body_mass_g": (-5700 + 45 * flipper + 20 * bill + rng.normal(0, 300, n)).round(),
            "sex": rng.choice(["female", "male"], n),
        }
    )


def weighed_and_unweighed(rng: Generator) -> Inputs:
    birds = colony(rng, 16)
    return birds[:12].copy(), birds[12:].drop(columns="body_mass_g")[::-1]


def notes_with_gaps(rng: Generator) -> Inputs:
    train, new = weighed_and_unweighed(rng)
    gaps = ["sex", "sex", "body_mass_g", "bill_length_mm", "flipper_length_mm"]
    for row, column in zip(rng.permutation(len(train)), gaps, strict=False):
        train.loc[row, column] = np.nan
    new.loc[rng.choice(new.index), "sex"] = np.nan
    return train, new


predict_mass = Exercise(
    reference.predict_mass,
    cases={"complete records": weighed_and_unweighed, "missing values": notes_with_gaps},
    draws=2,
    hints=[
        "There are two steps: fit to one table, then predict for the other.",
        "A formula names the response, then `~`, then the predictors joined by `+`. statsmodels "
        "adds the intercept, and leaves out rows that lack a value which the formula needs.",
        "Give `smf.ols` the formula and `train`, and fit it. Pass `new` to the fitted model's "
        "`predict` method, and return the result.",
    ],
)


@predict_mass.mistake("Your model uses only the flipper. The formula needs both predictors.")
def flipper_only(train: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    return smf.ols("body_mass_g ~ flipper_length_mm", train).fit().predict(new)


@predict_mass.mistake(
    "Those are predictions for the birds that were weighed. The fitted model has to be told which "
    "table to predict for."
)
def predicts_for_train(train: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    return smf.ols("body_mass_g ~ flipper_length_mm + bill_length_mm", train).fit().predict()


@predict_mass.mistake(
    "You dropped every row with a gap in any column, and lost birds that lack only their sex. "
    "Which columns does the model need?"
)
def drops_too_many_rows(train: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    formula = "body_mass_g ~ flipper_length_mm + bill_length_mm"
    return smf.ols(formula, train.dropna()).fit().predict(new)


@predict_mass.mistake(
    "Your model has an interaction, which is what `*` adds in a formula. This one has just the two "
    "predictors."
)
def adds_an_interaction(train: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    return smf.ols("body_mass_g ~ flipper_length_mm * bill_length_mm", train).fit().predict(new)


@predict_mass.mistake(
    "Your model has no intercept. A formula adds one unless told not to, but `sm.OLS` does not."
)
def through_the_origin(train: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    return smf.ols("body_mass_g ~ 0 + flipper_length_mm + bill_length_mm", train).fit().predict(new)


@predict_mass.mistake(
    "Your model also uses the birds' sex. It should have only the flipper and the bill."
)
def adds_sex(train: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    formula = "body_mass_g ~ flipper_length_mm + bill_length_mm + sex"
    return smf.ols(formula, train).fit().predict(new)


@predict_mass.mistake(
    "You filled the gaps with means, so the fit learns from values that nobody measured. Leave "
    "those birds out."
)
def fills_with_means(train: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    filled = train.fillna(train.mean(numeric_only=True))
    return smf.ols("body_mass_g ~ flipper_length_mm + bill_length_mm", filled).fit().predict(new)


@predict_mass.mistake(
    "You filled the gaps with zeros, so the fit learns from birds with no mass or no bill. Leave "
    "those birds out."
)
def fills_with_zeros(train: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    filled = train.select_dtypes("number").fillna(0)
    return smf.ols("body_mass_g ~ flipper_length_mm + bill_length_mm", filled).fit().predict(new)
