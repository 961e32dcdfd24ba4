"""Course folders with made-up classes, for timing."""

import shutil
from pathlib import Path

from students import Original

from course_utils.course.folder import template
from course_utils.course.settings import CONFIG_FILE


def new_course(folder: Path, source: Path, settings: str | None = "") -> Path:
    """With `settings` of None there is no configuration file, so nbgrader is as it comes."""
    shutil.copytree(source, folder / "source" / source.name)
    if settings is not None:
        config = (template() / CONFIG_FILE).read_text("utf-8")
        (folder / CONFIG_FILE).write_text(config + settings, "utf-8")
    return folder


def hand_in(course: Path, original: Original, numbers: range) -> None:
    for number in numbers:
        folder = course / "submitted" / f"s{number}" / original.lab.name
        folder.mkdir(parents=True)
        for name, content in (original.lab.files | original.submission(number)).items():
            (folder / name).write_bytes(content)
