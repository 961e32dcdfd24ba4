"""Right answers that call earlier ones. In a notebook, those are the student's own."""

import numpy as np
import statsmodels.api as sm

from course_utils.reference import confidence_intervals


def prediction_interval(X, y, x_new, level):
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    forecast = fit.get_prediction(np.append(1, x_new))
    se = np.sqrt(fit.scale + forecast.se_mean**2)
    lower, upper = confidence_intervals(forecast.predicted_mean, se, int(fit.df_resid), level)[0]
    return lower, upper
