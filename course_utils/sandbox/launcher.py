"""Starting and stopping kernel processes, from the grader's side."""

import contextlib
import dataclasses
import importlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

import psutil

from course_utils.files import PACKAGE
from course_utils.sandbox.limits import Limits

LINUX = sys.platform == "linux"


class KernelFault(Exception):
    """A kernel could not be started. This is never the student's doing."""


class Process(NamedTuple):
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    stop: Callable[[], None]


def confinement_problem() -> str | None:
    """Why kernels cannot be confined on this machine, or None if they can."""
    if not LINUX:
        return "it needs Linux"
    import py_landlock

    try:
        py_landlock.get_abi_version()
        importlib.import_module("pyseccomp")
    except (py_landlock.LandlockError, RuntimeError, OSError) as error:
        return f"it needs Landlock and libseccomp: {error}"
    return None


class Launcher:
    """Hands out fresh kernels. On Linux they are forked from one clean, warmed parent."""

    def __init__(
        self, limits: Limits, private: Iterable[Path], must_not_open: Iterable[Path], fork: bool
    ) -> None:
        self.limits = limits
        self._temporary = tempfile.TemporaryDirectory(prefix="course-", ignore_cleanup_errors=True)
        self.folder = Path(self._temporary.name).resolve()
        self._settings = {
            "limits": dataclasses.asdict(limits),
            "folder": str(self.folder),
            "fork": fork and LINUX,
            "confine": confinement_problem() is None,
            "private": [*map(str, private), str(Path.home()), str(self.folder)],
            "must_not_open": [
                *map(str, must_not_open),
                str(PACKAGE / "reference" / "__init__.py"),
                f"/proc/{os.getpid()}/environ",
            ],
        }
        self._lock = threading.Lock()
        self._closed = self._was_used = False
        self._cold: set[subprocess.Popen[bytes]] = set()
        if self._settings["fork"]:
            self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                self._parent = self._spawn(stdin=theirs, stdout=subprocess.DEVNULL)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed = True
        if self._settings["fork"]:
            if not self._was_used:
                self._parent.kill()  # It has nothing to clean up, and may still be warming.
            self._control.shutdown(socket.SHUT_RDWR)
            self._parent.wait()
            self._control.close()
        for process in list(self._cold):
            self._kill(process)
        self._temporary.cleanup()

    def start(self) -> Process:
        if self._closed:
            raise KernelFault("grading was stopped")
        if not self._settings["fork"]:
            cold = self._spawn(stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            assert cold.stdin and cold.stdout
            self._cold.add(cold)
            return Process(cold.pid, cold.stdin, cold.stdout, lambda: self._kill(cold))

        self._was_used = True
        ours, theirs = socket.socketpair()
        with ours, theirs:
            pid = self._ask(b"fork", [theirs.fileno()])

            def stop() -> None:
                self._ask(str(pid).encode(), [])

            return Process(pid, ours.makefile("wb"), ours.makefile("rb"), stop)

    def _ask(self, message: bytes, descriptors: list[int]) -> int:
        with self._lock:
            try:
                socket.send_fds(self._control, [message], descriptors)
                return int(self._control.recv(32))
            except (OSError, ValueError):
                raise KernelFault("the process that starts kernels has stopped") from None

    def _spawn(self, **streams: Any) -> subprocess.Popen[bytes]:
        import matplotlib

        # Nothing is inherited that could hold a secret. Windows cannot start without SYSTEMROOT.
        inherited = ("SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
        libraries = [entry for entry in sys.path[1:] if Path(entry).resolve() != Path.cwd()]
        environment = {
            **{name: os.environ[name] for name in inherited if name in os.environ},
            **dict.fromkeys(("HOME", "USERPROFILE", "TEMP", "IPYTHONDIR"), str(self.folder)),
            **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
            "PYTHONPATH": os.pathsep.join([str(PACKAGE.parent), *libraries]),
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            "PIP_NO_INDEX": "1",
            "MPLCONFIGDIR": matplotlib.get_cachedir(),
            "NBGRADER_EXECUTION": "autograde",
            "KERNEL_SETTINGS": json.dumps(self._settings),
        }
        command = [sys.executable, "-P", "-m", "course_utils.sandbox"]
        return subprocess.Popen(
            command, env=environment, cwd=self.folder, start_new_session=True, **streams
        )

    def _kill(self, process: subprocess.Popen[bytes]) -> None:
        self._cold.discard(process)
        with contextlib.suppress(psutil.NoSuchProcess):
            for child in psutil.Process(process.pid).children(recursive=True):
                child.kill()
        if hasattr(os, "killpg"):
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()
