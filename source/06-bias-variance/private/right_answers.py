"""Other right answers to 06-bias-variance."""

import statistics

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from statsmodels.tools import eval_measures


def split_train_test__take(data, order, n_train):
    return [data.take(order[:n_train]), data.take(order[n_train:])]


def split_train_test__fresh_index(data, order, n_train):
    shuffled = data.reset_index(drop=True).loc[list(order)].reset_index(drop=True)
    return shuffled[:n_train], shuffled[n_train:]


def min_max_scale__loop(X, X_train):
    columns = list(zip(*X_train, strict=True))
    return [
        [(x - min(c)) / (max(c) - min(c)) for x, c in zip(row, columns, strict=True)] for row in X
    ]


def min_max_scale__pandas(X, X_train):
    train = pd.DataFrame(X_train)
    return (pd.DataFrame(X) - train.min()) / (train.max() - train.min())


def plot_predictions__seaborn(y, y_hat, ax):
    table = pd.DataFrame({"actual": y, "predicted": y_hat})
    sns.scatterplot(table, x="actual", y="predicted", ax=ax)
    ax.axline((0, 0), slope=1)
    return ax


def plot_predictions__pyplot_in_a_new_figure(y, y_hat, ax):
    plt.figure()
    plt.plot(y, y_hat, "o")
    plt.plot(y, y)
    plt.xlabel("y")
    plt.ylabel("prediction")
    plt.show()


def bias__loop_that_prints(y, y_hat):
    total = 0
    for i in range(len(y)):
        total += y_hat[i] - y[i]
        print(total)
    return total / len(y)


def bias__statsmodels(y, y_hat):
    return eval_measures.bias(y_hat, y)


def variance__statistics(y_hat):
    return statistics.pvariance(y_hat.tolist())


def variance__pandas(y_hat):
    return pd.Series(y_hat).var(ddof=0)


def polynomial_features__lists(X, degree):
    return [[x**power for power in range(1, degree + 1) for x in row] for row in X]


def polynomial_features__pandas(X, degree):
    table = pd.DataFrame(X)
    return pd.concat([table.pow(p + 1).add_suffix(f"^{p + 1}") for p in range(degree)], axis=1)


def bias_squared__loop(f, predictions):
    return sum((statistics.mean(predictions[:, j]) - f[j]) ** 2 for j in range(len(f))) / len(f)


def bias_squared__by_subtraction(f, predictions):
    return np.mean((predictions - f) ** 2) - np.var(predictions, axis=0).mean()


def model_variance__pandas(predictions):
    return pd.DataFrame(predictions).var(ddof=0).mean()


def model_variance__one_pass(predictions):
    return np.mean([np.mean(column**2) - np.mean(column) ** 2 for column in predictions.T])
