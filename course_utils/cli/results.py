"""Commands that write out what was recorded, and change none of it."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from course_utils.cli.arguments import AnyLab, OneStudent, RosterFile
from course_utils.cli.printing import finish, say, shown
from course_utils.course.errors import CourseError
from course_utils.course.folder import Course

if TYPE_CHECKING:
    from course_utils.gradebook.records import Standing


class Destination(StrEnum):
    CSV = "csv"
    CANVAS = "canvas"
    MOODLE = "moodle"
    BLACKBOARD = "blackboard"
    BRIGHTSPACE = "brightspace"


def feedback(
    lab: AnyLab = None,
    student: OneStudent = "*",
    moodle: Annotated[bool, typer.Option("--moodle", help="Also zip them for Moodle.")] = False,
    canvas: Annotated[bool, typer.Option("--canvas", help="Also zip them for Canvas.")] = False,
) -> None:
    """Write a page for each student."""
    from course_utils.gradebook.records import State
    from course_utils.lms.export.feedback import zip_feedback
    from course_utils.lms.senders import Lms
    from course_utils.pages.feedback import write_feedback

    course = Course.find()
    zips = [lms for lms, is_wanted in [(Lms.MOODLE, moodle), (Lms.CANVAS, canvas)] if is_wanted]
    standings, problems = _read_results(course, lab, student, for_upload=bool(zips))
    ungraded = set()
    for graded_lab, results in standings:
        pages = write_feedback(course, graded_lab, results)
        unit = "page" if len(pages) == 1 else "pages"
        say(f"{graded_lab.name}: {len(pages)} {unit} in {shown(course.feedback)}")
        ungraded |= {r.student.id for r in results if r.state is State.OUT_OF_DATE}
        for lms in zips:
            archive, left_out = zip_feedback(course, graded_lab.name, pages, lms)
            if archive:
                say(f"For {lms}: {shown(archive)}")
            if left_out:
                say(f"Left out, as they were not collected from {lms}: {', '.join(left_out)}")
    if ungraded:
        problems.append(f"No new page until you run `course grade`: {', '.join(sorted(ungraded))}")
    finish(problems)


def export(
    lab: AnyLab = None,
    to: Annotated[
        Destination, typer.Option(case_sensitive=False, help="A table, or an LMS's upload.")
    ] = Destination.CSV,
    roster: RosterFile = None,
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A .csv or .xlsx file. Default: one in exports/."),
    ] = None,
    column: Annotated[
        str | None,
        typer.Option(metavar="HEADING", help="The roster's column to fill, if it is not found."),
    ] = None,
) -> None:
    """Write grades as a table, or into an LMS's file for upload."""
    from course_utils.lms.export.table import write_grades
    from course_utils.lms.export.uploads import write_upload
    from course_utils.lms.rosters.reading import read_roster

    course = Course.find(version_1_too=True)
    if to is Destination.CSV and (roster or column):
        raise CourseError("--roster and --column need --to canvas, or another LMS.")
    if to is not Destination.CSV and not roster:
        raise CourseError(f"--to {to} needs --roster, the grades file that you downloaded from it.")
    if output and output.is_dir():
        raise CourseError(f"{output} is a folder. Give --output a file's name.")
    sheet = read_roster(roster) if roster else None
    if sheet and sheet.lms.lower() != to:
        raise CourseError(f"{sheet.name} is from {sheet.lms}. Use --to {sheet.lms.lower()}.")

    standings, corrections = _read_results(course, lab, for_upload=bool(sheet))
    stem = standings[0].lab.name if lab and len(standings) == 1 else "grades"
    if sheet:
        path = output or course.exports / f"{stem}-{to}.csv"
        notices = write_upload(course, standings, sheet, path, column)
    else:
        notices = write_grades(course, standings, output or course.exports / f"{stem}.csv")
    for note in notices.notes:
        say(note)
    for written in notices.written:
        say(f"Wrote {shown(written)}")
    finish(notices.problems + corrections)


def report(lab: AnyLab = None) -> None:
    """Write a page on what to reteach."""
    from course_utils.lms.export.groups import by_submission
    from course_utils.pages.report import write_report

    course = Course.find()
    standings, corrections = _read_results(course, lab)
    for graded_lab, results in standings:
        page = write_report(course, graded_lab, by_submission(course, graded_lab, results))
        say(f"{graded_lab.name}: {shown(page)}")
    finish(corrections)


def _read_results(
    course: Course, lab: str | None, student: str = "*", for_upload: bool = False
) -> tuple[list["Standing"], list[str]]:
    """The standings, and what to say of corrections that wait. Those stop a file for an LMS."""
    from course_utils.building.corrections import waiting_corrections
    from course_utils.gradebook.standings import submitted_results

    standings = submitted_results(course, lab, student)
    corrections = waiting_corrections(course, standings)
    if corrections and for_upload:
        raise CourseError(" ".join([*corrections, "Nothing was written."]))
    return standings, corrections
