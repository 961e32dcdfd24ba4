"""Commands that make a course folder and keep it up to date."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from course_utils.cli.arguments import AnyLab
from course_utils.cli.printing import problem, say, shown
from course_utils.course.folder import Course, find_root, template
from course_utils.course.settings import CONFIG_FILE
from course_utils.updating.merging import Side

if TYPE_CHECKING:
    from course_utils.updating.labs import LabUpdate

MAX_PLACES = 12
MAX_LINES = 30


def init(
    directory: Annotated[Path, typer.Argument(metavar="DIR")],
    labs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[LAB]...", help="Labs' names or numbers. Default: all."),
    ] = None,
    old: Annotated[
        Path | None,
        typer.Option(
            "--from",
            metavar="OLD",
            help="Take the labs and settings of this course, without its students or grades.",
        ),
    ] = None,
) -> None:
    """Make a course folder of your own."""
    from course_utils.updating.init import init_course

    names = init_course(directory, labs or [], old)
    say(f"Made {directory}, with {', '.join(names)}.")
    if old:
        say("In it, run `course update` for any corrections, and then `course build`.")
    else:
        say("In it, `course handout` packs the labs for students.")


def update(
    lab: AnyLab = None,
    keep: Annotated[
        Side | None, typer.Option(help="Whose version to take wherever the two conflict.")
    ] = None,
) -> None:
    """Bring in corrected and new labs, keeping your edits."""
    from course_utils.updating.labs import LabState
    from course_utils.updating.update import CHANGES_FILE, is_checkout, update_course

    # nbgrader works without a configuration file, so a course that moves in may have none.
    if find_root() is None and any(Path("source").glob("*/*.ipynb")):
        Path(CONFIG_FILE).touch()
    course = Course.find(version_1_too=True)
    done = update_course(course, template(), lab, keep)

    if is_checkout(course, template()):
        say("This is the package's own checkout, so `git pull` brings corrected and new labs.")
    changed = done.labs_that_are(LabState.ADDED, LabState.UPDATED)
    for result in changed:
        _show_changes(result)
        if new := done.unscored.get(result.name):
            say(
                f"  Work has been handed in, so these new questions have 0 points: {', '.join(new)}"
            )
    if done.changed_glossary:
        say("Updated the glossary. Your own entries and edits are kept.")
    if done.settings:
        say(f"Updated {' and '.join(done.settings)}. Your settings are kept.")
    if done.backup.folder.is_dir():
        say(f"The old files are in {shown(done.backup.folder)}.")
    if (done.backup.folder / CHANGES_FILE).is_file():
        say(f"{CHANGES_FILE} there shows every changed line.")

    taken = done.labs_that_are(LabState.NAME_TAKEN)
    for result in taken:
        problem(
            f"{result.name} was not added, as a lab of your own has that name. "
            f"To have both, rename yours and run `course update {result.name}`."
        )
    conflicts = done.labs_that_are(LabState.CONFLICT)
    for result in conflicts:
        _show_conflict(result)

    if conflicts and course.is_version_1:
        problem("The upgrade of this folder finishes when no conflict is left.")
    elif changed or done.settings or done.changed_glossary:
        say("Next, run `course build`, and `course grade` if work has been handed in.")
    elif not (conflicts or taken):
        say("Your version stands, and no conflict is left." if keep else "Nothing to update.")
    if conflicts or taken:
        raise typer.Exit(1)


def _show_changes(lab: "LabUpdate") -> None:
    say(f"{lab.name}: {lab.state}")
    places = [f"{change.verb} {change.place}" for change in lab.differences]
    for line in _first(MAX_PLACES, places):
        say(f"  {line}")


def _show_conflict(lab: "LabUpdate") -> None:
    problem(f"{lab.name} was left as it is: you and the package changed the same place.")
    for conflict in lab.differences:
        say(f"  {conflict.place} (- yours, + shipped)")
        for line in _first(MAX_LINES, conflict.lines()):
            say(f"    {line}")
    problem(
        f"Run `course update {lab.name} --keep mine` or `--keep shipped`. "
        "Either way, all other changes on both sides are kept."
    )


def _first(limit: int, lines: list[str]) -> list[str]:
    return lines if len(lines) <= limit else [*lines[:limit], f"and {len(lines) - limit} more"]
