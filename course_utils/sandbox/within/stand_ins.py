"""The two ends of a call that one kernel makes and another answers.

A stand-in takes the place of a student's wrong function. Its arguments travel as plain data to a
kernel that holds the model answer. Only the result is pickled, and only the student's kernel
unpickles it.
"""

import base64
import contextlib
import inspect
import pickle
import threading
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from course_utils.lab.calls import call
from course_utils.lab.drawings import BlankAxes, redraw
from course_utils.lab.values import Json, decode, encode

# Sends a function's name and encoded inputs to the grader, and returns what `answer` made of them.
Ask = Callable[[str, list[Json]], str]

REFUSED = "a right version of the function that it calls cannot take these arguments ({}: {})"

_one_at_a_time = threading.Lock()


@contextlib.contextmanager
def standing_in(
    namespace: dict[str, Any], name: str, parameters: list[str], ask: Ask
) -> Iterator[None]:
    """Have the grader answer all calls of the function `name`, under any of its names."""
    original = namespace.get(name)
    signature = _signature(original, parameters)

    def stand_in(*arguments: Any, **keywords: Any) -> Any:
        bound = signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        values = list(bound.arguments.values())[: len(parameters)]
        inputs = [encode(BlankAxes() if isinstance(value, Axes) else value) for value in values]
        with _one_at_a_time:
            result = _unpickle(ask(name, inputs), namespace)
        if isinstance(result, BaseException):
            raise result
        panels = [value for value in values if isinstance(value, Axes)]
        if not panels:
            return result
        for ax, drawing in zip(panels, decode(result), strict=False):
            redraw(drawing, ax)
        return None

    def step_down() -> None:
        if namespace.get(name) is not stand_in:
            return  # A cell has defined the function again.
        del namespace[name]
        if original is not None:
            namespace[name] = original

    with contextlib.ExitStack() as stack:
        namespace[name] = stand_in
        stack.callback(step_down)
        if isinstance(original, FunctionType) and not original.__closure__:
            # An alias, a default argument or a helper module holds the function itself.
            stack.callback(_rewire, original, original.__code__, original.__kwdefaults__)
            _rewire(original, _forward.__code__, {"_stand_in": stand_in})
        yield


def is_stand_in(value: object) -> bool:
    return isinstance(value, FunctionType) and value.__module__ == __name__


def answer(function: Callable[..., object], inputs: list[Json]) -> str:
    """What a model answer returns, raises or draws, pickled."""
    try:
        arguments = [decode(value) for value in inputs]
        if any(isinstance(value, BlankAxes) for value in arguments):
            outcome = call(function, inputs)
            result = outcome["value"] if "value" in outcome else ValueError(outcome["failure"][1])
        else:
            result = _with_lists_or_arrays(function, arguments)
        pickled = pickle.dumps(result)
    except Exception as error:
        pickled = pickle.dumps(ValueError(REFUSED.format(type(error).__name__, error)))
    return base64.b64encode(pickled).decode()


def _with_lists_or_arrays(function: Callable[..., object], arguments: list[Any]) -> object:
    """The student's own function may take lists, where the model answer needs arrays."""
    with contextlib.suppress(TypeError, AttributeError):
        return function(*arguments)
    return function(*(np.array(a) if isinstance(a, list | tuple) else a for a in arguments))


def _signature(original: Any, parameters: list[str]) -> inspect.Signature:
    """The student's own, whose names and defaults their calls rely on, or else the exercise's."""
    if isinstance(original, FunctionType):
        signature = inspect.signature(original)
        if len(signature.parameters) >= len(parameters):
            return signature
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    return inspect.Signature([inspect.Parameter(name, kind) for name in parameters])


def _forward(*arguments: Any, _stand_in: Callable[..., Any], **keywords: Any) -> Any:
    return _stand_in(*arguments, **keywords)


def _rewire(function: FunctionType, code: Any, keyword_defaults: Any) -> None:
    function.__code__, function.__kwdefaults__ = code, keyword_defaults


def _unpickle(text: str, namespace: dict[str, Any]) -> Any:
    # A fitted model evaluates its formula again, among the names of the code that unpickles it.
    names = {"np": np, "pd": pd, **namespace}
    return eval("loads(data)", names, {"loads": pickle.loads, "data": base64.b64decode(text)})
