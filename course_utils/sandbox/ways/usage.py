"""Measuring what a kernel has taken, from outside it."""

import contextlib
import os
import stat
from pathlib import Path

import psutil

from course_utils.sandbox.interface import Usage

# What an entry is taken to cost, so that many empty files count too.
BLOCK = 4096


def disk_bytes(folder: Path, enough: int) -> int:
    """The size of all that is in `folder`, counted until it passes `enough`."""
    total, folders = 0, [str(folder)]
    while folders and total <= enough:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    total += max(entry.stat(follow_symlinks=False).st_size, BLOCK)
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except FileNotFoundError:
            continue
        except OSError:
            return enough + 1  # A folder that cannot be measured could hold anything.
    return total


def measure(kernel: int, memory_limit: int) -> Usage:
    family = _family(kernel)
    cpu_seconds, memory = 0.0, 0
    for process in family:
        with contextlib.suppress(psutil.Error):
            times = process.cpu_times()
            cpu_seconds += times.user + times.system + times.children_user + times.children_system
            memory += process.memory_info().rss
    if memory > memory_limit:
        memory = sum(map(_share_of_memory, family))
    deleted: dict[int, int] = {}
    for process in family:
        deleted |= _deleted_files(process.pid)
    wants_cpu = any(_wants_cpu(process.pid) for process in family)
    return Usage(cpu_seconds, wants_cpu, len(family), memory, sum(deleted.values()))


def _family(kernel: int) -> list[psutil.Process]:
    family = []
    if hasattr(os, "getpgid"):
        # A confined kernel's descendants can lose their parent, but cannot leave its group.
        for pid in psutil.pids():
            with contextlib.suppress(OSError, psutil.Error):
                if pid == kernel or os.getpgid(pid) == kernel:
                    family.append(psutil.Process(pid))
    else:
        with contextlib.suppress(psutil.Error):
            family.append(psutil.Process(kernel))
            family += family[0].children(recursive=True)
    return family


def _share_of_memory(process: psutil.Process) -> int:
    """Slow to find, but it counts only once the pages that forked workers have in common."""
    with contextlib.suppress(psutil.Error, OSError, AttributeError):
        return process.memory_full_info().pss
    with contextlib.suppress(psutil.Error):
        return process.memory_info().rss
    return 0


def _wants_cpu(pid: int) -> bool:
    """Whether any thread is running, or is waiting only for a core. Only Linux says."""
    for thread in _entries(f"/proc/{pid}/task"):
        with contextlib.suppress(OSError):
            after_name = (thread / "stat").read_bytes().rpartition(b") ")[2]
            if after_name.startswith(b"R"):
                return True
    return False


def _deleted_files(pid: int) -> dict[int, int]:
    """The size, by inode, of each file that is open but no longer in any folder."""
    sizes = {}
    for descriptor in _entries(f"/proc/{pid}/fd"):
        with contextlib.suppress(OSError):
            file = descriptor.stat()
            if stat.S_ISREG(file.st_mode) and file.st_nlink == 0:
                sizes[file.st_ino] = file.st_size
    return sizes


def _entries(folder: str) -> list[Path]:
    try:
        return list(Path(folder).iterdir())
    except OSError:
        return []
