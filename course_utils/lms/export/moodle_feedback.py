"""Feedback pages as the zip that Moodle's "Upload multiple feedback files" takes."""

from pathlib import Path

from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.files import write_zip
from course_utils.lms.names import slug
from course_utils.lms.receipts import receipts_by_student
from course_utils.lms.senders import Lms


def zip_for_moodle(
    course: Course, lab: Lab, pages: dict[str, Path]
) -> tuple[Path | None, list[str]]:
    """The zip, if any page goes in it, and the students whose work did not come from Moodle."""
    receipts = receipts_by_student(course, lab.name, Lms.MOODLE)
    files = {}
    for student, receipt in receipts.items():
        if student in pages:
            # Moodle reads only the number, which it expects after the first underscore.
            name = slug(student).replace("_", "-")
            folder = f"{name}_{receipt.sender.key}_assignsubmission_file_"
            files[f"{folder}/{lab.name}-feedback.html"] = pages[student].read_bytes()
    path = course.exports / f"{lab.name}-moodle-feedback.zip"
    if files:
        write_zip(path, files)
    return path if files else None, sorted(pages.keys() - receipts.keys())
