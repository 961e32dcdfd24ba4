"""A new course folder."""

import shutil
from pathlib import Path

from course_utils.course.folder import CONFIG_FILE, CourseError, template
from course_utils.files import CLUTTER


def init_course(directory: Path) -> None:
    if directory.exists() and any(directory.iterdir()):
        raise CourseError(f"{directory} is not empty. Name a new folder.")
    for folder in ("source", "release"):
        shutil.copytree(
            template() / folder, directory / folder, ignore=shutil.ignore_patterns(*CLUTTER)
        )
    (directory / "autograded").mkdir()
    for name in (CONFIG_FILE, ".gitignore", "autograded/README.md"):
        shutil.copyfile(template() / name, directory / name)
