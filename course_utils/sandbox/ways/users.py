"""The sandbox in which root gives each kernel a user of its own, who owns nothing else."""

import contextlib
import ctypes
import itertools
import os
import pwd
import shutil
import socket
import stat
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from course_utils.files import PACKAGE
from course_utils.sandbox.interface import Disk, Unavailable, Usage
from course_utils.sandbox.limits import MEGABYTE
from course_utils.sandbox.settings import STUDENTS_PART, Settings
from course_utils.sandbox.ways.file_modes import closed_to_others
from course_utils.sandbox.ways.local import LocalProcess, LocalSandbox
from course_utils.sandbox.ways.usage import BLOCK, disk_bytes

# The ids that systemd reserves for short-lived users. A rootless container has them too.
IDS = range(61184, 65520)
COMMON_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock")
LIBC = ctypes.CDLL(None)

_ids_in_turn = itertools.cycle(IDS)


class UserSandbox(LocalSandbox):
    def __init__(self, settings: Settings) -> None:
        libraries = [entry for entry in sys.path if entry.endswith("-packages")]
        python = map(Path, [sys.prefix, sys.base_prefix, *libraries])
        needed = [*python, *STUDENTS_PART, *settings.access.shared]
        kept = {*needed, *map(Path.resolve, needed)}
        with contextlib.ExitStack() as stack:
            try:
                stack.enter_context(closed_to_others([*settings.access.private, PACKAGE], kept))
            except OSError as error:
                raise Unavailable(str(error)) from error
            super().__init__(settings)
            self.folder.chmod(0o711)
            self._reopen = stack.pop_all().close

    def start(self, files: Mapping[str, bytes]) -> "UserProcess":
        return UserProcess(self, files)

    def close(self) -> None:
        super().close()
        self._reopen()


class UserProcess(LocalProcess):
    """The kernel becomes the owner of its folder."""

    def usage(self) -> Usage:
        # In a container, even root may look into another user's process only as that user.
        with _opening_files_as(self._user):
            return super().usage()

    def disk(self) -> Disk:
        own, enough = super().disk(), self._limits.files_mb * MEGABYTE
        written = own.written
        for path, status in _strays(self._user):
            written += max(status.st_size, BLOCK)
            if stat.S_ISDIR(status.st_mode):
                written += disk_bytes(path, enough)
        return Disk(written, own.free)

    def _furnish(self, files: Mapping[str, bytes], until_closed: contextlib.ExitStack) -> None:
        super()._furnish(files, until_closed)
        self._user = _claim_user(until_closed)
        until_closed.callback(_remove_strays, self._user)
        try:
            for path in [*self._scratch.rglob("*"), self._scratch]:
                os.chown(path, self._user, self._user)
        except OSError as error:
            raise Unavailable(f"root may not give a folder away: {error.strerror}") from error


def _claim_user(until_closed: contextlib.ExitStack) -> int:
    """A user is claimed by a socket's name, which other runs see and a killed run gives up."""
    claim = until_closed.enter_context(socket.socket(socket.AF_UNIX))
    for user in itertools.islice(_ids_in_turn, len(IDS)):
        if not (_has_account(user) or _strays(user)):
            with contextlib.suppress(OSError):
                claim.bind(f"\0regression-course-user-{user}")
                return user
    raise Unavailable(f"no user id from {IDS[0]} to {IDS[-1]} is free")


def _has_account(user: int) -> bool:
    with contextlib.suppress(KeyError):
        return bool(pwd.getpwuid(user))
    return False


def _strays(user: int) -> list[tuple[Path, os.stat_result]]:
    """What a user owns in the folders that anyone may write to."""
    found = []
    for folder in {*COMMON_FOLDERS, tempfile.gettempdir()}:
        with contextlib.suppress(FileNotFoundError), os.scandir(folder) as entries:
            for entry in entries:
                with contextlib.suppress(OSError):
                    if (status := entry.stat(follow_symlinks=False)).st_uid == user:
                        found.append((Path(entry.path), status))
    return found


def _remove_strays(user: int) -> None:
    for path, status in _strays(user):
        if stat.S_ISDIR(status.st_mode):
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)


@contextlib.contextmanager
def _opening_files_as(user: int) -> Iterator[None]:
    """For this thread alone."""
    group, owner = LIBC.setfsgid(user), LIBC.setfsuid(user)
    try:
        yield
    finally:
        LIBC.setfsuid(owner)
        LIBC.setfsgid(group)
