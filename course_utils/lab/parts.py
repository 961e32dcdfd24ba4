"""One part of an answer that is held in a variable: its form, and whether it is right.

Students may type such an answer by hand, so it is read generously. No message here quotes it,
because in grading its kernel may have seen a hidden test.
"""

import contextlib
import math
import re
import string
from dataclasses import dataclass, field
from enum import StrEnum
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from course_utils.lab.compare import MISFITS, Tolerance, difference
from course_utils.lab.values import Json

TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
COLLECTIONS = (list, tuple, frozenset, np.ndarray, pd.Series)
MOST_DIGITS = 9
ROUNDING_ERROR = 1e-9
# A choice by letter takes any letter, so that its form does not show which ones were declared.
LETTERS = list(string.ascii_uppercase)


class Form(StrEnum):
    NUMBER = "a number"
    NUMBERS = "numbers in brackets"
    TRUTH = "True or False"
    TEXT = "text in quotes"
    SET = "a list"
    COLUMN = "a Series or a 1-D array"
    TABLE = "a DataFrame or a 2-D array"


class Malformed(ValueError):
    """An answer that could not be right, whatever the data. The message says what is wanted."""


@dataclass(frozen=True)
class Precision:
    """A number is right within a relative `tolerance`, or rounded to `digits` or more."""

    tolerance: float
    digits: int

    def allows(self, expected: Any, given: float) -> bool:
        """A whole number must be exact. An Interval stands for any number inside it."""
        if isinstance(expected, pd.Interval):
            ends = (expected.left, expected.right)
            return given in expected or any(self.allows(end, given) for end in ends)
        if expected == 0:
            return abs(given) < ROUNDING_ERROR
        if isinstance(expected, int):
            return given == expected
        rounded = (float(f"{expected:.{n}g}") for n in range(self.digits, MOST_DIGITS))
        is_close = math.isclose(given, expected, rel_tol=self.tolerance)
        return is_close or any(math.isclose(given, number) for number in rounded)


@dataclass(frozen=True, kw_only=True)
class _OrRounded(Tolerance):
    """Each number in a table may be rounded too."""

    precision: Precision

    def allows(self, expected: np.ndarray, actual: np.ndarray) -> bool:
        pairs = zip(expected.ravel().tolist(), actual.ravel().tolist(), strict=True)
        rounded = (self.precision.allows(*pair) or all(map(math.isnan, pair)) for pair in pairs)
        return super().allows(expected, actual) or all(rounded)


@dataclass(frozen=True)
class Part:
    """All that `check` may know of an answer that carries points. `size` counts NUMBERS."""

    form: Form
    options: list[str] = field(default_factory=list)
    size: int = 0

    @classmethod
    def from_json(cls, data: Json) -> Self:
        return cls(Form(data["form"]), data["options"], data["size"])

    @classmethod
    def shaped_like(cls, expected: Any, options: list[str]) -> Self:
        match expected:
            case bool():
                return cls(Form.TRUTH)
            case Real() | pd.Interval():
                return cls(Form.NUMBER)
            case str():
                return cls(Form.TEXT, options)
            case frozenset():
                return cls(Form.SET, options)
            case tuple() if all(isinstance(item, Real | pd.Interval) for item in expected):
                return cls(Form.NUMBERS, size=len(expected))
            case pd.DataFrame() | np.ndarray() if expected.ndim > 1:
                return cls(Form.TABLE)
        return cls(Form.COLUMN)

    @property
    def is_numeric(self) -> bool:
        return self.form in (Form.NUMBER, Form.NUMBERS)

    @property
    def wanted(self) -> str:
        quoted = ", ".join(f'"{option}"' for option in self.options)
        if self.options == LETTERS:
            return "a list of letters in quotes" if self.form is Form.SET else "a letter in quotes"
        if self.options:
            return f"a list of any of {quoted}" if self.form is Form.SET else f"one of {quoted}"
        return f"{self.size} {self.form}" if self.size else self.form

    def read(self, given: Any) -> Any:
        """`given` in the one type that this form is compared in. Raises Malformed."""
        with contextlib.suppress(*MISFITS):
            match self.form:
                case Form.NUMBER | Form.NUMBERS:
                    numbers = np.asarray(given, dtype=float).reshape(self.size or 1)
                    if np.isfinite(numbers).all():
                        return tuple(numbers.tolist()) if self.size else numbers.item()
                case Form.TRUTH:
                    return TRUTHS[str(given).strip().casefold()]
                case Form.TEXT:
                    [text] = given if isinstance(given, COLLECTIONS) else [given]
                    if isinstance(text, str):
                        return self.option(text)
                case Form.SET:
                    return frozenset(map(self.option, self._items(given)))
                case Form.COLUMN if isinstance(given, pd.DataFrame):
                    [(_, column)] = given.items()
                    return column
                case Form.COLUMN if isinstance(given, (*COLLECTIONS, dict)):
                    return given
                case Form.TABLE if np.ndim(given) > 1:
                    return given
        raise Malformed(f"should be {self.wanted}")

    def is_right(self, expected: Any, given: Any, precision: Precision) -> bool:
        """`given` has been `read`."""
        with contextlib.suppress(*MISFITS):
            match self.form:
                case Form.NUMBER:
                    return precision.allows(expected, given)
                case Form.NUMBERS:
                    return all(map(precision.allows, expected, given))
                case Form.COLUMN | Form.TABLE:
                    leeway = _OrRounded(precision.tolerance, precision=precision)
                    return difference(expected, given, leeway) is None
            return bool(self.read(expected) == given)
        return False

    def option(self, item: Any) -> Any:
        """An item as it is compared. Raises Malformed if it is not on offer."""
        if self.options and _tidy(item) not in map(_tidy, self.options):
            raise Malformed
        return _tidy(item)

    def _items(self, given: Any) -> list[Any]:
        if isinstance(given, COLLECTIONS):
            return list(given)
        if not isinstance(given, str):
            return [float(given)]
        if given in self.options:
            return [given]
        words = [word for word in re.split(r",|\band\b", given) if word.strip()]
        are_letters = self.options and all(len(option) == 1 for option in self.options)
        return list("".join(words).replace(" ", "")) if are_letters else words


def _tidy(item: Any) -> Any:
    return item.strip().rstrip(".)").casefold() if isinstance(item, str) else item
