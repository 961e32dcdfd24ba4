"""Which of a course's labs came from shipped ones, whatever they are called now."""

from pathlib import Path

from course_utils.course.folder import Course, lab_folders
from course_utils.files import PRIVATE, read_files
from course_utils.updating.bases import Base, read_base
from course_utils.updating.first_release import first_base, first_name
from course_utils.updating.lab_files import Files
from course_utils.updating.labs import read_lab_files


def shipped_labs(template: Path) -> dict[str, Files]:
    return {folder.name: read_lab_files(folder) for folder in lab_folders(template / "source")}


def origins(course: Course, shipped: dict[str, Files]) -> dict[str, Base]:
    """The base of each lab that follows a shipped one, by its folder's name.

    Beside a lab that still has its shipped name, a copy is the start of the instructor's own lab.
    """
    bases = {}
    for folder in lab_folders(course.source):
        base = (
            read_base(folder)
            or _first_base(course, folder, shipped)
            or _empty_base(folder, shipped)
        )
        if base and base.shipped_name in shipped:
            bases[folder.name] = base
    not_renamed = {name for name, base in bases.items() if name == base.shipped_name}
    return {
        name: base
        for name, base in bases.items()
        if name in not_renamed or base.shipped_name not in not_renamed
    }


def _first_base(course: Course, folder: Path, shipped: dict[str, Files]) -> Base | None:
    # A lab of 1.0.0 has no private/, unless the upgrade of its course was interrupted.
    if (folder / PRIVATE).exists() and not course.is_version_1:
        return None
    mine = read_files(folder, "*.ipynb")
    name = first_name(folder.name, mine)
    return first_base(name, mine, shipped[name]) if name in shipped else None


def _empty_base(folder: Path, shipped: dict[str, Files]) -> Base | None:
    """For a shipped lab that has lost its base. Any file that differs is then a conflict."""
    notebooks = [path.name for path in folder.glob("*.ipynb")]
    if any(name in shipped.get(folder.name, {}) for name in notebooks):
        return Base(folder.name, {})
    return None
