"""The files that students get."""

import json
import math
import shutil
from typing import Any

from course_utils import CHECKS_FILE
from course_utils.building.released import record_release
from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.files import files_in, write_whole
from course_utils.notebooks.cells import serialise


def release_files(lab: Lab) -> dict[str, bytes]:
    notebooks = {
        f"{notebook.name}.ipynb": serialise(notebook.cells, notebook.metadata).encode()
        for notebook in lab.notebooks
    }
    return lab.files | notebooks


def remove_orphans(course: Course) -> None:
    """Remove what we released for labs whose folders have gone from source/."""
    for folder in course.release.glob("*/"):
        if any((course.source / folder.name).glob("*.ipynb")):
            continue
        if any(b'"released":' in path.read_bytes() for path in folder.glob("*.ipynb")):
            shutil.rmtree(folder)


def write_release(course: Course, lab: Lab) -> None:
    folder = course.release / lab.name
    files = release_files(lab)
    for name, content in files.items():
        path = folder / name
        old = path.read_bytes() if path.is_file() else None
        if old != content and not (old and name == CHECKS_FILE and _same_checks(old, content)):
            write_whole(path, content)
    for path in list(files_in(folder)):
        if path.relative_to(folder).as_posix() not in files:
            path.unlink()
    shutil.rmtree(folder / ".ipynb_checkpoints", ignore_errors=True)
    record_release(course, lab)


def _same_checks(old: bytes, new: bytes) -> bool:
    """Last digits vary with the processor, and should not make a committed file change."""
    try:
        return _close(json.loads(old), json.loads(new))
    except ValueError:
        return False


def _close(old: Any, new: Any) -> bool:
    match old, new:
        case float(), float():
            return repr(old) == repr(new) or math.isclose(old, new, rel_tol=1e-8, abs_tol=1e-11)
        case list(), list():
            return len(old) == len(new) and all(map(_close, old, new))
        case dict(), dict():
            return _close(
                [list(item) for item in old.items()], [list(item) for item in new.items()]
            )
    return bool(old == new)
