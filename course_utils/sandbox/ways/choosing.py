"""Finding the first way of confining code that works on this machine."""

import dataclasses
import os
import stat
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from course_utils.files import PACKAGE
from course_utils.sandbox.interface import Process, Sandbox, Unavailable
from course_utils.sandbox.settings import Settings, Way, seccomp_problem
from course_utils.sandbox.watched import Watched
from course_utils.sandbox.ways.local import LocalSandbox


class NoWay(Unavailable):
    """Every way was tried. The message says what is wrong with each."""


class FirstThatWorks:
    """A way works once a kernel has passed the probe in it, and is then kept for the whole run.

    The probe waits until a kernel is wanted, so that the caller can work during the warm-up.
    """

    def __init__(
        self, settings: Settings, ways: Iterable[Way], open_way: Callable[[Settings], Sandbox]
    ) -> None:
        self.limits = settings.limits
        self._settings, self._untried, self._open_way = settings, iter(ways), open_way
        self._problems: list[str] = []
        self._is_settled = False
        self._lock = threading.Lock()
        self.chosen = self._open_next()
        self._require()

    def start(self, files: Mapping[str, bytes]) -> Process:
        with self._lock:
            while not self._is_settled:
                self._probe()
        return self._require().start(files)

    def close(self) -> None:
        self._untried = iter(())
        if self.chosen:
            self.chosen.close()

    def _probe(self) -> None:
        sandbox = self._require()
        try:
            Watched(sandbox, {}).close()
            self._is_settled = True
        except Unavailable as problem:
            self._problems.append(f"{self.way}: {problem}")
            self.chosen = None
            sandbox.close()
            self.chosen = self._open_next()

    def _open_next(self) -> Sandbox | None:
        for way in self._untried:
            self.way = way
            try:
                return self._open_way(dataclasses.replace(self._settings, way=way))
            except Unavailable as problem:
                self._problems.append(f"{way}: {problem}")
        return None

    def _require(self) -> Sandbox:
        if self.chosen is None:
            raise NoWay("; ".join(self._problems))
        return self.chosen


def open_local(settings: Settings) -> Sandbox:
    if problem := local_problem(settings.way):
        raise Unavailable(problem)
    if settings.way is Way.USER:
        from course_utils.sandbox.ways.users import UserSandbox

        return UserSandbox(settings)
    return LocalSandbox(settings)


def local_problem(way: Way) -> str | None:
    """Why a way cannot work here, as far as can be told without a kernel."""
    if way is Way.UNCONFINED:
        return None
    return seccomp_problem() or (_user_problem() if way is Way.USER else _landlock_problem())


def _landlock_problem() -> str | None:
    import py_landlock

    try:
        py_landlock.get_abi_version()
    except (py_landlock.LandlockError, OSError):
        return "this Linux lacks it, or has it switched off"
    return None


def _user_problem() -> str | None:
    if os.geteuid() != 0:
        return "it needs root"
    for needed in (Path(sys.prefix).resolve(), Path(sys.base_prefix).resolve(), PACKAGE):
        for folder in (needed, *needed.parents):
            if not folder.stat().st_mode & stat.S_IXOTH:
                return f"other users cannot reach {needed}, as {folder} is closed to them"
    return None
