"""Right answers that call earlier ones. In a notebook, those are the student's own."""

import numpy as np
import statsmodels.api as sm

from course_utils.reference import confidence_intervals, unscaled_covariance


def prediction_interval(X, y, x_new, level):
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    forecast = fit.get_prediction(np.append(1, x_new))
    se = np.sqrt(fit.scale + forecast.se_mean**2)
    lower, upper = confidence_intervals(forecast.predicted_mean, se, int(fit.df_resid), level)[0]
    return lower, upper


def standard_errors(X, y):
    design, V = sm.add_constant(X), unscaled_covariance(X)
    e = y - design @ V @ design.T @ y
    return np.sqrt(e @ e / (len(y) - len(V)) * np.diag(V))


def leverage(X):
    design = sm.add_constant(X)
    return np.diag(design @ unscaled_covariance(X) @ design.T)
