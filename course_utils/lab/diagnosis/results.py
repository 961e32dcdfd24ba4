"""What wrong results show of their cause. A relation counts only if it holds on every input."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from course_utils.lab.compare import MISFITS, Tolerance, difference
from course_utils.lab.labels import are_numbers, listed, positions
from course_utils.lab.values import Fit, Opaque

# Each takes the expected array, the student's and n, and gives two things that then agree.
Relation = Callable[[Any, Any, Any], tuple[Any, Any]]

RELATIONS: dict[str, Relation] = {
    "has the wrong sign. Is a subtraction the wrong way round?": lambda e, a, n: (-e, a),
    "is the square of the right value. Is a root missing?": lambda e, a, n: (e**2, a),
    "is the square root of the right value.": lambda e, a, n: (np.sqrt(e), a),
    "has lost its signs.": lambda e, a, n: (abs(e), a),
    "keeps its signs, where only the size counts.": lambda e, a, n: (e, abs(a)),
    "is upside down: one over the right value.": lambda e, a, n: (1 / e, a),
    "is the complement: it and the right value add up to 1.": lambda e, a, n: (1 - e, a),
    "is the log of the right value.": lambda e, a, n: (np.log(e), a),
    "is not on the log scale.": lambda e, a, n: (np.exp(e), a),
    "is 100 times too large: a percentage, not a share.": lambda e, a, n: (100 * e, a),
    "is 100 times too small: a share, not a percentage.": lambda e, a, n: (e / 100, a),
    "is twice the right value.": lambda e, a, n: (2 * e, a),
    "is half the right value.": lambda e, a, n: (e / 2, a),
    "uses logs to base 10, not natural ones.": lambda e, a, n: (e / np.log(10), a),
    "uses logs to base 2, not natural ones.": lambda e, a, n: (e / np.log(2), a),
    "is n times too large. Is it a total, where a mean is needed?": lambda e, a, n: (e * n, a),
    "is n times too small. Is it a mean, where a total is needed?": lambda e, a, n: (e / n, a),
    "is √n times too large. Check what you divide by.": lambda e, a, n: (e * n**0.5, a),
    "is √n times too small. Check what you divide by.": lambda e, a, n: (e / n**0.5, a),
    "divides by n − 1 where n is needed.": lambda e, a, n: (e * n / (n - 1), a),
    "divides by n where n − 1 is needed.": lambda e, a, n: (e * (n - 1) / n, a),
    "divides by n − 1 under a root, not by n.": lambda e, a, n: (e * (n / (n - 1)) ** 0.5, a),
    "divides by n under a root, not by n − 1.": lambda e, a, n: (e * ((n - 1) / n) ** 0.5, a),
    "is cut off at zero, though it may be negative.": lambda e, a, n: (np.maximum(e, 0), a),
    "has lost its fractions. Is it stored as integers?": lambda e, a, n: (np.trunc(e), a),
    "has its rows and columns the wrong way round.": lambda e, a, n: (e.T, a),
    "has the right numbers in the wrong shape.": lambda e, a, n: (e.ravel(), a.ravel()),
    "has the right values in reverse order.": lambda e, a, n: (e[::-1], a),
    "has the right values, in the wrong order or shape.": lambda e, a, n: (
        np.sort(e, None),
        np.sort(a, None),
    ),
    "holds the separate terms, which are not yet added up.": lambda e, a, n: (e, a.sum()),
    "holds the separate terms, which are not yet averaged.": lambda e, a, n: (e, a.mean()),
    "is the total of the values that should be returned.": lambda e, a, n: (e.sum(), a),
    "is a whole matrix, where only its diagonal is needed.": lambda e, a, n: (e, a.diagonal()),
    "is only the first of the values that are needed.": lambda e, a, n: (e[0], a.squeeze()),
    "is only the last of the values that are needed.": lambda e, a, n: (e[-1], a.squeeze()),
    "lacks its first entry.": lambda e, a, n: (e[1:], a),
    "lacks its last entry.": lambda e, a, n: (e[:-1], a),
    "has an extra entry at the start.": lambda e, a, n: (e, a[1:]),
    "holds the right number among others. Pick out that one.": lambda e, a, n: (
        e,
        a.flat[abs(a - e.item()).argmin()] if a.ndim else np.inf,
    ),
    **{
        f"is rounded to the nearest {10**-places:g}. Round only when you print.": (
            lambda e, a, n, places=places: (e.round(places), a)
        )
        for places in range(6)
    },
}


def from_values(
    expected: list[Any],
    actual: list[Any],
    sizes: list[Any] | None = None,
    subject: str = "The result",
) -> str | None:
    """A sentence on how all the `actual` values went wrong, if one fits. `sizes` gives each n."""
    with contextlib.suppress(*MISFITS), np.errstate(all="ignore"):
        each_n = sizes or [np.nan] * len(expected)
        return _explain(subject, expected, actual, each_n) or _by_parts(expected, actual, each_n)
    return None


def _explain(subject: str, expected: list[Any], actual: list[Any], sizes: list[Any]) -> str | None:
    wrong = [(e, a) for e, a in zip(expected, actual, strict=True) if not _agree(e, a)]
    if not wrong:
        return None
    for describe in (_wrong_type, _wrong_labels, _wrong_items):
        if all(found := [describe(*pair) for pair in wrong]):
            return f"{subject} {found[0]}"
    if relation := next(_relations(expected, actual, sizes), None):
        return f"{subject} {relation}"
    return None


def _agree(expected: Any, actual: Any) -> bool:
    return difference(expected, actual, Tolerance()) is None


def _wrong_type(expected: Any, actual: Any) -> str | None:
    match actual:
        case None:
            return "is None. Does every path through the function end in a `return`?"
        case Opaque("method" | "builtin_function_or_method" | "function"):
            return "is a method that was never called, or was taken for a column of that name."
        case Opaque("OLS" | "WLS" | "GLM"):
            return "is a model that has been set up, but not fitted."
        case Opaque(type_name):
            return f"is an object of type `{type_name}`, which is not what the docstring asks for."
        case pd.Series() if len(actual) and isinstance(actual.iloc[0], Opaque):
            return _wrong_type(expected, actual.iloc[0])
        case np.ndarray() | list() if len(actual) and isinstance(actual[0], Fit):
            return "holds whole fitted models. Take from each just what the docstring asks for."
        case Fit() if not isinstance(expected, Fit):
            return "is the whole fitted model. Take from it just what the docstring asks for."
        case str() if not isinstance(expected, str):
            return "is text. Return the value itself, and format it only when you print."
        case pd.DataFrame() if isinstance(expected, frozenset) and expected == set(actual):
            return "is a table, where only the names of its columns are wanted."
        case pd.Series() if actual.dtype == bool and isinstance(expected, pd.DataFrame):
            return "is a True or False for each row, and not the rows themselves."
        case tuple() if not isinstance(expected, tuple):
            if any(_agree(expected, part) for part in actual):
                return "is a tuple of several things, and just one of them is the answer."
    return None


def _wrong_labels(expected: Any, actual: Any) -> str | None:
    if isinstance(expected, Fit) and isinstance(actual, Fit):
        return _wrong_labels(expected.coefficients, actual.coefficients)
    if not all(isinstance(value, dict | pd.Series | pd.DataFrame) for value in (expected, actual)):
        return None
    wanted, given = list(expected.keys()), list(actual.keys())
    if positions(wanted, given) is not None:
        return None
    noun = "columns" if isinstance(expected, pd.DataFrame) else "labels"
    return _missing_and_extra(noun, wanted, given)


def _wrong_items(expected: Any, actual: Any) -> str | None:
    """Which items are chosen is the exercise itself, so only their form shows a cause."""
    if not (isinstance(expected, frozenset) and isinstance(actual, list) and expected and actual):
        return None
    wanted, given = _form(next(iter(expected))), _form(actual[0])
    if wanted != given:
        return f"holds {given} where it should hold {wanted}."
    if len(actual) > len(expected):
        distinct = {frozenset(a) if isinstance(a, tuple | list) else a for a in actual}
        if len(distinct) == len(expected):
            return "lists some items more than once."
    return None


def _form(item: Any) -> str:
    if isinstance(item, tuple | list | frozenset) and item:
        return f"groups of {len(item)} {_form(next(iter(item)))}"
    return "names" if isinstance(item, str) else "numbers"


def _missing_and_extra(noun: str, wanted: list[Any], given: list[Any]) -> str | None:
    missing = [label for label in wanted if label not in given]
    extra = [label for label in given if label not in wanted]
    faults = [f"lacks the {noun} {listed(missing)}"] if missing else []
    faults += [f"should not have the {noun} {listed(extra)}"] if extra else []
    return f"{', and '.join(faults)}." if faults else None


def _relations(expected: list[Any], actual: list[Any], sizes: list[Any]) -> Iterator[str]:
    try:
        wanted, given = ([np.asarray(v, dtype=float) for v in side] for side in (expected, actual))
    except MISFITS:
        return
    # Zeros and ones agree with too much by luck.
    if not any(np.setdiff1d(values[np.isfinite(values)], [0, 1]).size for values in given):
        return
    for message, relation in RELATIONS.items():
        with contextlib.suppress(*MISFITS):
            if all(_close(*relation(*each)) for each in zip(wanted, given, sizes, strict=True)):
                yield message
    if [values.shape for values in wanted] == [values.shape for values in given]:
        e, a = (np.concatenate([values.ravel() for values in side]) for side in (wanted, given))
        if len(set(e)) > 1 and _close(e + np.mean(a - e), a):
            yield "is always off by the same amount. Check the constant that you add or subtract."
        if len(set(e) - {0}) > 1 and _close(e * (factor := (a @ e) / (e @ e)), a):
            cause = "Is a constant rounded?" if abs(factor - 1) < 0.02 else "Check its constants."
            yield f"is always {factor:.4g} times the right value. {cause}"


def _close(expected: Any, actual: Any) -> bool:
    if np.shape(expected) != np.shape(actual) or not np.size(expected):
        return False
    return bool((abs(expected - actual) - 1e-7 * abs(actual) <= 1e-12).all())


def _by_parts(expected: list[Any], actual: list[Any], sizes: list[Any]) -> str | None:
    """For a result with several parts, of which some are wrong in a way that can be named."""
    wanted, given = list(map(_parts, expected)), list(map(_parts, actual))
    for name in wanted[0]:
        if all(name in parts for parts in wanted + given):
            e, a = ([parts[name] for parts in side] for side in (wanted, given))
            if found := _explain(name, e, a, sizes):
                return found
    if all(isinstance(value, dict) for value in actual):
        both = zip(expected, actual, strict=True)
        pairs = [(e[label], value) for e, a in both for label, value in a.items()]
        e, a = map(list, zip(*pairs, strict=True))
        return _explain("Each value", e, a, [np.nan] * len(e))
    return None


def _parts(value: Any) -> dict[str, Any]:
    if isinstance(value, dict | pd.DataFrame) and not are_numbers(value):
        return {f"`{name}`": part for name, part in value.items()}
    if isinstance(value, tuple):
        return {f"Part {number} of the result": part for number, part in enumerate(value, 1)}
    return {}
