"""A value as a student sees it on a card."""

from typing import Any

import numpy as np
import pandas as pd

from course_utils.lab.values import Fit, Opaque

MOST_CHARACTERS = 1200


def show(value: Any) -> str:
    match value:
        case float():
            text = f"{value:.8g}"
        case np.ndarray():
            numbers: Any = {"float_kind": "{:.6g}".format}
            text = np.array2string(value, 72, separator=", ", threshold=24, formatter=numbers)
        case pd.DataFrame():
            text = value.to_string(max_rows=8, max_cols=8, float_format="{:.6g}".format)
        case pd.Series():
            text = value.to_string(max_rows=8, float_format="{:.6g}".format)
        case Fit(coefficients):
            text = f"a fitted model with coefficients\n{show(coefficients)}"
        case Opaque(type_name):
            text = f"an object of type {type_name}"
        case list() | tuple() | frozenset():
            parts = [show(part) for part in list(value)[:25]]
            parts = sorted(parts) if isinstance(value, frozenset) else parts
            text = "\nand\n".join(parts) if "\n" in "".join(parts) else f"[{', '.join(parts)}]"
        case _:
            text = repr(value)
    return text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS] + " ..."
