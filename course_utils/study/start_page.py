"""The notebook that a learner sees first."""

import dataclasses
import re
from urllib.parse import quote

from IPython.display import Markdown, display

from course_utils.course.due_dates import in_words
from course_utils.course.folder import Course, CourseError
from course_utils.course.labs import Lab
from course_utils.files import write_whole
from course_utils.gradebook.standings import local_due_dates
from course_utils.notebooks.cells import Cell, Unreadable, parse, serialise
from course_utils.sandbox.outputs import display_output
from course_utils.study.progress import measure, next_step
from course_utils.study.workspace import Workspace

START_PAGE = "start.ipynb"
WELCOME = """\
# Linear regression, by doing it

Each lab asks a question about real data, and has you write the functions that answer it. \
`check` tells you at once whether a function is right, and `hint` helps when you are stuck. \
The labs build on each other's ideas, but each runs on its own. Click a title to begin."""
REFRESH = """\
# Save your lab, then run this cell (Shift+Enter) to bring your progress up to date.
from course_utils.study.start_page import show_progress

show_progress()"""


def contents(course: Course, labs: list[Lab], progress: list[str] | None = None) -> str:
    """The labs in order, in Markdown, with each one's due date and its opening's goals and time."""
    due = local_due_dates(course)
    parts = []
    for position, lab in enumerate(labs):
        notebook = lab.notebooks[0]
        opening = next((cell.source for cell in notebook.cells if cell.kind == "markdown"), "")
        facts = re.findall(r"\*\*Time:\*\* ([^.\n]+)", opening)
        facts += [f"Due {in_words(due[lab.name])}"] if lab.name in due else []
        facts += [f"**{progress[position]}**"] if progress else []
        goals = re.findall(r"able to:\n\n((?:- .*\n?)+)", opening)
        link = quote(f"{lab.name}/{notebook.name}.ipynb")
        parts += [f"### [{lab.title}]({link})", " · ".join(facts), *goals]
    return "\n\n".join(parts)


def write_start_page(workspace: Workspace) -> None:
    path = workspace.folder / START_PAGE
    output = display_output({"text/markdown": _progress_page(workspace), "text/plain": "Progress"})
    cells = [
        Cell("welcome", "markdown", WELCOME),
        Cell("progress", "code", REFRESH, outputs=[output]),
    ]
    try:
        earlier = parse(path.read_bytes()) if path.exists() else []
    except Unreadable as error:
        raise CourseError(f"{path} {error}. Move it away, and a new one will be made.") from error
    notes = [cell for cell in earlier if cell.source not in ("", WELCOME, REFRESH)]
    cells += [dataclasses.replace(cell, id=f"note-{n}") for n, cell in enumerate(notes)]
    write_whole(path, serialise(cells, workspace.labs[0].notebooks[0].metadata))


def show_progress() -> None:
    display(Markdown(_progress_page(Workspace.find())))


def _progress_page(workspace: Workspace) -> str:
    progress = measure(workspace)
    summaries = [lab.summary for lab in progress]
    return f"> {next_step(progress)}\n\n{contents(workspace.course, workspace.labs, summaries)}"
