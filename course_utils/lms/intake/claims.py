"""What a file's path in a download says about it."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

from course_utils.lms.intake.downloads import DownloadEntry
from course_utils.lms.senders import Sender


@dataclass(frozen=True)
class Claim:
    """`file` is the path that the student gave it, and None for a text entry or an LMS's note.

    One attempt's files share a `stamp`, and a later attempt's sorts later. `time` has no zone.
    """

    sender: Sender
    file: PurePosixPath | None
    stamp: str = ""
    time: datetime | None = None
    late: bool = False
    members: tuple[Sender, ...] = ()
    attachment: str = ""


Claims = dict[DownloadEntry, Claim]
