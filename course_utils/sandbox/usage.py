"""Measuring what a kernel has taken, from outside it."""

import contextlib
import os
from pathlib import Path

import psutil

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


def processes_and_memory(kernel: int) -> tuple[int, int]:
    """How many processes a kernel has, itself included, and the bytes that they hold."""
    count = memory = 0
    for pid in psutil.pids():
        with contextlib.suppress(OSError, psutil.Error):
            # A confined kernel's descendants cannot leave its process group.
            if (os.getpgid(pid) if hasattr(os, "getpgid") else pid) == kernel:
                info = psutil.Process(pid).memory_info()
                count += 1
                memory += info.rss - getattr(info, "shared", 0)
    return count, memory
