"""A new course folder, made from the shipped course or from an earlier term's."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from course_utils.course.errors import CourseError
from course_utils.course.folder import Course, template
from course_utils.course.settings import CONFIG_FILE
from course_utils.files import CLUTTER, DIGESTS
from course_utils.updating.backups import Backup
from course_utils.updating.bases import Base, write_base
from course_utils.updating.choices import OFFERED_FILE, record_offered
from course_utils.updating.glossary import update_glossary
from course_utils.updating.labs import read_lab_files

# Copied by name, since anything else in a course folder may be about its students.
SETTINGS = ("*.py", "autotests.yml", ".gitignore", OFFERED_FILE, "autograded/README.md")


def init_course(directory: Path, wanted: Sequence[str] = (), old: Path | None = None) -> list[str]:
    """Copy the wanted labs, or all, with the settings. Return the labs' names."""
    if directory.exists() and any(directory.iterdir()):
        raise CourseError(f"{directory} is not empty. Name a new folder.")
    if old and not (old / CONFIG_FILE).is_file():
        raise CourseError(f"{old} is not a course folder: it has no {CONFIG_FILE}.")
    model = Course(old or template())
    names = model.labs_named(wanted) or model.lab_names()

    # Put together elsewhere, so that a refusal leaves nothing behind.
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "course")
        _copy_settings(model, root)
        try:
            course = Course(root)
        except CourseError as error:
            raise CourseError(f"With only {', '.join(SETTINGS)} beside it, {error}") from error
        if old:
            _require_own_folders(course)
        left_out = set(model.lab_names()) - set(names)
        for path in model.source.iterdir():
            if path.name not in left_out | CLUTTER:
                _copy(path, course.source / path.name)
        if model.root == template().resolve():
            _finish_shipped_labs(model, course, names)
        _copy(root, directory)
    return names


def _copy_settings(model: Course, root: Path) -> None:
    paths = [path for pattern in SETTINGS for path in model.root.glob(pattern)]
    for part in model.config.IncludeHeaderFooter.values():
        if part and not Path(part).is_absolute() and ".." not in Path(part).parts:
            paths.append(model.root / part)
    for path in paths:
        _copy(path, root / path.relative_to(model.root))


def _require_own_folders(course: Course) -> None:
    folders = (course.source, course.release, course.submitted, course.autograded, course.feedback)
    root = course.root / course.config.CourseDirectory.get("root", "")
    for path in (root, *folders, course.gradebook):
        if not path.resolve().is_relative_to(course.root):
            raise CourseError(
                f"{CONFIG_FILE} names {path}, which is outside the new folder, so both terms "
                "would share it. Give c.CourseDirectory a relative path, and try again."
            )


def _finish_shipped_labs(shipped: Course, course: Course, names: list[str]) -> None:
    """They come already built, and with what `course update` needs in order to follow them."""
    for name in names:
        write_base(course.source / name, Base(name, read_lab_files(shipped.source / name)))
        for part in (name, f"{DIGESTS}/{name}"):
            if (shipped.release / part).exists():
                _copy(shipped.release / part, course.release / part)
    update_glossary(course.source, shipped.source, Backup(course.root))
    record_offered(course.root, shipped.lab_names())


def _copy(path: Path, copy: Path) -> None:
    """Follows links, which might lead nowhere from the new folder."""
    copy.parent.mkdir(parents=True, exist_ok=True)
    if path.is_dir():
        shutil.copytree(path, copy, ignore=shutil.ignore_patterns(*CLUTTER), dirs_exist_ok=True)
    else:
        shutil.copyfile(path, copy)
