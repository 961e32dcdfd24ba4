"""Taking a download into submitted/."""

import itertools
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path

from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.files import digest
from course_utils.gradebook.database import open_gradebook
from course_utils.lms.intake.attempts import Attempts
from course_utils.lms.intake.claims import Claim, Claims
from course_utils.lms.intake.downloads import DAMAGE, excess, open_download
from course_utils.lms.intake.fates import Fate, FileFate, sort_out
from course_utils.lms.intake.file_names import file_names
from course_utils.lms.intake.identity import Identities
from course_utils.lms.intake.numbered_copies import with_own_names
from course_utils.lms.intake.reading import lms_of, read_claims, with_roster
from course_utils.lms.intake.register import Register, remember
from course_utils.lms.receipts import ATTEMPTS, Receipt
from course_utils.lms.rosters.roster import Roster
from course_utils.lms.senders import Lms


@dataclass
class Collected:
    """`timed` says whether the LMS gave times, and `unlisted` who is not in the roster.

    See `Identities` for `by_name`, `added` and `doubts`.
    """

    lms: Lms
    timed: bool
    files: list[FileFate]
    by_name: list[str]
    added: list[str]
    doubts: list[str]
    students: set[str] = field(default_factory=set)
    unlisted: list[str] = field(default_factory=list)


def collect(
    course: Course, lab: str, path: Path, roster: Roster | None = None, zone: tzinfo | None = None
) -> Collected:
    """The LMS's times are read in `zone`, or else in this computer's."""
    download = path.resolve()
    if course.submitted.is_relative_to(download) or download.is_relative_to(course.submitted):
        raise CourseError(f"{path} overlaps {course.submitted.name}/. Name the download itself.")
    with (
        open_download(path, course.limits.upload_mb) as entries,
        open_gradebook(course) as gradebook,
    ):
        register = Register(course, gradebook, lab)
        claims = read_claims(course, lab, entries, register.ids)
        if not claims:
            raise CourseError(
                f"No student's work was found in {path}. Name an LMS's zip, or a folder that "
                "holds <student>.ipynb or <student>/."
            )
        lms = lms_of(claims)
        if roster and lms not in (roster.lms, Lms.FOLDER):
            raise CourseError(f"{path.name} is from {lms}, but {roster.name} is from {roster.lms}.")
        if lms is Lms.FOLDER:
            roster = None
        # Only a roster with the download's own ids can say who sent what.
        by_id = roster if roster and roster.shares_keys else None
        if by_id:
            claims = with_roster(claims, by_id)
        work, rest = sort_out(entries, claims)
        identities = Identities(register, lms, list(work), roster)

        timed = any(claim.time for claim in claims.values())
        collected = Collected(
            lms, timed, rest, identities.by_name, identities.added, identities.doubts
        )
        # A plain zip's dates are the students' own, so they say nothing of the download.
        packed = "" if lms is Lms.FOLDER else max(entry.packed for entry in claims)
        for sender, student in identities.students.items():
            if by_id and not by_id.people_behind(sender):
                collected.unlisted.append(student)
            attempts = Attempts(course, lab, student)
            for stamp in sorted(work[sender], reverse=True):
                stored = _store(attempts, work[sender][stamp], packed, zone)
                collected.files += stored
                if any(file.fate is not Fate.REFUSED for file in stored):
                    collected.students.add(student)
        remember(gradebook, identities.students)
    return collected


def _store(attempts: Attempts, claims: Claims, packed: str, zone: tzinfo | None) -> list[FileFate]:
    """Read one attempt and put it in its place."""
    if why := excess(list(claims), attempts.course.limits.upload_mb):
        return [FileFate(Fate.REFUSED, entry.path, why) for entry in claims]
    fates, contents = [], {}
    for entry in sorted(claims, key=lambda entry: entry.path):
        try:
            contents[entry] = entry.read()
        except DAMAGE as error:
            fates.append(FileFate(Fate.REFUSED, entry.path, f"it cannot be read: {error}"))
    if not contents:
        return fates

    claim = claims[max(contents, key=lambda entry: entry.is_notebook)]
    names = file_names([file for entry in contents if (file := claims[entry].file)])
    files = dict(zip(names, contents.values(), strict=True))
    if claim.sender.lms is not Lms.FOLDER:
        files = with_own_names(files)
    receipt = _receipt(claim, files, packed, zone)
    again = ", in place of earlier work" if attempts.holds_other_than(receipt) else ""
    is_current = attempts.add(receipt, files)

    folder = f"{attempts.student}/{attempts.lab}"
    late = ", late" if claim.late else ""
    for entry, name in zip(contents, names, strict=True):
        if is_current:
            fates.append(FileFate(Fate.TAKEN, entry.path, f"as {folder}/{name}{late}{again}"))
        else:
            detail = f"there is later work; kept in {ATTEMPTS}/{folder}, to copy back if it counts"
            fates.append(FileFate(Fate.SUPERSEDED, entry.path, detail))
    return fates


def _receipt(claim: Claim, files: dict[str, bytes], packed: str, zone: tzinfo | None) -> Receipt:
    contents = sorted(itertools.starmap(digest, files.items()))
    attempt = digest(claim.sender.lms, claim.stamp, *contents)
    time = claim.time.replace(tzinfo=zone).astimezone(zone).isoformat() if claim.time else ""
    return Receipt(
        claim.sender,
        attempt,
        claim.stamp,
        packed,
        time,
        claim.late,
        claim.members,
        claim.attachment,
    )
