"""Other right answers to 01-least-squares."""

import statistics

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats


def predict__loop(x, b0, b1):
    predictions = []
    for value in x:
        predictions.append(b0 + b1 * value)
    return predictions


def predict__polyval(x, b0, b1):
    return np.polyval([b1, b0], x)


def residuals__pairs(y, y_hat):
    return [actual - predicted for actual, predicted in zip(y, y_hat, strict=True)]


def residuals__pandas(y, y_hat):
    return pd.Series(y).sub(y_hat)


def slope__scipy(x, y):
    return stats.linregress(x, y).slope


def slope__pandas(x, y):
    return pd.Series(x).cov(pd.Series(y)) / pd.Series(x).var()


def slope__from_the_correlation(x, y):
    return statistics.correlation(x, y) * statistics.stdev(y) / statistics.stdev(x)


def intercept__mean_gap(x, y, b1):
    return statistics.fmean(y - b1 * x)


def intercept__refits(x, y, b1):
    return np.polyfit(x, y, 1)[1]


def plot_fit__seaborn(x, y, b0, b1, ax):
    table = pd.DataFrame({"flipper": x, "mass": y, "predicted": b0 + b1 * x})
    sns.scatterplot(table, x="flipper", y="mass", ax=ax)
    sns.lineplot(table, x="flipper", y="predicted", ax=ax)
    return ax


def plot_fit__pyplot_and_axline(x, y, b0, b1, ax):
    plt.plot(x, y, "o")
    plt.axline((0, b0), slope=b1)
    plt.xlabel("x")
    plt.ylabel("y")
    plt.show()


def plot_fit__with_residuals(x, y, b0, b1, ax):
    grid = np.linspace(0, x.max())
    ax.plot(grid, b0 + b1 * grid)
    ax.vlines(x, y, b0 + b1 * x)
    ax.scatter(x, y)
    ax.set(xlabel="x", ylabel="y")


def design_matrix__lists(X):
    return [[1, *row] for row in X]


def design_matrix__statsmodels(X):
    return sm.add_constant(X, has_constant="add")


def design_matrix__pandas(X):
    table = pd.DataFrame(X)
    table.insert(0, "ones", 1)
    return table


def predict_many__loop(X, coefficients):
    b0, *slopes = coefficients
    return [b0 + sum(b * x for b, x in zip(slopes, row, strict=True)) for row in X]


def predict_many__design(X, coefficients):
    return np.insert(X, 0, 1, axis=1).dot(coefficients)


def fit_ols__inverse(X, y):
    D = np.c_[np.ones(len(X)), X]
    return np.linalg.inv(D.T @ D) @ D.T @ y


def fit_ols__statsmodels(X, y):
    return sm.OLS(y, sm.add_constant(pd.DataFrame(X))).fit().params


def fit_ols__centred(X, y):
    slopes = np.linalg.lstsq(X - X.mean(axis=0), y - y.mean())[0]
    return [y.mean() - X.mean(axis=0) @ slopes, *slopes]


def predict_mass__other_order(train, new):
    fit = smf.ols("body_mass_g ~ bill_length_mm + flipper_length_mm", data=train).fit()
    return fit.get_prediction(new).predicted_mean


def predict_mass__arrays(train, new):
    columns = ["flipper_length_mm", "bill_length_mm"]
    fit = sm.OLS(train["body_mass_g"], sm.add_constant(train[columns]), missing="drop").fit()
    return list(fit.predict(sm.add_constant(new[columns])))
