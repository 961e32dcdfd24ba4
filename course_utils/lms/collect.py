"""Taking a download into submitted/, and accounting for every file in it."""

import itertools
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import tzinfo
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from course_utils.building.cache import load_lab
from course_utils.course.folder import Course, CourseError
from course_utils.course.labs import Lab
from course_utils.course.recognising import AnotherLab, Recogniser
from course_utils.course.submissions import EXCHANGE_FILES, RECEIPT_FILE
from course_utils.files import digest
from course_utils.gradebook.database import open_gradebook
from course_utils.lms.attempts import Attempts
from course_utils.lms.downloads import DAMAGE, Entry, excess, open_download
from course_utils.lms.identity import Register, remember
from course_utils.lms.layouts import Claim, Claims, Lms, Sender, recognise
from course_utils.lms.names import file_names
from course_utils.lms.plain_folder import claims_by_path
from course_utils.lms.receipts import ATTEMPTS, Receipt
from course_utils.lms.rosters import Roster
from course_utils.notebooks.cells import Unreadable, parse

NOTEBOOKS_SAMPLED = 10


class Fate(StrEnum):
    TAKEN = "taken"
    SUPERSEDED = "superseded"
    IGNORED = "ignored"
    REFUSED = "refused"


class Outcome(NamedTuple):
    fate: Fate
    path: str
    detail: str


@dataclass
class Collected:
    """`timed` says whether the LMS gave times. See `Register` for `by_name` and `doubts`."""

    lms: Lms
    outcomes: list[Outcome] = field(default_factory=list)
    students: set[str] = field(default_factory=set)
    by_name: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    timed: bool = False


def collect(
    course: Course, name: str, path: Path, roster: Roster | None = None, zone: tzinfo | None = None
) -> Collected:
    """The LMS's times are read in `zone`, or else in this computer's."""
    download = path.resolve()
    if course.submitted.is_relative_to(download) or download.is_relative_to(course.submitted):
        raise CourseError(f"{path} overlaps {course.submitted.name}/. Name the download itself.")
    with course.lock(), open_download(path, course.limits.upload_mb) as entries:
        lab = load_lab(course, name)
        claims = _claims(course, lab, path, entries)
        if roster:
            claims = roster.complete(claims)
        work, outcomes = _sort(entries, claims)
        collected = Collected(next(iter(claims.values())).sender.lms, outcomes)
        collected.timed = any(claim.time for claim in claims.values())
        # A plain zip's dates are the students' own, so they say nothing of the download.
        packed = "" if collected.lms is Lms.FOLDER else max(entry.packed for entry in claims)

        with open_gradebook(course, []) as gradebook:
            register = Register(course, gradebook, name)
            classmates = [row.sender for row in roster.people] if roster else []
            students = register.identify(list(work), classmates) if work else {}
            collected.by_name, collected.doubts = register.by_name, register.doubts
            for sender, student in students.items():
                attempts = Attempts(course, name, student)
                for stamp in sorted(work[sender], reverse=True):
                    stored = _store(attempts, work[sender][stamp], packed, zone)
                    collected.outcomes += stored
                    if any(outcome.fate is not Fate.REFUSED for outcome in stored):
                        collected.students.add(student)
            with gradebook.db:
                for sender, student in students.items():
                    remember(gradebook, student, sender)
    return collected


def _claims(course: Course, lab: Lab, path: Path, entries: list[Entry]) -> Claims:
    files = [entry for entry in entries if entry.parts and not entry.is_clutter]
    safe = [entry for entry in files if not entry.refusal]
    claims = recognise(files) or claims_by_path(safe or files, lab, course.lab_names())
    if not claims:
        raise CourseError(
            f"No student's work was found in {path}. Name an LMS's zip, or a folder that holds "
            "<student>.ipynb or <student>/."
        )
    _check_the_lab(course, lab, [entry for entry in safe if entry in claims and entry.is_notebook])
    return claims


def _check_the_lab(course: Course, lab: Lab, notebooks: list[Entry]) -> None:
    """One student may hand in the wrong lab. If all do, it is the wrong download."""
    recogniser = Recogniser(course, lab)
    strays = []
    for entry in notebooks[:NOTEBOOKS_SAMPLED]:
        try:
            recogniser.identify(entry.parts[-1], parse(entry.read()))
            return
        except AnotherLab as stray:
            strays.append(stray)
        except (Unreadable, *DAMAGE):
            continue
    if len(strays) > 1:
        raise CourseError(f"This download {strays[0]}. Nothing was collected.")


def _sort(
    entries: list[Entry], claims: Claims
) -> tuple[dict[Sender, dict[str, Claims]], list[Outcome]]:
    """Each sender's files by attempt, and the fate of the rest."""
    senders: dict[str, set[Sender]] = defaultdict(set)
    for claim in claims.values():
        senders[claim.sender.key].add(claim.sender)
    with_files = {claim.sender for claim in claims.values() if claim.file}

    work: dict[Sender, dict[str, Claims]] = defaultdict(lambda: defaultdict(dict))
    outcomes = []
    for entry in entries:
        found = claims.get(entry)
        if entry.is_clutter:
            fate, why = Fate.IGNORED, "it was left by an editor or an operating system"
        elif entry.refusal:
            fate, why = Fate.REFUSED, entry.refusal
        elif not found:
            fate = Fate.REFUSED if entry.is_notebook else Fate.IGNORED
            why = "its path does not name a student in this lab"
        elif len(senders[found.sender.key]) > 1:
            fate, why = Fate.REFUSED, f"the id {found.sender.key} comes with more than one name"
        elif found.file:
            work[found.sender][found.stamp][entry] = found
            continue
        elif found.sender in with_files:
            fate, why = Fate.IGNORED, "it is the LMS's receipt or text entry"
        else:
            fate, why = Fate.REFUSED, "this student handed in text or a link, but no file"
        outcomes.append(Outcome(fate, entry.path, why))
    return work, outcomes


def _store(attempts: Attempts, claims: Claims, packed: str, zone: tzinfo | None) -> list[Outcome]:
    """Read one attempt and put it in its place."""
    if why := excess(list(claims), attempts.course.limits.upload_mb):
        return [Outcome(Fate.REFUSED, entry.path, why) for entry in claims]
    outcomes, contents = [], {}
    for entry in sorted(claims, key=lambda entry: entry.path):
        try:
            contents[entry] = entry.read()
        except DAMAGE as error:
            outcomes.append(Outcome(Fate.REFUSED, entry.path, f"it cannot be read: {error}"))
    if not contents:
        return outcomes

    names = file_names((claims[e].file for e in contents), [*EXCHANGE_FILES, RECEIPT_FILE])
    files = dict(zip(names, contents.values(), strict=True))
    claim = claims[next(iter(contents))]
    attempt = digest(
        claim.sender.lms, claim.stamp, *sorted(itertools.starmap(digest, files.items()))
    )
    receipt = Receipt(claim.sender, attempt, claim.stamp, packed, _zoned(claim, zone), claim.late)
    is_current = attempts.add(receipt, files)
    for entry, name in zip(contents, names, strict=True):
        if is_current:
            detail = f"as {attempts.student}/{attempts.lab}/{name}"
            outcomes.append(Outcome(Fate.TAKEN, entry.path, detail + ", late" * claim.late))
        else:
            detail = f"there is later work; kept in {ATTEMPTS}/{attempts.student}/{attempts.lab}"
            outcomes.append(Outcome(Fate.SUPERSEDED, entry.path, detail))
    return outcomes


def _zoned(claim: Claim, zone: tzinfo | None) -> str:
    return claim.time.replace(tzinfo=zone).astimezone(zone).isoformat() if claim.time else ""
