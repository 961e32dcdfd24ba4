"""Putting an attempt in submitted/ or attempts/. Folders are moved whole and never deleted."""

import contextlib
import itertools
import os
import shutil
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from course_utils.course.folder import Course
from course_utils.course.submissions import TIMESTAMP_FILE, NotGradable, read_upload
from course_utils.files import write_whole
from course_utils.lms.receipts import ATTEMPTS, Receipt, read_receipt


class Attempts:
    """One student's work on one lab."""

    def __init__(self, course: Course, lab: str, student: str) -> None:
        self.course, self.lab, self.student = course, lab, student
        self.current = course.submitted / student / lab
        self.archive = course.root / ATTEMPTS / student / lab
        self.kept = {r.attempt: r for r in map(read_receipt, self.archive.glob("*")) if r}

    def add(self, receipt: Receipt, files: dict[str, bytes]) -> bool:
        """Store an attempt unless it is stored already. Return whether it is the current one."""
        held = read_receipt(self.current)
        if held and held.attempt == receipt.attempt:
            self._update(held, receipt)
            return True
        if os.path.lexists(self.current) and self._is_superseded(receipt, held):
            if receipt.attempt not in self.kept:
                self._keep(self._staged(receipt, files), receipt)
            return False
        staged = self._staged(receipt, files)
        if os.path.lexists(self.current):
            self._keep(self.current, held)
        self.current.parent.mkdir(exist_ok=True)
        staged.rename(self.current)
        return True

    def _is_superseded(self, receipt: Receipt, held: Receipt | None) -> bool:
        if held and held.is_before(receipt):
            return False
        if receipt.attempt in self.kept or (held and receipt.is_before(held)):
            return True
        if held and held.sender.lms is receipt.sender.lms:
            return False
        # The current work came another way, such as by email or through nbgrader's exchange.
        with contextlib.suppress(NotGradable):
            time = read_upload(self.course, self.lab, self.student).timestamp()
            if time and receipt.time:
                return datetime.fromisoformat(receipt.time) < time.replace(tzinfo=UTC)
        return any(receipt.is_before(other) for other in self.kept.values())

    def _update(self, held: Receipt, receipt: Receipt) -> None:
        """The same work may come with a time or a late mark that it lacked before."""
        if receipt.is_before(held):
            return
        if not receipt.sender.email and (held.sender.email or not receipt.sender.name):
            receipt = replace(receipt, sender=held.sender)
        if held.time and not receipt.time:
            receipt = replace(receipt, time=held.time, late=held.late)
        receipt = replace(receipt, packed=receipt.packed or held.packed)
        if receipt.time != held.time:
            _write_time(self.current, receipt)
        if receipt != held:
            receipt.save(self.current)

    def _staged(self, receipt: Receipt, files: dict[str, bytes]) -> Path:
        folder = self.course.submitted / ".incoming"
        shutil.rmtree(folder, ignore_errors=True)  # Left by a run that was killed.
        folder.mkdir(parents=True)
        for name, content in files.items():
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


def _write_time(folder: Path, receipt: Receipt) -> None:
    if receipt.time:
        time = datetime.fromisoformat(receipt.time).astimezone(UTC)
        write_whole(folder / TIMESTAMP_FILE, f"{time:%Y-%m-%d %H:%M:%S.%f} UTC")
