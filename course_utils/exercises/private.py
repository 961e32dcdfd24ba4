"""A lab's private/ folder, which its notebooks import as the package `private`."""

import ast
import contextlib
import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import matplotlib

from course_utils.exercises.exercise import Exercise
from course_utils.files import PRIVATE


@contextlib.contextmanager
def inside(lab: Path) -> Iterator[None]:
    """`importing`, for a process that is not a notebook's kernel."""
    # Left to choose, pyplot opens windows on a desktop, and fails on Windows without one.
    matplotlib.use("agg")
    with importing(lab):
        yield


@contextlib.contextmanager
def importing(lab: Path) -> Iterator[None]:
    """Import and open files as a notebook in the lab's folder would, then forget its modules."""
    folder = lab.resolve()
    # Bytecode is dated to the second, so it could hide an edit.
    wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    loaded_before = set(sys.modules)
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        with contextlib.chdir(folder):
            yield
    finally:
        sys.path.remove(str(folder))
        sys.dont_write_bytecode = wrote_bytecode
        for name in set(sys.modules) - loaded_before:
            if name.partition(".")[0] == PRIVATE or Path(file_of(name)).is_relative_to(folder):
                del sys.modules[name]


def file_of(module: str) -> str:
    """Read from its dict, since asking a lazy module for an attribute would load it."""
    return getattr(sys.modules[module], "__dict__", {}).get("__file__") or ""


def declared() -> dict[str, Exercise]:
    """The exercises in private/exercises.py of the lab that we are inside, by variable name."""
    return {name: value for name, value in _names("exercises") if isinstance(value, Exercise)}


def right_answers() -> dict[str, Any]:
    """The functions in private/right_answers.py. `bias__loop` is another way to write `bias`."""
    return {name: value for name, value in _names("right_answers") if "__" in name.strip("_")}


def code_behind(functions: Iterable[Callable[..., Any]]) -> list[str]:
    """The source of their modules, and of all in private/ that those import, directly or not."""
    sources: dict[str, str] = {}
    waiting = {module.__name__ for module in map(inspect.getmodule, functions) if module}
    while waiting:
        module = sys.modules[waiting.pop()]
        source = sources[module.__name__] = inspect.getsource(module)
        imported = set(_imports(source, module.__package__)) & sys.modules.keys()
        waiting |= {name for name in imported if name.startswith(f"{PRIVATE}.")} - sources.keys()
    return [sources[name] for name in sorted(sources)]


def _imports(source: str, package: str | None) -> Iterator[str]:
    """Each full name that the code imports, which may be a module's."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parent = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (parent, *(f"{parent}.{alias.name}" for alias in node.names))


def _names(module: str) -> list[tuple[str, Any]]:
    name = f"{PRIVATE}.{module}"
    try:
        return list(vars(importlib.import_module(name)).items())
    except ModuleNotFoundError as error:
        if error.name not in (PRIVATE, name):
            raise
        return []
