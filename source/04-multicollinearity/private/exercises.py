"""The exercises of 04-multicollinearity."""

import itertools

import numpy as np
import pandas as pd
import statsmodels.api as sm
from matplotlib.axes import Axes
from numpy.random import Generator

from course_utils import reference
from course_utils.exercises import AXES, Exercise, Inputs, Value
from course_utils.exercises.inputs import linear_data
from course_utils.reference.arrays import Array

ROWS = 24


def uncorrelated(rng: Generator, count: int) -> Array:
    """`count` vectors with mean 0, variance 1 and no correlation at all.

    Columns mixed from them have the VIFs and t statistics that a case calls for, and not merely
    on average. With one of them as the noise, a slope on another has a standard error near 0.22.
    """
    Q, _ = np.linalg.qr(reference.design_matrix(rng.normal(size=(ROWS, count))))
    return np.sqrt(ROWS) * Q.T[1:]


def disguised(rng: Generator, *columns: Array, in_order: int = 0) -> pd.DataFrame:
    """The columns, each with its own name, origin and units.

    They are shuffled, but the first `in_order` of them keep their order among themselves.
    """
    k = len(columns)
    values = (np.column_stack(columns) + rng.uniform(3, 9, k)) * rng.uniform(1, 9, k)
    places = rng.permutation(k)
    places[:in_order].sort()
    names = rng.choice(list("abcdefgh"), k, replace=False).tolist()
    return pd.DataFrame(values[:, places.argsort()].round(2), columns=names)


def two_sets(rng: Generator, k: int) -> Inputs:
    X, y = linear_data(rng, 20, k)
    n_train = int(rng.integers(9, 14))
    return X[:n_train], y[:n_train], X[n_train:], y[n_train:]


train_test_rmse = Exercise(
    reference.train_test_rmse,
    cases={"ordinary": lambda rng: two_sets(rng, 3), "one predictor": lambda rng: two_sets(rng, 1)},
    draws=2,
    hints=[
        "There is one fit and there are two errors.",
        "Both tables need a column of ones: one to be fitted, and the other to be predicted from.",
        "Fit `sm.OLS` to the training set and call the result's `predict` on each set. For each, "
        "square the misses, average them and take the root.",
    ],
)


def root_mean_square(errors: Array) -> float:
    return np.sqrt(np.mean(errors**2))


@train_test_rmse.mistake(
    "You fitted a second model to the test set, which makes its error a training error too. The "
    "test rows should only ever be predicted."
)
def refits_on_the_test_set(X: Array, y: Array, X_test: Array, y_test: Array) -> list[float]:
    fits = sm.OLS(y, sm.add_constant(X)).fit(), sm.OLS(y_test, sm.add_constant(X_test)).fit()
    return [root_mean_square(fit.resid) for fit in fits]


@train_test_rmse.mistake("Your model has no intercept. `sm.OLS` does not add one by itself.")
def fits_through_the_origin(X: Array, y: Array, X_test: Array, y_test: Array) -> list[float]:
    fit = sm.OLS(y, X).fit()
    return [root_mean_square(fit.resid), root_mean_square(y_test - fit.predict(X_test))]


@train_test_rmse.mistake(
    "Those are mean squared errors, in squared units. One more step returns to the units of y."
)
def takes_no_root(X: Array, y: Array, X_test: Array, y_test: Array) -> list[float]:
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    return [np.mean(fit.resid**2), np.mean((y_test - fit.predict(sm.add_constant(X_test))) ** 2)]


@train_test_rmse.mistake(
    "Your training figure is σ̂, which divides by n − k − 1, as statsmodels' `mse_resid` does. "
    "The RMSE uses a plain mean in both sets."
)
def uses_residual_df(X: Array, y: Array, X_test: Array, y_test: Array) -> list[float]:
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    return [fit.mse_resid**0.5, root_mean_square(y_test - fit.predict(sm.add_constant(X_test)))]


@train_test_rmse.mistake(
    "You fitted to both sets together, so the test rows helped to make the model. Fit to the "
    "training set alone."
)
def fits_to_both_sets(X: Array, y: Array, X_test: Array, y_test: Array) -> list[float]:
    e = sm.OLS(np.r_[y, y_test], sm.add_constant(np.r_[X, X_test])).fit().resid
    return [root_mean_square(e[: len(y)]), root_mean_square(e[len(y) :])]


@train_test_rmse.mistake(
    "Those are the standard deviations of the errors, which ignore predictions that are all too "
    "high or low. RMSE measures the errors from zero."
)
def spread_of_the_errors(X: Array, y: Array, X_test: Array, y_test: Array) -> list[float]:
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    return [np.std(fit.resid), np.std(y_test - fit.predict(sm.add_constant(X_test)))]


@train_test_rmse.mistake(
    "Those are mean absolute errors. For the RMSE, square first and take the root last."
)
def absolute_errors(X: Array, y: Array, X_test: Array, y_test: Array) -> list[float]:
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    return [abs(fit.resid).mean(), abs(y_test - fit.predict(sm.add_constant(X_test))).mean()]


def rows_to_resample(rng: Generator, names: str = "ab") -> Inputs:
    X, y = linear_data(rng, 12, len(names))
    return pd.DataFrame(X, columns=[*names]), y, rng.integers(12, size=(rng.integers(2, 5), 12))


def rows_with_gaps(rng: Generator) -> Inputs:
    X, y, samples = rows_to_resample(rng, "cab")
    return X.set_axis(np.sort(rng.choice(40, len(X), replace=False))), y, samples


bootstrap_coefficients = Exercise(
    reference.bootstrap_coefficients,
    example=(
        pd.DataFrame({"x": [0.0, 1, 2]}),
        np.array([1.0, 3, 2]),
        np.array([[0, 0, 1], [2, 1, 2]]),
    ),
    cases={"ordinary": rows_to_resample, "after dropping rows": rows_with_gaps},
    draws=2,
    hints=[
        "Each row of `samples` describes one whole data set, and each data set gets its own fit.",
        "Indexing by an array of positions repeats a row as often as it is listed. `X` and `y` "
        "need the same positions.",
        "Loop over `samples`. Take those rows of `X` by position and of `y`, fit with an "
        "intercept, and collect the fit's `params`. Turn the list into an array.",
    ],
)


@bootstrap_coefficients.mistake(
    "You resampled `X` but left `y` as it was, so each row has another row's response. A row's "
    "predictors and response must travel together."
)
def leaves_y_behind(X: pd.DataFrame, y: Array, samples: Array) -> Array:
    return np.array([sm.OLS(y, sm.add_constant(X.iloc[rows])).fit().params for rows in samples])


@bootstrap_coefficients.mistake(
    "Your fits have no intercept. `sm.OLS` does not add one, and each row of the result should "
    "start with it."
)
def resamples_without_intercept(X: pd.DataFrame, y: Array, samples: Array) -> Array:
    return np.array([sm.OLS(y[rows], X.iloc[rows]).fit().params for rows in samples])


@bootstrap_coefficients.mistake(
    "You looked rows up by index label. Once rows have been dropped, labels and positions differ, "
    "and `samples` holds positions."
)
def resamples_by_label(X: pd.DataFrame, y: Array, samples: Array) -> Array:
    design = sm.add_constant(X)
    return np.array([sm.OLS(y[rows], design.loc[rows]).fit().params for rows in samples])


@bootstrap_coefficients.mistake(
    "The slopes are right, but each row should start with its intercept."
)
def slopes_only(X: pd.DataFrame, y: Array, samples: Array) -> Array:
    design = sm.add_constant(X.to_numpy())
    return np.array([sm.OLS(y[rows], design[rows]).fit().params[1:] for rows in samples])


@bootstrap_coefficients.mistake(
    "Every row is the same, because each fit uses the original data. Fit to the rows that its "
    "sample lists."
)
def never_resamples(X: pd.DataFrame, y: Array, samples: Array) -> Array:
    return np.array([sm.OLS(y, sm.add_constant(X)).fit().params for _ in samples])


def overlapping(rng: Generator, sign: int = -1) -> pd.DataFrame:
    """Four columns. One pair has |r| above 0.95, two have about 0.7, and the rest are weak."""
    u, v, w, z = uncorrelated(rng, 4)
    close = sign * u + rng.uniform(0.15, 0.3) * v
    return disguised(rng, u, close, u + rng.uniform(0.9, 1.05) * w, z + 0.3 * w)


plot_correlations = Exercise(
    reference.plot_correlations,
    cases={"ordinary": lambda rng: (overlapping(rng), AXES)},
    draws=1,
    hints=[
        "There are two steps: make the table of correlations, then draw it.",
        "A DataFrame has a method for the table, and seaborn takes its labels from it.",
        "Give the table to `sns.heatmap` along with `ax`. Its `vmin` and `vmax` fix the ends of "
        "the colour scale, and `annot` prints the numbers.",
    ],
)


@plot_correlations.mistake(
    "The colours stretch to fit this table, so the same shade would mean something else in the "
    "next plot. Fix the two ends of the scale at the limits of a correlation."
)
def lets_the_scale_float(X: pd.DataFrame, ax: Axes) -> None:
    ax.imshow(X.corr())
    ax.set_xticks(range(X.shape[1]), X.columns)
    ax.set_yticks(range(X.shape[1]), X.columns)


@plot_correlations.mistake(
    "You drew the sizes of the correlations without their signs. A reader also wants to see which "
    "predictors move in opposite directions."
)
def hides_the_signs(X: pd.DataFrame, ax: Axes) -> None:
    ax.imshow(X.corr().abs(), vmin=-1, vmax=1)
    ax.set_xticks(range(X.shape[1]), X.columns)
    ax.set_yticks(range(X.shape[1]), X.columns)


@plot_correlations.mistake(
    "You drew covariances, which depend on the columns' units. Correlations have none."
)
def draws_covariances(X: pd.DataFrame, ax: Axes) -> None:
    ax.imshow(X.cov(), vmin=-1, vmax=1)
    ax.set_xticks(range(X.shape[1]), X.columns)
    ax.set_yticks(range(X.shape[1]), X.columns)


TINY = pd.DataFrame({"a": [1.0, 2, 3, 4], "b": [1.0, 3, 2, 4]})

correlated_pairs = Exercise(
    reference.correlated_pairs,
    cases={
        "ordinary": lambda rng: (overlapping(rng, sign=1), 0.6),
        "a negative correlation": lambda rng: (overlapping(rng), 0.8),
        "no such pair": lambda rng: (overlapping(rng), 0.995),
    },
    hints=[
        "Start from the correlation matrix. One triangle of it holds every pair once.",
        "`itertools.combinations` lists each pair of names once, and never a name with itself.",
        "For each pair of column names, look up their correlation and keep the pair if its "
        "absolute value is above the threshold.",
    ],
)


@correlated_pairs.mistake(
    "You missed a strong negative correlation. Two predictors that mirror each other overlap as "
    "much as two that move together."
)
def ignores_negatives(X: pd.DataFrame, threshold: float) -> set[frozenset[str]]:
    r = X.corr()
    return {frozenset((a, b)) for a, b in itertools.combinations(r, 2) if r[a][b] > threshold}


@correlated_pairs.mistake(
    "Each pair appears twice, once in each order. The matrix is symmetric, so one triangle is "
    "enough."
)
def lists_both_orders(X: pd.DataFrame, threshold: float) -> set[tuple[str, str]]:
    r = X.corr()
    return {(a, b) for a in r for b in r if a != b and abs(r[a][b]) > threshold}


@correlated_pairs.mistake(
    "You paired each column with itself. The diagonal is always 1 and says nothing, so keep to "
    "the cells on one side of it."
)
def includes_the_diagonal(X: pd.DataFrame, threshold: float) -> set[tuple[str, str]]:
    r = X.corr()
    pairs = itertools.combinations_with_replacement(r, 2)
    return {(a, b) for a, b in pairs if abs(r[a][b]) > threshold}


def nearly_a_total(rng: Generator) -> Inputs:
    u, v, w, z = uncorrelated(rng, 4)
    return (disguised(rng, u, v, w, u + v + w + rng.uniform(0.1, 0.3) * z),)


vif = Exercise(
    reference.vif,
    example=(TINY,),
    cases={"ordinary": lambda rng: (overlapping(rng),), "a total and its parts": nearly_a_total},
    draws=2,
    hints=[
        "There is one regression for each column, and the response y plays no part in any.",
        "In each regression, that column is the response and all of the others are predictors.",
        "Loop over the names. Fit the column on the table without it, with an intercept, and put "
        "the fit's `rsquared` into the formula. A dict of the results converts to a Series.",
    ],
)


@vif.mistake(
    "Your regressions have no intercept, so columns look alike merely because they are far from "
    "zero. Neither `sm.OLS` nor, before statsmodels 0.15, `variance_inflation_factor` adds one."
)
def no_intercept(X: pd.DataFrame) -> pd.Series:
    return pd.Series({c: 1 / (1 - sm.OLS(X[c], X.drop(columns=c)).fit().rsquared) for c in X})


@vif.mistake(
    "You used each column's strongest correlation with one other. Several columns together can "
    "predict it far better than any one does, so regress it on all of them."
)
def pairwise_only(X: pd.DataFrame) -> pd.Series:
    return 1 / (1 - (X.corr() ** 2 - np.eye(X.shape[1])).max())


@vif.mistake(
    "That is the tolerance, 1 − R², which shrinks as the overlap grows. A VIF grows with the "
    "overlap, and is never below 1."
)
def returns_tolerance(X: pd.DataFrame) -> pd.Series:
    fits = {c: sm.OLS(X[c], sm.add_constant(X.drop(columns=c))).fit() for c in X}
    return pd.Series({c: 1 - fit.rsquared for c, fit in fits.items()})


@vif.mistake("You squared `rsquared`, which is R² already.")
def squares_r_squared(X: pd.DataFrame) -> pd.Series:
    fits = {c: sm.OLS(X[c], sm.add_constant(X.drop(columns=c))).fit() for c in X}
    return pd.Series({c: 1 / (1 - fit.rsquared**2) for c, fit in fits.items()})


@vif.mistake(
    "Each VIF is under the next column's name. Once the constant is added it is column 0, so the "
    "predictors start at 1."
)
def counts_from_the_constant(X: pd.DataFrame) -> pd.Series:
    return pd.Series([1, *np.diag(np.linalg.inv(X.corr()))[:-1]], index=X.columns)


@vif.mistake("Those are the R² values. One more step turns each into a VIF.")
def stops_at_r_squared(X: pd.DataFrame) -> pd.Series:
    return pd.Series(
        {c: sm.OLS(X[c], sm.add_constant(X.drop(columns=c))).fit().rsquared for c in X}
    )


@vif.mistake("You used the adjusted R². The formula has the plain one.")
def uses_adjusted_r_squared(X: pd.DataFrame) -> pd.Series:
    fits = {c: sm.OLS(X[c], sm.add_constant(X.drop(columns=c))).fit() for c in X}
    return pd.Series({c: 1 / (1 - fit.rsquared_adj) for c, fit in fits.items()})


@vif.mistake(
    "Every VIF is infinite, as happens when a column is among its own predictors. Regress it on "
    "the others only."
)
def predicts_itself(X: pd.DataFrame) -> pd.Series:
    return pd.Series(np.inf, index=X.columns)


condition_number = Exercise(
    reference.condition_number,
    example=(TINY,),
    cases={"ordinary": lambda rng: (overlapping(rng),), "a total and its parts": nearly_a_total},
    draws=2,
    hints=[
        "Start from the table that your heat map drew.",
        "`np.linalg.eigvalsh` gives a symmetric matrix's eigenvalues. You need two of them.",
        "Divide the correlation matrix's largest eigenvalue by its smallest, and take the root.",
    ],
)


@condition_number.mistake(
    "That is the ratio of the eigenvalues, which are variances. The condition number compares "
    "standard deviations."
)
def ratio_of_variances(X: pd.DataFrame) -> float:
    return np.linalg.cond(X.corr())


@condition_number.mistake(
    "You used the columns as they stand, so the answer depends on their units and origins. Start "
    "from the correlations, which do not."
)
def raw_columns(X: pd.DataFrame) -> float:
    return np.linalg.cond(X)


@condition_number.mistake(
    "You used covariances, so the answer would change if pounds became tonnes. Correlations have "
    "no units."
)
def uses_covariances(X: pd.DataFrame) -> float:
    return np.sqrt(np.linalg.cond(X.cov()))


@condition_number.mistake(
    "Your ratio is upside down: a condition number is never below 1. `eigvalsh` lists the "
    "smallest eigenvalue first."
)
def smallest_over_largest(X: pd.DataFrame) -> float:
    eigenvalues = np.linalg.eigvalsh(X.corr())
    return np.sqrt(eigenvalues[0] / eigenvalues[-1])


@condition_number.mistake(
    "That is statsmodels' figure, for the raw columns and a column of ones. It depends on their "
    "units and origins. Start from the correlations, which do not."
)
def raw_design(X: pd.DataFrame) -> float:
    return np.linalg.cond(sm.add_constant(X))


def two_clusters(rng: Generator) -> Inputs:
    """A total between its two parts, and a close pair. One column of each cluster has to go.

    Which of the pair has the larger VIF changes once the total has gone.
    """
    u, v, w, *z = uncorrelated(rng, 5)
    total, pair = u + v + 0.2 * z[0], (w + 0.3 * z[0], w + 0.2 * u + 0.25 * z[1])
    return disguised(rng, u, total, v, *pair, in_order=3), 5


def one_mild_cluster(rng: Generator, threshold: int) -> Inputs:
    """The VIFs are about 7, 4 and 4."""
    u, v, z = uncorrelated(rng, 3)
    return disguised(rng, u, v, u + v + 0.58 * z), threshold


drop_by_vif = Exercise(
    reference.drop_by_vif,
    cases={
        "ordinary": two_clusters,
        "a strict threshold": lambda rng: one_mild_cluster(rng, 3),
        "nothing to drop": lambda rng: one_mild_cluster(rng, 10),
    },
    draws=2,
    hints=[
        "A column's VIF depends on the other columns. Drop one, and all the other VIFs change.",
        "You cannot know in advance how many rounds there will be, which suggests a `while` loop.",
        "Keep a list of the names still in. Compute the VIFs of just those columns. If the "
        "largest is above the threshold, remove its name and go round again; if not, return.",
    ],
)


def factors(X: pd.DataFrame) -> pd.Series:
    return pd.Series(np.diag(np.linalg.inv(X.corr())), index=X.columns)


@drop_by_vif.mistake(
    "You dropped every column whose first VIF was too high. Columns inflate each other's VIFs, so "
    "dropping one may cure the rest. Compute them afresh after each drop."
)
def drops_every_high_vif(X: pd.DataFrame, threshold: float) -> set[str]:
    return set(X.columns[factors(X) <= threshold])


@drop_by_vif.mistake(
    "You stopped after one drop, with a VIF still above the threshold. Repeat until none is."
)
def drops_one_vif(X: pd.DataFrame, threshold: float) -> set[str]:
    return set(X) - {factors(X).idxmax()} if factors(X).max() > threshold else set(X)


@drop_by_vif.mistake(
    "You dropped the first column that was above the threshold, so the result depends on the order "
    "of the columns. Look at all of the VIFs before choosing."
)
def drops_the_first_high_vif(X: pd.DataFrame, threshold: float) -> set[str]:
    while (high := factors(X) > threshold).any():
        X = X.drop(columns=X.columns[high][0])
    return set(X)


@drop_by_vif.mistake("Those are the columns that you dropped. Return the ones that are left.")
def returns_the_dropped(X: pd.DataFrame, threshold: float) -> set[str]:
    kept = X
    while factors(kept).max() > threshold:
        kept = kept.drop(columns=factors(kept).idxmax())
    return set(X) - set(kept)


def a_decoy(rng: Generator) -> Inputs:
    """The best single column is not in the best set, and a column with t near 1.2 is."""
    u, v, weak, z, noise = uncorrelated(rng, 5)
    y = 50 + 3 * u + 3 * v + 0.26 * weak + noise
    return disguised(rng, u, u + v + 0.5 * z, v, weak, in_order=3), y.round(2)


def separate_effects(rng: Generator, *slopes: float) -> Inputs:
    *columns, noise = uncorrelated(rng, len(slopes) + 1)
    return disguised(rng, *columns), (50 + np.dot(slopes, columns) + noise).round(2)


def useful_in_pairs(rng: Generator) -> Inputs:
    """Only the gaps between twins matter, so the best three columns do worse than the best two."""
    u, v, *gaps, noise = uncorrelated(rng, 5)
    X = disguised(rng, u, u + 0.15 * gaps[0], v, v + 0.15 * gaps[1])
    return X, (50 + 2 * gaps[0] - gaps[1] + noise).round(2)


def one_for_two(rng: Generator) -> Inputs:
    """A near total is best alone, though it is the first that a backward search would drop."""
    u, v, z, noise = uncorrelated(rng, 4)
    return disguised(rng, u, v, u + v + 0.12 * z), (50 + 1.5 * (u + v) + noise).round(2)


best_subset = Exercise(
    reference.best_subset,
    cases={
        "ordinary": a_decoy,
        "one column is enough": lambda rng: separate_effects(rng, 2, 0.1),
        "one column stands for two": one_for_two,
        "every column helps": useful_in_pairs,
        "every score is negative": lambda rng: separate_effects(rng, 0.05, 0.15),
    },
    draws=2,
    hints=[
        "You need two loops: over the sizes of subset, and over the subsets of each size.",
        "`itertools.combinations` gives the subsets of one size, as tuples. pandas wants a list. "
        "A statsmodels fit has an attribute `rsquared_adj`.",
        "For each size from 1 to k, and each subset of that size, fit with an intercept and "
        "record the adjusted R². Return the subset with the highest.",
    ],
)


def subsets(X: pd.DataFrame, smallest: int, largest: int) -> list[list[str]]:
    return [list(s) for k in range(smallest, largest + 1) for s in itertools.combinations(X, k)]


def adjusted(X: pd.DataFrame, y: Array) -> float:
    return sm.OLS(y, sm.add_constant(X)).fit().rsquared_adj


@best_subset.mistake(
    "You kept every column. That happens if you rank by plain R², which never falls when a column "
    "is added, or if the fits have no intercept and spare columns stand in for it."
)
def ranks_by_plain_r_squared(X: pd.DataFrame, y: Array) -> set[str]:
    candidates = subsets(X, 1, X.shape[1])
    return set(max(candidates, key=lambda s: sm.OLS(y, sm.add_constant(X[s])).fit().rsquared))


@best_subset.mistake(
    "You never tried the set of all k columns, which is sometimes the best. `range` stops before "
    "its end value."
)
def skips_the_full_set(X: pd.DataFrame, y: Array) -> set[str]:
    return set(max(subsets(X, 1, X.shape[1] - 1), key=lambda s: adjusted(X[s], y)))


@best_subset.mistake("You never tried a column on its own. The smallest subsets have one member.")
def starts_from_pairs(X: pd.DataFrame, y: Array) -> set[str]:
    return set(max(subsets(X, 2, X.shape[1]), key=lambda s: adjusted(X[s], y)))


STARTS_AT_ZERO = (
    "You chose nothing when every adjusted R² was negative. One subset is still the best, so the "
    "score to beat must start lower than any that can occur."
)


@best_subset.mistake(STARTS_AT_ZERO)
def none_unless_positive(X: pd.DataFrame, y: Array) -> set[str] | None:
    best = max(subsets(X, 1, X.shape[1]), key=lambda s: adjusted(X[s], y))
    return set(best) if adjusted(X[best], y) > 0 else None


@best_subset.mistake(STARTS_AT_ZERO)
def empty_unless_positive(X: pd.DataFrame, y: Array) -> set[str]:
    best = max(subsets(X, 1, X.shape[1]), key=lambda s: adjusted(X[s], y))
    return set(best) if adjusted(X[best], y) > 0 else set()


def triplets(rng: Generator) -> Inputs:
    """The middle triplet should stay, and `partner` is significant only while a triplet does.

    `weak` should go, although at first it has a smaller p-value than any triplet.
    """
    u, strong, weak, *z, noise = uncorrelated(rng, 8)
    first, middle, last = (u + 0.1 * own for own in z[:3])
    partner = 0.8 * u + 0.6 * z[3]
    y = 50 + 0.5 * first + 1.3 * middle + 0.2 * last - 1.6 * partner + strong + 0.35 * weak + noise
    X = disguised(rng, first, middle, last, partner, strong, weak, in_order=3)
    return X, y.round(2), 0.05


def no_need_for_an_intercept(rng: Generator) -> Inputs:
    """The intercept is zero. Without it, a weak column far from zero would be significant."""
    strong, weak, noise = uncorrelated(rng, 3)
    X = disguised(rng, strong + 3, weak + 20)
    near, far = sorted(X, key=lambda name: X[name].mean() / X[name].std())
    y = 2 * X[near] / X[near].std() + 0.33 * X[far] / X[far].std() + noise
    return X, y.to_numpy().round(2), 0.05


def kept_by_a_loose_alpha(rng: Generator) -> Inputs:
    """One p-value is near 0.12, and the intercept's is near 1."""
    *columns, noise = uncorrelated(rng, 3)
    X = disguised(rng, *columns)
    return X, ((X / X.std()).to_numpy() @ [2, 0.36] + noise).round(2), 0.2


backward_eliminate = Exercise(
    reference.backward_eliminate,
    cases={
        "ordinary": triplets,
        "an intercept near zero": no_need_for_an_intercept,
        "a stricter alpha": lambda rng: (*separate_effects(rng, 2, 0.58), 0.01),
        "a looser alpha": kept_by_a_loose_alpha,
        "nothing is significant": lambda rng: (*separate_effects(rng, 0.1, 0.25), 0.05),
    },
    draws=2,
    hints=[
        "This has the same shape as `drop_by_vif`, with a p-value in place of the VIF.",
        "A fit's `pvalues` include one for the intercept, which is never a candidate. And the "
        "loop must end if no predictor is left.",
        "While any names remain, fit those columns with an intercept and find the predictor with "
        "the largest p-value. Remove it if that is above `alpha`, and otherwise stop.",
    ],
)


def slope_p_values(X: pd.DataFrame, y: Array) -> pd.Series:
    return sm.OLS(y, sm.add_constant(X)).fit().pvalues.drop("const")


@backward_eliminate.mistake(
    "You judged every predictor by its p-value in the first fit. Dropping one changes all the "
    "others' p-values, so drop only the worst and then refit."
)
def never_refits(X: pd.DataFrame, y: Array, alpha: float) -> set[str]:
    return set(X.columns[slope_p_values(X, y) <= alpha])


@backward_eliminate.mistake(
    "In each round you dropped every predictor above `alpha`. Two that overlap can both look "
    "useless when one of them is needed, so drop only the worst."
)
def drops_all_at_once(X: pd.DataFrame, y: Array, alpha: float) -> set[str]:
    while not X.empty and (p := slope_p_values(X, y)).max() > alpha:
        X = X.loc[:, p <= alpha]
    return set(X)


@backward_eliminate.mistake(
    "You dropped the first predictor that was above `alpha`, so the result depends on the order of "
    "the columns. Look at all of the p-values before choosing."
)
def drops_the_first_large_p(X: pd.DataFrame, y: Array, alpha: float) -> set[str]:
    while not X.empty and (large := slope_p_values(X, y) > alpha).any():
        X = X.drop(columns=X.columns[large][0])
    return set(X)


@backward_eliminate.mistake(
    "You let the intercept be eliminated, which forces the fit through the origin and changes "
    "every p-value. Leave it out of the contest, however large its own p-value."
)
def drops_the_intercept(X: pd.DataFrame, y: Array, alpha: float) -> set[str]:
    design = sm.add_constant(X)
    while not design.empty and (p := sm.OLS(y, design).fit().pvalues).max() > alpha:
        design = design.drop(columns=p.idxmax())
    return set(design) - {"const"}


@backward_eliminate.mistake(
    "You went on dropping predictors because the intercept's p-value was above `alpha`. Leave it "
    "out when you decide whether to stop, too."
)
def waits_for_the_intercept(X: pd.DataFrame, y: Array, alpha: float) -> set[str]:
    while not X.empty and (p := sm.OLS(y, sm.add_constant(X)).fit().pvalues).max() > alpha:
        X = X.drop(columns=p.drop("const").idxmax())
    return set(X)


@backward_eliminate.mistake(
    "Your fits have no intercept, so useless columns stay in to do its job. `sm.OLS` does not add "
    "one by itself."
)
def never_has_an_intercept(X: pd.DataFrame, y: Array, alpha: float) -> set[str]:
    while not X.empty and (p := sm.OLS(y, X).fit().pvalues).max() > alpha:
        X = X.drop(columns=p.idxmax())
    return set(X)


@backward_eliminate.mistake(
    "You stopped after one drop, with a p-value still above `alpha`. Refit and repeat until none "
    "is."
)
def drops_only_one(X: pd.DataFrame, y: Array, alpha: float) -> set[str]:
    p = slope_p_values(X, y)
    return set(X) - {p.idxmax()} if p.max() > alpha else set(X)


@backward_eliminate.mistake(
    "You always keep one predictor. If its p-value is above `alpha`, the last one goes too."
)
def keeps_the_last_one(X: pd.DataFrame, y: Array, alpha: float) -> set[str]:
    while X.shape[1] > 1 and (p := slope_p_values(X, y)).max() > alpha:
        X = X.drop(columns=p.idxmax())
    return set(X)


@backward_eliminate.mistake(
    "The intercept's p-value was the largest, and you tried to remove it from the predictors. "
    "Leave it out of the contest."
)
def removes_const_from_the_names(X: pd.DataFrame, y: Array, alpha: float) -> set[str]:
    names = list(X)
    while names and (p := sm.OLS(y, sm.add_constant(X[names])).fit().pvalues).max() > alpha:
        names.remove(p.idxmax())
    return set(names)


@backward_eliminate.mistake(
    "The intercept's p-value was the largest, and you tried to drop it from `X`. Leave it out of "
    "the contest."
)
def drops_const_from_the_table(X: pd.DataFrame, y: Array, alpha: float) -> set[str]:
    while not X.empty and (p := sm.OLS(y, sm.add_constant(X)).fit().pvalues).max() > alpha:
        X = X.drop(columns=p.idxmax())
    return set(X)


def length_over_width() -> float:
    return float(np.sqrt((1 + 0.98) / (1 - 0.98)))


two_predictors = Value(
    length_over_width,
    hints=[
        "Follow the worked example, with the new correlation.",
        "Find the variance along the cloud, and the variance across it.",
        "Divide the larger variance by the smaller, then change variances to standard deviations.",
    ],
)


@two_predictors.mistake(
    "That is the ratio of the two variances. The length and width of the cloud are standard "
    "deviations."
)
def compares_the_variances() -> float:
    return (1 + 0.98) / (1 - 0.98)


@two_predictors.mistake("That is the width over the length. A condition number is never below 1.")
def width_over_length() -> float:
    return float(np.sqrt((1 - 0.98) / (1 + 0.98)))
