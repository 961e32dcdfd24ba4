"""The record kept with each attempt: who sent it, through what, and when."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from course_utils.course.folder import Course, CourseError
from course_utils.course.submissions import RECEIPT_FILE
from course_utils.files import write_whole
from course_utils.lms.layouts import Lms, Sender

FORMAT = 1
ATTEMPTS = "attempts"


@dataclass(frozen=True)
class Receipt:
    """`attempt` is a digest of the files and the stamp. `packed` dates the download."""

    sender: Sender
    attempt: str
    stamp: str
    packed: str
    time: str
    late: bool

    def is_before(self, other: Self) -> bool:
        """False where the order cannot be told."""
        if self.sender.lms != other.sender.lms:
            return False
        if self.stamp != other.stamp:
            return self.stamp < other.stamp
        return "" < self.packed < other.packed

    def save(self, folder: Path) -> None:
        write_whole(folder / RECEIPT_FILE, json.dumps({"format": FORMAT, **asdict(self)}, indent=1))


def read_receipt(folder: Path) -> Receipt | None:
    """None for work that `course collect` did not put there."""
    path = folder / RECEIPT_FILE
    try:
        fields = json.loads(path.read_bytes())
        if fields.pop("format") > FORMAT:
            raise CourseError(f"{path} is from a newer release. Upgrade first.")
        sender = fields.pop("sender")
        return Receipt(Sender(**sender | {"lms": Lms(sender["lms"])}), **fields)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise CourseError(f"{path} is damaged. Delete it and collect that lab again.") from None


def all_receipts(course: Course, lab: str = "*") -> list[tuple[str, str, Receipt]]:
    """Each student, lab and receipt. Current work comes last, so that it has the last word."""
    places = [(course.root / ATTEMPTS, "[!.]*/*/*"), (course.submitted, "[!.]*/*")]
    found = []
    for root, pattern in places:
        for folder in sorted(root.glob(pattern)):
            student, name, *_ = folder.relative_to(root).parts
            if lab in ("*", name) and (receipt := read_receipt(folder)):
                found.append((student, name, receipt))
    return found


def students_by_key(course: Course, lab: str, lms: Lms) -> dict[str, str]:
    """The student behind each of the ids that an LMS used in one lab."""
    receipts = all_receipts(course, lab)
    return {r.sender.key: student for student, _, r in receipts if r.sender.lms is lms}
