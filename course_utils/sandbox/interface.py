"""What grading needs of a sandbox. Another way to confine code is one more `Sandbox` class."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from course_utils.sandbox.limits import MEGABYTE, Limits

MAX_REPLY = 32 * MEGABYTE


class KernelFault(Exception):
    """The machine cannot run kernels, so the run must stop. This is never a student's doing."""


class Unavailable(KernelFault):
    """This way of confining code does not work here, though another may."""


class Killed(Exception):
    """The machine took a kernel away. That earns no mark, and other kernels may be unharmed."""


@dataclass(frozen=True)
class Usage:
    """What a kernel and all that it started have taken. Sizes are in bytes."""

    cpu_seconds: float
    wants_cpu: bool
    processes: int
    memory: int
    deleted_files: int


@dataclass(frozen=True)
class Disk:
    """The bytes that a kernel has added to its folder, and those left on that disk."""

    written: int
    free: int


class Process(Protocol):
    """One kernel. It answers an empty request with `{}`, or with why it could not start."""

    def exchange(self, request: bytes) -> bytes:
        """Send a line and wait for one, which is cut short at MAX_REPLY or if it hangs up."""

    def usage(self) -> Usage: ...

    def disk(self) -> Disk: ...

    def exit_status(self) -> int | None:
        """None while it lives, and negative for the signal that ended it."""

    def close(self) -> None:
        """End it and all that it started, and remove its files."""


class Sandbox(Protocol):
    """A source of kernels, which several threads may use at once."""

    limits: Limits

    def start(self, files: Mapping[str, bytes]) -> Process:
        """A fresh kernel in a fresh folder that holds `files`. May raise Killed or KernelFault."""

    def close(self) -> None:
        """End every kernel that is left."""
