"""This package as pip installed it, for zips that must install the same libraries elsewhere."""

import re
from importlib import metadata

from course_utils.course.errors import CourseError

DISTRIBUTION = "regression-course"


def installed() -> metadata.Distribution:
    try:
        return metadata.distribution(DISTRIBUTION)
    except metadata.PackageNotFoundError:
        raise CourseError(
            f"{DISTRIBUTION} is not installed, so its requirements are unknown. "
            "Run `pip install -e .` in its checkout."
        ) from None


def requirements() -> list[str]:
    """What it needs in order to run, without the extras for testing."""
    return [line for line in installed().requires or [] if "extra ==" not in line]


def project_name(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0]
