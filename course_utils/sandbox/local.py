"""The sandbox whose kernels are processes on this machine, each in a temporary folder."""

import contextlib
import dataclasses
import errno
import importlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from course_utils.files import PACKAGE
from course_utils.sandbox import usage
from course_utils.sandbox.interface import Disk, KernelFault, Usage
from course_utils.sandbox.launcher import ColdLauncher, WarmLauncher
from course_utils.sandbox.limits import MEGABYTE, Limits
from course_utils.sandbox.settings import Access, Settings

LINUX = sys.platform == "linux"
DISK_TROUBLE = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO)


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


class LocalSandbox:
    """Confines its kernels wherever that can be done."""

    def __init__(self, limits: Limits, access: Access, fork: bool) -> None:
        self.limits = limits
        with _as_kernel_fault():
            self._temporary = _temporary_folder(parent=None)
            self.folder = Path(self._temporary.name).resolve()
            confined = None if confinement_problem() else self._with_own_secrets(access)
            Settings(limits, confined).save(self.folder)
            self.launcher = (WarmLauncher if fork and LINUX else ColdLauncher)(self.folder)

    def start(self, files: Mapping[str, bytes]) -> "LocalProcess":
        return LocalProcess(self, files)

    def close(self) -> None:
        self.launcher.close()
        self._temporary.cleanup()

    def _with_own_secrets(self, access: Access) -> Access:
        own = [PACKAGE / "reference" / "__init__.py", Path(f"/proc/{os.getpid()}/environ")]
        return dataclasses.replace(
            access,
            private=[*access.private, self.folder],
            must_not_open=[*access.must_not_open, self.folder, *own],
        )


class LocalProcess:
    def __init__(self, sandbox: LocalSandbox, files: Mapping[str, bytes]) -> None:
        self._limits = sandbox.limits
        with contextlib.ExitStack() as stack:
            with _as_kernel_fault():
                self._scratch = Path(stack.enter_context(_temporary_folder(sandbox.folder)))
                for name, content in files.items():
                    (self._scratch / name).parent.mkdir(parents=True, exist_ok=True)
                    (self._scratch / name).write_bytes(content)
                self._given = usage.disk_bytes(self._scratch, enough=sys.maxsize)
            child = sandbox.launcher.launch(self._scratch)
            self._pid, self.requests, self.replies = child.pid, child.requests, child.replies
            self.exit_status = child.exit_status
            stack.callback(self._close_pipes)
            stack.callback(child.stop)
            self.close = stack.pop_all().close

    def usage(self) -> Usage:
        return usage.measure(self._pid, self._limits.memory_mb * MEGABYTE)

    def disk(self) -> Disk:
        enough = self._given + self._limits.files_mb * MEGABYTE
        written = usage.disk_bytes(self._scratch, enough) - self._given
        return Disk(written, shutil.disk_usage(self._scratch.parent).free)

    def _close_pipes(self) -> None:
        self.replies.close()
        with contextlib.suppress(OSError):
            self.requests.close()


def _temporary_folder(parent: Path | None) -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="course-", dir=parent, ignore_cleanup_errors=True)


@contextlib.contextmanager
def _as_kernel_fault() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # A name that this system cannot hold concerns one submission, and stops no other.
        if error.errno not in DISK_TROUBLE and error.filename:
            raise
        raise KernelFault(f"the temporary folder cannot be written: {error.strerror}") from error
