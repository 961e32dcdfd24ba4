"""Right answers that call earlier ones. In a notebook, those are the student's own."""

import numpy as np
import pandas as pd
import statsmodels.api as sm

from course_utils.reference import group_slopes


def gap_at(x, y, dummy, x0):
    slopes = group_slopes(pd.Series(x), pd.Series(y), pd.Series(dummy).astype(str))
    heights = [
        y[dummy == group].mean() + slopes[str(group)] * (x0 - x[dummy == group].mean())
        for group in (0, 1)
    ]
    design = sm.add_constant(np.column_stack([dummy, x, dummy * (x - x0)]))
    return heights[1] - heights[0], sm.OLS(y, design).fit().bse[1]
