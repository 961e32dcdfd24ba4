"""Right answers that call earlier ones. In a notebook, those are the student's own."""

from course_utils.reference import column_sds


def z_scores(X):
    return (X - X.mean(axis=0)) / column_sds(X)
