"""The proof that a confined kernel can open what honest code needs, and nothing private."""

import importlib.util
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from course_utils.files import PACKAGE

# One module from each place that honest code imports from after its kernel is confined.
MODULES = ("sklearn", "scipy", "statsmodels", "pandas", "matplotlib", "statistics", "cmath")


class Probe:
    def __init__(self, must_open: Iterable[Path], must_not_open: Iterable[Path]) -> None:
        datasets = sorted((PACKAGE / "lab" / "data").iterdir())
        # Strings, because every kernel goes through them as it starts.
        self._needed = [*map(str, [*_module_files(), *datasets, sys.executable, *must_open])]
        self._forbidden = [*map(str, must_not_open)]

    def run(self, scratch: Path) -> None:
        """Raise, with the cause, unless this process is confined as it should be."""
        creating = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        for path in self._needed:
            _require(path, os.O_RDONLY)
        _require(str(scratch / ".course-probe"), creating)
        (scratch / ".course-probe").unlink()
        for path in self._forbidden:
            _forbid(path, os.O_RDONLY)
        _forbid(str(scratch.parent / "outside"), creating)


def _module_files() -> list[str]:
    files = []
    for name in MODULES:
        if (spec := importlib.util.find_spec(name)) is None:
            raise ImportError(f"{name} is not installed; install the course again")
        if spec.has_location and spec.origin:
            files.append(spec.origin)
    return files


def _require(path: str, flags: int) -> None:
    try:
        os.close(os.open(path, flags))
    except PermissionError:
        raise RuntimeError(
            f"once confined, a kernel cannot open {path}; keep Python's environment, shared "
            "folders and TMPDIR on a Linux disk, not on WSL2's /mnt/c, and open to all users"
        ) from None


def _forbid(path: str, flags: int) -> None:
    try:
        os.close(os.open(path, flags))
    except (PermissionError, FileNotFoundError):
        return
    raise RuntimeError(f"once confined, a kernel could still open {path}")
