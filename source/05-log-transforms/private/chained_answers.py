"""Right answers that call earlier ones. In a notebook, those are the student's own."""

from course_utils.reference import skewness


def log_candidates(data, threshold):
    positive = [name for name in data if data[name].min() > 0]
    return [name for name in positive if skewness(data[name].to_numpy()) > threshold]
