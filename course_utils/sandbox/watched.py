"""A process in a scratch folder, held to the limits while it answers requests."""

import contextlib
import json
import tempfile
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from course_utils.sandbox.launcher import KernelFault, Launcher
from course_utils.sandbox.limits import MEGABYTE
from course_utils.sandbox.usage import disk_bytes, processes_and_memory

MAX_REPLY = 32 * MEGABYTE
START_SECONDS = 300
DIED = "ended the Python process"


class Stopped(Exception):
    """The student's code hit a limit or killed the kernel, which must now be replaced."""


class Watched:
    """A fresh process in a fresh scratch folder that holds `files`."""

    def __init__(self, launcher: Launcher, files: Mapping[str, bytes]) -> None:
        self.limits = launcher.limits
        with contextlib.ExitStack() as stack:
            scratch = tempfile.TemporaryDirectory(dir=launcher.folder, ignore_cleanup_errors=True)
            self._scratch = Path(stack.enter_context(scratch))
            for name, content in files.items():
                (self._scratch / name).parent.mkdir(parents=True, exist_ok=True)
                (self._scratch / name).write_bytes(content)
            self._disk_allowed = disk_bytes(self._scratch, 2**62) + self.limits.files_mb * MEGABYTE

            self._child = launcher.start()
            stack.callback(self._close_pipes)
            # Pipes can block, so another thread uses them while this one watches the limits.
            self._messenger = stack.enter_context(ThreadPoolExecutor(1))
            stack.callback(self._child.stop)
            try:
                refusal = self.ask(str(self._scratch), START_SECONDS).get("refused")
            except Stopped as stopped:
                refusal = f"it {stopped}"
            if refusal:
                raise KernelFault(f"a kernel could not start: {refusal}")
            self.close = stack.pop_all().close

    def ask(self, request: object, seconds: float) -> dict[str, Any]:
        deadline = time.monotonic() + seconds
        reply = self._messenger.submit(self._exchange, json.dumps(request).encode() + b"\n")
        while wait([reply], timeout=0.1).not_done:
            self._check_disk()
            self._check_processes()
            if time.monotonic() > deadline:
                raise Stopped(f"ran past the time limit of {seconds:g} s")
        self._check_disk()
        try:
            if len(line := reply.result()) == MAX_REPLY:
                raise Stopped(f"returned more than the limit of {MAX_REPLY // MEGABYTE} MB")
            return dict(json.loads(line))
        except (OSError, ValueError, TypeError, RecursionError):
            raise Stopped(DIED) from None

    def _exchange(self, request: bytes) -> bytes:
        self._child.requests.write(request)
        self._child.requests.flush()
        return self._child.replies.readline(MAX_REPLY)

    def _check_disk(self) -> None:
        if disk_bytes(self._scratch, self._disk_allowed) > self._disk_allowed:
            raise Stopped(f"wrote more than the limit of {self.limits.files_mb} MB of files")

    def _check_processes(self) -> None:
        count, memory = processes_and_memory(self._child.pid)
        if count > self.limits.processes:
            raise Stopped(f"started more than the limit of {self.limits.processes} processes")
        if memory > self.limits.memory_mb * MEGABYTE:
            raise self.out_of_memory()

    def out_of_memory(self) -> Stopped:
        return Stopped(f"needed more than the memory limit of {self.limits.memory_mb} MB")

    def _close_pipes(self) -> None:
        self._child.replies.close()
        with contextlib.suppress(OSError):
            self._child.requests.close()
