"""Commands that take work from an LMS, or send a lab to one."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from course_utils.cli.arguments import LabName, RosterFile
from course_utils.cli.printing import finish, say, shown
from course_utils.course.errors import CourseError
from course_utils.course.folder import Course

if TYPE_CHECKING:
    from course_utils.lms.intake.collect import Collected


def collect(
    lab: LabName,
    path: Annotated[
        Path | None, typer.Argument(metavar="[PATH]", help="An LMS's zip, or a folder.")
    ] = None,
    roster: RosterFile = None,
    timezone: Annotated[
        str | None,
        typer.Option(metavar="ZONE", help="Of the LMS's times. Default: this computer's."),
    ] = None,
) -> None:
    """Take an LMS download or a folder into submitted/, and enrol a roster's students."""
    from course_utils.course.due_dates import read_zone
    from course_utils.lms.intake.collect import collect
    from course_utils.lms.intake.enrolling import enrol
    from course_utils.lms.rosters.reading import read_roster

    course = Course.find()
    name = course.one_lab(lab)
    if not (path or roster):
        raise CourseError("Name a download, or a --roster whose students to enrol.")
    sheet = read_roster(roster) if roster else None
    zone = read_zone(timezone) if timezone else None
    found = collect(course, name, path, sheet, zone) if path else None
    enrolled = enrol(course, name, sheet) if sheet else []
    if enrolled or not found:
        say(f"Enrolled from the roster: {', '.join(enrolled) or 'nobody new'}")
    if found:
        _list_files(name, found, timezone, has_roster=bool(sheet))


def _list_files(name: str, found: "Collected", timezone: str | None, has_roster: bool) -> None:
    from course_utils.lms.intake.fates import Fate
    from course_utils.lms.senders import Lms

    for fate in Fate:
        lines = [
            f"{fate:<11}{file.path}: {file.detail}" for file in found.files if file.fate is fate
        ]
        if lines:
            say("\n".join(line.replace("\n", "?") for line in lines))
    counts = Counter(file.fate for file in found.files)
    files = ", ".join(f"{counts[fate]} {fate}" for fate in Fate)
    say(f"\n{name} ({found.lms}). Students: {len(found.students)}. Files: {files}.")
    if found.timed:
        local = "this computer's time zone; --timezone names another"
        say(f"Times were read in {timezone or local}.")
    if found.by_name:
        say(f"Recognised from earlier by name alone: {', '.join(found.by_name)}")
    if found.added:
        say(f"New to the class: {', '.join(found.added)}")
    if found.unlisted:
        say(f"Not in the roster, so it adds no name or time: {', '.join(found.unlisted)}")
    if found.lms is Lms.MOODLE and not has_roster:
        say("Moodle's zip has no times, emails or groups. --roster takes them from its worksheet.")
    finish(found.doubts, failed=bool(counts[Fate.REFUSED]))


def gradescope(lab: LabName) -> None:
    """Make a Gradescope autograder zip."""
    from course_utils.integrations.gradescope import write_autograder

    course = Course.find()
    say(shown(write_autograder(course, course.one_lab(lab))))
