"""Other right answers to 05-log-transforms."""

import math
import statistics

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
import statsmodels.api as sm
from scipy import stats


def fit_formula__add_constant(data, response, predictors):
    return sm.OLS(data[response], sm.add_constant(data[predictors])).fit()


def fit_formula__arrays(data, response, predictors):
    design = np.column_stack([np.ones(len(data)), data[predictors]])
    return sm.OLS(data[response].to_numpy(), design).fit(method="qr")


def fit_formula__loop(data, response, predictors):
    formula = f"{response}~1"
    for name in predictors:
        formula += f"+{name}"
    return sm.OLS.from_formula(formula, data).fit()


def plot_before_and_after__log_axis(x, y, left, right):
    for ax in (left, right):
        ax.plot(x, y, "o")
        ax.set(xlabel="x", ylabel="y")
    right.set_xscale("log")


def plot_before_and_after__seaborn_with_lines(x, y, left, right):
    table = pd.DataFrame({"x": x, "log x": np.log(x), "y": y})
    sns.regplot(table, x="x", y="y", ci=None, ax=left)
    sns.regplot(table, x="log x", y="y", ci=None, ax=right)
    return left, right


def plot_before_and_after__pandas(x, y, left, right):
    table = pd.DataFrame({"x": x, "log x": np.log(x), "y": y})
    table.plot.scatter("log x", "y", ax=right)
    table.plot.scatter("x", "y", ax=left)
    plt.show()


def skewness__scipy(x):
    return stats.skew(x)


def skewness__moments(x):
    mean = statistics.fmean(x)
    second, third = (sum((value - mean) ** power for value in x) / len(x) for power in (2, 3))
    return third / second**1.5


def log_candidates__pandas_index(data, threshold):
    return data.columns[(data.min() > 0) & (data.skew() > threshold)]


def log_candidates__set(data, threshold):
    positive = {name for name in data if all(value > 0 for value in data[name])}
    return positive & set(data.columns[stats.skew(data) > threshold])


def log_columns__logs_first(data, columns):
    return pd.concat([data[columns].apply(np.log).add_prefix("log_"), data], axis=1)


def log_columns__insert(data, columns):
    result = data.copy()
    for name in columns:
        logs = [math.log(value) for value in data[name]]
        result.insert(result.columns.get_loc(name) + 1, "log_" + name, logs)
    return result


def doubling_effect__two_predictions(beta):
    return (3 + beta * math.log(200)) - (3 + beta * math.log(100))


def doubling_effect__change_of_base(beta):
    return beta / np.log2(np.e)


def percent_effect__compound(beta, change):
    return 100 * (math.e**beta) ** change - 100


def percent_effect__expm1(beta, change):
    return 100 * math.expm1(beta * change)


def smearing_factor__loop(log_residuals):
    return statistics.fmean(math.exp(residual) for residual in log_residuals)


def smearing_factor__pandas(log_residuals):
    return pd.Series(log_residuals).map(np.exp).mean()


def original_scale_r_squared__shifts_the_logs(y, log_y_hat, factor):
    return 1 - np.mean((y - np.exp(log_y_hat + np.log(factor))) ** 2) / np.var(y)


def original_scale_r_squared__loop(y, log_y_hat, factor):
    rss = tss = 0
    for actual, log in zip(y, log_y_hat, strict=True):
        rss += (actual - factor * math.exp(log)) ** 2
        tss += (actual - statistics.fmean(y)) ** 2
    return (tss - rss) / tss
