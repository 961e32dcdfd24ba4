"""The exercises of 00-warm-up."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from course_utils import reference
from course_utils.exercises import Choice, Exercise, Inputs, Value
from course_utils.reference.arrays import Array

BILLS_AND_FLIPPERS = np.array([[40.0, 190], [50, 200], [45, 210]])
SMALL_SAMPLE = np.array([1.0, 4, 7])


def measurements(rng: Generator, n: int, k: int) -> Array:
    """Columns that differ in both mean and spread."""
    scales = rng.permutation([1, 3, 10, 30])[:k]
    return (scales * rng.normal(10, 2, (n, k))).round(1)


deviations = Exercise(
    reference.deviations,
    example=(np.array([190.0, 200, 210]),),
    cases={"ordinary": lambda rng: (rng.normal(200, 15, rng.integers(5, 9)).round(1),)},
    hints=[
        "Work out one deviation by hand. Which two numbers did you use?",
        "The mean is one number. Subtracting a number from an array subtracts it from every entry.",
        "Find the mean of `x`, subtract it from `x`, and `return` the result.",
    ],
)


@deviations.mistake(
    "The signs are reversed. A value above the mean has a positive deviation, so which comes "
    "first in the subtraction?"
)
def mean_minus_value(x: Array) -> Array:
    return x.mean() - x


@deviations.mistake(
    "You typed in the example's mean, so your function works only for those three birds. Work "
    "out the mean from `x`."
)
def always_the_example(x: Array) -> Array:
    return x - 200


def sample_sd() -> float:
    return float(SMALL_SAMPLE.std(ddof=1))


sd_by_hand = Value(
    sample_sd,
    hints=[
        "Start with the mean of the three values.",
        "Find the three deviations from that mean, and square each one.",
        "Add the squares, divide by one less than the number of values, and take the square root.",
    ],
)


@sd_by_hand.mistake("You divided by n. Look again at the bottom of the fraction.")
def divides_by_n() -> float:
    return float(SMALL_SAMPLE.std(ddof=0))


@sd_by_hand.mistake("That is the variance, which is in squared units. One step is left.")
def no_square_root() -> float:
    return float(SMALL_SAMPLE.var(ddof=1))


column_sds = Exercise(
    reference.column_sds,
    example=(BILLS_AND_FLIPPERS,),
    cases={"ordinary": lambda rng: (measurements(rng, int(rng.integers(5, 8)), 3),)},
    hints=[
        "The result has one number for each column.",
        "An array's `std` method takes an `axis`, just as `mean` does.",
        "Give `std` two settings: the axis that runs down the rows, and the `ddof` that makes "
        "it divide by n − 1.",
    ],
)


@column_sds.mistake("You divided by n, as NumPy does unless it is told otherwise. Look at `ddof`.")
def numpy_default(X: Array) -> Array:
    return X.std(axis=0)


@column_sds.mistake("You have an SD for each row. Which axis runs down a column?")
def along_the_rows(X: Array) -> Array:
    return X.std(axis=1, ddof=1)


@column_sds.mistake(
    "You have one SD for the whole array, which mixes the columns together. Look at `axis`."
)
def whole_array(X: Array) -> float:
    return X.std(ddof=1)


@column_sds.mistake(
    "You took the SDs of the first two columns only. `X` may have any number of columns."
)
def two_columns_only(X: Array) -> Array:
    return X[:, :2].std(axis=0, ddof=1)


z_scores = Exercise(
    reference.z_scores,
    example=(BILLS_AND_FLIPPERS,),
    cases={"ordinary": lambda rng: (measurements(rng, int(rng.integers(5, 8)), 3),)},
    hints=[
        "The result has the same shape as `X`.",
        "You need a mean and an SD for each column. Broadcasting then applies them to every row.",
        "Subtract the column means from `X`. Divide all of that by the column SDs.",
    ],
)


@z_scores.mistake(
    "Python divides before it subtracts, so only the mean was divided by the SD. Which part "
    "needs brackets?"
)
def no_brackets(X: Array) -> Array:
    return X - X.mean(axis=0) / X.std(axis=0, ddof=1)


@z_scores.mistake("Your SDs divide by n. The sample SD divides by n − 1: look at `ddof`.")
def population_sd(X: Array) -> Array:
    return (X - X.mean(axis=0)) / X.std(axis=0)


@z_scores.mistake("You subtracted the mean of the whole array. Each column needs its own mean.")
def one_mean_for_all(X: Array) -> Array:
    return (X - X.mean()) / X.std(axis=0, ddof=1)


@z_scores.mistake(
    "You used one mean and one SD for the whole array, which mixes the columns together. Each "
    "column needs its own: look at `axis`."
)
def no_axis_at_all(X: Array) -> Array:
    return (X - X.mean()) / X.std(ddof=1)


@z_scores.mistake(
    "You standardised each row. A z-score compares a value with the rest of its own column."
)
def standardises_the_rows(X: Array) -> Array:
    return ((X.T - X.mean(axis=1)) / X.std(axis=1, ddof=1)).T


error_cause = Choice(
    "B",
    wrong={
        "A": "Broadcasting needs no loop, if the shapes fit. Which line made the shape (3,)?",
        "C": "That would be a `NameError`, in line 1. Here both arrays exist: the last line "
        "gives their shapes.",
    },
)

weighted_sums = Exercise(
    reference.weighted_sums,
    example=(BILLS_AND_FLIPPERS, np.array([2.0, 1])),
    cases={"ordinary": lambda rng: (measurements(rng, 5, 3), rng.uniform(-3, 3, 3).round(2))},
    hints=[
        "The result has one number for each row.",
        "Each row is multiplied by the weights, entry by entry, and then added up.",
        "One operator does both steps. Put the matrix on its left and the weights on its right.",
    ],
)


@weighted_sums.mistake(
    "You multiplied, but did not add up each row. `*` works entry by entry; a matrix product "
    "also does the adding."
)
def only_multiplies(X: Array, weights: Array) -> Array:
    return X * weights


@weighted_sums.mistake("You added down the columns. Each row needs its own sum.")
def adds_the_columns(X: Array, weights: Array) -> Array:
    return (X * weights).sum(axis=0)


@weighted_sums.mistake("You added all the rows together. Each row needs its own sum.")
def adds_everything(X: Array, weights: Array) -> float:
    return (X * weights).sum()


@weighted_sums.mistake(
    "That is a weighted mean, which divides by the total of the weights. Return the plain sum."
)
def weighted_means(X: Array, weights: Array) -> Array:
    return X @ weights / weights.sum()


def shuffled_birds(rng: Generator) -> pd.DataFrame:
    """Six birds, none of whose labels equals its position."""
    table = {
        "bill_length_mm": rng.choice(np.arange(350, 550), 6, replace=False) / 10,
        "flipper_length_mm": rng.choice(np.arange(1750, 2300), 6, replace=False) / 10,
        "body_mass_g": rng.choice(np.arange(3000.0, 6000), 6, replace=False),
    }
    return pd.DataFrame(table, index=np.roll(np.arange(6), rng.integers(1, 6)))


def birds_and_two_columns(rng: Generator) -> Inputs:
    """The row that is largest in one column is never largest in the other."""
    birds = shuffled_birds(rng)
    by, column = map(str, rng.choice(birds.columns, 2, replace=False))
    birds.loc[birds[column].idxmax(), by] = birds[by].min() - 1
    return birds, by, column


value_at_largest = Exercise(
    reference.value_at_largest,
    example=(
        pd.DataFrame({"bill": [40.0, 50, 45], "mass": [3600.0, 4400, 4600]}, index=[2, 0, 1]),
        "mass",
        "bill",
    ),
    cases={"ordinary": birds_and_two_columns},
    hints=[
        "There are two steps: find the row, then read one value from it.",
        "`by` and `column` already hold names, so they need no quotes: `table[by]` is a column.",
        "Ask the column `by` for the label of its largest value. Then look up that label and "
        "`column` in the table.",
    ],
)


@value_at_largest.mistake(
    "You used a label as a position. `idxmax` gives a label, and `.iloc` expects a position."
)
def label_as_position(table: pd.DataFrame, by: str, column: str) -> object:
    return table[column].iloc[int(table[by].idxmax())]


@value_at_largest.mistake(
    "You used a position as a label. `argmax` gives a position, and `.loc` expects a label."
)
def position_as_label(table: pd.DataFrame, by: str, column: str) -> object:
    return table.loc[table[by].argmax(), column]


@value_at_largest.mistake(
    "That is the largest value of `column`, which may belong to another bird. Find the row with "
    "`by` first."
)
def largest_of_the_column(table: pd.DataFrame, by: str, column: str) -> object:
    return table[column].max()


@value_at_largest.mistake("That is the row's label. Now use it to look up the value of `column`.")
def stops_at_the_label(table: pd.DataFrame, by: str, column: str) -> object:
    return table[by].idxmax()


@value_at_largest.mistake(
    "That is the largest value of `by`. It only picks the row: the answer is in `column`."
)
def largest_of_by(table: pd.DataFrame, by: str, column: str) -> object:
    return table[by].max()


@value_at_largest.mistake(
    "You found the right row, but returned all of it. Pick out the value in `column`."
)
def whole_row(table: pd.DataFrame, by: str, column: str) -> object:
    return table.loc[table[by].idxmax()]


def birds_and_a_new_column(rng: Generator) -> Inputs:
    name = str(rng.choice(["size", "age", "score"]))
    return shuffled_birds(rng), name, rng.uniform(1, 9, 6).round(1)


with_column = Exercise(
    reference.with_column,
    example=(pd.DataFrame({"bill": [40.0, 50, 45]}), "flipper", np.array([190.0, 200, 210])),
    cases={"ordinary": birds_and_a_new_column},
    rule="labelled",
    hints=[
        "The table that comes in must be the same afterwards.",
        "Assigning to a column that does not exist yet creates it.",
        "Copy the table, put `values` in the copy's column `name`, and return the copy.",
    ],
)


@with_column.mistake(
    'Your new column is called "name". The parameter `name` holds the name to use, as text.'
)
def calls_it_name(table: pd.DataFrame, name: str, values: Array) -> pd.DataFrame:
    return table.assign(name=values)


@with_column.mistake(
    "Your result has no new column. Did you return the original table instead of the new one?"
)
def returns_the_original(table: pd.DataFrame, name: str, values: Array) -> pd.DataFrame:
    result = table.copy()
    result[name] = values
    return table


@with_column.mistake(
    "Your new column has row labels of its own, 0, 1, 2 and so on, and pandas lined the rows up by "
    "label. A plain array goes in by position."
)
def lines_up_by_label(table: pd.DataFrame, name: str, values: Array) -> pd.DataFrame:
    return table.assign(**{name: pd.Series(values)})
