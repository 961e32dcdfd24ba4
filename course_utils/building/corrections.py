"""Noticing a change in source/ that the recorded marks do not yet reflect."""

from course_utils.building.cache import load_lab
from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.gradebook.database import peek_gradebook
from course_utils.gradebook.editions import current_edition, is_correction
from course_utils.gradebook.records import Standing


def waiting_corrections(course: Course, standings: list[Standing]) -> list[str]:
    """A message for each lab whose marks the next `course grade` may change."""
    return [
        f"{lab.name} has changed in {course.source.name}/, and its marks are from before that. "
        "Run `course grade`, or undo the change."
        for lab, results in standings
        if any(result.edition for result in results) and _is_corrected(course, lab.name)
    ]


def _is_corrected(course: Course, name: str) -> bool:
    """Archived work is never graded again, and neither is that of a lab which has been removed."""
    if course.is_version_1 or not (course.has_source(name) and course.submitters(name)):
        return False
    with peek_gradebook(course) as gradebook:
        edition = current_edition(gradebook, name)
    if not (edition and edition.stamp):
        return False  # It has never been built, so there is nothing to compare it with.
    try:
        lab = load_lab(course, name)
    except CourseError:
        return True
    with peek_gradebook(course) as gradebook:
        return lab.stamp != edition.stamp and is_correction(gradebook, lab, edition)
