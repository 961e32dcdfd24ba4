"""Recognising an LMS by its file names, which say whose each file is and from which attempt."""

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

from dateutil import parser

from course_utils.course.folder import CourseError
from course_utils.lms.downloads import DAMAGE, Entry


class Lms(StrEnum):
    MOODLE = "Moodle"
    BLACKBOARD = "Blackboard"
    BRIGHTSPACE = "Brightspace"
    CANVAS = "Canvas"
    FOLDER = "folder"


@dataclass(frozen=True)
class Sender:
    """A person as one download names them.

    `lasting` says that `key` holds in every lab. `handle` is Canvas's run-together name.
    """

    lms: Lms
    key: str
    name: str = ""
    lasting: bool = True
    email: str = ""
    handle: str = ""


@dataclass(frozen=True)
class Claim:
    """What a path says. `file` is empty for the LMS's own notes, such as a text entry.

    One attempt's files share a `stamp`, and a later attempt's sorts later. `time` has no zone.
    """

    sender: Sender
    file: str
    stamp: str = ""
    time: datetime | None = None
    late: bool = False


Claims = dict[Entry, Claim]
Matches = dict[Entry, re.Match[str]]

LONGEST_NAME = 500
COPY_NUMBER = re.compile(r"(-\d+| ?\(\d+\))(?=\.\w+$)")


def recognise(entries: list[Entry]) -> Claims | None:
    """The claims under the layout that half of the notebooks follow, if there is one."""
    voters = [entry for entry in entries if entry.is_notebook and not entry.refusal] or entries
    for pattern, read in LAYOUTS.items():
        matches = {entry: match for entry in entries if (match := _match(pattern, entry))}
        if matches and 2 * sum(entry in matches for entry in voters) >= len(voters):
            return read(matches)
    return None


def _match(pattern: str, entry: Entry) -> re.Match[str] | None:
    """At any depth, since a download may have been unpacked and zipped again."""
    matches = (re.fullmatch(pattern, part[:LONGEST_NAME], re.DOTALL) for part in entry.parts)
    return next(filter(None, matches), None)


def _file(entry: Entry, match: re.Match[str]) -> str:
    """The name that the student gave the file."""
    return (match["file"] or "") if entry.parts[-1].startswith(match.string) else entry.parts[-1]


def _time(text: str, entry: Entry) -> datetime:
    try:
        return parser.parse(text, ignoretz=True)
    except ValueError:
        raise CourseError(
            f"The date in {entry.path} cannot be read. Download it with the LMS set to English."
        ) from None


def _moodle(matches: Matches) -> Claims:
    return {
        entry: Claim(
            Sender(Lms.MOODLE, match["key"], match["name"], lasting=False),
            _file(entry, match) if match["plugin"] == "file" else "",
        )
        for entry, match in matches.items()
    }


def _blackboard(matches: Matches) -> Claims:
    """Both the title and the username may hold underscores. A receipt says where they part."""
    senders = {}
    for entry, match in matches.items():
        if match["file"] is None and not entry.refusal:
            with contextlib.suppress(*DAMAGE):
                heading = entry.read()[:LONGEST_NAME].decode("utf-8-sig", "replace")
                found = re.match(r".+?: *(?P<name>.*) \((?P<key>.+)\)", heading)
                if found and match["owner"].endswith(f"_{found['key']}"):
                    senders[match["owner"]] = Sender(Lms.BLACKBOARD, found["key"], found["name"])
    titles = [owner.removesuffix(sender.key) for owner, sender in senders.items()]
    owners = [match["owner"] for match in matches.values()]
    shared = os.path.commonprefix(titles + owners)  # noqa: RUF071 (these are not paths)
    claims = {}
    for entry, match in matches.items():
        username = match["owner"][shared.rfind("_") + 1 :]
        sender = senders.get(match["owner"], Sender(Lms.BLACKBOARD, username))
        time = _time(match["time"].replace("-", ""), entry)
        claims[entry] = Claim(sender, _file(entry, match), str(time), time)
    return claims


def _brightspace(matches: Matches) -> Claims:
    claims = {}
    for entry, match in matches.items():
        time = _time(f"{match['day']} {match['hour']}:{match['minute']}", entry)
        sender = Sender(Lms.BRIGHTSPACE, match["key"], match["name"])
        claims[entry] = Claim(sender, _file(entry, match), str(time), time)
    return claims


def _canvas(matches: Matches) -> Claims:
    """Attachment ids rise with time. Of a student's files with one name, the last is current."""
    claims = {}
    versions: dict[tuple[Sender, bool, str], dict[str, list[Entry]]] = defaultdict(dict)
    for entry, match in matches.items():
        key = match["key"] or match["anonymous"]
        sender = Sender(Lms.CANVAS, key, lasting=bool(match["key"]), handle=match["name"] or "")
        late = bool(match["late"] or match["anonymous_late"])
        claims[entry] = Claim(sender, _file(entry, match), late=late)
        if match["file"]:
            uploads = versions[sender, late, COPY_NUMBER.sub("", match["file"])]
            uploads.setdefault(match["attachment"].zfill(20), []).append(entry)

    attempts: dict[tuple[Sender, bool, int], dict[Entry, str]] = defaultdict(dict)
    for (sender, late, _), uploads in versions.items():
        for age, attachment in enumerate(sorted(uploads, reverse=True)):
            attempts[sender, late, age] |= dict.fromkeys(uploads[attachment], attachment)
    for files in attempts.values():
        stamp = max(files.values())
        claims |= {entry: replace(claims[entry], stamp=stamp) for entry in files}
    return claims


# Canvas comes last, because the others' names can also pass for its.
LAYOUTS: dict[str, Callable[[Matches], Claims]] = {
    r"(?P<name>.*?)_(?P<key>\d+)_assignsubmission_(?P<plugin>[a-z]+)(_(?P<file>.*))?": _moodle,
    (
        r"(?P<owner>.+?)_attempt_(?P<time>\d{4}(-\d\d){5})"
        r"(_(?P<file>.+)|\.txt)"
    ): _blackboard,
    (
        r"(?P<key>\d+)-\d+ - (?P<name>.+?) ?- (?P<day>(\w+\.? \d\d?|\d\d? \w+\.?),? \d{4}) "
        r"(?P<hour>\d\d?)[_:]?(?P<minute>\d\d(\s?[AP]M)?)( ?- (?P<file>.+))?"
    ): _brightspace,
    (
        r"((?P<anonymous_late>LATE_)?(?P<anonymous>anon_[A-Za-z0-9]{5})"
        r"|(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<key>\d+))"
        r"_((?P<attachment>\d+)_(?P<file>.+)|(text|link)\.html)"
    ): _canvas,
}
