"""Bars, histograms, error bars and models are judged by what they show or predict."""

import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from matplotlib.figure import Figure
from sklearn.linear_model import LinearRegression, Ridge

from course_utils import Status
from course_utils.exercises import AXES, Exercise, Then
from course_utils.exercises.soundness import Unsound
from course_utils.lab.drawings import read_axes, redraw


def verdict(reference, answer, generator):
    key = Exercise(reference, {"ordinary": generator}).practice
    return key.verdict(key.run(answer))


def means(rng):
    return pd.Series(rng.normal(1, 3, 3), ["van", "bike", "car"]), rng.uniform(1, 2, 3), AXES


def bar_chart(m, se, ax):
    ax.bar(m.index, m, yerr=se)
    ax.axhline(m.mean())


def with_line(draw):
    return lambda m, se, ax: (draw(m, se, ax), ax.axhline(m.mean()))


def by_hand(m, se, ax):
    sns.barplot(x=m.index, y=m, ax=ax)
    ax.vlines(range(3), m - se, m + se)


@pytest.mark.parametrize(
    ("draw", "problem"),
    [
        (lambda m, se, ax: m.plot.bar(ax=ax, yerr=se, capsize=3), ""),
        (lambda m, se, ax: ax.bar(m.index[::-1], m[::-1], 0.3, yerr=se[::-1]), ""),
        (lambda m, se, ax: ax.bar(range(3), m, yerr=se, tick_label=m.index), ""),
        (lambda m, se, ax: redraw(drawn(bar_chart, m, se), ax), ""),
        (by_hand, ""),
        (lambda m, se, ax: None, "No bars"),
        (lambda m, se, ax: ax.barh(m.index, m, xerr=se), "upright"),
        (lambda m, se, ax: ax.bar(m.index, m[::-1], yerr=se), "heights"),
        (lambda m, se, ax: ax.bar(m.index[:2], m[:2], yerr=se[:2]), "no bar for car"),
        (lambda m, se, ax: ax.bar(m.index, m), "error bars"),
        (lambda m, se, ax: ax.bar(m.index, m, yerr=1.96 * se), "error bars"),
    ],
)
def test_a_bar_chart(draw, problem):
    found = verdict(bar_chart, with_line(draw), means)
    assert (found.status == "right") == (not problem)
    assert problem in found.message


def drawn(draw, *inputs):
    draw(*inputs, ax := Figure().subplots())
    return read_axes(ax)


@pytest.mark.parametrize(
    ("draw", "problem"),
    [
        (lambda e, ax: sns.histplot(e, bins=12, ax=ax), ""),
        (lambda e, ax: sns.histplot(e, bins=12, element="step", ax=ax), ""),
        (lambda e, ax: pd.Series(e).plot.hist(bins=12, ax=ax), ""),
        (lambda e, ax: ax.hist(e, 12, rwidth=0.8), ""),
        (lambda e, ax: ax.hist(e, 12, histtype="step"), ""),
        (lambda e, ax: ax.hist(e, 12, histtype="stepfilled"), ""),
        (lambda e, ax: ax.stairs(*np.histogram(e, 12)), ""),
        (lambda e, ax: ax.hist(e), "bins"),
        (lambda e, ax: ax.hist(e, 12, density=True), "heights"),
        (lambda e, ax: ax.plot(e), "No histogram"),
    ],
)
def test_a_histogram(draw, problem):
    found = verdict(lambda e, ax: ax.hist(e, 12), draw, lambda rng: (rng.normal(size=30), AXES))
    assert (found.status == "right") == (not problem)
    assert problem in found.message


@pytest.mark.parametrize(
    ("reference", "reason"),
    [
        (lambda y, ax: ax.pie(y), "a pie chart"),
        (lambda y, ax: (ax.plot(y), ax.fill_between(range(4), y - 1, y + 1)), "a shaded area"),
        (lambda y, ax: ax.contour(np.outer(y, y)), "contours"),
        (lambda y, ax: None, "draws nothing"),
    ],
)
def test_a_plot_that_cannot_be_compared_is_refused(reference, reason):
    with pytest.raises(Unsound, match=reason):
        verdict(reference, reference, lambda rng: (rng.uniform(1, 2, 4), AXES))


class Line:
    def fit(self, X, y):
        self.coefficients = np.polyfit(X[:, 0], y, 1)

    def predict(self, X):
        return np.polyval(self.coefficients, X[:, 0])


def test_a_model_and_a_class_are_judged_by_their_predictions():
    def to_fit(rng):
        return Then((), fit=(rng.normal(size=(9, 1)), rng.normal(size=9)), predict=(np.eye(2, 1),))

    def fitted(rng):
        return Then((rng.normal(size=(9, 1)), rng.normal(size=9)), predict=(np.eye(2, 1),))

    assert verdict(Line, LinearRegression, to_fit).status == "right"
    assert verdict(Line, Ridge, to_fit).status != "right"

    def fit(X, y):
        return LinearRegression().fit(X, y)

    assert verdict(fit, lambda X, y: Ridge(0).fit(X, y), fitted).status == "right"
    assert verdict(fit, lambda X, y: Ridge(1e-4).fit(X, y), fitted).status == "right"
    assert verdict(fit, fit, lambda rng: Then(fitted(rng)[:2], coef_=())).status == "right"
    assert "not fitted" in verdict(fit, lambda X, y: LinearRegression(), fitted).message
    with pytest.raises(Unsound, match="by its predictions"):
        verdict(fit, fit, lambda rng: fitted(rng)[:2])


class Unstarted:
    def fit(self, X, y):
        raise NotImplementedError()

    def predict(self, X):
        raise NotImplementedError()


class UnstartedFromTheTop(Unstarted):
    def __init__(self):
        raise NotImplementedError()


class WaitsForAHelper(Line):
    def predict(self, X):
        return self.helper()

    def helper(self):
        raise NotImplementedError()


def fit_then_predict(rng):
    return Then((), fit=(np.array([[1.0], [2]]), np.array([3.0, 5])), predict=(np.array([[7.0]]),))


@pytest.mark.parametrize("stub", [Unstarted, UnstartedFromTheTop])
def test_a_class_of_stubs_is_not_started(stub):
    assert verdict(Line, stub, fit_then_predict).status is Status.NOT_STARTED


def test_a_class_that_calls_a_stub_is_told_which():
    assert "calls `helper`" in verdict(Line, WaitsForAHelper, fit_then_predict).message


def test_the_inputs_of_each_method_are_shown():
    details = verdict(Line, Ridge, fit_then_predict).details
    assert " ".join(details.split()).startswith(
        ".fit: [[1], [2]] and [3, 5] .predict: [[7]] expected: [15]"
    )


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax, y: ax.scatter(range(3), y),
        lambda ax, y: ax.plot(range(3), y),
        lambda ax, y: ax.plot([0, 2], y[:2]),
        lambda ax, y: ax.bar(list("abc"), y),
        lambda ax, y: ax.imshow([y], vmin=0, vmax=3),
    ],
)
def test_a_plot_is_allowed_its_exercise_s_tolerance(draw):
    def picture(y, ax):
        draw(ax, y)

    cases = {"ordinary": lambda rng: (rng.uniform(1, 2, 3), AXES)}
    for tolerance, status in [(0.01, Status.RIGHT), (0.0001, Status.WRONG)]:
        key = Exercise(picture, cases, tolerance=tolerance).practice
        assert key.verdict(key.run(lambda y, ax: picture(1.001 * y, ax))).status is status
