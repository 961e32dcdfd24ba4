"""Other right answers to 09-interactions."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats


def group_slopes__covariances(x, y, groups):
    return x.groupby(groups).apply(lambda part: part.cov(y) / part.var())


def group_slopes__one_model(x, y, groups):
    b = smf.ols("y ~ g * x", pd.DataFrame({"x": x, "y": y, "g": groups})).fit().params
    return {name: b["x"] + b.get(f"g[T.{name}]:x", 0) for name in set(groups)}


def gap_at__arrays(x, y, dummy, x0):
    design = np.column_stack([np.ones(len(x)), x, dummy, dummy * (x - x0)])
    fit = sm.OLS(y, design).fit()
    return [fit.params[2], fit.bse[2]]


def gap_at__covariance_matrix(x, y, dummy, x0):
    fit = sm.OLS(y, sm.add_constant(np.column_stack([x, dummy, x * dummy]))).fit()
    contrast = np.array([0, 0, 1, x0])
    return contrast @ fit.params, np.sqrt(contrast @ fit.cov_params() @ contrast)


def nested_f_test__ratio_and_cdf(rss_small, df_small, rss_large, df_large):
    q = df_small - df_large
    f = (rss_small / rss_large - 1) * df_large / q
    return f, 1 - stats.f(q, df_large).cdf(f)


def nested_f_test__beta_distribution(rss_small, df_small, rss_large, df_large):
    q, kept = df_small - df_large, rss_large / rss_small
    return np.array([(1 - kept) / kept * df_large / q, stats.beta.cdf(kept, df_large / 2, q / 2)])


def slope_at__centring(x, y, z, z_values):
    tables = [pd.DataFrame({"x": x, "y": y, "z": z - value}) for value in z_values]
    return [smf.ols("y ~ x * z", table).fit().params["x"] for table in tables]


def slope_at__two_predictions(x, y, z, z_values):
    fit = smf.ols("y ~ x + z + x:z", pd.DataFrame({"x": x, "y": y, "z": z})).fit()
    new = pd.DataFrame({"z": z_values})
    return fit.predict(new.assign(x=1)) - fit.predict(new.assign(x=0))


def robust_standard_error__statsmodels(x, e):
    return sm.OLS(e, sm.add_constant(x)).fit(cov_type="HC3").bse[1]


def robust_standard_error__leaving_rows_out(x, e):
    shifts = [np.polyfit(np.delete(x, i), np.delete(e, i), 1)[0] for i in range(len(x))]
    return np.linalg.norm(shifts)


def weighted_slope__polyfit(x, y, sd):
    # NumPy squares its weights itself.
    return np.polyfit(x, y, 1, w=1 / sd)[0]


def weighted_slope__dividing_each_row(x, y, sd):
    return sm.OLS(y / sd, np.column_stack([1 / sd, x / sd])).fit().params[1]
