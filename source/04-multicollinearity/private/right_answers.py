"""Other right answers to 04-multicollinearity."""

import itertools

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.tools import eval_measures


def train_test_rmse__numpy(X_train, y_train, X_test, y_test):
    train, test = (np.insert(X, 0, 1, axis=1) for X in (X_train, X_test))
    b = np.linalg.solve(train.T @ train, train.T @ y_train)
    return np.sqrt([np.mean((train @ b - y_train) ** 2), np.mean((test @ b - y_test) ** 2)])


def train_test_rmse__eval_measures(X_train, y_train, X_test, y_test):
    fit = sm.OLS(y_train, sm.add_constant(X_train)).fit()
    y_hat = fit.predict(sm.add_constant(X_test))
    return [np.sqrt(fit.ssr / fit.nobs), eval_measures.rmse(y_test, y_hat)]


def bootstrap_coefficients__formula(X, y, samples):
    data, formula = X.assign(y=y), "y ~ " + " + ".join(X)
    return [smf.ols(formula, data.iloc[rows]).fit().params for rows in samples]


def bootstrap_coefficients__weights_in_a_table(X, y, samples):
    counts = [np.bincount(rows, minlength=len(y)) for rows in samples]
    return pd.DataFrame([sm.WLS(y, sm.add_constant(X), weights=w).fit().params for w in counts])


def plot_correlations__seaborn(X, ax):
    return sns.heatmap(X.corr(), vmin=-1, vmax=1, center=0, annot=True, cmap="vlag", ax=ax)


def plot_correlations__one_triangle(X, ax):
    r = X.corr()
    sns.heatmap(r, mask=np.triu(np.ones(r.shape, dtype=bool)), vmin=-1, vmax=1)


def plot_correlations__pcolormesh(X, ax):
    ax.pcolormesh(np.corrcoef(X, rowvar=False), vmin=-1, vmax=1)
    middles = np.arange(X.shape[1]) + 0.5
    ax.set(xticks=middles, xticklabels=X.columns, yticks=middles, yticklabels=X.columns)


def plot_correlations__pyplot_imshow(X, ax):
    plt.imshow(X.corr())
    plt.clim(-1, 1)
    plt.xticks(range(X.shape[1]), X.columns, rotation=90)
    plt.yticks(range(X.shape[1]), X.columns)
    plt.colorbar()


def plot_correlations__matshow(X, ax):
    ax.matshow(X.corr(), vmin=-1, vmax=1)
    ax.set_xticks(range(X.shape[1]), X.columns)
    ax.set_yticks(range(X.shape[1]), X.columns)


def correlated_pairs__stacked_lower_triangle(X, threshold):
    r = X.corr().abs()
    below = r.where(np.tri(len(r), k=-1, dtype=bool)).stack()
    return below[below > threshold].sort_values().index


def correlated_pairs__scipy(X, threshold):
    return [
        [a, b] for a in X for b in X if a < b and abs(stats.pearsonr(X[a], X[b])[0]) > threshold
    ]


def correlated_pairs__array(X, threshold):
    return X.columns.to_numpy()[np.argwhere(np.triu(X.corr().abs() > threshold, k=1))]


def vif__statsmodels_with_a_constant(X):
    design = sm.add_constant(X)
    return pd.Series({c: variance_inflation_factor(design.values, j + 1) for j, c in enumerate(X)})


# Earlier versions fit these regressions through the origin, which is the mistake `no_intercept`.
if tuple(map(int, sm.__version__.split(".")[:2])) >= (0, 15):

    def vif__statsmodels_without_a_constant(X):
        return [variance_inflation_factor(X, j) for j in range(X.shape[1])]


def vif__inverse_of_the_correlations(X):
    return np.diag(np.linalg.inv(X.corr()))


def vif__sorted_from_formulas(X):
    fits = {c: smf.ols(f"{c} ~ {' + '.join(X.columns.drop(c))}", X).fit() for c in X}
    return pd.Series({c: fit.centered_tss / fit.ssr for c, fit in fits.items()}).sort_values()


def condition_number__singular_values(X):
    values = np.linalg.svd(stats.zscore(X), compute_uv=False)
    return values[0] / values[-1]


def condition_number__cond(X):
    return np.linalg.cond(np.corrcoef(X.T)) ** 0.5


def drop_by_vif__recursive(X, threshold):
    factors = vif__inverse_of_the_correlations(X)
    if factors.max() <= threshold:
        return X.columns
    return drop_by_vif__recursive(X.drop(columns=X.columns[factors.argmax()]), threshold)


def drop_by_vif__deletes_from_a_copy(X, threshold):
    X = X.copy()
    while max((factors := vif__statsmodels_with_a_constant(X)).values) > threshold:
        del X[factors.idxmax()]
    return sorted(X, reverse=True)


def best_subset__bit_masks(X, y):
    masks = [list(mask) for mask in itertools.product([False, True], repeat=X.shape[1])][1:]
    noise = [sm.OLS(y, sm.add_constant(X.loc[:, mask])).fit().mse_resid for mask in masks]
    return X.columns[masks[np.argmin(noise)]]


def best_subset__formulas(X, y):
    subsets = [s for k in range(X.shape[1]) for s in itertools.combinations(X, k + 1)]
    return max(
        subsets, key=lambda s: smf.ols("y ~ " + "+".join(s), X.assign(y=y)).fit().rsquared_adj
    )


def backward_eliminate__formulas(X, y, alpha):
    kept = set(X)
    for _ in X:
        p = smf.ols("y ~ " + " + ".join(kept), X.assign(y=y)).fit().pvalues.drop("Intercept")
        if p.max() > alpha:
            kept.remove(p.idxmax())
    return kept


def backward_eliminate__smallest_t(X, y, alpha):
    names = X.columns.to_numpy()
    while len(names):
        fit = sm.OLS(y, np.column_stack([X[names], np.ones(len(y))])).fit()
        t = np.abs(fit.tvalues[:-1])
        if t.min() >= stats.t.isf(alpha / 2, fit.df_resid):
            break
        names = np.delete(names, t.argmin())
    return names
