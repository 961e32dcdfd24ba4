"""Locking a kernel in from the inside: its files, its system calls and its resources."""

import contextlib
import ctypes
import os
import signal
import sys
from pathlib import Path

import psutil

from course_utils.sandbox.limits import MEGABYTE, Limits
from course_utils.sandbox.locks.probe import Probe
from course_utils.sandbox.settings import Settings, Way, seccomp_problem

PR_SET_PDEATHSIG, PR_SET_DUMPABLE = 1, 4


class Confinement:
    """Rules worked out once, for every kernel of a run to apply to itself."""

    def __init__(self, settings: Settings) -> None:
        self._way, self._limits = settings.way, settings.limits
        forbidden = settings.access.must_not_open
        if self._way is Way.LANDLOCK:
            from course_utils.sandbox.locks.landlock import FileRules

            self._files = FileRules(settings.access)
            forbidden = [path for path in forbidden if not self._files.must_list(path)]
        self._system_calls = None
        if self._way is not Way.UNCONFINED or not seccomp_problem():
            from course_utils.sandbox.locks.parallel import keep_multiprocessing_inside
            from course_utils.sandbox.locks.system_calls import SystemCalls

            self._system_calls = SystemCalls()
            keep_multiprocessing_inside()
        self._probe = Probe(must_open=settings.access.shared, must_not_open=forbidden)

    def apply(self, scratch: Path) -> None:
        """Confine this process for good, and prove it. No other thread may be running."""
        if self._way is Way.UNCONFINED:
            with contextlib.suppress(OSError, ValueError):
                _limit_resources(self._limits)
            with contextlib.suppress(OSError):
                self._restrict_calls(signals_stay_inside=False)
            return
        _limit_resources(self._limits)
        if self._way is Way.USER:
            _become(scratch.stat().st_uid)
            self._restrict_calls(signals_stay_inside=True)
        else:
            self._restrict_calls(signals_stay_inside=self._files.apply(scratch))
        self._probe.run(scratch)

    def _restrict_calls(self, signals_stay_inside: bool) -> None:
        if self._system_calls:
            _drop_capabilities()
            self._system_calls.restrict(signals_stay_inside)


def _become(user: int) -> None:
    os.umask(0o077)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    # A change of user clears both. The second lets the grader measure this process.
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 1)


def _limit_resources(limits: Limits) -> None:
    if sys.platform == "win32":
        return
    import resource

    memory = psutil.Process().memory_info().vms + limits.memory_mb * MEGABYTE
    for kind, most in [
        (resource.RLIMIT_FSIZE, limits.files_mb * MEGABYTE + 1),
        (resource.RLIMIT_NOFILE, 512),
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_AS, memory),  # Last, because macOS may refuse it.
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
