"""Telling whose class list a file is."""

from pathlib import Path

from course_utils.course.errors import CourseError
from course_utils.lms.rosters.blackboard import BlackboardGradebook
from course_utils.lms.rosters.brightspace import END_OF_LINE, BrightspaceGrades
from course_utils.lms.rosters.canvas import CanvasGradebook
from course_utils.lms.rosters.moodle import MoodleWorksheet, is_worksheet
from course_utils.lms.rosters.roster import Roster
from course_utils.lms.spreadsheets import read_table

KINDS: list[type[Roster]] = [
    CanvasGradebook,
    MoodleWorksheet,
    BlackboardGradebook,
    BrightspaceGrades,
]


def read_roster(path: Path) -> Roster:
    table = read_table(path, [heading for kind in KINDS for heading in kind.headings])
    has_names = table.has("Student") or table.has("LastName")
    if has_names and table.has("ID") and table.has("Section"):
        return CanvasGradebook(table)
    if table.has("OrgDefinedId") or table.has(END_OF_LINE):
        return BrightspaceGrades(table)
    if table.has("Username") and table.has("Last Name") and not table.has("Identifier"):
        return BlackboardGradebook(table)
    if is_worksheet(table):
        return MoodleWorksheet(table)
    raise CourseError(
        f"{path.name} has neither Canvas's Student, ID and Section columns, Moodle's Identifier, "
        "Blackboard's Last Name and Username, nor Brightspace's OrgDefinedId. Use the LMS's "
        "gradebook export, or Moodle's grading worksheet."
    )
