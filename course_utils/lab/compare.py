"""Whether an answer matches the expected value and, if not, how it differs.

The expected value sets the terms. Lists, arrays and Series are interchangeable; a set may come in
any order; text labels must match if the answer has any; row numbers are ignored.
"""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from course_utils.lab.compare_drawings import drawings_difference
from course_utils.lab.drawings import Drawing
from course_utils.lab.values import Fit, Opaque

INTERCEPT_NAMES = {"const", "intercept", "Intercept"}
SEQUENCES = (list, tuple, np.ndarray, pd.Series)


@dataclass(frozen=True)
class Tolerance:
    """How far a number may be off: a share of its size, plus a floor for values near zero."""

    relative: float = 1e-6
    floor: float = 1e-12

    def allows(self, expected: np.ndarray, actual: np.ndarray) -> bool:
        largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
        floor = self.floor + 1e-10 * largest
        return bool(np.allclose(actual, expected, self.relative, floor, equal_nan=True))


def difference(expected: Any, actual: Any, tolerance: Tolerance) -> str | None:
    """A sentence on how `actual` differs from `expected`, or None if it is as good."""
    if actual is None and expected is not None:
        return "It returned None. Is the `return` missing?"
    match expected:
        case Fit() if isinstance(actual, Fit):
            return difference(expected.coefficients, actual.coefficients, tolerance)
        case Opaque() if expected == actual:
            return None
        case [Drawing(), *_]:
            return drawings_difference(expected, actual)
        case pd.DataFrame():
            return _table_difference(expected, actual, tolerance)
        case dict():
            return difference(pd.Series(expected), actual, tolerance)
        case pd.Series() if _labelled(expected.index) and isinstance(actual, dict | pd.Series):
            return _labelled_difference(expected, pd.Series(actual), tolerance)
        case frozenset() if isinstance(actual, (frozenset, *SEQUENCES)):
            return _set_difference(expected, list(actual), tolerance)
        case str() | None if isinstance(actual, str | None):
            return None if expected == actual else "The value is not the expected one."
    if (wanted := _numbers(expected)) is not None and (given := _numbers(actual)) is not None:
        return _number_difference(wanted, given, tolerance)
    if isinstance(expected, SEQUENCES) and isinstance(actual, SEQUENCES):
        if len(expected) != len(actual):
            return f"The result has length {len(actual)}, and should have {len(expected)}."
        return _first_difference(zip(expected, actual, strict=True), tolerance)
    return f"It returned {_kind(actual)} where {_kind(expected)} was expected."


def _first_difference(pairs: Any, tolerance: Tolerance) -> str | None:
    return next(filter(None, (difference(a, b, tolerance) for a, b in pairs)), None)


def _numbers(value: Any) -> np.ndarray | None:
    """`value` as an array of floats, if it is a number or a regular block of them."""
    if isinstance(value, list | tuple) and any(isinstance(part, pd.DataFrame) for part in value):
        return None
    try:
        array = np.asarray(value)
        if array.dtype == object and all(isinstance(item, int | float) for item in array.flat):
            return array.astype(float)
    except (ValueError, OverflowError):
        return None
    return array.astype(float) if array.dtype.kind in "biuf" else None


def _number_difference(
    expected: np.ndarray, actual: np.ndarray, tolerance: Tolerance
) -> str | None:
    if expected.shape != actual.shape:
        return f"It returned {_shape(actual)} where {_shape(expected)} was expected."
    if tolerance.allows(expected, actual):
        return None
    if np.isnan(actual).sum() > np.isnan(expected).sum():
        return "The result holds NaN (not a number). Look for 0 / 0 or a log of a negative."
    if actual.any() and any(
        np.array_equal(actual, expected.round(places)) for places in range(1, 7)
    ):
        return "The result is rounded. Return every digit, and round only when you print."
    if expected.ndim == 0:
        return "The value is not the expected one."
    return "The values are not the expected ones."


def _labelled(index: pd.Index) -> bool:
    return len(index) > 0 and all(isinstance(label, str) for label in index)


def _spelling(label: str) -> str:
    """One spelling for the ways in which statsmodels and formulas name the same term."""
    unquoted = re.sub(r"""^Q\((["'])(.*)\1\)$""", r"\2", label)
    return "Intercept" if label in INTERCEPT_NAMES else unquoted.replace(" ", "")


def text_labels(value: Any) -> list[str]:
    """The keys, column names and named rows anywhere in `value`."""
    match value:
        case dict():
            return text_labels(pd.Series(value))
        case pd.Series() | pd.DataFrame():
            return [label for axis in value.axes if _labelled(axis) for label in axis]
        case tuple() | list():
            return [label for part in value for label in text_labels(part)]
    return []


def _order(expected: pd.Index, actual: pd.Index) -> list[int] | None:
    """Where each expected label is in `actual`, or None if the labels differ."""
    if not (_labelled(expected) and _labelled(actual)):
        return list(range(len(actual)))
    wanted, given = ([_spelling(label) for label in index] for index in (expected, actual))
    if wanted == given:
        return list(range(len(actual)))
    return [given.index(label) for label in wanted] if sorted(wanted) == sorted(given) else None


def _labelled_difference(
    expected: pd.Series, actual: pd.Series, tolerance: Tolerance
) -> str | None:
    order = _order(expected.index, actual.index)
    if order is None:
        return f"The labels should be {', '.join(expected.index)}."
    return difference(expected.to_numpy(), actual.to_numpy()[order], tolerance)


def _table_difference(expected: pd.DataFrame, actual: Any, tolerance: Tolerance) -> str | None:
    if not isinstance(actual, pd.DataFrame):
        return difference(expected.to_numpy(), actual, tolerance)
    rows, columns = _order(expected.index, actual.index), _order(expected.columns, actual.columns)
    if columns is None:
        return f"The columns should be {', '.join(expected.columns)}."
    if rows is None:
        return f"The rows should be labelled {', '.join(expected.index)}."
    if expected.shape != actual.shape:
        return f"It returned a table of shape {actual.shape} where {expected.shape} was expected."
    pairs = (
        (expected.iloc[:, i].to_numpy(), actual.iloc[:, j].to_numpy()[rows])
        for i, j in enumerate(columns)
    )
    return _first_difference(pairs, tolerance)


def _set_difference(
    expected: frozenset[Any], actual: list[Any], tolerance: Tolerance
) -> str | None:
    if len(expected) != len(actual):
        return f"The result has length {len(actual)}, and should have {len(expected)}."
    if all(any(difference(a, b, tolerance) is None for b in actual) for a in expected):
        return None
    return "The items are not the expected ones."


def _shape(array: np.ndarray) -> str:
    return "a single number" if array.ndim == 0 else f"an array of shape {array.shape}"


def _kind(value: Any) -> str:
    match value:
        case Opaque(type_name):
            return f"an object of type {type_name}"
        case Fit():
            return "a fitted model"
        case str():
            return "text"
        case int() | float():
            return "a number"
        case np.ndarray():
            return "an array"
        case frozenset():
            return "a collection"
    return "None" if value is None else f"a {type(value).__name__}"
