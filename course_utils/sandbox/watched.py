"""A kernel's process, held to the limits, and charged only for what its own code does."""

import contextlib
import errno
import json
import os
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from course_utils.sandbox.interface import (
    MAX_REPLY,
    KernelFault,
    Killed,
    Process,
    Sandbox,
    Unavailable,
    Usage,
)
from course_utils.sandbox.limits import KILLING_SIGNALS, MEGABYTE, Limits

START_SECONDS = 300
TICK = 0.1
# What a second of sleeping or blocking costs, beside a second of CPU time.
PRICE_OF_SLEEP = 1 / 3
# The wait before each try, which gives the machine time to recover.
PAUSES = (0, 0.1, 0.2, 0.5, 1)
# Ended by such a signal, or reporting as a shell does that a worker was.
KILLED_STATUSES = {status for number in KILLING_SIGNALS for status in (-number, 128 + number)}
DIED = "ended the Python process"


class Stopped(Exception):
    """The student's code hit a limit or killed the kernel, which must now be replaced."""


class DiskFull(Killed):
    """Another kernel may be filling it, and be about to be stopped for that."""


class Watched:
    """A fresh kernel that is given `files`. If the machine kills it, another catches up."""

    def __init__(self, sandbox: Sandbox, files: Mapping[str, bytes]) -> None:
        self.limits = sandbox.limits
        self._sandbox, self._files = sandbox, files
        self._answered: list[tuple[bytes, float]] = []
        self._metered = self._start()

    @property
    def seconds_used(self) -> float:
        """The time that all requests so far were charged."""
        return self._metered.seconds_used

    def ask(self, request: object, seconds: float) -> dict[str, Any]:
        """Raises Stopped for the code's own trouble, and Killed or KernelFault for any other."""
        line = json.dumps(request).encode() + b"\n"
        try:
            reply = self._metered.exchange(line, seconds)
        except Killed:
            reply = self._ask_again(line, seconds)
        self._answered.append((line, seconds))
        return reply

    def close(self) -> None:
        self._metered.close()

    def _ask_again(self, line: bytes, seconds: float) -> dict[str, Any]:
        for pause in PAUSES[1:]:
            self.close()
            time.sleep(pause)
            self._metered = self._start()
            try:
                for earlier in self._answered:
                    self._metered.exchange(*earlier)
                return self._metered.exchange(line, seconds)
            except Killed as killed:
                cause = killed
        if isinstance(cause, DiskFull):
            raise KernelFault(str(cause))
        raise Killed(f"{cause}, {len(PAUSES)} times in a row")

    def _start(self) -> "Metered":
        """No student's code has run yet, so whatever goes wrong here would for everyone."""
        for pause in PAUSES:
            time.sleep(pause)
            try:
                return Metered(self._sandbox.start(self._files), self.limits)
            except Killed as killed:
                cause = killed
        raise KernelFault(str(cause))


class Metered:
    """One process, from its greeting to its end."""

    def __init__(self, process: Process, limits: Limits) -> None:
        self._process, self._limits = process, limits
        self.seconds_used = self._cpu_seconds = 0.0
        self._measured_at = time.monotonic()
        with contextlib.ExitStack() as stack:
            # Pipes can block, so another thread uses them while this one watches the limits.
            self._messenger = stack.enter_context(ThreadPoolExecutor(1))
            stack.callback(process.close)
            try:
                greeting = self.exchange(b"", START_SECONDS)
            except Stopped as stopped:
                greeting = {"broken": f"it {stopped}"}
            if refusal := greeting.get("unconfined"):
                raise Unavailable(refusal)
            if refusal := greeting.get("broken"):
                raise KernelFault(f"a kernel could not start: {refusal}")
            self.close = stack.pop_all().close
        self.seconds_used = 0.0

    def exchange(self, request: bytes, seconds: float) -> dict[str, Any]:
        began = self.seconds_used
        reply = self._messenger.submit(self._process.exchange, request)
        while wait([reply], timeout=TICK).not_done:
            self._tick(TICK, began, seconds)
        line = reply.result()
        if len(line) == MAX_REPLY:
            raise Stopped(f"returned more than the limit of {MAX_REPLY // MEGABYTE} MB")
        while not line.endswith(b"\n"):
            # It hung up. How it ends will tell whose doing that was.
            time.sleep(TICK / 10)
            self._tick(TICK / 10, began, seconds)
        self._check_disk(was_refused=os.strerror(errno.ENOSPC).encode() in line)
        if time.monotonic() > self._measured_at + TICK:
            self._charge(self._process.usage(), waited=0)
        try:
            return dict(json.loads(line))
        except (ValueError, TypeError, RecursionError):
            raise Stopped(DIED) from None

    def _tick(self, waited: float, began: float, seconds: float) -> None:
        usage = self._process.usage()
        self._charge(usage, waited)
        self._check_disk(unlisted=usage.deleted_files)
        if (status := self._process.exit_status()) in KILLED_STATUSES:
            raise Killed("a kernel was killed from outside, perhaps for want of memory")
        if status is not None:
            raise Stopped(DIED)
        if usage.processes > self._limits.processes:
            raise Stopped(f"started more than the limit of {self._limits.processes} processes")
        if usage.memory > self._limits.memory_mb * MEGABYTE:
            raise out_of_memory(self._limits)
        if self.seconds_used - began > seconds:
            raise Stopped(f"ran past the time limit of {seconds:g} s")

    def _charge(self, usage: Usage, waited: float) -> None:
        """Sleep is counted in the grader's ticks, not by a clock, so a pause counts as one tick."""
        worked = max(usage.cpu_seconds - self._cpu_seconds, 0)
        slept = 0 if usage.wants_cpu else max(waited - worked, 0)
        self.seconds_used += worked + slept * PRICE_OF_SLEEP
        self._cpu_seconds, self._measured_at = usage.cpu_seconds, time.monotonic()

    def _check_disk(self, unlisted: int = 0, was_refused: bool = False) -> None:
        disk, allowed = self._process.disk(), self._limits.files_mb * MEGABYTE
        if disk.written + unlisted > allowed:
            raise Stopped(f"wrote more than the limit of {self._limits.files_mb} MB of files")
        # A write that was refused may have been cleared away, leaving some room again.
        if disk.free < (allowed if was_refused else MEGABYTE):
            raise DiskFull("the disk that holds the temporary folder is full")


def out_of_memory(limits: Limits) -> Stopped:
    return Stopped(f"needed more than the memory limit of {limits.memory_mb} MB")
