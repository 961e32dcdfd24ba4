"""Saying whose each file in a download is, or refusing the download whole."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from course_utils.building.cache import last_known_lab
from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.course.recognising import AnotherLab, Recogniser
from course_utils.lms.intake.claims import Claims
from course_utils.lms.intake.downloads import DAMAGE, DownloadEntry
from course_utils.lms.intake.layouts import claims_by_layout
from course_utils.lms.intake.numbered_copies import canvas_attempts
from course_utils.lms.intake.plain_folder import PlainFolder
from course_utils.lms.intake.unknown_layouts import refuse_unknown_layout
from course_utils.lms.rosters.roster import Roster
from course_utils.lms.senders import Lms
from course_utils.notebooks.cells import Unreadable, parse

STUDENTS_SAMPLED = 10


def read_claims(
    course: Course, lab: str, entries: list[DownloadEntry], students: Collection[str]
) -> Claims:
    """`students` are the ids that the course knows already."""
    files = [entry for entry in entries if entry.parts and not entry.is_clutter]
    notebooks = sorted((course.source / lab).glob("*.ipynb"))
    claims = claims_by_layout(files)
    if not claims:
        files = [entry for entry in files if not entry.refusal] or files
        titles = [lab, *(notebook.stem for notebook in notebooks)]
        claims = PlainFolder(titles, set(course.lab_names()) - {lab}, students).claims(files)
        refuse_unknown_layout(files, claims, students)
    elif lms_of(claims) is Lms.CANVAS:
        claims = canvas_attempts(claims, [notebook.name for notebook in notebooks])
    _refuse_another_lab(course, lab, claims)
    return claims


def lms_of(claims: Claims) -> Lms:
    return next(iter(claims.values())).sender.lms


def with_roster(claims: Claims, roster: Roster) -> Claims:
    """Add what a zip lacks: proper names and, from Moodle, emails, groups, times and lateness."""
    senders = {claim.sender for claim in claims.values()}
    hand_ins = {sender: found for sender in senders if (found := roster.hand_in(sender))}
    if not hand_ins:
        raise CourseError(
            f"Nobody in the download is in {roster.name}. Use the file for this assignment."
        )
    completed = dict(claims)
    for entry, claim in claims.items():
        if listed := hand_ins.get(claim.sender):
            completed[entry] = replace(
                claim,
                sender=listed.sender,
                members=listed.members,
                time=listed.time or claim.time,
                late=claim.late or listed.late,
            )
    return completed


def _refuse_another_lab(course: Course, name: str, claims: Claims) -> None:
    """One student may hand in the wrong lab. If all do, it is the wrong download."""
    notebooks = defaultdict(list)
    for entry, claim in claims.items():
        if entry.is_notebook and not entry.refusal:
            notebooks[claim.sender].append(entry)
    if len(notebooks) < 2:
        return
    try:
        recogniser = Recogniser(course, last_known_lab(course, name))
    except CourseError:
        return  # A lab that has never compiled has nothing to be recognised by.

    strays = {}
    for sender in list(notebooks)[:STUDENTS_SAMPLED]:
        for entry in notebooks[sender]:
            try:
                recogniser.identify(entry.parts[-1], parse(entry.read()))
                return
            except AnotherLab as stray:
                strays[sender] = stray
            except (Unreadable, *DAMAGE):
                continue
    if len(strays) > 1:
        raise CourseError(f"This download {next(iter(strays.values()))}. Nothing was collected.")
