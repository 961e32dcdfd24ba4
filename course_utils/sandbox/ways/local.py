"""The sandbox whose kernels are processes on this machine, each in a temporary folder."""

import contextlib
import dataclasses
import errno
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from course_utils.files import PACKAGE
from course_utils.sandbox.interface import MAX_REPLY, Disk, KernelFault, Usage
from course_utils.sandbox.limits import MEGABYTE
from course_utils.sandbox.settings import Access, Settings
from course_utils.sandbox.ways import usage
from course_utils.sandbox.ways.launcher import ColdLauncher, WarmLauncher

DISK_TROUBLE = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO)


class LocalSandbox:
    """Its kernels confine themselves in the way that the settings name."""

    def __init__(self, settings: Settings) -> None:
        self.limits = settings.limits
        with _as_kernel_fault():
            self._temporary = _temporary_folder(parent=None)
            self.folder = Path(self._temporary.name).resolve()
            settings = dataclasses.replace(settings, access=self._with_own_secrets(settings.access))
            (self.folder / "settings.json").write_text(settings.to_json(), "utf-8")
            is_warm = settings.fork and sys.platform == "linux"
            self.launcher = (WarmLauncher if is_warm else ColdLauncher)(self.folder)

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
                self._furnish(files, stack)
                self._given = usage.disk_bytes(self._scratch, enough=sys.maxsize)
            self._child = sandbox.launcher.launch(self._scratch)
            self.exit_status = self._child.exit_status
            stack.callback(self._close_pipes)
            stack.callback(self._child.stop)
            self.close = stack.pop_all().close

    def exchange(self, request: bytes) -> bytes:
        try:
            self._child.requests.write(request)
            self._child.requests.flush()
            return self._child.replies.readline(MAX_REPLY)
        except OSError:
            return b""

    def usage(self) -> Usage:
        return usage.measure(self._child.pid, self._limits.memory_mb * MEGABYTE)

    def disk(self) -> Disk:
        enough = self._given + self._limits.files_mb * MEGABYTE
        written = usage.disk_bytes(self._scratch, enough) - self._given
        return Disk(written, shutil.disk_usage(self._scratch.parent).free)

    def _furnish(self, files: Mapping[str, bytes], until_closed: contextlib.ExitStack) -> None:
        for name, content in files.items():
            (self._scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (self._scratch / name).write_bytes(content)

    def _close_pipes(self) -> None:
        self._child.replies.close()
        with contextlib.suppress(OSError):
            self._child.requests.close()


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
