"""Whether an answer matches the expected value and, if not, how it differs.

The expected value sets the terms. Lists, arrays and Series are interchangeable; a set may come in
any order; labels must match if the answer has any; row numbers are ignored.
"""

from dataclasses import dataclass
from datetime import date, timedelta
from numbers import Number
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from course_utils.lab.compare_drawings import drawings_difference
from course_utils.lab.drawings import Drawing
from course_utils.lab.labels import all_labels, are_numbers, listed, positions
from course_utils.lab.values import Fit, Opaque

Labelled: TypeAlias = dict[Any, Any] | pd.Series

SEQUENCES = (list, tuple, np.ndarray, pd.Series, pd.Index, pd.api.extensions.ExtensionArray)
# Python rounds times to this and pandas cuts them short, so their averages differ by as much.
TICK = pd.Timedelta(microseconds=1)
# An answer can be any mixture of types, and these are how the wrong ones defeat a comparison.
MISFITS = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError)
KINDS: dict[str, Any] = {
    "None": type(None),
    "text": str,
    "a date": date | np.datetime64,
    "a length of time": timedelta | np.timedelta64,
    "a number": Number,
    "an interval": pd.Interval,
    "an array": np.ndarray,
    "a collection": frozenset,
    "a fitted model": Fit,
}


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
        case Opaque(type_name):
            return f"These checks cannot compare an object of type {type_name}. Ask for new ones."
        case [Drawing(), *_]:
            return drawings_difference(expected, actual, tolerance.relative)
        case pd.DataFrame():
            return _table_difference(expected, actual, tolerance)
        case dict() | pd.Series() if isinstance(actual, dict | pd.Series):
            return _labelled_difference(expected, actual, tolerance)
        case dict() if isinstance(actual, SEQUENCES):
            return difference(list(expected.values()), actual, tolerance)
        case frozenset() if isinstance(actual, (frozenset, *SEQUENCES)):
            return _set_difference(expected, list(actual), tolerance)
    if (wanted := _numbers(expected)) is not None and (given := _numbers(actual)) is not None:
        return _number_difference(wanted, given, tolerance)
    if isinstance(expected, SEQUENCES) and isinstance(actual, SEQUENCES):
        if len(expected) != len(actual):
            return f"The result has length {len(actual)}, and should have {len(expected)}."
        return _first_difference(zip(expected, actual, strict=True), tolerance)
    if _is_missing(expected) and _is_missing(actual):
        return None
    if _kind(expected) != _kind(actual):
        return f"It returned {_kind(actual)} where {_kind(expected)} was expected."
    return None if _same(expected, actual, tolerance) else "The value is not the expected one."


def _is_missing(value: Any) -> bool:
    """Whether it is NaN or NaT, either of which pandas may put in a gap."""
    return value is not None and pd.api.types.is_scalar(value) and bool(pd.isna(value))


def _same(expected: Any, actual: Any, tolerance: Tolerance) -> bool:
    """Whether two single values of one kind are equal."""
    if _is_missing(expected) or _is_missing(actual):
        return False
    match expected:
        case date() | np.datetime64():
            wanted, given = pd.Timestamp(expected), pd.Timestamp(actual)
            return wanted.utcoffset() == given.utcoffset() and abs(wanted - given) <= TICK
        case timedelta() | np.timedelta64():
            return abs(pd.Timedelta(expected) - pd.Timedelta(actual)) <= TICK
        case pd.Interval():
            ends = [(expected.left, actual.left), (expected.right, actual.right)]
            return expected.closed == actual.closed and not _first_difference(ends, tolerance)
    return bool(expected == actual)


def _first_difference(pairs: Any, tolerance: Tolerance) -> str | None:
    return next(filter(None, (difference(a, b, tolerance) for a, b in pairs)), None)


def _numbers(value: Any) -> np.ndarray | None:
    """`value` as an array, if it is a number or a regular block of them with no labels inside."""
    if isinstance(value, list | tuple) and all_labels(value):
        return None
    try:
        array = np.asarray(value)
        if array.dtype == object and all(isinstance(item, Number) for item in array.flat):
            is_complex = any(isinstance(item, complex) for item in array.flat)
            return array.astype(complex if is_complex else float)
    except (ValueError, OverflowError):
        return None
    return array.astype(np.result_type(array, float)) if array.dtype.kind in "biufc" else None


def _number_difference(
    expected: np.ndarray, actual: np.ndarray, tolerance: Tolerance
) -> str | None:
    if expected.shape != actual.shape:
        return f"It returned {_shape(actual)} where {_shape(expected)} was expected."
    if tolerance.allows(expected, actual):
        return None
    if np.isnan(actual).sum() > np.isnan(expected).sum():
        return (
            "The result holds NaN (not a number). Look for 0 / 0, a log of a negative, or row "
            "labels that do not line up."
        )
    roundings = (expected.round(places) for places in range(1, 7))
    if actual.any() and any(np.array_equal(actual, rounded) for rounded in roundings):
        return "The result is rounded. Return every digit, and round only when you print."
    if expected.ndim == 0:
        return "The value is not the expected one."
    return "The values are not the expected ones."


def _labelled_difference(expected: Labelled, actual: Labelled, tolerance: Tolerance) -> str | None:
    labels = list(expected.keys())
    order = positions(labels, list(actual.keys()), _numbers_are_keys(expected, actual))
    if order is None:
        if listed(labels) == listed(actual.keys()):
            return f"The labels read right, but should be of type {type(labels[0]).__name__}."
        return f"The labels should be {listed(labels)}."
    given = _values(actual)
    return difference(_values(expected), [given[position] for position in order], tolerance)


def _values(labelled: Labelled) -> list[Any]:
    return [value for _, value in labelled.items()]


def _numbers_are_keys(expected: Labelled, actual: Labelled) -> bool:
    """Whole numbers are keys in a dict, and in an indexed Series that stands for one."""
    if isinstance(actual, dict):
        return True
    if isinstance(expected, dict):
        return are_numbers(expected) and _is_labelled(actual.index)
    return _are_groups(expected.index, actual.index)


def _are_groups(expected: pd.Index, actual: pd.Index) -> bool:
    """Whole numbers under a name, as `groupby` and `crosstab` give, are labels like any other."""
    return expected.name is not None and are_numbers(expected) and _is_labelled(actual)


def _is_labelled(axis: pd.Index) -> bool:
    return axis.name is not None or list(axis) != list(range(len(axis)))


def _table_difference(expected: pd.DataFrame, actual: Any, tolerance: Tolerance) -> str | None:
    if not isinstance(actual, pd.DataFrame):
        return difference(expected.to_numpy(), actual, tolerance)
    rows, columns = (
        positions(list(wanted), list(given), _are_groups(wanted, given))
        for wanted, given in zip(expected.axes, actual.axes, strict=True)
    )
    if columns is None:
        return f"The columns should be {listed(expected.columns)}."
    if rows is None:
        return f"The rows should be labelled {listed(expected.index)}."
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
    if isinstance(value, Opaque):
        return f"an object of type {value.type_name}"
    named = (name for name, kinds in KINDS.items() if isinstance(value, kinds))
    return next(named, f"a {type(value).__name__}")
