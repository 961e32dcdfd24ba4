"""A declared mistake as the notebook cell that a student might have written."""

import ast
import inspect
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

# Modules that a student cannot import.
OURS = ("course_utils.", "private.")


def student_code(function: Callable[..., Any], name: str) -> str:
    """Source that defines `function` as `name`, after the imports and helpers that it uses."""
    return "\n".join(dict.fromkeys(_statements(function, name)))


def _statements(function: Callable[..., Any], name: str) -> list[str]:
    definition = ast.parse(inspect.getsource(function)).body[0]
    assert isinstance(definition, ast.FunctionDef | ast.ClassDef)
    definition.name, definition.decorator_list = name, []
    for node in ast.walk(definition):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    source = ast.unparse(definition)

    module = getattr(function, "__globals__", None) or vars(sys.modules[function.__module__])
    needed: list[str] = []
    for used in sorted({node.id for node in ast.walk(definition) if isinstance(node, ast.Name)}):
        match value := module.get(used):
            case ModuleType():
                needed.append(f"import {value.__name__} as {used}")
            case FunctionType() if value.__module__.startswith(OURS):
                needed += _statements(value, used) if value is not function else []
            case int() | float() | str() | list() | tuple() | dict():
                needed.append(f"{used} = {value!r}")
            case _ if callable(value) and not value.__module__.startswith(OURS):
                needed.append(f"from {value.__module__} import {value.__name__} as {used}")
    return [*needed, source]
