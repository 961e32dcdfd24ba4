"""Commands that make a course folder and keep it up to date."""

from pathlib import Path
from typing import Annotated

import typer

from course_utils.cli.printing import AnyLab, say
from course_utils.course.folder import CourseError


def init(directory: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a course folder of your own."""
    from course_utils.updating.init import init_course

    init_course(directory)
    say(f"Made {directory}. In it, `course handout` packs the labs for students.")


def update(lab: AnyLab = None) -> None:
    """Bring in corrected and new labs, keeping your edits."""
    raise CourseError("This version cannot update a course yet.")
