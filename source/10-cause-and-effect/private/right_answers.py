"""Other right answers to 10-cause-and-effect."""

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from scipy import stats


def coefficients(y, *columns):
    return np.linalg.lstsq(np.column_stack([np.ones(len(y)), *columns]), y, rcond=None)[0]


def adjusted_effect__formula(data, treatment, outcome, controls):
    fit = smf.ols(f"{outcome} ~ {' + '.join([*controls, treatment])}", data).fit()
    return [fit.params[treatment], *fit.conf_int(0.05).loc[treatment]]


def adjusted_effect__matrices(data, treatment, outcome, controls):
    X = np.column_stack([data[[treatment, *controls]], np.ones(len(data))])
    b, [rss], *_ = np.linalg.lstsq(X, data[outcome], rcond=None)
    df = len(X) - len(b)
    se = np.sqrt(rss / df * np.linalg.inv(X.T @ X)[0, 0])
    return b[0] + stats.t.ppf(0.975, df) * se * np.array([0, -1, 1])


def omitted_variable_bias__short_minus_long(data, treatment, outcome, omitted):
    short = smf.ols(f"{outcome} ~ {treatment}", data).fit().params
    long = smf.ols(f"{outcome} ~ {treatment} + {omitted}", data).fit().params
    bias = short[treatment] - long[treatment]
    return long[omitted], bias / long[omitted], bias


def omitted_variable_bias__covariance(data, treatment, outcome, omitted):
    b2 = coefficients(data[outcome], data[treatment], data[omitted])[2]
    d = data[omitted].cov(data[treatment]) / data[treatment].var()
    return np.array([b2, d, b2 * d])


def split_effect__product_of_arrows(data, treatment, mediator, outcome, controls):
    first_arrow = coefficients(data[mediator], data[[treatment, *controls]])[1]
    b = coefficients(data[outcome], data[[treatment, mediator, *controls]])
    return b[1], first_arrow * b[2]


def split_effect__formulas(data, treatment, mediator, outcome, controls):
    formula = f"{outcome} ~ {' + '.join([treatment, *controls])}"
    total = smf.ols(formula, data).fit().params[treatment]
    direct = smf.ols(f"{formula} + {mediator}", data).fit().params[treatment]
    return [direct, total - direct]


def run_experiment__two_regressions(y_without, y_with, prior, treated):
    y = y_without + treated * (y_with - y_without)
    return coefficients(y, treated)[1], coefficients(y, treated, prior)[1]


def run_experiment__table(y_without, y_with, prior, treated):
    table = pd.DataFrame({"y": y_without, "prior": prior, "treated": treated})
    table["y"] = table["y"].mask(treated == 1, y_with)
    means = table.groupby("treated")["y"].mean()
    return [means[1] - means[0], smf.ols("y ~ prior + treated", table).fit().params["treated"]]


def drop_or_fill__formulas_drop_by_themselves(data, treatment, outcome, control):
    formula = f"{outcome} ~ {treatment} + {control}"
    return [smf.ols(formula, t).fit().params[treatment] for t in (data, data.fillna(data.mean()))]


def drop_or_fill__masks(data, treatment, outcome, control):
    x, y, z = data[[treatment, outcome, control]].to_numpy().T
    known = ~np.isnan(z)
    filled = np.where(known, z, np.nanmean(z))
    return coefficients(y[known], x[known], z[known])[1], coefficients(y, x, filled)[1]
