"""A closed JSON encoding of the values that exercises take and return.

A student's kernel may send anything, so decoding builds only the types named here, up to a fixed
size and depth. Nothing is unpickled or evaluated.
"""

from collections.abc import Iterator, Mapping, MappingView
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from course_utils.lab.drawings import BlankAxes, Drawing

MAX_ITEMS = 200_000
MAX_DEPTH = 12
TOO_LARGE = "the value is too large or too deeply nested to be an answer"

Json = Any


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted statsmodels model, reduced to its coefficients."""

    coefficients: Any


@dataclass(frozen=True)
class Opaque:
    """An object that is not data. Only the name of its type survives."""

    type_name: str


def encode(value: object) -> Json:
    """`value` as plain JSON: a scalar, or a list that starts with the name of a type."""
    remaining = MAX_ITEMS

    def spend(count: int, depth: int) -> None:
        nonlocal remaining
        remaining -= count
        if remaining < 0 or depth > MAX_DEPTH:
            raise ValueError(TOO_LARGE)

    def walk(value: Any, depth: int) -> Json:
        spend(1, depth)

        def each(items: Any) -> list[Json]:
            taken = list(islice(items, remaining + 1))
            if len(taken) > remaining:
                raise ValueError(TOO_LARGE)
            return [walk(item, depth + 1) for item in taken]

        match value:
            case None | bool() | str():
                return value
            case np.bool_():
                return bool(value)
            case Integral():
                return int(value)
            case Real() | Decimal():
                return float(value)
            case np.ndarray() if value.ndim == 0:
                return walk(value.item(), depth + 1)
            case np.ndarray() if value.dtype.kind in "biuf":
                spend(value.size, depth)
                numbers = np.asarray(value).ravel().tolist()
                return ["array", value.dtype.kind, list(value.shape), numbers]
            case np.ndarray():
                return ["array", "O", list(value.shape), each(value.flat)]
            case pd.Series():
                return ["series", *each([value.name, value.index.to_numpy(), value.to_numpy()])]
            case pd.DataFrame():
                columns = [column.to_numpy() for _, column in value.items()]
                return ["frame", *each([list(value.columns), value.index.to_numpy(), *columns])]
            case Mapping():
                return ["dict", *each(value.items())]
            case tuple():
                return ["tuple", *each(value)]
            case set() | frozenset():
                return ["set", *sorted(each(value), key=repr)]
            case list() | range() | Iterator() | MappingView() | pd.Index():
                return ["list", *each(value)]
            case pd.api.extensions.ExtensionArray():
                return walk(np.asarray(value), depth + 1)
            case BlankAxes():
                return ["axes"]
            case Drawing():
                return ["drawing", *each(vars(value).values())]
        if value is pd.NA:
            return float("nan")
        if type(value).__module__.startswith("statsmodels") and hasattr(value, "params"):
            return ["fit", *each([value.params])]
        return ["opaque", type(value).__name__]

    return walk(value, 0)


def decode(data: Json) -> Any:
    """The value that `encode` described. Anything else raises ValueError."""
    try:
        return _decode(data, 0)
    except (TypeError, LookupError, OverflowError, AttributeError) as error:
        raise ValueError(f"not an encoded value: {error}") from error


def _decode(data: Json, depth: int) -> Any:
    if depth > MAX_DEPTH or (isinstance(data, list) and len(data) > MAX_ITEMS):
        raise ValueError(TOO_LARGE)

    def each(items: list[Json]) -> list[Any]:
        return [_decode(item, depth + 1) for item in items]

    match data:
        case None | bool() | int() | float() | str():
            return data
        case ["array", "O", list(shape), list(items)]:
            return _shaped(np.fromiter(each(items), dtype=object), shape)
        case ["array", "b" | "i" | "u" | "f" as kind, list(shape), list(items)]:
            dtype = {"b": "?", "i": "i8", "u": "u8", "f": "f8"}[kind]
            return _shaped(np.fromiter(items, dtype=dtype), shape)
        case ["series", *parts]:
            name, index, values = each(parts)
            return pd.Series(values, index=index, name=name)
        case ["frame", *parts]:
            names, index, *columns = each(parts)
            if any(len(column) != len(index) for column in columns):
                raise ValueError("a column has the wrong length")
            return pd.DataFrame(dict(enumerate(columns)), index=index).set_axis(names, axis=1)
        case ["dict", *items]:
            return dict(each(items))
        case ["tuple", *items]:
            return tuple(each(items))
        case ["set", *items]:
            return frozenset(each(items))
        case ["list", *items]:
            return each(items)
        case ["axes"]:
            return BlankAxes()
        case ["drawing", *parts]:
            return Drawing(*each(parts))
        case ["fit", coefficients]:
            return Fit(_decode(coefficients, depth + 1))
        case ["opaque", str(type_name)]:
            return Opaque(type_name[:80])
    raise ValueError("not an encoded value")


def _shaped(items: np.ndarray, shape: list[int]) -> np.ndarray:
    # An empty array can claim any number of rows, and walking them would cost real memory.
    if max(len(items), *shape) > MAX_ITEMS:
        raise ValueError(TOO_LARGE)
    return items.reshape(shape)
