"""The exercises of 06-bias-variance."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.random import Generator

from course_utils import reference
from course_utils.exercises import AXES, Exercise, Inputs
from course_utils.exercises.inputs import held_out_predictions, linear_data, training_predictions
from course_utils.reference.arrays import Array

Split = tuple[pd.DataFrame, pd.DataFrame]


def table_to_split(rng: Generator) -> Inputs:
    n = int(rng.integers(9, 16))
    table = pd.DataFrame({"budget": rng.integers(1, 200, n), "gross": rng.integers(1, 400, n)})
    return table, rng.permutation(n), int(rng.integers(3, n - 2))


def table_with_gaps(rng: Generator) -> Inputs:
    table, order, n_train = table_to_split(rng)
    labels = np.sort(rng.choice(3 * len(table), len(table), replace=False))
    return table.set_axis(labels), order, n_train


split_train_test = Exercise(
    reference.split_train_test,
    example=(pd.DataFrame({"budget": [10, 20, 30, 40, 50]}), np.array([3, 0, 4, 1, 2]), 3),
    cases={"ordinary": table_to_split, "after dropping rows": table_with_gaps},
    rule="labelled",
    hints=[
        "Cut `order` in two before you touch the table.",
        "`order` holds positions, not index labels. pandas has one indexer for each.",
        "Slice `order` up to `n_train` and from `n_train` on. Select the rows at each slice's "
        "positions, and return the two tables, training set first.",
    ],
)


@split_train_test.mistake(
    "You cut the table as it stands and ignored `order`. A file is often sorted, so its top rows "
    "are not a fair sample."
)
def never_shuffles(data: pd.DataFrame, order: Array, n_train: int) -> Split:
    return data.iloc[:n_train], data.iloc[n_train:]


@split_train_test.mistake(
    "You looked rows up by index label. Once rows have been dropped, labels and positions differ, "
    "and `order` holds positions."
)
def selects_by_label(data: pd.DataFrame, order: Array, n_train: int) -> Split:
    return data.loc[order[:n_train]], data.loc[order[n_train:]]


@split_train_test.mistake("The two tables are the wrong way round. The training set comes first.")
def returns_test_first(data: pd.DataFrame, order: Array, n_train: int) -> Split:
    return data.iloc[order[n_train:]], data.iloc[order[:n_train]]


@split_train_test.mistake(
    "The test set has the right rows, but in the table's own order. Select them with the rest of "
    "`order`, as you did for the training set."
)
def leaves_the_test_set_unshuffled(data: pd.DataFrame, order: Array, n_train: int) -> Split:
    train = data.iloc[order[:n_train]]
    return train, data.drop(train.index)


def training_set_twice(rng: Generator) -> Inputs:
    X, _ = linear_data(rng, 8, int(rng.integers(2, 4)))
    return X, X


def new_rows(rng: Generator) -> Inputs:
    X_train, _ = training_set_twice(rng)
    return rng.normal(X_train.mean(axis=0), 3 * X_train.std(axis=0), X_train[:6].shape), X_train


min_max_scale = Exercise(
    reference.min_max_scale,
    example=(np.array([[20.0, 2000], [60, 2005]]), np.array([[10.0, 1990], [50, 2010]])),
    cases={"the training set itself": training_set_twice, "held-out data": new_rows},
    hints=[
        "Only one of the two arguments decides where 0 and 1 are.",
        "Each column has its own minimum and maximum. `axis=0` runs down the rows.",
        "Find the column minima and maxima of `X_train`. Subtract the minima from `X`, and divide "
        "by the distance from minimum to maximum.",
    ],
)


@min_max_scale.mistake(
    "You scaled `X` by its own range. A test film would then get different features from an "
    "identical training film. Which set should fix the minimum and maximum?"
)
def uses_own_range(X: Array, X_train: Array) -> Array:
    return (X - X.min(axis=0)) / (X.max(axis=0) - X.min(axis=0))


@min_max_scale.mistake(
    "You used one minimum and maximum for the whole table. Each column needs its own: look at the "
    "`axis` argument."
)
def one_range_for_all_columns(X: Array, X_train: Array) -> Array:
    return (X - X_train.min()) / (X_train.max() - X_train.min())


@min_max_scale.mistake("You divided by the maximum. The divisor is the width of the range.")
def divides_by_maximum(X: Array, X_train: Array) -> Array:
    return (X - X_train.min(axis=0)) / X_train.max(axis=0)


@min_max_scale.mistake(
    "You took the range from both sets together, so the new rows helped to set it. Only the "
    "training set should."
)
def range_of_both_sets(X: Array, X_train: Array) -> Array:
    both = np.vstack([X, X_train])
    return (X - both.min(axis=0)) / np.ptp(both, axis=0)


@min_max_scale.mistake(
    "Those are z-scores, from the mean and the SD. This scaling uses the minimum and the maximum."
)
def standardises(X: Array, X_train: Array) -> Array:
    return (X - X_train.mean(axis=0)) / X_train.std(axis=0)


plot_predictions = Exercise(
    reference.plot_predictions,
    cases={"ordinary": lambda rng: (*held_out_predictions(rng), AXES)},
    draws=2,
    hints=[
        "The plot has three parts: the points, one line, and a label on each axis.",
        "A perfect prediction equals the actual value, so the line has slope 1 and goes through "
        "(0, 0). It is not fitted to the points.",
        "Scatter `y` across and `y_hat` up. Add the line, for which `ax.axline` takes a point and "
        "a slope. Then set both labels.",
    ],
)


@plot_predictions.mistake(
    "Predictions are on the horizontal axis. Here the actual values go across, so that a point "
    "above the line is a prediction that was too high."
)
def axes_swapped(y: Array, y_hat: Array, ax: Axes) -> None:
    ax.scatter(y_hat, y)
    ax.axline((0, 0), slope=1)
    ax.set(xlabel="Predicted", ylabel="Actual")


@plot_predictions.mistake(
    "Your line is fitted to the points, so it hides any bias. Draw the line where a prediction "
    "would equal the actual value."
)
def draws_a_trend_line(y: Array, y_hat: Array, ax: Axes) -> None:
    ax.scatter(y, y_hat)
    ax.plot(y, np.polyval(np.polyfit(y, y_hat, 1), y))
    ax.set(xlabel="Actual", ylabel="Predicted")


@plot_predictions.mistake(
    "Your line joins the corners of the data, so it moves with the predictions. On the line of "
    "equality, across and up are the same."
)
def joins_the_corners(y: Array, y_hat: Array, ax: Axes) -> None:
    ax.scatter(y, y_hat)
    ax.plot([y.min(), y.max()], [y_hat.min(), y_hat.max()])
    ax.set(xlabel="Actual", ylabel="Predicted")


def shifted_predictions(rng: Generator, direction: int) -> Inputs:
    y, y_hat = training_predictions(rng)
    return y, (y_hat + direction * rng.uniform(0.5, 2)).round(2)


bias = Exercise(
    reference.bias,
    example=(np.array([10.0, 20, 30]), np.array([14.0, 18, 34])),
    cases={
        "predictions that run low": lambda rng: shifted_predictions(rng, -1),
        "predictions that run high": lambda rng: shifted_predictions(rng, +1),
    },
    hints=[
        "Start with one film: by how much is its prediction too high?",
        "Errors keep their signs here, so that high and low errors can cancel.",
        "Subtract the actual values from the predictions, then average the differences.",
    ],
)


@bias.mistake(
    "The sign is reversed: that is the mean residual. Bias is positive when the predictions are "
    "too high, so which value comes first?"
)
def sign_reversed(y: Array, y_hat: Array) -> float:
    return float(np.mean(y - y_hat))


@bias.mistake(
    "You averaged the sizes of the errors. Bias is about their direction, so let highs and lows "
    "cancel."
)
def absolute_errors(y: Array, y_hat: Array) -> float:
    return float(np.mean(np.abs(y_hat - y)))


@bias.mistake(
    "You squared the errors, which gives the mean squared error. It cannot tell too high from too "
    "low, and bias must."
)
def squared_errors(y: Array, y_hat: Array) -> float:
    return float(np.mean((y_hat - y) ** 2))


@bias.mistake("You added the errors up, so the result grows with the sample. Bias is per film.")
def sums_errors(y: Array, y_hat: Array) -> float:
    return np.sum(y_hat - y)


variance = Exercise(
    reference.variance,
    example=(np.array([1.0, 2, 6]),),
    cases={
        "ordinary": lambda rng: held_out_predictions(rng)[1:],
        "two predictions": lambda rng: (rng.uniform([-30, 1], [-1, 30]).round(1),),
    },
    hints=[
        "Read E[...] as 'the mean of ...'. The formula has two means.",
        "One term squares and then averages. The other averages and then squares.",
        "Take the mean of the squared predictions, and subtract the square of their mean.",
    ],
)


@variance.mistake(
    "You divided by n − 1, as pandas does unless told otherwise. Both terms of this formula are "
    "plain means, which divide by n."
)
def sample_variance(y_hat: Array) -> float:
    return float(np.var(y_hat, ddof=1))


@variance.mistake("That is the standard deviation. Variance is in squared units, with no root.")
def standard_deviation(y_hat: Array) -> float:
    return float(np.std(y_hat))


@variance.mistake(
    "You subtracted the mean itself from the mean square, so the two terms have different units. "
    "Look again at the second term."
)
def mean_not_squared(y_hat: Array) -> float:
    return float(np.mean(y_hat**2) - np.mean(y_hat))


def features(rng: Generator, columns: int, degree: int) -> Inputs:
    return rng.uniform(-0.5, 1.5, (rng.integers(4, 8), columns)).round(2), degree


polynomial_features = Exercise(
    reference.polynomial_features,
    example=(np.array([[2.0, 10], [3, 20]]), 3),
    cases={
        "ordinary": lambda rng: features(rng, 3, int(rng.integers(3, 7))),
        "one column": lambda rng: features(rng, 1, int(rng.integers(2, 9))),
        "degree 1": lambda rng: features(rng, 2, 1),
    },
    hints=[
        "Raising an array to a power raises every entry, so each power is one block of columns.",
        "You need the blocks for powers 1 to `degree`, joined side by side.",
        "Build a list with one block for each power, remembering that `range` stops early. "
        "Join the list with `np.hstack`.",
    ],
)


@polynomial_features.mistake(
    "Your powers start at 0, which makes columns of ones. The model adds its own intercept, so "
    "start at 1."
)
def starts_at_zero(X: Array, degree: int) -> Array:
    return np.hstack([X**power for power in range(degree + 1)])


@polynomial_features.mistake("The highest power is missing. `range` stops before its end value.")
def stops_early(X: Array, degree: int) -> Array:
    return np.hstack([X**power for power in range(1, degree)])


@polynomial_features.mistake(
    "You kept only the highest power. A polynomial of this degree needs the lower ones as well."
)
def highest_power_only(X: Array, degree: int) -> Array:
    return X**degree


@polynomial_features.mistake(
    "The right columns, in another order. Put all of the first powers first, then all of the "
    "squares."
)
def grouped_by_column(X: Array, degree: int) -> Array:
    return np.column_stack([x**power for x in X.T for power in range(1, degree + 1)])


@polynomial_features.mistake(
    "You stacked the powers as extra rows. Each film keeps its one row, so join them side by side."
)
def stacks_as_rows(X: Array, degree: int) -> Array:
    return np.concatenate([X**power for power in range(1, degree + 1)])


@polynomial_features.mistake(
    "You also made the products of different columns, as scikit-learn's `PolynomialFeatures` does. "
    "Here each column is raised to its own powers only."
)
def adds_products(X: Array, degree: int) -> Array:
    from sklearn.preprocessing import PolynomialFeatures

    return PolynomialFeatures(degree, include_bias=False).fit_transform(X)


def simulated_fits(rng: Generator, fits: int, points: int) -> Inputs:
    f = rng.uniform(-3, 3, points).round(1)
    return f, (0.6 * f + 0.4 + rng.normal(0, rng.uniform(0.3, 1.5, points), (fits, points))).round(
        2
    )


THREE_FITS = np.array([[1.0, 2], [2, 4], [6, 3]])

bias_squared = Exercise(
    reference.bias_squared,
    example=(np.array([2.0, 6]), THREE_FITS),
    cases={
        "ordinary": lambda rng: simulated_fits(rng, int(rng.integers(6, 12)), 4),
        "as many fits as points": lambda rng: simulated_fits(rng, 5, 5),
    },
    hints=[
        "There are two averages and one square, and their order matters.",
        "First average over the fits, which leaves one number for each point. That is the curve "
        "to compare with `f`.",
        "Average down the rows, subtract `f`, square each difference, and average the squares.",
    ],
)


@bias_squared.mistake(
    "You averaged over the points before squaring, so being too high in one place cancels being "
    "too low in another. Square each point's bias first."
)
def averages_before_squaring(f: Array, predictions: Array) -> float:
    return np.mean(predictions - f) ** 2


@bias_squared.mistake(
    "You squared each fit's own error, which counts the variance as well. Bias belongs to the "
    "average fit."
)
def squares_each_fit(f: Array, predictions: Array) -> float:
    return float(np.mean((predictions - f) ** 2))


@bias_squared.mistake("You added over the points. Average them, as the formula does.")
def sums_over_points(f: Array, predictions: Array) -> float:
    return np.sum((predictions.mean(axis=0) - f) ** 2)


@bias_squared.mistake(
    "You took one mean of all the predictions as the average fit. The average fit is a curve, with "
    "its own value at each point."
)
def one_mean_for_all_points(f: Array, predictions: Array) -> float:
    return float(np.mean((predictions.mean() - f) ** 2))


model_variance = Exercise(
    reference.model_variance,
    example=(THREE_FITS,),
    cases={
        "ordinary": lambda rng: simulated_fits(rng, int(rng.integers(6, 12)), 4)[1:],
        "as many fits as points": lambda rng: simulated_fits(rng, 5, 5)[1:],
    },
    hints=[
        "Choose one point, and watch the prediction change from fit to fit.",
        "One point is one column. You need a variance for each column.",
        "Take the variance down the rows, dividing by the number of fits, and average the results.",
    ],
)


@model_variance.mistake(
    "You measured how each curve varies from point to point, as the function `variance` does. Hold "
    "the point still, and vary the fit."
)
def wrong_axis(predictions: Array) -> float:
    return predictions.var(axis=1).mean()


@model_variance.mistake(
    "You pooled all the predictions, so the curve's own rise and fall counts as variance. Each "
    "point needs its own variance, about its own mean."
)
def pools_all_points(predictions: Array) -> float:
    return predictions.var()


@model_variance.mistake(
    "You divided by one less than the number of fits. The parts add up to the error exactly only "
    "with a plain mean."
)
def divides_by_one_less(predictions: Array) -> float:
    return predictions.var(axis=0, ddof=1).mean()


@model_variance.mistake(
    "That is how much the average fit varies from point to point. Averaging first removes the "
    "differences between fits, which are what you want."
)
def variance_of_the_average_fit(predictions: Array) -> float:
    return predictions.mean(axis=0).var()


@model_variance.mistake(
    "You averaged each fit over its points first, so its highs and lows cancel. Find the variance "
    "at each point, and average last."
)
def variance_of_each_fits_mean(predictions: Array) -> float:
    return predictions.mean(axis=1).var()
