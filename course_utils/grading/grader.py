"""What makes one grader differ from another."""

from course_utils.course.folder import Course
from course_utils.files import digest_package

PACKAGES = ("grading", "lab", "notebooks", "sandbox", "course")


def grader_parts(course: Course) -> list[str]:
    return [repr(course.limits), *map(digest_package, PACKAGES)]
