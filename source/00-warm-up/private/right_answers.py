"""Other right answers to 00-warm-up."""

import statistics

import numpy as np
import pandas as pd
from scipy import stats


def deviations__loop(x):
    mean = sum(x) / len(x)
    return [value - mean for value in x]


def deviations__pandas(x):
    return pd.Series(x) - np.mean(x)


def column_sds__pandas(X):
    return pd.DataFrame(X).std()


def column_sds__loop(X):
    return [statistics.stdev(column) for column in X.T]


def z_scores__scipy(X):
    return stats.zscore(X, ddof=1)


def z_scores__pandas(X):
    table = pd.DataFrame(X)
    return (table - table.mean()) / table.std()


def weighted_sums__multiply_then_add(X, weights):
    return (X * weights).sum(axis=1)


def weighted_sums__loop(X, weights):
    return [np.dot(row, weights) for row in X]


def value_at_largest__position(table, by, column):
    return table[column].iloc[table[by].argmax()]


def value_at_largest__sorted(table, by, column):
    return table.sort_values(by)[column].iloc[-1]


def with_column__assign(table, name, values):
    return table.assign(**{name: values})


def with_column__join(table, name, values):
    return table.join(pd.Series(values, index=table.index, name=name))
