"""Turning lists, arrays and pandas objects into checked arrays, and putting labels back."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


def numbers(values: ArrayLike, name: str) -> Array:
    """`values` as floats. Empty input, text, and missing or infinite values are errors."""
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must hold only numbers, with none missing") from None
    if array.size == 0:
        raise ValueError(f"{name} is empty")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} has missing or infinite values; drop or fill them first")
    return array


def vector(values: ArrayLike, name: str) -> Array:
    """`values` as a one-dimensional array."""
    array = numbers(values, name)
    if array.ndim != 1:
        raise ValueError(f"{name} must be one-dimensional, but has shape {array.shape}")
    return array


def matrix(values: ArrayLike, name: str) -> Array:
    """`values` with a row for each observation. A vector becomes one column."""
    array = numbers(values, name)
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} must be a table, but has shape {array.shape}")
    return array.reshape(len(array), -1)


def categories(values: Any, name: str) -> pd.Series:
    """`values` as labels of groups. A missing one is an error."""
    labels = pd.Series(values, dtype=object)
    if labels.isna().any():
        raise ValueError(f"{name} has missing values; drop or fill them first")
    return labels


def same_rows(**arguments: Any) -> None:
    """Refuse arguments of different lengths, or pandas objects whose rows do not line up."""
    lengths = {name: len(values) for name, values in arguments.items()}
    if len(set(lengths.values())) > 1:
        sizes = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise ValueError(f"lengths differ: {sizes}")
    indexes = [a.index for a in arguments.values() if isinstance(a, pd.Series | pd.DataFrame)]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise ValueError(f"{' and '.join(arguments)} have different row labels; align them first")


def vectors(**arguments: ArrayLike) -> list[Array]:
    """Each argument as a vector, all describing the same rows."""
    arrays = [vector(values, name) for name, values in arguments.items()]
    same_rows(**arguments)
    return arrays


def like(original: ArrayLike, values: Array) -> Any:
    """`values` with the row labels of `original`, and its column labels if the shapes agree."""
    if not isinstance(original, pd.Series | pd.DataFrame):
        return values
    if values.ndim == 1:
        return pd.Series(values, index=original.index)
    columns = original.columns if values.shape == original.shape else None
    return pd.DataFrame(values, index=original.index, columns=columns)


def column_names(X: ArrayLike) -> list[str] | None:
    """The names of a pandas object's columns, or None for an unlabelled one."""
    if isinstance(X, pd.Series | pd.DataFrame):
        return [str(name) for name in pd.DataFrame(X).columns]
    return None


def same_columns(**tables: ArrayLike) -> None:
    """Refuse tables of different widths, or whose columns are named differently."""
    widths = {matrix(table, name).shape[1] for name, table in tables.items()}
    headings = {tuple(names) for names in map(column_names, tables.values()) if names}
    if len(widths) > 1 or len(headings) > 1:
        raise ValueError(f"{' and '.join(tables)} must have the same columns")


def named_coefficients(X: ArrayLike, coefficients: Array) -> Any:
    """An intercept and slopes, labelled by the columns of X if those have names."""
    if (names := column_names(X)) is None:
        return coefficients
    return pd.Series(coefficients, index=["Intercept", *names])
