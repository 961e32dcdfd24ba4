"""The files that Landlock lets a kernel open."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from py_landlock import AccessFs, Landlock, LandlockError

from course_utils.files import PACKAGE
from course_utils.sandbox.settings import STUDENTS_PART, Access

SYSTEM = """
    /bin /lib /lib64 /usr /nix/store /etc/alternatives /etc/fonts /etc/ld.so.cache /etc/localtime
    /dev/random /dev/urandom /dev/zero /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu
"""
# Other installations of the course hold its solutions too, and Jupyter's settings its tokens.
UNDER_A_PREFIX = (
    f"lib*/python3*/*-packages/{PACKAGE.name}",
    f"envs/*/lib/python3*/site-packages/{PACKAGE.name}",
    "etc/jupyter",
)
READ = AccessFs.READ_FILE | AccessFs.EXECUTE
DEVICES = AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.IOCTL_DEV
KEEPS_SIGNALS_FROM_ABI = 6


class FileRules:
    def __init__(self, access: Access) -> None:
        search_path = [Path(entry).resolve() for entry in sys.path]
        hidden = _hidden([*access.private, *access.nearby], search_path)
        # A checkout is on sys.path too, but only the package in it is of use to a student.
        self._libraries = [path for path in search_path if _is_library(path, hidden)]
        python = [sys.prefix, sys.base_prefix, sys.executable]
        roots = [*map(Path, [*SYSTEM.split(), *python]), *self._libraries]
        readable = set(_avoiding([root.resolve() for root in roots], hidden))
        readable |= {*STUDENTS_PART, *access.shared}

        self._rules = rules = Landlock(strict=False)
        for path in readable:
            rules.add_path_rule(path, access=READ | AccessFs.READ_DIR if path.is_dir() else READ)
        rules.add_path_rule(*filter(Path.is_dir, self._libraries), access=AccessFs.READ_DIR)
        rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)

    def must_list(self, path: Path) -> bool:
        """Imports list the libraries, and so the folders of a course installed among them."""
        return path.is_dir() and any(map(path.is_relative_to, self._libraries))

    def apply(self, scratch: Path) -> bool:
        """Says whether Landlock also keeps this process from signalling any outside."""
        self._rules.add_path_rule(scratch, access=~DEVICES)
        try:
            self._rules.apply()
        except LandlockError:
            # Some RHEL 9 kernels claim the ABI that can do so, and reject the request.
            self._rules.allow_all_scope().apply()
            return False
        return self._rules.abi_version >= KEEPS_SIGNALS_FROM_ABI


def _hidden(private: list[Path], libraries: list[Path]) -> set[Path]:
    paths = [*private, PACKAGE, *(library / PACKAGE.name for library in libraries)]
    for prefix in map(Path, {sys.prefix, sys.base_prefix, "/usr", "/usr/local"}):
        for pattern in UNDER_A_PREFIX:
            paths += prefix.glob(pattern)
    return {path.resolve() for path in paths if path.exists()}


def _is_library(path: Path, hidden: set[Path]) -> bool:
    installed = path.name in ("site-packages", "dist-packages")
    return installed or not any(private.is_relative_to(path) for private in hidden)


def _avoiding(roots: list[Path], hidden: set[Path]) -> Iterator[Path]:
    """Paths that cover `roots` but nothing hidden in them. Landlock can allow, but not deny."""
    above_hidden = {parent for path in hidden for parent in path.parents}
    while roots:
        root, *roots = roots
        if root in hidden or root.is_symlink() or not os.access(root, os.R_OK):
            continue
        if root in above_hidden:
            roots += root.iterdir()
        else:
            yield root
