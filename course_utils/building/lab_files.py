"""The files in a lab's folder that students get as they are."""

import fnmatch
from collections.abc import Iterator
from pathlib import Path

from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.course.settings import setting
from course_utils.files import PRIVATE, files_in
from course_utils.notebooks.glossary import GLOSSARY_FILE, linked_anchors, with_anchors
from course_utils.notebooks.skeleton import Skeleton

NBGRADER_IGNORES = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"]


def supporting_files(course: Course, name: str) -> dict[str, bytes]:
    """All but the notebooks, private/ and what `c.CourseDirectory.ignore` names."""
    folder = course.source / name
    ignored = ["*.ipynb", *setting(course.config.CourseDirectory, "ignore", NBGRADER_IGNORES)]
    files = {}
    for path in _following_links(course, folder, folder, ignored):
        files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return files


def glossary_file(course: Course, notebooks: list[Skeleton]) -> dict[str, bytes]:
    """The course's glossary, for a lab that links to it."""
    path = course.source / GLOSSARY_FILE
    texts = (cell.source for notebook in notebooks for cell in notebook.cells)
    if not (path.is_file() and linked_anchors(texts)):
        return {}
    return {GLOSSARY_FILE: with_anchors(path.read_text("utf-8-sig", errors="replace")).encode()}


def _following_links(course: Course, lab: Path, folder: Path, ignored: list[str]) -> Iterator[Path]:
    for path in files_in(folder):
        parts = path.relative_to(lab).parts
        # On macOS and Windows, Private/ is the same folder.
        if parts[0].casefold() == PRIVATE or any(fnmatch.filter(parts, p) for p in ignored):
            continue
        if path.is_symlink():
            _check_link(course, path)
        if path.is_dir():
            yield from _following_links(course, lab, path, ignored)
        else:
            yield path


def _check_link(course: Course, link: Path) -> None:
    target, place = link.resolve(), link.relative_to(course.source).as_posix()
    if not link.exists():
        raise CourseError(f"{place} is a link to nothing. Mend it or remove it.")
    if any(parent.resolve().is_relative_to(target) for parent in link.parents):
        raise CourseError(f"{place} is a link to a folder that it is in. Link to the data alone.")
    for private in course.source.glob(f"*/{PRIVATE}"):
        if target.is_relative_to(private.resolve()) or private.resolve().is_relative_to(target):
            raise CourseError(f"{place} is a link to {PRIVATE}/, which students must not get.")
