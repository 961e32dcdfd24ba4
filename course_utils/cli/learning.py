"""Commands for people who take the course."""

import os
from typing import Annotated
from urllib.parse import quote

import typer

from course_utils.cli.arguments import AnyLab
from course_utils.cli.printing import say, shown, table
from course_utils.cli.processes import open_jupyterlab
from course_utils.course.folder import Course
from course_utils.files import PACKAGE


def study(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[LAB] [-- JUPYTERLAB OPTIONS]",
            help="A lab to open, and options such as -- --no-browser.",
            show_default=False,
        ),
    ] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Move your answers into corrected labs first.")
    ] = False,
) -> None:
    """Copy the labs to work/ and open JupyterLab."""
    from course_utils.study.corrections import START_PAGE, notebook_in
    from course_utils.study.outline import first_notebook
    from course_utils.study.start_page import write_start_page
    from course_utils.study.workspace import Workspace

    options = list(arguments or [])
    wanted = options.pop(0) if options and not options[0].startswith("-") else None
    say("Getting the labs ready...")
    workspace = Workspace.find()
    names = workspace.course.lab_names(wanted)
    labs = [lab for lab in workspace.labs if lab.name in names]
    for lab in labs:
        folder = workspace.lab_folder(lab)
        if update:
            for line in folder.update():
                say(line)
        elif folder.outdated():
            say(f"{lab.name} has been corrected. `course study --update` moves your answers over.")
    workspace.copy_labs()
    write_start_page(workspace)
    page = notebook_in(workspace.folder, first_notebook(labs[0])) if wanted else START_PAGE
    # These settings turn off nbgrader's buttons and menu, which need a teacher's exchange.
    settings = [str(PACKAGE / "study" / "jupyter_settings"), os.environ.get("JUPYTER_CONFIG_PATH")]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, settings))
    open_jupyterlab(workspace.folder, f"/lab/tree/{quote(page)}", options)


def progress(lab: AnyLab = None) -> None:
    """Score your saved notebooks with the hidden tests."""
    from course_utils.study.progress import measure, next_step
    from course_utils.study.workspace import Workspace

    workspace = Workspace.find(must_exist=True)
    names = workspace.course.lab_names(lab)
    measured = measure(workspace)
    for each in measured:
        if each.is_started and each.lab.name in names:
            rows = [(item.title, each.result(item)) for item in each.lab.items]
            table(each.lab.title, ["Exercise", "Result"], rows)
    table("Your progress", ["Lab", "Result"], [(each.lab.name, each.summary) for each in measured])
    say(f"\n{next_step(measured, names)}")
    if any(each.problem for each in measured):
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
    names = course.labs_named(labs) if labs else course.lab_names()
    from course_utils.study.handout import write_handout
    from course_utils.study.standalone import write_standalone

    paths = write_standalone(course, names) if standalone else [write_handout(course, names)]
    for path in paths:
        say(f"For your students: {shown(path)}")
