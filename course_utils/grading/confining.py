"""The sandbox in which a course's submissions run."""

from pathlib import Path

from course_utils.course.folder import CONFIG_FILE, Course, CourseError, template
from course_utils.sandbox.launcher import Launcher, confinement_problem


def open_sandbox(course: Course, trusted: bool = False) -> Launcher:
    """Kernels for this course. Only `trusted` code may run where they cannot be confined."""
    if not (trusted or course.options.allow_unconfined) and (problem := confinement_problem()):
        raise CourseError(
            f"Students' code cannot be confined here ({problem}). To run it with your own "
            f"rights anyway, set c.Grading.allow_unconfined = True in {CONFIG_FILE}."
        )
    secrets = [
        course.source,
        course.submitted,
        course.autograded,
        course.feedback,
        course.gradebook,
    ]
    exchange = Path(course.config.Exchange.get("root", "/usr/local/share/nbgrader/exchange"))
    return Launcher(
        course.limits,
        private=[course.root, course.cache, template(), exchange, *secrets],
        must_not_open=[course.root / CONFIG_FILE, *course.source.glob("*/*.ipynb"), *secrets],
        fork=course.options.fork_kernels,
    )
