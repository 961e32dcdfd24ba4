"""Closing private files to other users for as long as any run needs it. For root on Linux."""

import contextlib
import fcntl
import json
import os
import stat
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import TextIO

# Runs share a lock on this list of what they closed. The last to end opens it all again, with
# whatever a killed run left closed.
JOURNAL = Path("/run/regression-course.closed")


@contextlib.contextmanager
def closed_to_others(private: Iterable[Path], kept: Collection[Path]) -> Iterator[None]:
    """What is `kept` stays as it is, even inside a private folder."""
    with JOURNAL.open("a+", encoding="utf-8") as journal:
        fcntl.flock(journal, fcntl.LOCK_SH)
        # For what the run itself adds to a folder that could not be closed whole.
        umask = os.umask(0o077)
        os.umask(umask | stat.S_IRWXO)
        try:
            for root in private:
                for path, rights in _to_close(root.resolve(), kept):
                    # If a mode cannot be changed, the probe decides whether that matters.
                    with contextlib.suppress(OSError):
                        _close(path, rights, journal)
            yield
        finally:
            os.umask(umask)
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(journal, fcntl.LOCK_EX | fcntl.LOCK_NB)
                _reopen(journal)


def _to_close(path: Path, kept: Collection[Path]) -> Iterator[tuple[Path, int]]:
    if path in kept or path.is_symlink():
        return
    if any(other.is_relative_to(path) for other in kept):
        yield path, stat.S_IWOTH
        for child in path.iterdir():
            yield from _to_close(child, kept)
    else:
        yield path, stat.S_IRWXO


def _close(path: Path, rights: int, journal: TextIO) -> None:
    mode = path.stat().st_mode
    if taken := mode & rights:
        print(json.dumps([str(path), taken]), file=journal, flush=True)
        path.chmod(mode & ~taken)


def _reopen(journal: TextIO) -> None:
    journal.seek(0)
    for line in journal:
        with contextlib.suppress(OSError, ValueError):
            name, taken = json.loads(line)
            Path(name).chmod(Path(name).stat().st_mode | taken)
    journal.truncate(0)
