"""Importing the modules beside a notebook as Jupyter does."""

import os
import pkgutil
import sys
from pathlib import Path

import course_utils


def prefer_modules_in(folder: Path) -> None:
    """Put them after the standard library, but before installed packages, even loaded ones."""
    standard = [path for path in sys.path if _is_standard(Path(path))]
    installed = [path for path in sys.path if path not in standard]
    sys.path[:] = [*standard, "", str(folder), *installed]

    # A forked kernel pays for each object that it touches, so most never walk `sys.modules`.
    shadowed = {
        name
        for _, name, _ in pkgutil.iter_modules([str(folder)])
        if name in sys.modules and name not in sys.stdlib_module_names
    }
    if shadowed := shadowed - {course_utils.__name__, "__main__"}:
        for name in [name for name in sys.modules if name.partition(".")[0] in shadowed]:
            del sys.modules[name]


def _is_standard(path: Path) -> bool:
    return path == Path(os.__file__).parent or path.name in ("lib-dynload", "DLLs")
