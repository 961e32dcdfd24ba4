from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction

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
DAYS = pd.date_range("2024-01-01", periods=2)
NOON = pd.Timestamp("2024-01-01 12:00", tz="Europe/Paris")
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
        (["a", "b"], pd.Categorical(["a", "b"], categories=["b", "a", "c"])),
        (VIF.to_dict(), pd.Series([1, 2], index=[7, 3])),
        ((VIF, VIF), [VIF[::-1], VIF]),
        ({2: 5.0, 1: 6.0}, {np.int64(1): 6, 2.0: 5}),
        ({2: 5.0, 1: 6.0}, pd.Series({1: 6, 2: 5})),
        ({"a": TABLE, "b": [1, 2]}, {"b": (1, 2), "a": TABLE}),
        (pd.Series([1, 2, 3], index=list("aab")), pd.Series([3, 1, 2], index=list("baa"))),
        (pd.Series({0.3: 1}), {0.1 + 0.2: 1}),
        (date(2024, 1, 1), np.datetime64("2024-01-01")),
        (DAYS, [date(2024, 1, 1), datetime(2024, 1, 2)]),
        (pd.Series([1, 2], index=DAYS), {date(2024, 1, 2): 2, date(2024, 1, 1): 1}),
        (pd.Series([DAYS[0], pd.NaT]), [DAYS[0], np.nan]),
        (timedelta(seconds=2) / 3, pd.Timedelta(seconds=2) / 3),
        (Fraction(1, 3), 1 / 3),
        (0.1, Decimal("0.1")),
        (np.array([1j, 2]), [1j + 1e-9, 2]),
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
        (1.0, 10**400, "not the expected one"),
        (1.0, print, "an object of type builtin_function_or_method where a number"),
        (object(), object(), "cannot compare an object of type object"),
        ((VIF, VIF), (VIF, VIF.set_axis(["a", "c"])), "labels should be a, b"),
        ({1: 5.0, 2: 6.0}, {0: 5.0, 1: 6.0}, "labels should be 1, 2"),
        ({1: 5.0, 2: 6.0}, pd.Series([5, 6], index=[2, 1]), "not the expected"),
        (date(2024, 1, 1), "2024-01-01", "text where a date"),
        (date(2024, 1, 1), datetime(2024, 1, 1, 9), "not the expected"),
        (timedelta(seconds=5), 5, "a number where a length of time"),
        (5, np.timedelta64(5, "s"), "a length of time where a number"),
        (NOON, NOON.tz_localize(None), "not the expected"),
        (NOON, NOON.tz_convert("Asia/Tokyo"), "not the expected"),
        (NOON, pd.NaT, "not the expected"),
        (1.0, 1 + 1j, "not the expected"),
        (b"a", "a", "text where"),
        (pd.Period("2024-01", "M"), pd.Period("2024-01-01", "D"), "not the expected"),
        (pd.Interval(0, 1), pd.Interval(0, 1, "left"), "not the expected"),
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


KINDS = {
    "date": lambda n: date(2024, 1, n),
    "datetime": lambda n: datetime(2024, 1, 1, 0, 0, n),
    "time": lambda n: time(9, n),
    "timestamp": lambda n: NOON + pd.Timedelta(seconds=n),
    "datetime64": lambda n: np.datetime64(n, "D"),
    "timedelta": lambda n: timedelta(days=400, seconds=n),
    "timedelta64": lambda n: np.timedelta64(n, "h"),
    "period": lambda n: pd.Period("2024-01", "M") + n,
    "interval": lambda n: pd.Interval(0.5, n),
    "decimal": lambda n: Decimal(n) / 8,
    "fraction": lambda n: Fraction(n, 7),
    "complex": lambda n: complex(1, n),
    "bytes": lambda n: bytes([n]),
    "pair": lambda n: ("a", n),
}
HOLDERS = {
    "last": lambda a, b: b,
    "nested": lambda a, b: {"found": [(1.0, a), (2.0, b)]},
    "set": lambda a, b: {a, b},
    "keys": lambda a, b: {a: 1.0, b: 2.0},
    "array": lambda a, b: np.array([a, b]),
    "series": lambda a, b: pd.Series([a, b]),
    "categories": lambda a, b: pd.Series([a, b], dtype="category"),
    "index": lambda a, b: pd.Series([1.0, 2], index=pd.Index([a, b])),
    "table": lambda a, b: pd.DataFrame({"x": [1.0, 2], "found": [a, b]}),
    "rows": lambda a, b: pd.DataFrame({"x": [1.0, 2]}, index=pd.Index([a, b])),
    "columns": lambda a, b: pd.DataFrame([[1.0, 2]], columns=pd.Index([a, b])),
}


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_data_is_compared_by_value_wherever_it_is(kind, holder):
    make, hold = KINDS[kind], HOLDERS[holder]
    expected = hold(make(1), make(2))
    assert compare(expected, hold(make(1), make(2))) is None
    assert compare(expected, hold(make(1), make(3))) is not None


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
        (lambda ax: ax.semilogx(X, Y), lambda ax: ax.plot(np.log(X), Y), "logarithmic scale"),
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
