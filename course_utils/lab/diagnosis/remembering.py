"""Edited copies of a function mostly fit the same models, so each is fitted only once."""

import pickle
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd


def remembering(notebook: dict[str, Any]) -> dict[str, Any]:
    """The notebook's names, with a memory for its own functions and those of statsmodels."""
    names = dict(notebook)
    for name, value in notebook.items():
        if isinstance(value, ModuleType) and value.__name__.startswith("statsmodels"):
            names[name] = _RememberingModule(value)
        elif isinstance(value, FunctionType) and value.__globals__ is notebook:
            names[name] = _remembered(value)
    return names


class _RememberingModule:
    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._module, name)
        setattr(self, name, _remembered(value) if callable(value) else value)
        return getattr(self, name)


def _remembered(function: Callable[..., Any]) -> Callable[..., Any]:
    results: dict[bytes, Any] = {}

    def call(*arguments: Any, **options: Any) -> Any:
        inputs = pickle.dumps((arguments, options))
        if inputs not in results:
            results[inputs] = result = function(*arguments, **options)
            if type(result).__module__.startswith("statsmodels") and hasattr(result, "fit"):
                result.fit = _remembered(result.fit)
        result = results[inputs]
        is_data = isinstance(result, list | np.ndarray | pd.Series | pd.DataFrame)
        return result.copy() if is_data else result

    return call
