"""The record kept with each attempt: who sent it, through what, and when."""

import glob
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.course.submissions import RECEIPT_FILE
from course_utils.files import write_whole
from course_utils.lms.senders import Lms, Sender

FORMAT = 1
ATTEMPTS = "attempts"


@dataclass(frozen=True)
class Receipt:
    """`attempt` is a digest of the files and the stamp. `packed` dates the download.

    `members` are the people in the group that sent the work, if a roster has said who they are.
    `attachment` is Canvas's id and name for the file that held the notebook: 9100_lab.ipynb.
    """

    sender: Sender
    attempt: str
    stamp: str
    packed: str
    time: str
    late: bool
    members: tuple[Sender, ...] = ()
    attachment: str = ""

    def is_before(self, other: Self) -> bool:
        """False where the order cannot be told."""
        if self.sender.lms is not other.sender.lms:
            return False
        if self.stamp != other.stamp:
            return self.stamp < other.stamp
        return bool(self.packed) and self.packed < other.packed

    def save(self, folder: Path) -> None:
        write_whole(folder / RECEIPT_FILE, json.dumps({"format": FORMAT, **asdict(self)}, indent=1))


class Filed(NamedTuple):
    """A receipt, and the student and lab in whose folder it lies."""

    student: str
    lab: str
    receipt: Receipt


def read_receipt(folder: Path) -> Receipt | None:
    """None for work that `course collect` did not put there."""
    path = folder / RECEIPT_FILE
    try:
        fields = json.loads(path.read_bytes())
        if fields.pop("format") > FORMAT:
            raise CourseError(f"{path} is from a newer release. Upgrade first.")
        sender = _sender(fields.pop("sender"))
        members = tuple(map(_sender, fields.pop("members", [])))
        return Receipt(sender, members=members, **fields)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise CourseError(f"{path} is damaged. Delete it and collect that lab again.") from None


def all_receipts(course: Course, lab: str | None = None) -> list[Filed]:
    """Those of one lab or of all. Current work comes last, so that it has the last word."""
    labs = glob.escape(lab) if lab else "*"
    places = [(course.root / ATTEMPTS, f"[!.]*/{labs}/*"), (course.submitted, f"[!.]*/{labs}")]
    found = []
    for root, pattern in places:
        for folder in sorted(root.glob(pattern)):
            student, name, *_ = folder.relative_to(root).parts
            if receipt := read_receipt(folder):
                found.append(Filed(student, name, receipt))
    return found


def receipts_by_student(course: Course, lab: str, lms: Lms) -> dict[str, Receipt]:
    """Each student's receipt from one LMS in one lab. It follows work that was moved by hand."""
    filed = [each for each in all_receipts(course, lab) if each.receipt.sender.lms is lms]
    owners = {each.receipt.sender.key: each.student for each in filed}
    return {
        each.student: each.receipt
        for each in filed
        if owners[each.receipt.sender.key] == each.student
    }


def _sender(fields: dict[str, Any]) -> Sender:
    return Sender(Lms(fields.pop("lms")), **fields)
