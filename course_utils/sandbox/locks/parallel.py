"""Letting `multiprocessing` work in a confined kernel, with nothing shared between kernels.

It would keep its locks in /dev/shm, which all kernels have in common, listen on sockets, and
stop its workers with signals. Here each is replaced by something that only a fork inherits.
This is a convenience and no defence: code that undoes it meets Landlock and seccomp.
"""

import _multiprocessing
import _posixshmem
import contextlib
import ctypes
import mmap
import multiprocessing
import os
import posix
import socket
import tempfile
import threading
from multiprocessing import connection, context, heap, managers, popen_fork
from pathlib import Path
from typing import Any

from course_utils.sandbox.limits import KILLING_SIGNALS

LIBC = ctypes.CDLL(None)
SIGNALS_SENT: set[tuple[int, int]] = set()


def keep_multiprocessing_inside() -> None:
    fork = multiprocessing.get_context("fork")
    replacements: list[tuple[Any, str, Any]] = [
        (context, "_concrete_contexts", dict.fromkeys(("fork", "spawn", "forkserver"), fork)),
        (context._default_context, "_default_context", fork),
        (_multiprocessing, "SemLock", InheritedSemLock),
        (_posixshmem, "shm_open", _open_shared_memory),
        (_posixshmem, "shm_unlink", lambda name: _shared_memory_file(name).unlink()),
        (heap.Arena, "_dir_candidates", []),
        (os, "kill", _kill_and_remember),
        (popen_fork, "Popen", Worker),
        (managers, "listener_client", {"pickle": (Listener, _connect)}),
        (managers.BaseManager, "start", _start_manager),
    ]
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)


class InheritedSemLock(_multiprocessing.SemLock):
    """A semaphore in memory that has no name."""

    # Never freed: a worker may still use it, and the base class would close it as a named one.
    kept: list[object] = []  # noqa: RUF012

    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
        memory = mmap.mmap(-1, mmap.PAGESIZE)
        address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        LIBC.sem_init(ctypes.c_void_p(address), True, value)
        semaphore = cls._rebuild(address, kind, maxvalue, None)
        cls.kept.append((semaphore, memory))
        return semaphore


def _shared_memory_file(name: str) -> Path:
    return Path(tempfile.gettempdir(), name.lstrip("/"))


def _open_shared_memory(name: str, flags: int, mode: int = 0o600) -> int:
    return os.open(_shared_memory_file(name), flags, mode)


def _kill_and_remember(pid: int, number: int) -> None:
    SIGNALS_SENT.add((pid, number))
    posix.kill(pid, number)


class Worker(popen_fork.Popen):
    """A process that ends when asked, as below Landlock ABI 6 it cannot be sent a signal."""

    def __init__(self, process: Any) -> None:
        self._asked_to_end = multiprocessing.Semaphore(0)
        bootstrap = process._bootstrap

        def listen_then_bootstrap(**options: Any) -> int:
            threading.Thread(target=self._end_when_asked, daemon=True).start()
            return bootstrap(**options)

        process._bootstrap = listen_then_bootstrap
        super().__init__(process)
        del process._bootstrap

    def _end_when_asked(self) -> None:
        self._asked_to_end.acquire()
        os._exit(1)

    def poll(self, flag: int = os.WNOHANG) -> int | None:
        status = super().poll(flag)
        if status and -status in KILLING_SIGNALS and (self.pid, -status) not in SIGNALS_SENT:
            # The machine took it. Ending thus gets the kernel replaced, and blames no student.
            os._exit(128 - status)
        return status

    def _send_signal(self, number: int) -> None:
        if self.returncode is None:
            try:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(self.pid, number)
            except PermissionError:
                self._asked_to_end.release()


# A manager's address is a place in this list. Callers pass it their connection through the pair.
DOORS: list[tuple[socket.socket, socket.socket]] = []
START_MANAGER = managers.BaseManager.start


def _start_manager(manager: Any, *args: Any, **options: Any) -> None:
    inside, outside = socket.socketpair()
    manager._address = len(DOORS)
    DOORS.append((inside, outside))
    # Only the manager keeps the inside open, so that a call fails once it has gone.
    with inside:
        START_MANAGER(manager, *args, **options)


class Listener:
    def __init__(self, address: int, backlog: int) -> None:
        self.address = address

    def accept(self) -> connection.Connection:
        inside, _ = DOORS[self.address]
        _, [descriptor], *_ = socket.recv_fds(inside, 1, 1)
        return connection.Connection(descriptor)


def _connect(address: int, authkey: bytes) -> connection.Connection:
    _, outside = DOORS[address]
    ours, theirs = connection.Pipe()
    with theirs:
        socket.send_fds(outside, [b"."], [theirs.fileno()])
    connection.answer_challenge(ours, authkey)
    connection.deliver_challenge(ours, authkey)
    return ours
