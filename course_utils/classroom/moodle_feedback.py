"""Feedback pages as the zip that Moodle's "Upload multiple feedback files" takes."""

from pathlib import Path

from course_utils.classroom.layouts import Lms
from course_utils.classroom.names import slug
from course_utils.classroom.receipts import students_by_key
from course_utils.grading.course import Course
from course_utils.grading.files import write_zip
from course_utils.grading.labs import Lab


def zip_for_moodle(course: Course, lab: Lab, pages: dict[str, Path]) -> tuple[Path, list[str]]:
    """The zip, and the students left out because their work did not come from Moodle."""
    participants = students_by_key(course, lab.name, Lms.MOODLE)
    files = {}
    for participant, student in participants.items():
        if student in pages:
            # Moodle reads only the number, which it expects after the first underscore.
            folder = f"{slug(student).replace('_', '-')}_{participant}_assignsubmission_file_"
            files[f"{folder}/{lab.name}-feedback.html"] = pages[student].read_bytes()
    write_zip(path := course.exports / f"{lab.name}-moodle-feedback.zip", files)
    return path, sorted(pages.keys() - participants.values())
