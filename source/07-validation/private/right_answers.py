"""Other right answers to 07-validation."""

import statistics

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.linear_model import ElasticNet, LassoLars, Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV, LeaveOneOut
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler


def cv_predictions__formula(X, y, folds):
    table = pd.DataFrame(X).add_prefix("x")
    formula = "y ~ " + " + ".join(table)
    table["y"] = y
    parts = [
        smf.ols(formula, table.drop(test.index)).fit().predict(test)
        for _, test in table.groupby(folds)
    ]
    return pd.concat(parts).sort_index()


def cv_predictions__row_by_row(X, y, folds):
    D = np.c_[X, np.ones(len(y))]
    return [D[i] @ np.linalg.pinv(D[folds != f]) @ y[folds != f] for i, f in enumerate(folds)]


def fold_errors__bincount(y, y_hat, folds):
    return np.bincount(folds, (y - y_hat) ** 2) / np.bincount(folds)


def fold_errors__loop(y, y_hat, folds):
    return [
        statistics.mean((a - b) ** 2 for a, b, f in zip(y, y_hat, folds, strict=True) if f == fold)
        for fold in sorted(set(folds))
    ]


def cv_summary__scipy(errors):
    return [np.mean(errors), stats.sem(errors)]


def cv_summary__pandas(errors):
    return pd.Series(errors).agg(["mean", "sem"])


def one_se_rule__pandas(settings, means, standard_errors):
    table = pd.DataFrame({"mean": means, "se": standard_errors}, index=settings)
    limit = table.loc[table["mean"].idxmin()].sum()
    return table[table["mean"] <= limit].index[0]


def one_se_rule__plain_python(settings, means, standard_errors):
    limit = sum(min(zip(means, standard_errors, strict=True)))
    return next(float(s) for s, mean in zip(settings, means, strict=True) if mean <= limit)


def leave_one_out_mse__refitting(X, y):
    return np.mean((y - cv_predictions__row_by_row(X, y, np.arange(len(y)))) ** 2)


def leave_one_out_mse__hat_matrix(X, y):
    D = np.c_[np.ones(len(y)), X]
    H = D @ np.linalg.inv(D.T @ D) @ D.T
    return np.mean(((y - H @ y) / (1 - np.diag(H))) ** 2)


def leave_one_out_mse__press(X, y):
    return sm.OLS(y, sm.add_constant(X)).fit().get_influence().ess_press / len(y)


def standardise_fold__pandas(X, folds, fold):
    table = pd.DataFrame(X)
    train = table[folds != fold]
    Z = (table - train.mean()) / train.std(ddof=0)
    return Z[folds != fold], Z[folds == fold]


def standardise_fold__scipy(X, folds, fold):
    train = np.delete(X, np.flatnonzero(folds == fold), axis=0)
    return [stats.zscore(train), stats.zmap(X[folds == fold], train)]


def fit_ridge__statsmodels(X, y, penalty):
    weights = np.r_[0, np.full(X.shape[1], penalty / len(y))]
    return sm.OLS(y, sm.add_constant(X)).fit_regularized(alpha=weights, L1_wt=0).params


def fit_ridge__extra_rows(X, y, penalty):
    n, k = X.shape
    design = np.vstack([np.c_[np.ones(n), X], np.sqrt(penalty) * np.eye(k + 1)[1:]])
    return list(np.linalg.lstsq(design, np.r_[y, np.zeros(k)], rcond=None)[0])


def plot_ridge_path__pandas(penalties, slopes, ax):
    path = pd.DataFrame(slopes, index=penalties)
    return path.plot(ax=ax, logx=True, marker="o", xlabel="λ", ylabel="slope")


def plot_ridge_path__seaborn(penalties, slopes, ax):
    ax.set_xscale("log")
    sns.lineplot(pd.DataFrame(slopes, index=penalties), ax=ax)
    ax.set(xlabel="penalty", ylabel="coefficient")


def plot_ridge_path__pyplot(penalties, slopes, ax):
    plt.axhline(0)
    for column in slopes.T:
        plt.semilogx(penalties, column)
    plt.xlabel("penalty")
    plt.ylabel("coefficient")


def cv_with_selection__pandas(X, y, folds, count):
    table, response = pd.DataFrame(X), pd.Series(y)
    y_hat = pd.Series(np.nan, index=table.index)
    for fold in set(folds):
        train = folds != fold
        chosen = table[train].corrwith(response[train]).abs().nlargest(count).index
        design = sm.add_constant(table[chosen])
        y_hat[~train] = sm.OLS(response[train], design[train]).fit().predict(design[~train])
    return y_hat


def cv_with_selection__by_p_value(X, y, folds, count):
    y_hat = np.zeros(len(y))
    for fold in set(folds):
        train = folds != fold
        p = [stats.linregress(x, y[train]).pvalue for x in X[train].T]
        chosen = X[:, np.argsort(p)[:count]]
        y_hat[~train] = np.array(cv_predictions__row_by_row(chosen, y, folds))[~train]
    return y_hat


def tuned_ridge__named_steps_with_a_column_of_ones(X, y, penalties):
    ridge = RidgeCV(list(penalties), scoring="neg_mean_squared_error")
    model = Pipeline([("powers", PolynomialFeatures()), ("z", StandardScaler()), ("ridge", ridge)])
    model.fit(X, y)
    return model


def tuned_ridge__grid_search(X, y, penalties):
    grid = {"alpha": penalties}
    search = GridSearchCV(Ridge(), grid, cv=LeaveOneOut(), scoring="neg_mean_squared_error")
    return make_pipeline(PolynomialFeatures(), StandardScaler(), search).fit(X, y)


def lasso_pipeline__least_angle(X, y, penalty):
    return make_pipeline(StandardScaler(), LassoLars(penalty / 2 / X.shape[0])).fit(X, y)


def lasso_pipeline__elastic_net(X, y, penalty):
    lasso = ElasticNet(0.5 * penalty / len(X), l1_ratio=1)
    return Pipeline([("z", StandardScaler()), ("lasso", lasso)]).fit(X, y)
