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
from course_utils.files import PACKAGE, PRIVATE, files_in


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
            if name.partition(".")[0] == PRIVATE or Path(_file_of(name)).is_relative_to(folder):
                del sys.modules[name]


def own_file(module: str) -> Path | None:
    """The file of a loaded module, if that is neither ours nor installed."""
    file, installed = _file_of(module), (PACKAGE, sys.prefix, sys.base_prefix)
    is_installed = "site-packages" in file or any(Path(file).is_relative_to(f) for f in installed)
    return Path(file).resolve() if file and not is_installed else None


def _file_of(module: str) -> str:
    """Read from its dict, since asking a lazy module for an attribute would load it."""
    return getattr(sys.modules[module], "__dict__", {}).get("__file__") or ""


def declared() -> dict[str, Exercise]:
    """The exercises in private/exercises.py of the lab that we are inside, by variable name."""
    return {name: value for name, value in _names("exercises") if isinstance(value, Exercise)}


def right_answers() -> dict[str, Any]:
    """The functions in private/right_answers.py. `bias__loop` is another way to write `bias`."""
    return {name: value for name, value in _names("right_answers") if "__" in name.strip("_")}


def files_behind(functions: Iterable[Callable[..., Any]]) -> list[Path]:
    """Their modules, the instructor's others that those import, and the data in private/."""
    modules: dict[str, Path | None] = {}
    waiting = {module.__name__ for module in map(inspect.getmodule, functions) if module}
    while waiting:
        name = waiting.pop()
        modules[name] = path = own_file(name)
        if path:
            imported = _imports(path.read_bytes(), sys.modules[name].__package__)
            waiting |= (sys.modules.keys() & imported) - modules.keys()
    private = files_in(Path(PRIVATE)) if Path(PRIVATE).is_dir() else []
    data = [path for path in private if path.suffix not in (".py", ".md")]
    return [*sorted(filter(None, modules.values())), *data]


def _imports(source: bytes, package: str | None) -> Iterator[str]:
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
