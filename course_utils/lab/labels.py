"""Matching the keys, column names and row labels of two answers."""

import re
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable
from datetime import date
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import pandas as pd

from course_utils.lab.values import Opaque

INTERCEPT_NAMES = {"const", "intercept", "Intercept"}
MOST_LISTED = 30


def are_numbers(labels: Iterable[Any]) -> bool:
    """Whether these only number the rows or columns, and so say nothing about them."""
    return all(isinstance(label, Integral) and not isinstance(label, bool) for label in labels)


def all_labels(value: Any) -> list[Any]:
    """The keys, column names and row labels anywhere in `value`."""
    match value:
        case dict():
            return [*value, *all_labels(list(value.values()))]
        case pd.Series() | pd.DataFrame():
            return [label for axis in value.axes if not are_numbers(axis) for label in axis]
        case tuple() | list():
            return [label for part in value for label in all_labels(part)]
    return []


def positions(
    expected: list[Any], actual: list[Any], numbers_count: bool = False
) -> list[int] | None:
    """Where each expected label is in `actual`, or None if the labels differ.

    If either side is only numbered, its order is taken as it stands, unless `numbers_count`.
    """
    if not numbers_count and (are_numbers(expected) or are_numbers(actual)):
        return list(range(len(actual)))
    places: dict[Hashable, deque[int]] = defaultdict(deque)
    for position, label in enumerate(actual):
        places[_spelling(label)].append(position)
    order = [places[label].popleft() for label in map(_spelling, expected) if places[label]]
    return order if len(order) == len(expected) == len(actual) else None


def listed(labels: Iterable[Any]) -> str:
    names = list(dict.fromkeys(map(str, labels)))
    return ", ".join(names if len(names) <= MOST_LISTED else [*names[:MOST_LISTED], "and so on"])


def _spelling(label: Any) -> Any:
    """One form for the ways in which statsmodels, formulas and pandas write the same label."""
    match label:
        case str():
            unquoted = re.sub(r"""^Q\((["'])(.*)\1\)$""", r"\2", label)
            return "Intercept" if label in INTERCEPT_NAMES else unquoted.replace(" ", "")
        case tuple():
            return tuple(map(_spelling, label))
        case pd.Interval():
            return (pd.Interval, _spelling(label.left), _spelling(label.right), label.closed)
        case Opaque():
            return object()
        case _ if pd.isna(label):
            return None
        case date():
            return (date, pd.Timestamp(label).isoformat())
        case Real() | Decimal() if not isinstance(label, Integral):
            return float(f"{float(label):.12g}")
    return label
