"""Right answers that call earlier ones. In a notebook, those are the student's own."""

import numpy as np

from course_utils.reference import design_matrix, predict


def plot_fit(x, y, b0, b1, ax):
    ax.scatter(x, y)
    ax.plot(x, predict(x, b0, b1))
    ax.set(xlabel="x", ylabel="y")


def predict_many(X, coefficients):
    return design_matrix(X) @ coefficients


def fit_ols(X, y):
    return np.linalg.lstsq(design_matrix(X), y)[0]
