"""Bringing a course folder up to date with the installed package."""

import contextlib
from dataclasses import dataclass, field
from pathlib import Path

from course_utils.course.errors import CourseError
from course_utils.course.folder import Course, lab_folders
from course_utils.files import read_files, write_whole
from course_utils.gradebook.database import open_gradebook
from course_utils.updating.backups import Backup
from course_utils.updating.bases import Base
from course_utils.updating.choices import read_offered, record_offered
from course_utils.updating.declarations import missing_declarations
from course_utils.updating.first_release import first_labs
from course_utils.updating.glossary import update_glossary
from course_utils.updating.lab_files import Files, differences
from course_utils.updating.labs import LabState, LabUpdate, read_lab_files, update_lab, write_files
from course_utils.updating.merging import Side
from course_utils.updating.new_questions import without_new_points
from course_utils.updating.origins import origins, shipped_labs
from course_utils.updating.settings import update_settings

CHANGES_FILE = "changes.diff"


@dataclass
class Update:
    """What an update did. `settings` names the files outside the labs that it rewrote.

    `unscored` has, by lab, the new questions that carry no points because work is handed in.
    """

    backup: Backup
    labs: list[LabUpdate] = field(default_factory=list)
    settings: list[str] = field(default_factory=list)
    unscored: dict[str, list[str]] = field(default_factory=dict)
    changed_glossary: bool = False

    def labs_that_are(self, *states: LabState) -> list[LabUpdate]:
        return [lab for lab in self.labs if lab.state in states]


def update_course(
    course: Course, template: Path, wanted: str | None = None, keep: Side | None = None
) -> Update:
    """Merge in the labs of `template`. Each step can be repeated, so an interruption loses nothing.

    A folder of version 1.0.0 is upgraded whole, and counts as one until no conflict is left.
    """
    with course.lock():
        update = Update(Backup(course.root))
        shipped = shipped_labs(template)
        # In the package's own checkout, the labs are the shipped ones and git does the merging.
        followed = {} if is_checkout(course, template) else origins(course, shipped)
        named = _named(course, template, wanted, followed) if wanted else []
        if course.is_version_1:
            _migrate_gradebook(course)
        else:
            # Before any lab arrives, or nbgrader's own commands would release its private/.
            update.settings = update_settings(course, template, update.backup)
        if not is_checkout(course, template):
            _merge_labs(course, shipped, followed, named, keep, update)
            if update.labs:
                update.changed_glossary = update_glossary(
                    course.source, template / "source", update.backup
                )
        if course.is_version_1 or not named:
            _declare_borrowed_exercises(course, shipped, update)
        _write_changes(update)
        if course.is_version_1 and not update.labs_that_are(LabState.CONFLICT):
            update.settings = update_settings(course, template, update.backup)
    return update


def is_checkout(course: Course, template: Path) -> bool:
    return course.root == template.resolve()


def _named(course: Course, template: Path, wanted: str, followed: dict[str, Base]) -> list[str]:
    """The course's own name or number for a lab comes before the shipped one."""
    with contextlib.suppress(CourseError):
        if names := [name for name in course.lab_names(wanted) if name in followed]:
            return names
    names = []
    for name in Course(template).lab_names(wanted):
        folders = [folder for folder, base in followed.items() if base.shipped_name == name]
        names += folders or [name]
    return names


def _merge_labs(
    course: Course,
    shipped: dict[str, Files],
    followed: dict[str, Base],
    named: list[str],
    keep: Side | None,
    update: Update,
) -> None:
    offered = read_offered(course.root)
    if course.is_version_1:
        offered |= first_labs().keys()
    takes_new_labs = bool(offered)
    present = {base.shipped_name for base in followed.values()}
    new = shipped.keys() - offered - present if takes_new_labs else set()
    names = named if named and not course.is_version_1 else {*followed, *new, *named}

    for name in sorted(names):
        folder = course.source / name
        base = followed.get(name, Base(name, {}))
        files = shipped[base.shipped_name]
        if name in followed and course.submitters(name):
            files, update.unscored[name] = without_new_points(
                files, base.files, read_lab_files(folder)
            )
        latest = Base(base.shipped_name, files)
        if name not in followed and folder in lab_folders(course.source):
            update.labs.append(LabUpdate(name, LabState.NAME_TAKEN))
        else:
            side = keep if name in named or not named else None
            update.labs.append(update_lab(folder, base.files, latest, side, update.backup))

    if takes_new_labs:
        unsettled = {lab.name for lab in update.labs_that_are(LabState.CONFLICT)}
        taken = (shipped.keys() & names) - unsettled
        record_offered(course.root, offered | present | taken)


def _declare_borrowed_exercises(course: Course, shipped: dict[str, Files], update: Update) -> None:
    in_conflict = [lab.name for lab in update.labs_that_are(LabState.CONFLICT)]
    for folder in lab_folders(course.source):
        if folder.name in in_conflict:
            continue
        mine = read_files(folder, "*.ipynb", "*.py")
        if added := missing_declarations(mine, shipped):
            update.backup.keep(folder)
            write_files(folder, added)
            changes = differences(mine, mine | added)
            update.labs.append(LabUpdate(folder.name, LabState.UPDATED, changes))


def _write_changes(update: Update) -> None:
    lines = []
    for lab in update.labs_that_are(LabState.UPDATED):
        for change in lab.differences:
            lines += [f"=== {lab.name}/{change.place}", *change.lines(), ""]
    if lines:
        write_whole(update.backup.folder / CHANGES_FILE, "\n".join(lines))


def _migrate_gradebook(course: Course) -> None:
    """Opening it migrates it and keeps a copy. That reads the labs, so it precedes the merge."""
    if course.gradebook.is_file():
        with open_gradebook(course):
            pass
