"""Other right answers to 02-model-fit."""

import math
import statistics

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
import statsmodels.api as sm
import statsmodels.formula.api as smf
from statsmodels.tools import eval_measures


def rss__loop(y, y_hat):
    total = 0
    for actual, predicted in zip(y, y_hat, strict=True):
        total += (predicted - actual) ** 2
    return total


def rss__dot_product(y, y_hat):
    return (y - y_hat) @ (y - y_hat)


def tss__pandas(y):
    return pd.Series(y).var() * (len(y) - 1)


def tss__one_pass(y):
    return sum(y**2) - sum(y) ** 2 / len(y)


def mss__loop(y, y_hat):
    mean = statistics.fmean(y)
    return sum((predicted - mean) ** 2 for predicted in y_hat)


def mss__norm(y, y_hat):
    return np.linalg.norm(y_hat - np.mean(y)) ** 2


def r_squared__from_means(y, y_hat):
    return 1 - eval_measures.mse(y, y_hat) / np.var(y)


def r_squared__share_removed(y, y_hat):
    baseline = sum((value - statistics.fmean(y)) ** 2 for value in y)
    return (baseline - math.dist(y, y_hat) ** 2) / baseline


def mse__statsmodels(y, y_hat):
    return eval_measures.mse(y, y_hat)


def mse__pandas(y, y_hat):
    return pd.Series(y).sub(y_hat).pow(2).mean()


def rmse__statsmodels(y, y_hat):
    return eval_measures.rmse(y, y_hat)


def rmse__distance(y, y_hat):
    return math.dist(y, y_hat) / math.sqrt(len(y))


def residual_standard_error__ddof(y, y_hat, k):
    return np.std(y - y_hat, ddof=k + 1)


def residual_standard_error__rescaled_rmse(y, y_hat, k):
    return eval_measures.rmse(y, y_hat) * math.sqrt(len(y) / (len(y) - (k + 1)))


def adjusted_r_squared__variances(y, y_hat, k):
    return 1 - np.var(y - y_hat, ddof=k + 1) / statistics.variance(y)


def adjusted_r_squared__as_a_charge(y, y_hat, k):
    plain = np.corrcoef(y, y_hat)[0, 1] ** 2
    return plain - (1 - plain) * k / (len(y) - k - 1)


def fit_statistics__formula_and_series(X, y):
    fit = smf.ols("y ~ " + " + ".join(X), data=X.assign(y=y)).fit()
    return pd.Series(
        {
            "r_squared": fit.rsquared,
            "sigma_hat": fit.scale**0.5,
            "rmse": (fit.resid**2).mean() ** 0.5,
            "mss": fit.centered_tss - fit.ssr,
            "rss": fit.ssr,
        }
    )


def fit_statistics__from_fitted_values(X, y):
    y_hat = sm.OLS(y, X.assign(one=1)).fit().fittedvalues
    return {
        "rss": ((y - y_hat) ** 2).sum(),
        "mss": ((y_hat - y.mean()) ** 2).sum(),
        "rmse": eval_measures.rmse(y, y_hat),
        "sigma_hat": (y - y_hat).std(ddof=X.shape[1] + 1),
        "r_squared": y_hat.var(ddof=0) / y.var(),
    }


def plot_residuals__seaborn(y, y_hat, ax):
    sns.residplot(x=y_hat, y=y, ax=ax)
    return ax.set(xlabel="fitted", ylabel="residual")


def plot_residuals__pyplot(y, y_hat, ax):
    plt.plot(y_hat, y - y_hat, "o")
    plt.plot(y_hat, np.zeros(len(y)))
    plt.xlabel("prediction")
    plt.ylabel("e")
    plt.show()


def plot_residuals__stems(y, y_hat, ax):
    ax.vlines(y_hat, 0, y - y_hat)
    ax.hlines(0, y_hat.min(), y_hat.max())
    pd.DataFrame({"fitted": y_hat, "residual": y - y_hat}).plot.scatter("fitted", "residual", ax=ax)
