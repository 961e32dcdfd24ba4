"""A lab's base: the shipped lab as it was when the instructor last took it.

Whatever differs from the base is their edit. It lies in the lab's private/ folder, so it is never
released and it follows the lab through a rename. As a zip, it is safe from search-and-replace and
from git's conversion of line ends.
"""

import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from course_utils.course.errors import CourseError
from course_utils.files import BASE_FILE, write_zip
from course_utils.updating.lab_files import Files


@dataclass(frozen=True)
class Base:
    shipped_name: str
    files: Files


def read_base(folder: Path) -> Base | None:
    path = folder / BASE_FILE
    if not path.is_file():
        return None
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            files = {name.partition("/")[2]: archive.read(name) for name in names}
        return Base(names[0].partition("/")[0], files)
    except (zipfile.BadZipFile, zlib.error, IndexError):
        raise CourseError(
            f"{folder.name}/{BASE_FILE} is damaged. Restore it from a copy, or delete it."
        ) from None


def write_base(folder: Path, base: Base) -> None:
    entries = {f"{base.shipped_name}/{name}": content for name, content in base.files.items()}
    write_zip(folder / BASE_FILE, entries)
