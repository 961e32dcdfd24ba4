"""Feedback pages as the zip that Moodle's "Upload multiple feedback files" takes."""

from pathlib import Path

from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.files import write_zip
from course_utils.lms.layouts import Lms
from course_utils.lms.names import slug
from course_utils.lms.receipts import students_by_key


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
