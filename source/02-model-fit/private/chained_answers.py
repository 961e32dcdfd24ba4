"""Right answers that call earlier ones. In a notebook, those are the student's own."""

import numpy as np
import statsmodels.api as sm

from course_utils.reference import mss, rss, tss


def r_squared(y, y_hat):
    return 1 - rss(y, y_hat) / tss(y)


def mse(y, y_hat):
    return rss(y, y_hat) / len(y)


def rmse(y, y_hat):
    return np.sqrt(mse(y, y_hat))


def residual_standard_error(y, y_hat, k):
    return np.sqrt(rss(y, y_hat) / (len(y) - k - 1))


def adjusted_r_squared(y, y_hat, k):
    return 1 - (1 - r_squared(y, y_hat)) * (len(y) - 1) / (len(y) - k - 1)


def fit_statistics(X, y):
    y_hat = sm.OLS(y, sm.add_constant(X)).fit().predict()
    return {
        "rss": rss(y, y_hat),
        "mss": mss(y, y_hat),
        "rmse": rmse(y, y_hat),
        "sigma_hat": residual_standard_error(y, y_hat, X.shape[1]),
        "r_squared": r_squared(y, y_hat),
    }
