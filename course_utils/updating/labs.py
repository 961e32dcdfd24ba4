"""Updating one lab's folder."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from course_utils.files import BASE_FILE, files_in, read_files, write_whole
from course_utils.updating.backups import Backup
from course_utils.updating.bases import Base, read_base, write_base
from course_utils.updating.lab_files import (
    Difference,
    Files,
    differences,
    merge_files,
    notebooks_in,
)
from course_utils.updating.merging import Side


class LabState(StrEnum):
    UP_TO_DATE = "up to date"
    UPDATED = "updated"
    ADDED = "added"
    CONFLICT = "in conflict"
    NAME_TAKEN = "name taken"


@dataclass(frozen=True)
class LabUpdate:
    """`differences` go from the old lab to the new or, in a conflict, from mine to shipped."""

    name: str
    state: LabState
    differences: list[Difference] = field(default_factory=list)


def read_lab_files(folder: Path) -> Files:
    files = read_files(folder)
    return {name: files[name] for name in files if name != BASE_FILE and not _is_partial(name)}


def update_lab(
    folder: Path, base: Files, shipped: Base, keep: Side | None, backup: Backup
) -> LabUpdate:
    """Merge the shipped lab into `folder`. Without a side to keep, a conflict changes nothing."""
    mine = read_lab_files(folder)
    merged = merge_files(base, mine, shipped.files, keep or Side.MINE)
    if keep is None:
        conflicts = differences(merged, merge_files(base, mine, shipped.files, Side.SHIPPED))
        if conflicts:
            return LabUpdate(folder.name, LabState.CONFLICT, conflicts)
    if merged != mine:
        backup.keep(folder)
        write_files(folder, dict(sorted(merged.items() - mine.items())))
        for name in mine.keys() - merged.keys():
            (folder / name).unlink()
    # The base goes last. Until it does, running again finds the same changes and finishes them.
    if read_base(folder) != shipped:
        write_base(folder, shipped)
    for path in files_in(folder):
        if _is_partial(path.name):
            path.unlink()
    if not notebooks_in(mine):
        return LabUpdate(folder.name, LabState.ADDED)
    state = LabState.UP_TO_DATE if merged == mine else LabState.UPDATED
    return LabUpdate(folder.name, state, differences(mine, merged))


def write_files(folder: Path, files: Files) -> None:
    for name, content in files.items():
        write_whole(folder / name, content)


def _is_partial(name: str) -> bool:
    """What `write_whole` leaves if it is killed. It would be released with the lab."""
    return Path(name).match(".*.partial")
