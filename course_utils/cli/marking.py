"""The command that marks by hand."""

import contextlib
import getpass
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from course_utils.cli.printing import problem, say, shown
from course_utils.cli.processes import open_jupyterlab
from course_utils.course.errors import CourseError
from course_utils.course.folder import Course


def mark(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[LAB]",
            help="A lab's name or number. Options after `--` go to the formgrader's JupyterLab.",
            show_default=False,
        ),
    ] = None,
    share: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Write N pages for assistants to mark.")
    ] = None,
    take: Annotated[
        list[Path] | None, typer.Option(metavar="FILE...", help="Record the marks that they send.")
    ] = None,
    formgrader: Annotated[
        bool, typer.Option("--formgrader", help="Open nbgrader's formgrader instead.")
    ] = False,
    marker: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who is marking. Default: your user name.")
    ] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="The page's port.")] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the page's address.")
    ] = False,
) -> None:
    """Mark written answers, or share them among assistants."""
    course, rest = Course.find(), list(words or [])
    # The words after the lab, which may be left out, are more files to take or Jupyter's options.
    has_lab = rest and not rest[0].startswith("-") and not (take and Path(rest[0]).is_file())
    wanted = rest.pop(0) if has_lab else None
    is_for_jupyter = formgrader or (bool(rest) and rest[0].startswith("-"))
    if sum(map(bool, [share, take, is_for_jupyter])) > 1:
        raise CourseError("Choose one of --share, --take and --formgrader.")
    if rest and not (take or is_for_jupyter):
        raise CourseError(f"Name one lab, not both {wanted} and {rest[0]}.")
    if marker is not None and (share or take or is_for_jupyter):
        raise CourseError("--marker is for the marking page. An assistant's file has their name.")

    labs = _graded_labs(course, wanted)
    if (share or (take and wanted)) and len(labs) > 1:
        raise CourseError(f"Name one lab of {', '.join(labs)}.")
    if share:
        _share(course, labs[0], share)
    elif take:
        _take(course, [*take, *map(Path, rest)], labs[0] if wanted else None)
    elif is_for_jupyter:
        page = f"/{quote(labs[0])}" if wanted and len(labs) == 1 else ""
        # The formgrader's own cookie would not log you in to "Open live notebook".
        options = ["--IdentityProvider.cookie_options=path=/"]
        options += ["--no-browser"] if no_browser else []
        options += [] if port is None else [f"--port={port}"]
        open_jupyterlab(course.root, f"/formgrader/gradebook{page}", [*options, *rest])
    else:
        _open_page(course, labs, marker or getpass.getuser(), port, no_browser)


def _graded_labs(course: Course, wanted: str | None) -> list[str]:
    """The wanted labs that have graded work, with those that need a marker first."""
    from course_utils.marking.sheet import graded_labs

    labs, ungraded = graded_labs(course, wanted)
    if ungraded and not labs:
        raise CourseError("Nothing has been graded yet. Run `course grade` first.")
    if not labs:
        raise course.nothing_submitted(course.lab_names(wanted))
    if ungraded:
        say(f"Submissions that still need `course grade`: {ungraded}.")
    return labs


def _open_page(
    course: Course, labs: list[str], marker: str, port: int | None, no_browser: bool
) -> None:
    import asyncio
    import threading
    import webbrowser

    from course_utils.marking.desk import Desk
    from course_utils.marking.server import serve

    def announce(address: str) -> None:
        say(f"Marking as {marker} at {address}\nEach mark is saved as you go. Ctrl+C stops.")
        if not no_browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(serve(Desk(course, marker), labs, port, announce))


def _share(course: Course, lab: str, count: int) -> None:
    from course_utils.marking.shares import write_shares

    shares, waiting = write_shares(course, lab, count)
    for each in shares:
        say(f"{shown(each.path)}: {each.size} to mark")
    if waiting:
        say(f"Marks that wait for a second look stay on your own page: {waiting}.")
    say(f"Send each assistant one page. Then: course mark {lab} --take FILE...")


def _take(course: Course, paths: list[Path], lab: str | None) -> None:
    from course_utils.marking.taking import take

    files = take(course, paths, lab)
    for taken in files:
        file = taken.returned
        counts = f"{taken.recorded} recorded, {taken.known} already there"
        say(f"{file.path.name}, from {file.marker}: {counts}, {len(taken.listed)} to look at")
        for line in taken.listed:
            problem(f"  {line}")
    if any(taken.listed for taken in files):
        say("`course mark` shows these. Where markers disagree, the answer is flagged.")
        raise typer.Exit(1)
