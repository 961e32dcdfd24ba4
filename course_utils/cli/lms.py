"""Commands that move work and grades to and from an LMS."""

from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from course_utils.cli.printing import AnyLab, LabName, problem, say, shown
from course_utils.course.folder import Course, CourseError

RosterFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Canvas's gradebook export or Moodle's grading worksheet."),
]


class Target(StrEnum):
    CSV = "csv"
    CANVAS = "canvas"
    MOODLE = "moodle"


def collect(
    lab: LabName,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="An LMS's zip, or a folder.")],
    roster: RosterFile = None,
    timezone: Annotated[
        str | None,
        typer.Option(metavar="ZONE", help="Of the LMS's times. Default: this computer's."),
    ] = None,
) -> None:
    """Take an LMS download or a folder into submitted/."""
    from course_utils.lms.collect import Fate, collect
    from course_utils.lms.layouts import Lms
    from course_utils.lms.rosters import Roster

    course = Course.find()
    name = _one_lab(course, lab)
    found = collect(course, name, path, Roster(roster) if roster else None, _zone(timezone))
    for fate in Fate:
        lines = [f"{fate:<11}{o.path}: {o.detail}" for o in found.outcomes if o.fate is fate]
        if lines:
            say("\n".join(line.replace("\n", "?") for line in lines))
    counts = Counter(outcome.fate for outcome in found.outcomes)
    files = ", ".join(f"{counts[fate]} {fate}" for fate in Fate)
    say(f"\n{name} ({found.lms}). Students: {len(found.students)}. Files: {files}.")
    if found.timed:
        zone = timezone or "this computer's time zone; --timezone names another"
        say(f"Times were read in {zone}.")
    if found.by_name:
        say(f"Recognised from earlier by name alone: {', '.join(found.by_name)}")
    if found.lms is Lms.MOODLE and not roster:
        say("Moodle's zip has no times or emails. --roster takes them from its grading worksheet.")
    _finish(found.doubts, failed=bool(counts[Fate.REFUSED]))


def export(
    lab: AnyLab = None,
    to: Annotated[Target, typer.Option(case_sensitive=False, help="The format.")] = Target.CSV,
    roster: RosterFile = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: a file in exports/.")
    ] = None,
    column: Annotated[
        str | None,
        typer.Option(metavar="HEADING", help="The roster's column to fill, if it is not found."),
    ] = None,
) -> None:
    """Write grades as a table, or into an LMS's file for upload."""
    from course_utils.gradebook.standings import submitted_results
    from course_utils.lms.export import write_tidy
    from course_utils.lms.rosters import Roster
    from course_utils.lms.uploads import write_upload

    course = Course.find()
    if to is Target.CSV and (roster or column):
        raise CourseError("--roster and --column need --to canvas or --to moodle.")
    if to is not Target.CSV and not roster:
        raise CourseError(f"--to {to} needs --roster, the grades file that you downloaded from it.")
    if output and output.is_dir():
        raise CourseError(f"{output} is a folder. Give --output a file's name.")
    sheet = Roster(roster) if roster else None
    if sheet and sheet.lms.lower() != to:
        raise CourseError(f"{sheet.path.name} is from {sheet.lms}. Use --to {sheet.lms.lower()}.")

    graded = submitted_results(course, lab)
    stem = graded[0][0].name if lab and len(graded) == 1 else "grades"
    path = output or course.exports / (f"{stem}-{to}.csv" if sheet else f"{stem}.csv")
    found = write_upload(course, graded, sheet, path, column) if sheet else write_tidy(graded, path)
    for note in found.notes:
        say(note)
    say(f"Wrote {shown(path)}")
    _finish(found.problems)


def gradescope(lab: LabName) -> None:
    """Make a Gradescope autograder zip."""
    from course_utils.integrations.gradescope import write_autograder

    course = Course.find()
    say(shown(write_autograder(course, _one_lab(course, lab))))


def _one_lab(course: Course, wanted: str) -> str:
    name, *others = course.lab_names(wanted)
    if others:
        raise CourseError(f"{wanted!r} fits {name} and {', '.join(others)}. Name one lab.")
    return name


def _zone(name: str | None) -> ZoneInfo | None:
    try:
        return ZoneInfo(name) if name else None
    except (KeyError, ValueError, OSError):
        raise CourseError(f"{name!r} is not a time zone. Name one like Europe/London.") from None


def _finish(problems: list[str], failed: bool = False) -> None:
    for message in problems:
        problem(message)
    if problems or failed:
        raise typer.Exit(1)
