"""Right answers that call earlier ones. In a notebook, those are the student's own."""

import numpy as np

from course_utils.reference import bias, variance


def bias_squared(f, predictions):
    columns = zip(f, predictions.T, strict=True)
    return np.mean([bias(np.full(len(fits), truth), fits) ** 2 for truth, fits in columns])


def model_variance(predictions):
    return np.mean([variance(fits) for fits in predictions.T])
