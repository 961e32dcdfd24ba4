"""Other right answers to 03-inference."""

import statistics

import numpy as np
import pandas as pd
import seaborn as sns
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats


def dummy_code__comparisons(groups, baseline):
    others = [name for name in groups.unique() if name != baseline]
    return pd.DataFrame({name: [float(group == name) for group in groups] for name in others})


def dummy_code__categorical_booleans(groups, baseline):
    order = [baseline, *sorted(set(groups) - {baseline})]
    return pd.get_dummies(pd.Categorical(groups, categories=order), drop_first=True)


def dummy_code__crosstab(groups, baseline):
    return pd.crosstab(groups.index, groups).drop(baseline, axis=1)


def slope_standard_error__variances(x, e, k):
    return np.sqrt(np.var(e, ddof=k + 1) / (len(x) * np.var(x)))


def slope_standard_error__plain_python(x, e, k):
    mean = statistics.fmean(x)
    noise = sum(value**2 for value in e) / (len(e) - k - 1)
    return (noise / sum((value - mean) ** 2 for value in x)) ** 0.5


def unscaled_covariance__solve(X):
    design = np.insert(X, 0, 1, axis=1)
    return np.linalg.solve(design.T.dot(design), np.eye(design.shape[1]))


def unscaled_covariance__statsmodels(X):
    return sm.OLS(np.arange(len(X)), sm.add_constant(X)).fit().normalized_cov_params


def standard_errors__statsmodels(X, y):
    return sm.OLS(y, sm.add_constant(pd.DataFrame(X).add_prefix("x"))).fit().bse


def standard_errors__pseudoinverse(X, y):
    design = np.insert(X, 0, 1, axis=1)
    weights = np.linalg.pinv(design)
    sigma = np.std(y - design @ weights @ y, ddof=design.shape[1])
    return [sigma * np.linalg.norm(row) for row in weights]


def p_values__loop_with_cdf(coefficients, se, df):
    return [2 * (1 - stats.t(df).cdf(abs(b) / s)) for b, s in zip(coefficients, se, strict=True)]


def p_values__f_distribution(coefficients, se, df):
    return pd.Series(stats.f.sf((coefficients / se) ** 2, 1, df))


def confidence_intervals__scipy(coefficients, se, df, level):
    return [stats.t.interval(level, df, b, s) for b, s in zip(coefficients, se, strict=True)]


def confidence_intervals__pandas(coefficients, se, df, level):
    margin = se * abs(stats.t.ppf((1 - level) / 2, df))
    return pd.DataFrame({"low": coefficients - margin, "high": coefficients + margin})


def prediction_interval__by_hand(X, y, x_new, level):
    design, row = np.c_[np.ones(len(y)), X], np.r_[1, x_new]
    beta, (rss,), *_ = np.linalg.lstsq(design, y, rcond=None)
    df = len(y) - len(beta)
    variance = rss / df * (1 + row @ np.linalg.solve(design.T @ design, row))
    return stats.t.interval(level, df, row @ beta, np.sqrt(variance))


def prediction_interval__formula(X, y, x_new, level):
    table = pd.DataFrame(X).add_prefix("x")
    fit = smf.ols("y ~ " + " + ".join(table), table.assign(y=y)).fit()
    frame = fit.get_prediction(pd.DataFrame([x_new], columns=table.columns))
    return frame.summary_frame(1 - level).iloc[0][["obs_ci_lower", "obs_ci_upper"]]


def prediction_interval__conf_int(X, y, x_new, level):
    row = sm.add_constant(x_new.reshape(1, -1), has_constant="add")
    prediction = sm.OLS(y, sm.add_constant(X)).fit().get_prediction(row)
    return prediction.conf_int(obs=True, alpha=1 - level)[0]


def plot_qq__statsmodels(e, ax):
    return sm.qqplot(e, a=0.5, line="s", ax=ax)


def plot_qq__seaborn_by_rank(e, ax):
    ranks = pd.Series(e).rank(method="first")
    quantiles = [statistics.NormalDist().inv_cdf((i - 0.5) / len(e)) for i in ranks]
    sns.scatterplot(pd.DataFrame({"normal": quantiles, "e": e}), x="normal", y="e", ax=ax)


def leverage__statsmodels(X):
    return sm.OLS(np.arange(len(X)), sm.add_constant(X)).fit().get_influence().hat_matrix_diag


def leverage__distance_from_the_centre(X):
    centred = X - X.mean(axis=0)
    return [1 / len(X) + row @ np.linalg.solve(centred.T @ centred, row) for row in centred]


def cooks_distance__studentised(e, h, k):
    studentised = e / (np.std(e, ddof=k + 1) * np.sqrt(1 - h))
    return pd.Series(studentised**2 / (k + 1) * h / (1 - h))


def cooks_distance__deleted_residuals(e, h, k):
    unit = (k + 1) * sum(e * e) / (len(e) - (k + 1))
    return [h[i] * (e[i] / (1 - h[i])) ** 2 / unit for i in range(len(e))]
