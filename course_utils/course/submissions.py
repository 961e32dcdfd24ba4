"""Reading a student's folder: its files and its time."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from dateutil import parser, tz

from course_utils.course.folder import Course
from course_utils.files import digest, files_in
from course_utils.sandbox.limits import MEGABYTE, Limits

MAX_FILES = 1000
TIMESTAMP_FILE = "timestamp.txt"
# What nbgrader's exchange needs in order to return feedback.
EXCHANGE_FILES = (TIMESTAMP_FILE, "submission_secret.txt")
# Written by `course collect`: where a submission came from, and whether the LMS called it late.
RECEIPT_FILE = ".receipt.json"


class NotGradable(Exception):
    """No mark can be given. The message says why, to the instructor and to the student."""


@dataclass
class Upload:
    """A folder's regular files, read once, so that what is graded is what is fingerprinted."""

    files: dict[str, bytes] = field(default_factory=dict)
    links: list[str] = field(default_factory=list)
    problem: str = ""

    @property
    def fingerprint(self) -> str:
        files = (digest(*file) for file in self.files.items() if file[0] != RECEIPT_FILE)
        return digest(self.problem, *self.links, *files)

    @property
    def marked_late(self) -> bool | None:
        """Whether the LMS called it late. None if it came by a way that does not say."""
        try:
            receipt = json.loads(self.files[RECEIPT_FILE])
            if receipt["late"] or receipt["time"] or receipt["sender"]["lms"] == "Canvas":
                return bool(receipt["late"])
        except (LookupError, ValueError, TypeError):
            pass
        return None

    def timestamp(self) -> datetime | None:
        """When it was handed in, as nbgrader keeps times: in UTC, with no zone attached."""
        text = self.files.get(TIMESTAMP_FILE, b"").decode("utf-8-sig", "replace").strip()
        if not text:
            return None
        try:
            time = _parse_time(text)
        except (ValueError, OverflowError):
            raise NotGradable(f"{TIMESTAMP_FILE} does not hold a date and time.") from None
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time


def _parse_time(text: str) -> datetime:
    """nbgrader ends a time with a zone, which may be a name such as America/Los_Angeles."""
    clock, _, last_word = text.rpartition(" ")
    if clock and last_word[0].isalpha() and (zone := tz.gettz(last_word)):
        return parser.parse(clock).replace(tzinfo=zone)
    return parser.parse(text, tzinfos=lambda name, offset: offset)


def read_upload(course: Course, lab: str, student: str) -> Upload:
    folder = course.submitted / student / lab
    if folder.is_symlink() or folder.parent.is_symlink():
        return Upload(problem="The submission's folder is a link, and links are never followed.")
    return read_folder(folder, course.limits)


def read_folder(folder: Path, limits: Limits) -> Upload:
    upload, size = Upload(), 0
    try:
        for count, path in enumerate(files_in(folder), start=1):
            name = path.relative_to(folder).as_posix()
            size += path.lstat().st_size
            if size > limits.upload_mb * MEGABYTE or count > MAX_FILES:
                limit = f"{limits.upload_mb} MB in {MAX_FILES:,} files"
                return Upload(problem=f"The submission is larger than the limit of {limit}.")
            if path.is_symlink() or not path.is_file():
                upload.links.append(name)
            else:
                upload.files[name] = path.read_bytes()
    except OSError as error:
        return Upload(problem=f"{Path(error.filename).name} cannot be read: {error.strerror}.")
    return upload
