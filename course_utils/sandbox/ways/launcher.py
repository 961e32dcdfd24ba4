"""Starting and stopping kernel processes, from the grader's side. `__main__` is the other."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

import psutil

from course_utils.sandbox.interface import KernelFault, Killed
from course_utils.sandbox.ways.environment import clean_environment

CLOSED = "the run was interrupted"
PARENT_KILLED = "the process that starts kernels was killed"


@dataclass(frozen=True)
class Child:
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    exit_status: Callable[[], int | None]
    stop: Callable[[], None]


class ColdLauncher:
    """Starts each kernel as a new Python."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._running: set[subprocess.Popen[bytes]] = set()
        self._is_closed = False

    def launch(self, scratch: Path) -> Child:
        if self._is_closed:
            raise KernelFault(CLOSED)
        kernel = _spawn(self._folder, [scratch], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert kernel.stdin and kernel.stdout
        self._running.add(kernel)
        stop = partial(self._stop, kernel)
        return Child(kernel.pid, kernel.stdin, kernel.stdout, kernel.poll, stop)

    def close(self) -> None:
        self._is_closed = True
        for kernel in list(self._running):
            self._stop(kernel)

    def _stop(self, kernel: subprocess.Popen[bytes]) -> None:
        self._running.discard(kernel)
        with contextlib.suppress(psutil.NoSuchProcess):
            for child in psutil.Process(kernel.pid).children(recursive=True):
                child.kill()
        _kill_group(kernel.pid)
        kernel.kill()
        kernel.wait()


class WarmLauncher:
    """Forks each kernel from one clean, warmed parent, which is replaced if it dies."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._parent = WarmParent(folder)
        self._lock = threading.Lock()
        self._is_closed = False

    def launch(self, scratch: Path) -> Child:
        with self._lock:
            if self._is_closed:
                raise KernelFault(CLOSED)
            if self._parent.process.poll() is not None:
                self._parent.close()
                self._parent = WarmParent(self._folder)
            parent = self._parent
        return parent.fork(scratch)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._parent.close()


class WarmParent:
    def __init__(self, folder: Path) -> None:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self.process = _spawn(folder, [], stdin=theirs, stdout=subprocess.DEVNULL)
        self._lock = threading.Lock()
        self._was_used = False

    def fork(self, scratch: Path) -> Child:
        self._was_used = True
        ours, theirs = socket.socketpair()
        with ours, theirs:
            if (pid := self._ask({"fork": str(scratch)}, [theirs.fileno()])) is None:
                raise Killed("the machine has no room for another process")
            exit_status, stop = partial(self._exit_status, pid), partial(self._stop, pid)
            return Child(pid, ours.makefile("wb"), ours.makefile("rb"), exit_status, stop)

    def close(self) -> None:
        if not self._was_used:
            self.process.kill()  # It has nothing to clean up, and may still be warming.
        self._control.shutdown(socket.SHUT_RDWR)
        self.process.wait()
        with self._lock:
            self._control.close()

    def _exit_status(self, pid: int) -> int | None:
        return self._ask({"poll": pid})

    def _stop(self, pid: int) -> None:
        try:
            self._ask({"stop": pid})
        except Killed:
            _kill_group(pid)

    def _ask(self, request: object, descriptors: Sequence[int] = ()) -> int | None:
        with self._lock:
            try:
                socket.send_fds(self._control, [json.dumps(request).encode()], descriptors)
                return json.loads(self._control.recv(32))
            except (OSError, ValueError):
                self.process.wait()
                raise Killed(PARENT_KILLED) from None


def _spawn(folder: Path, arguments: list[Path], **streams: Any) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "course_utils.sandbox", folder, *arguments],
        env=clean_environment(folder),
        cwd=folder,
        start_new_session=True,
        **streams,
    )


def _kill_group(kernel: int) -> None:
    if hasattr(os, "killpg"):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(kernel, signal.SIGKILL)
