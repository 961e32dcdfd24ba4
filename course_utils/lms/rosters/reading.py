"""Telling whose class list a file is."""

from pathlib import Path

from course_utils.course.folder import CourseError
from course_utils.lms.rosters.canvas import CanvasGradebook
from course_utils.lms.rosters.moodle import MoodleWorksheet, is_worksheet
from course_utils.lms.spreadsheets import read_table


def read_roster(path: Path) -> CanvasGradebook | MoodleWorksheet:
    table = read_table(path, CanvasGradebook.headings + MoodleWorksheet.headings)
    has_names = table.has("Student") or table.has("LastName")
    if has_names and table.has("ID") and table.has("Section"):
        return CanvasGradebook(table)
    if is_worksheet(table):
        return MoodleWorksheet(table)
    raise CourseError(
        f"{path.name} has neither Canvas's Student, ID and Section columns nor Moodle's "
        "Identifier. Use Canvas's gradebook export or Moodle's grading worksheet."
    )
