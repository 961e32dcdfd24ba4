"""A closed JSON encoding of the values that exercises take and return.

A student's kernel may send anything, so decoding builds only the types named here, up to a fixed
size and depth. Nothing is unpickled or evaluated.
"""

import re
from collections import deque
from collections.abc import Iterator, Mapping, MappingView
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from numbers import Complex, Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from course_utils.lab.drawings import BlankAxes, Drawing
from course_utils.lab.scalars import SCALARS

MAX_ITEMS = 200_000
MAX_DEPTH = 12
TOO_LARGE = "the value is too large or too deeply nested to be an answer"

JSON_SCALARS = {type(None), bool, int, float, str}
NUMBER_TYPES = {"b": "?", "i": "i8", "u": "u8", "f": "f8"}
# Arrays of complex numbers, dates and durations, which are sent as their bytes.
PACKED_TYPE = re.compile(r"[<>](c8|c16|[mM]8\[[a-zA-Z]+\])")
RICH_COLUMNS = (
    pd.Categorical,
    pd.arrays.DatetimeArray,
    pd.arrays.TimedeltaArray,
    pd.arrays.PeriodArray,
    pd.arrays.IntervalArray,
)

Json = Any


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted statsmodels model, reduced to its coefficients."""

    coefficients: Any


@dataclass(frozen=True, eq=False)
class Methods:
    """As a call's last input: the methods to call on its result, in order, with their inputs."""

    inputs: dict[str, tuple[Any, ...]]


@dataclass(frozen=True)
class Opaque:
    """An object that is not data. It equals nothing, and its type is named only in messages."""

    type_name: str


def encode(value: object) -> Json:
    """`value` as plain JSON: a scalar, or a list that starts with the name of a type."""
    return _Encoder().encode(value, 0)


class _Encoder:
    """Counts what it has encoded, so that a value without end is refused."""

    remaining = MAX_ITEMS

    def spend(self, count: int, depth: int) -> None:
        self.remaining -= count
        if self.remaining < 0 or depth > MAX_DEPTH:
            raise ValueError(TOO_LARGE)

    def encode(self, value: Any, depth: int) -> Json:
        self.spend(1, depth)
        if type(value) in JSON_SCALARS:
            return value

        def each(items: Any) -> list[Json]:
            taken = list(islice(items, self.remaining + 1))
            if len(taken) > self.remaining:
                raise ValueError(TOO_LARGE)
            return [self.encode(item, depth + 1) for item in taken]

        match value := _plain(value):
            case None | bool() | int() | float() | str():
                return value
            case np.ndarray() if value.dtype.kind in NUMBER_TYPES:
                self.spend(value.size, depth)
                numbers = np.asarray(value).ravel().tolist()
                return ["array", value.dtype.kind, list(value.shape), numbers]
            case np.ndarray() if value.dtype.kind in "cmM":
                self.spend(value.size, depth)
                return ["packed", value.dtype.str, list(value.shape), value.tobytes().hex()]
            case np.ndarray():
                return ["array", "O", list(value.shape), each(value.flat)]
            case pd.Series():
                return ["series", *each([value.name, _rows(value.index), _column(value)])]
            case pd.DataFrame():
                columns = [_column(column) for _, column in value.items()]
                names = value.columns if _names_groups(value.columns) else list(value.columns)
                return ["frame", *each([names, _rows(value.index), *columns])]
            case pd.Categorical():
                return ["categorical", *each([value.codes, value.categories, value.ordered])]
            case pd.Interval():
                return ["interval", *each([value.left, value.right, value.closed])]
            case pd.MultiIndex():
                levels = map(value.get_level_values, range(value.nlevels))
                return ["levels", *each([list(value.names), *map(_column, levels)])]
            case pd.Index() if isinstance(value.array, RICH_COLUMNS) or _names_groups(value):
                return ["index", *each([value.name, _column(value)])]
            case ExtensionArray() if isinstance(value, RICH_COLUMNS):
                return ["column", *each(value)]
            case ExtensionArray():
                return self.encode(np.asarray(value), depth + 1)
            case Mapping():
                return ["dict", *each(value.items())]
            case tuple():
                return ["tuple", *each(value)]
            case set() | frozenset():
                return ["set", *sorted(each(value), key=repr)]
            case list() | range() | deque() | Iterator() | MappingView() | pd.Index():
                return ["list", *each(value)]
            case BlankAxes():
                return ["axes"]
            case Drawing():
                return ["drawing", *each(vars(value).values())]
            case Fit():
                return ["fit", *each([value.coefficients])]
            case Methods():
                return ["methods", *each([value.inputs])]
            case Opaque():
                return ["opaque", value.type_name]
        for name, scalar in SCALARS.items():
            if isinstance(value, scalar.kind):
                return [name, scalar.write(value)]
        return ["opaque", type(value).__name__]


def _plain(value: Any) -> Any:
    """One type for the several in which libraries hold the same thing."""
    match value:
        case None | bool() | str() | Fraction():
            return value
        case np.datetime64():
            return pd.Timestamp(value)
        case np.timedelta64():
            return pd.Timedelta(value)
        case np.bool_():
            return bool(value)
        case Integral():
            return int(value)
        case Real():
            return float(value)
        case Complex():
            return complex(value)
        case bytearray():
            return bytes(value)
        case np.ndarray() if value.ndim == 0:
            return _plain(np.asarray(value)[()])
    if value is pd.NA:
        return float("nan")
    if type(value).__module__.startswith("statsmodels") and hasattr(value, "params"):
        return Fit(value.params)
    return value


def _column(values: pd.Series | pd.Index) -> Any:
    """A NumPy array, unless that would lose a time zone, a frequency or the like."""
    is_rich = isinstance(values.array, RICH_COLUMNS) and not isinstance(values.dtype, np.dtype)
    return values.array if is_rich else values.to_numpy()


def _rows(index: pd.Index) -> Any:
    return index if isinstance(index, pd.MultiIndex) or _names_groups(index) else _column(index)


def _names_groups(index: pd.Index) -> bool:
    """`groupby` names its index, which tells its whole numbers from row numbers."""
    return index.name is not None and index.dtype.kind in "iu"


def opaque_types(data: Json) -> Iterator[str]:
    """The type of each object in an encoded value, at any depth, that is not data."""
    match data:
        case ["opaque", str(type_name)]:
            yield type_name
        case ["array", _, _, items] | [str(), *items]:
            for item in items:
                yield from opaque_types(item)


def decode(data: Json) -> Any:
    """The value that `encode` described. Anything else raises ValueError."""
    try:
        return _decode(data, 0)
    except Exception as error:
        # pandas has many ways to refuse parts that do not fit together.
        raise ValueError(f"not an encoded value: {error}") from error


def _decode(data: Json, depth: int) -> Any:
    if depth > MAX_DEPTH or (isinstance(data, list) and len(data) > MAX_ITEMS):
        raise ValueError(TOO_LARGE)

    def each(items: list[Json]) -> list[Any]:
        return [item if type(item) in JSON_SCALARS else _decode(item, depth + 1) for item in items]

    match data:
        case None | bool() | int() | float() | str():
            return data
        case [str(name), str(text)] if name in SCALARS:
            return SCALARS[name].read(*text.split())
        case ["array", "O", list(shape), list(items)]:
            return _shaped(np.fromiter(each(items), dtype=object), shape)
        case ["array", str(kind), list(shape), list(items)]:
            return _shaped(np.fromiter(items, dtype=NUMBER_TYPES[kind]), shape)
        case ["packed", str(dtype), list(shape), str(digits)] if PACKED_TYPE.fullmatch(dtype):
            return _shaped(np.frombuffer(bytearray.fromhex(digits), dtype), shape)
        case ["series", *parts]:
            name, index, values = each(parts)
            return pd.Series(values, index=index, name=name)
        case ["frame", *parts]:
            names, index, *columns = each(parts)
            if any(len(column) != len(index) for column in columns):
                raise ValueError("a column has the wrong length")
            table = pd.DataFrame(dict(enumerate(columns)), index=index)
            table.columns = names
            return table
        case ["categorical", *parts]:
            codes, categories, ordered = each(parts)
            return pd.Categorical.from_codes(codes, categories, ordered)
        case ["interval", *parts]:
            return pd.Interval(*each(parts))
        case ["levels", *parts]:
            names, *levels = each(parts)
            return pd.MultiIndex.from_arrays(levels, names=names)
        case ["index", *parts]:
            name, values = each(parts)
            return pd.Index(values, name=name)
        case ["column", *items]:
            return pd.array(each(items))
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
        case ["methods", inputs]:
            return Methods(_decode(inputs, depth + 1))
        case ["opaque", str(type_name)]:
            return Opaque(type_name[:80])
    raise ValueError("it has no known form")


def _shaped(items: np.ndarray, shape: list[int]) -> np.ndarray:
    # An empty array can claim any number of rows, and walking them would cost real memory.
    if max(len(items), *shape) > MAX_ITEMS:
        raise ValueError(TOO_LARGE)
    return items.reshape(shape)
