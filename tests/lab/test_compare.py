import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from course_utils.lab.calls import Outcome, call
from course_utils.lab.compare import Tolerance, difference
from course_utils.lab.values import decode, encode

VIF = pd.Series({"a": 1.0, "b": 2.0})
TABLE = pd.DataFrame({"x": [1.0, 2.0], "name": ["p", "q"]})
NAMED_ROWS = pd.DataFrame({"x": [1.0, 2.0]}, index=["a", "b"])
PAIRS = {frozenset("ab"), frozenset("cd")}
DATA = pd.DataFrame({"x": [1, 2, 4], "y": [1, 3, 4]})


def compare(expected, actual):
    return difference(decode(encode(expected)), decode(encode(actual)), Tolerance())


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        (2.0, np.int64(2)),
        (1e9, 1e9 + 1),
        (0.0, 1e-14),
        (np.array([1e6, 0]), [1e6, 1e-6]),
        (np.array([1.0, np.nan, np.inf]), [1, np.nan, np.inf]),
        (np.array([1.0, 2]), pd.Series([1, 2], index=[7, 3])),
        (VIF, {"b": 2, "a": 1}),
        (VIF, [1, 2]),
        (pd.Series({"I(x ** 2)": 1.0}), pd.Series({"I(x**2)": 1})),
        (VIF, {'Q("b")': 2, "Q('a')": 1}),
        (VIF.to_dict(), VIF[::-1]),
        (pd.Series({"Intercept": 1.0, "x": 2}), pd.Series({"x": 2, "const": 1})),
        (TABLE, TABLE[["name", "x"]].set_axis([5, 6])),
        (NAMED_ROWS, NAMED_ROWS[::-1]),
        (NAMED_ROWS, [[1], [2]]),
        (PAIRS, [("d", "c"), ["a", "b"]]),
        (["a", "b"], pd.Index(["a", "b"])),
        (smf.ols("y ~ x", DATA).fit(), smf.ols("y ~ 1 + x", DATA).fit(method="qr")),
    ],
)
def test_as_good(expected, actual):
    assert compare(expected, actual) is None


@pytest.mark.parametrize(
    ("expected", "actual", "message"),
    [
        (1.0, 1.0001, "not the expected one"),
        (1e-6, 2e-6, "not the expected one"),
        (np.array([1e6, 1]), [1e6, 1.01], "not the expected ones"),
        (np.array([np.inf, 1]), [np.inf, 2], "not the expected ones"),
        (1.0, None, "`return` missing"),
        (1.0, np.nan, "NaN"),
        (1.0, "1.0", "text where a number"),
        (1.0, 10**400, "a number"),
        (object(), print, "where an object of type object"),
        (1 / 3, 0.33, "rounded"),
        (1.0, [1.0, 1.0], "shape (2,) where a single number"),
        (np.ones(2), np.ones((2, 1)), "shape (2, 1)"),
        (VIF, {"a": 2, "b": 1}, "not the expected"),
        (VIF, {"a": 1, "c": 2}, "labels should be a, b"),
        (TABLE, TABLE.rename(columns={"x": "z"}), "columns should be x, name"),
        (TABLE, TABLE[::-1], "not the expected"),
        (TABLE, TABLE.assign(name="p"), "not the expected"),
        (TABLE, pd.concat([TABLE, TABLE]), "shape (4, 2)"),
        (NAMED_ROWS, NAMED_ROWS.set_axis(["a", "z"]), "rows should be labelled"),
        (PAIRS, [("a", "b"), ("a", "b")], "items are not"),
        (PAIRS, [("a", "b"), ("c", "d"), ("e", "f")], "length 3"),
        (["a", "b"], ["b", "a"], "not the expected"),
        (["a", "b"], ["a"], "length 1"),
        (smf.ols("y ~ x", DATA).fit(), smf.ols("y ~ x", DATA), "OLS where a fitted model"),
        (smf.ols("y ~ x", DATA).fit(), smf.ols("y ~ x", DATA * 2).fit(), "not the expected"),
    ],
)
def test_different(expected, actual, message):
    assert message in compare(expected, actual)


X, Y = [1, 2, 3], [4, 9, 5]


def scatter(ax, x=X, y=Y, level=2, label="y"):
    ax.scatter(x, y)
    ax.axhline(level)
    ax.set(xlabel="x", ylabel=label)


def other_calls(ax):
    ax.plot(X[::-1], Y[::-1], "o")
    ax.hlines(2, -5, 5)
    ax.axvline(0)
    ax.set(xlabel="across", ylabel="up")


def heat_map(ax, values=((1, 0.5), (0.5, 1)), low=-1, labels="ab"):
    ax.figure.colorbar(ax.imshow(values, vmin=low, vmax=1))
    ax.set_xticks([0, 1], labels)
    ax.set_yticks([0, 1], labels)


@pytest.mark.parametrize(
    ("expected", "actual", "message"),
    [
        (scatter, other_calls, None),
        (scatter, lambda ax: None, "Nothing was drawn"),
        (scatter, lambda ax: ax.plot(X, Y), "No points"),
        (scatter, lambda ax: scatter(ax, Y, X), "wrong way round"),
        (scatter, lambda ax: scatter(ax, X[:2], Y[:2]), "not in the expected places"),
        (scatter, lambda ax: scatter(ax, [*X, 7], [*Y, 7]), "not in the expected places"),
        (scatter, lambda ax: scatter(ax, level=2.1), "line is missing"),
        (scatter, lambda ax: (ax.scatter(X, Y), ax.hlines(2, 0, 1)), "line is missing"),
        (scatter, lambda ax: scatter(ax, label=" "), "vertical axis has no label"),
        (lambda ax: ax.scatter(np.log(X), Y), lambda ax: ax.semilogx(X, Y, "o"), None),
        (lambda ax: ax.plot(X, Y), lambda ax: ax.plot(X[::-1], Y[::-1]), None),
        (lambda ax: ax.plot(X, Y), lambda ax: ax.plot(X, [4, 8, 5]), "line is missing"),
        (lambda ax: ax.plot(X, X), lambda ax: ax.plot([2, 2], [2, 2]), "line is missing"),
        (heat_map, lambda ax: heat_map(ax, [[1, np.nan], [0.5, 1]]), None),
        (heat_map, lambda ax: heat_map(ax, np.full((2, 2), np.nan)), "values are not"),
        (heat_map, lambda ax: heat_map(ax, np.eye(2)), "values are not"),
        (heat_map, lambda ax: heat_map(ax, low=0), "from -1 to 1"),
        (heat_map, lambda ax: heat_map(ax, labels="01"), "labelled with their names"),
        (heat_map, scatter, "No heat map"),
    ],
)
def test_plots(expected, actual, message):
    drawn = [Outcome.from_json(call(draw, [["axes"]])).value for draw in (expected, actual)]
    found = difference(*drawn, Tolerance())
    assert found is None if message is None else message in found
