"""The sandbox in which a course's submissions run, and what it must keep from them."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from course_utils.course.folder import CONFIG_FILE, SECRET_FILE, Course, CourseError, template
from course_utils.sandbox.interface import KernelFault, Killed, Sandbox
from course_utils.sandbox.local import LocalSandbox, confinement_problem
from course_utils.sandbox.settings import Access


@contextlib.contextmanager
def open_sandbox(course: Course, trusted: bool = False) -> Iterator[Sandbox]:
    """Kernels for this course. Only `trusted` code may run where they cannot be confined."""
    if not (trusted or course.options.allow_unconfined) and (problem := confinement_problem()):
        raise CourseError(
            f"Students' code cannot be confined here ({problem}). To run it with your own "
            f"rights anyway, set c.Grading.allow_unconfined = True in {CONFIG_FILE}."
        )
    try:
        sandbox = LocalSandbox(course.limits, _access(course), course.options.fork_kernels)
        with contextlib.closing(sandbox):
            yield sandbox
    except (KernelFault, Killed) as fault:
        raise CourseError(f"Grading stopped, because {fault}.") from fault


def _access(course: Course) -> Access:
    secrets = [
        course.root / CONFIG_FILE,
        course.source,
        course.submitted,
        course.autograded,
        course.feedback,
        course.gradebook,
        course.cache,
        course.cache.with_name(SECRET_FILE),
        *course.source.glob("*/*.ipynb"),
        *course.source.glob("*/private"),
        *course.source.glob("*/private/*"),
        *template().glob("source/*/private/exercises.py"),
    ]
    exchange = Path(course.config.Exchange.get("root", "/usr/local/share/nbgrader/exchange"))
    return Access([course.root, template(), exchange, *secrets], must_not_open=secrets, shared=[])
