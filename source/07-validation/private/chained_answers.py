"""Right answers that call earlier ones. In a notebook, those are the student's own."""

import numpy as np

from course_utils.reference import cv_predictions, fold_errors


def leave_one_out_mse(X, y):
    folds = np.arange(len(y))
    return np.mean(fold_errors(y, cv_predictions(X, y, folds), folds))
