"""Recognising an LMS by its file names, which say whose each file is and from which attempt."""

import contextlib
import os
import re
from collections.abc import Callable
from datetime import datetime
from pathlib import PurePosixPath

from dateutil import parser

from course_utils.course.errors import CourseError
from course_utils.lms.intake.claims import Claim, Claims
from course_utils.lms.intake.downloads import DAMAGE, DownloadEntry
from course_utils.lms.senders import Lms, Sender

Matched = dict[DownloadEntry, re.Match[str]]

LONGEST_NAME = 500
# Moodle leaves the number out for its "Default group", of those who are in no other.
MOODLE = r"(?P<name>.*?)(_(?P<key>\d+))?_assignsubmission_(?P<plugin>[a-z]+)(_(?P<file>.*))?"
BLACKBOARD = r"(?P<owner>.+?)_attempt_(?P<time>\d{4}(-\d\d){5})(_(?P<file>.+)|\.txt)"
BRIGHTSPACE = (
    r"(?P<key>\d+)-\d+ - (?P<name>.+?) ?- (?P<day>(\w+\.? \d\d?|\d\d? \w+\.?),? \d{4}) "
    r"(?P<hour>\d\d?)[_:]?(?P<minute>\d\d(\s?[AP]M)?)( ?- (?P<file>.+))?"
)
# A date, or the number of a question in a quiz, is not a user's id.
CANVAS = (
    r"(?!\D*(\d+_question_\d|_20\d\d_[01]\d_[0-3]\d\D))"
    r"((?P<anonymous_late>LATE_)?(?P<anonymous>anon_[A-Za-z0-9]{5})"
    r"|(?P<name>[^ ,]*?)(?P<late>_LATE|_late)?_(?P<key>\d+))"
    r"_((?P<attachment>\d+)_(?P<file>.+)|(text|link)\.html)"
)


def claims_by_layout(entries: list[DownloadEntry]) -> Claims:
    """The claims under the layout that half of the notebooks follow, if there is one."""
    voters = [entry for entry in entries if entry.is_notebook and not entry.refusal] or entries
    for pattern, read in LAYOUTS.items():
        matches = {entry: match for entry in entries if (match := _match(pattern, entry))}
        if matches and 2 * sum(entry in matches for entry in voters) >= len(voters):
            return read(matches)
    return {}


def _match(pattern: str, entry: DownloadEntry) -> re.Match[str] | None:
    """At any depth, since a download may have been unpacked and zipped again."""
    matches = (re.fullmatch(pattern, part[:LONGEST_NAME], re.DOTALL) for part in entry.parts)
    return next(filter(None, matches), None)


def _file(entry: DownloadEntry, match: re.Match[str]) -> PurePosixPath | None:
    """The student's part of the name that matched, and all that lies below it."""
    depth = [part[:LONGEST_NAME] for part in entry.parts].index(match.string)
    path = PurePosixPath(match["file"] or "", *entry.parts[depth + 1 :])
    return path if path.parts else None


def _time(text: str, entry: DownloadEntry) -> datetime:
    try:
        return parser.parse(text, ignoretz=True)
    except ValueError:
        raise CourseError(
            f"The date in {entry.path} cannot be read. Download it with the LMS set to English."
        ) from None


def _moodle(matches: Matched) -> Claims:
    claims = {}
    for entry, match in matches.items():
        sender = Sender(Lms.MOODLE, match["key"] or "0", match["name"], lasting=False)
        claims[entry] = Claim(sender, _file(entry, match) if match["plugin"] == "file" else None)
    return claims


def _blackboard(matches: Matched) -> Claims:
    """Both the title and the username may hold underscores. Blackboard's notes part them."""
    named = {
        match["owner"]: sender
        for entry, match in matches.items()
        if (sender := _named_in_blackboard_note(entry, match))
    }
    titles = [owner.removesuffix(sender.key) for owner, sender in named.items()]
    owners = [match["owner"] for match in matches.values()]
    shared = os.path.commonprefix(titles + owners)  # noqa: RUF071 (these are not paths)
    claims = {}
    for entry, match in matches.items():
        username = match["owner"][shared.rfind("_") + 1 :]
        sender = named.get(match["owner"], Sender(Lms.BLACKBOARD, username))
        time = _time(match["time"].replace("-", ""), entry)
        claims[entry] = Claim(sender, _file(entry, match), str(time), time)
    return claims


def _named_in_blackboard_note(entry: DownloadEntry, match: re.Match[str]) -> Sender | None:
    if match["file"] or entry.refusal:
        return None
    with contextlib.suppress(*DAMAGE):
        heading = entry.read()[:LONGEST_NAME].decode("utf-8-sig", "replace")
        found = re.match(r".+?: *(?P<name>.*) \((?P<key>.+)\)", heading)
        if found and match["owner"].endswith(f"_{found['key']}"):
            return Sender(Lms.BLACKBOARD, found["key"], found["name"])
    return None


def _brightspace(matches: Matched) -> Claims:
    claims = {}
    for entry, match in matches.items():
        time = _time(f"{match['day']} {match['hour']}:{match['minute']}", entry)
        sender = Sender(Lms.BRIGHTSPACE, match["key"], match["name"])
        claims[entry] = Claim(sender, _file(entry, match), str(time), time)
    return claims


def _canvas(matches: Matched) -> Claims:
    """Each stamp is an attachment id, until `canvas_attempts` has grouped the files."""
    claims = {}
    for entry, match in matches.items():
        key = match["key"] or match["anonymous"]
        sender = Sender(Lms.CANVAS, key, lasting=bool(match["key"]), handle=match["name"] or "")
        attachment = f"{match['attachment']}_{match['file']}" if match["file"] else ""
        late = bool(match["late"] or match["anonymous_late"])
        file, stamp = _file(entry, match), (match["attachment"] or "").zfill(20)
        claims[entry] = Claim(sender, file, stamp, late=late, attachment=attachment)
    return claims


# Canvas comes last, because the others' names can also pass for its.
LAYOUTS: dict[str, Callable[[Matched], Claims]] = {
    MOODLE: _moodle,
    BLACKBOARD: _blackboard,
    BRIGHTSPACE: _brightspace,
    CANVAS: _canvas,
}
