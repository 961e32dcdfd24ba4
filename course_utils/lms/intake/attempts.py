"""Putting an attempt in submitted/ or attempts/. Folders are moved whole and never deleted."""

import contextlib
import itertools
import os
import shutil
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from course_utils.course.folder import Course
from course_utils.course.submissions import TIMESTAMP_FILE, NotGradable, Upload
from course_utils.files import write_whole
from course_utils.lms.names import names_differ
from course_utils.lms.receipts import ATTEMPTS, Receipt, read_receipt
from course_utils.lms.senders import Lms


class Attempts:
    """One student's work on one lab."""

    def __init__(self, course: Course, lab: str, student: str) -> None:
        self.course = course
        self.lab = lab
        self.student = student
        self.current = course.submitted / student / lab
        self.archive = course.root / ATTEMPTS / student / lab
        receipts = filter(None, map(read_receipt, self.archive.glob("*")))
        self.kept = {receipt.attempt: receipt for receipt in receipts}

    def add(self, receipt: Receipt, files: dict[str, bytes]) -> bool:
        """Store an attempt unless it is stored already. Return whether it is the current one."""
        held = read_receipt(self.current)
        is_current = True
        if held and held.attempt == receipt.attempt:
            self._update(held, receipt)
        elif os.path.lexists(self.current) and self._is_superseded(receipt, held):
            is_current = False
            if receipt.attempt not in self.kept:
                self._keep(self._staged(receipt, files), receipt)
        else:
            staged = self._staged(receipt, files)
            if os.path.lexists(self.current):
                self._keep(self.current, held)
            self.current.parent.mkdir(exist_ok=True)
            staged.rename(self.current)
        self._carry_lateness()
        return is_current

    def holds_other_than(self, receipt: Receipt) -> bool:
        held = read_receipt(self.current)
        return os.path.lexists(self.current) and not (held and held.attempt == receipt.attempt)

    def _is_superseded(self, receipt: Receipt, held: Receipt | None) -> bool:
        if held and held.is_before(receipt):
            return False
        if receipt.attempt in self.kept or (held and receipt.is_before(held)):
            return True
        if held and held.sender.lms is receipt.sender.lms:
            return False
        # The current work came another way, such as by email or through nbgrader's exchange.
        if receipt.stamp and any(receipt.stamp == other.stamp for other in self.kept.values()):
            return True
        if receipt.time and (time := _read_time(self.current)):
            return datetime.fromisoformat(receipt.time) < time
        return any(receipt.is_before(other) for other in self.kept.values())

    def _update(self, held: Receipt, receipt: Receipt) -> None:
        """The same work may come with a time, a late mark or a roster that it lacked before."""
        if receipt.is_before(held):
            return
        new, old = receipt.sender, held.sender
        knows_less = not new.email and bool(old.email or not new.name)
        if knows_less and not names_differ(new.name, old.name):
            receipt = replace(receipt, sender=old)
        if not _tells_lateness(receipt):
            receipt = replace(receipt, late=receipt.late or held.late)
        receipt = replace(
            receipt,
            time=receipt.time or held.time,
            packed=receipt.packed or held.packed,
            members=receipt.members or held.members,
        )
        if receipt.time != held.time:
            _write_time(self.current, receipt)
        if receipt != held:
            receipt.save(self.current)

    def _carry_lateness(self) -> None:
        """Work with no time is no earlier than the work that it replaced, and so no less late."""
        held = read_receipt(self.current)
        if not held or held.time or os.path.lexists(self.current / TIMESTAMP_FILE):
            return
        carried = held
        told = [receipt for receipt in self.kept.values() if _tells_lateness(receipt)]
        if told and not _tells_lateness(held):
            last = max(told, key=lambda receipt: receipt.stamp or receipt.time)
            carried = replace(carried, late=held.late or last.late)
        times = list(filter(None, map(_read_time, self.archive.glob("*"))))
        # A time outranks a late mark, so an earlier one must not hide that this work is late.
        is_newly_late = carried.late and not any(other.late and other.time for other in told)
        if times and not is_newly_late:
            carried = replace(carried, time=max(times).isoformat())
        if carried != held:
            _write_time(self.current, carried)
            carried.save(self.current)

    def _staged(self, receipt: Receipt, files: dict[str, bytes]) -> Path:
        folder = self.course.submitted / ".incoming"
        shutil.rmtree(folder, ignore_errors=True)  # Left by a run that was killed.
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        _write_time(folder, receipt)
        receipt.save(folder)
        return folder

    def _keep(self, folder: Path, receipt: Receipt | None) -> None:
        self.archive.mkdir(parents=True, exist_ok=True)
        places = (self.archive / str(number) for number in itertools.count(len(self.kept) + 1))
        shutil.move(folder, next(place for place in places if not os.path.lexists(place)))
        if receipt:
            self.kept[receipt.attempt] = receipt


def _tells_lateness(receipt: Receipt) -> bool:
    """Canvas gives no time, but it marks every late file, so a file with no mark is on time."""
    return bool(receipt.time) or receipt.sender.lms is Lms.CANVAS


def _read_time(folder: Path) -> datetime | None:
    path = folder / TIMESTAMP_FILE
    if folder.is_symlink() or path.is_symlink() or not path.is_file():
        return None
    with contextlib.suppress(NotGradable):
        if time := Upload({TIMESTAMP_FILE: path.read_bytes()}).timestamp():
            return time.replace(tzinfo=UTC)
    return None


def _write_time(folder: Path, receipt: Receipt) -> None:
    if receipt.time:
        time = datetime.fromisoformat(receipt.time).astimezone(UTC)
        write_whole(folder / TIMESTAMP_FILE, f"{time:%Y-%m-%d %H:%M:%S.%f} UTC")
