"""Commands for people who take the course."""

from typing import Annotated
from urllib.parse import quote

import typer

from course_utils.cli.printing import say, shown, table
from course_utils.cli.processes import open_jupyterlab
from course_utils.course.folder import Course


def study(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[LAB] [-- JUPYTERLAB OPTIONS]", show_default=False),
    ] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Move your answers into corrected labs first.")
    ] = False,
) -> None:
    """Copy the labs to work/ and open JupyterLab."""
    from course_utils.study.start_page import START_PAGE, write_start_page
    from course_utils.study.workspace import Workspace

    options = list(arguments or [])
    wanted = options.pop(0) if options and not options[0].startswith("-") else None
    say("Getting the labs ready...")
    workspace = Workspace.find()
    labs = [lab for lab in workspace.labs if lab.name in workspace.course.lab_names(wanted)]
    workspace.copy_labs()
    for lab in filter(workspace.is_outdated, labs):
        if update:
            kept = ", ".join(map(shown, workspace.update(lab))) or "nothing had to change"
            say(f"{lab.name}: your answers are in the new version. Kept: {kept}.")
        else:
            say(f"{lab.name} has been corrected. `course study --update` moves your answers over.")
    write_start_page(workspace)
    page = f"{labs[0].name}/{labs[0].notebooks[0].name}.ipynb" if wanted else START_PAGE
    open_jupyterlab(workspace.folder, f"/lab/tree/{quote(page)}", options)


def progress() -> None:
    """Score your saved notebooks with the hidden tests."""
    from course_utils.study.progress import measure, next_step
    from course_utils.study.workspace import Workspace

    labs = measure(Workspace.find(must_exist=True))
    for lab in labs:
        if lab.is_started:
            rows = [
                (item.title, mark.message or ("not started" if item in lab.to_do else "done"))
                for item in lab.lab.items
                if (mark := lab.marks[item.key])
            ]
            table(lab.lab.title, ["Exercise", "Result"], rows)
    table("Your progress", ["Lab", "Result"], [(lab.lab.name, lab.summary) for lab in labs])
    say(f"\n{next_step(labs)}")
    if any(lab.problem for lab in labs):
        raise typer.Exit(1)


def handout(
    labs: Annotated[
        list[str] | None, typer.Argument(metavar="[LAB]...", help="Default: all.")
    ] = None,
    standalone: Annotated[
        bool,
        typer.Option("--standalone", help="Write notebooks that need no other file, as for Colab."),
    ] = False,
) -> None:
    """Pack the labs for students: one zip, or one notebook each."""
    course = Course.find()
    chosen = {name for lab in labs or ["*"] for name in course.lab_names(lab)}
    from course_utils.study.handout import write_handout
    from course_utils.study.standalone import write_standalone

    names = sorted(chosen)
    for path in write_standalone(course, names) if standalone else [write_handout(course, names)]:
        say(f"For your students: {shown(path)}")
