"""Feedback pages as the zip that Moodle's "Upload multiple feedback files" takes."""

import io
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from course_utils.classroom.layouts import Lms
from course_utils.classroom.names import slug
from course_utils.classroom.receipts import students_by_key
from course_utils.grading.course import Course
from course_utils.grading.files import write_whole
from course_utils.grading.labs import Lab


def zip_for_moodle(course: Course, lab: Lab, pages: dict[str, Path]) -> tuple[Path, list[str]]:
    """The zip, and the students left out because their work did not come from Moodle."""
    participants = students_by_key(course, lab.name, Lms.MOODLE)
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for participant, student in participants.items():
            if student in pages:
                # Moodle reads only the number, which it expects after the first underscore.
                folder = f"{slug(student).replace('_', '-')}_{participant}_assignsubmission_file_"
                archive.write(pages[student], f"{folder}/{lab.name}-feedback.html")
    path = course.exports / f"{lab.name}-moodle-feedback.zip"
    write_whole(path, content.getvalue())
    return path, sorted(pages.keys() - participants.values())
