"""Locking a process in, with Landlock, seccomp and resource limits. Linux only."""

import ctypes
import os
import resource
import sys
from collections.abc import Iterator
from pathlib import Path

import psutil
from py_landlock import AccessFs, Landlock, get_abi_version

from course_utils.files import PACKAGE
from course_utils.sandbox.limits import MEGABYTE, Limits
from course_utils.sandbox.probe import Probe
from course_utils.sandbox.settings import Access
from course_utils.sandbox.system_calls import SystemCalls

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


class Confinement:
    """Rules worked out once, for every kernel of a run to apply to itself."""

    def __init__(self, access: Access) -> None:
        search_path = [Path(entry).resolve() for entry in sys.path]
        hidden = _hidden(access.private, search_path)
        # A checkout is on sys.path too, but only the package in it is of use to a student.
        libraries = [path for path in search_path if _is_library(path, hidden)]
        python = [sys.prefix, sys.base_prefix, sys.executable]
        roots = [*map(Path, [*SYSTEM.split(), *python]), *libraries]
        readable = {path for root in roots for path in _avoiding(root.resolve(), hidden)}
        readable |= {PACKAGE / "lab", PACKAGE / "__init__.py", *access.shared}

        self._files = rules = Landlock(strict=False)
        for path in readable:
            rules.add_path_rule(path, access=READ | AccessFs.READ_DIR if path.is_dir() else READ)
        rules.add_path_rule(*filter(Path.is_dir, libraries), access=AccessFs.READ_DIR)
        rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
        self._system_calls = SystemCalls(get_abi_version())

        # Imports list the libraries, and so the folders of a course that is installed among them.
        forbidden = [
            path
            for path in access.must_not_open
            if not (path.is_dir() and any(map(path.is_relative_to, libraries)))
        ]
        self._probe = Probe(must_open=access.shared, must_not_open=forbidden)

    def apply(self, scratch: Path, limits: Limits) -> None:
        """Confine this process for good, and prove it. No other thread may be running."""
        _limit_resources(limits)
        self._files.add_path_rule(scratch, access=~DEVICES)
        self._files.apply()
        _drop_capabilities()
        self._system_calls.restrict()
        self._probe.run(scratch)


def _hidden(private: list[Path], libraries: list[Path]) -> set[Path]:
    paths = [*private, PACKAGE, *(library / PACKAGE.name for library in libraries)]
    for prefix in map(Path, {sys.prefix, sys.base_prefix, "/usr", "/usr/local"}):
        for pattern in UNDER_A_PREFIX:
            paths += prefix.glob(pattern)
    return {path.resolve() for path in paths if path.exists()}


def _is_library(path: Path, hidden: set[Path]) -> bool:
    installed = path.name in ("site-packages", "dist-packages")
    return installed or not any(private.is_relative_to(path) for private in hidden)


def _avoiding(root: Path, hidden: set[Path]) -> Iterator[Path]:
    """Paths that cover `root` but nothing hidden inside it. Landlock can allow, but not deny."""
    if root in hidden or root.is_symlink() or not os.access(root, os.R_OK):
        return
    if any(path.is_relative_to(root) for path in hidden):
        for child in root.iterdir():
            yield from _avoiding(child, hidden)
    else:
        yield root


def _limit_resources(limits: Limits) -> None:
    memory = psutil.Process().memory_info().vms + limits.memory_mb * MEGABYTE
    for kind, most in [
        (resource.RLIMIT_AS, memory),
        (resource.RLIMIT_FSIZE, limits.files_mb * MEGABYTE + 1),
        (resource.RLIMIT_NOFILE, 512),
        (resource.RLIMIT_CORE, 0),
    ]:
        _, hard = resource.getrlimit(kind)
        most = most if hard == resource.RLIM_INFINITY else min(most, hard)
        resource.setrlimit(kind, (most, most))


def _drop_capabilities() -> None:
    """Leave root only its right to ignore file modes, which Landlock overrules anyway."""
    version_3, dac_override = 0x20080522, 1 << 1
    header = (ctypes.c_uint32 * 2)(version_3, 0)
    sets = (ctypes.c_uint32 * 6)()
    libc = ctypes.CDLL(None, use_errno=True)
    libc.capget(header, sets)
    kept = sets[1] & dac_override
    if libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)):
        raise OSError(ctypes.get_errno(), "could not drop capabilities")
