"""Right answers that call earlier ones. In a notebook, those are the student's own."""

from course_utils.reference import vif


def drop_by_vif(X, threshold):
    while vif(X).max() > threshold:
        X = X.drop(columns=vif(X).idxmax())
    return list(X.columns)
