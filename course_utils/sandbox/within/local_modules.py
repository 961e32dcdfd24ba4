"""Importing the modules beside a notebook as Jupyter does."""

import importlib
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
    importlib.invalidate_caches()

    local = {module.name for module in pkgutil.iter_modules([str(folder)])}
    local -= {*sys.stdlib_module_names, course_utils.__name__, "__main__"}
    if not local.isdisjoint(sys.modules):
        for name in [name for name in sys.modules if name.partition(".")[0] in local]:
            del sys.modules[name]


def _is_standard(path: Path) -> bool:
    return path == Path(os.__file__).parent or path.name in ("lib-dynload", "DLLs")
