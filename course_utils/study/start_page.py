"""The notebook that a learner sees first."""

import re
from urllib.parse import quote

from course_utils.course.due_dates import in_words
from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.gradebook.standings import local_due_dates
from course_utils.notebooks.cells import Cell, Unreadable, serialise
from course_utils.study.corrections import START_PAGE, refresh_start_page, with_working_links
from course_utils.study.outline import first_notebook, opening
from course_utils.study.progress import measure, next_step
from course_utils.study.workspace import Workspace

WELCOME = """\
# Linear regression, by doing it

Each lab asks a question about real data, and has you write the functions that answer it. \
`check` tells you at once whether a function is right, and `hint` helps when you are stuck. \
The labs build on each other's ideas, but each runs on its own. Click a title to begin."""
ORDER = "Take the labs in the order of this list, which need not be the order of their numbers."
HANDING_IN = """\
**To hand a lab in,** save it, and upload its `.ipynb` file from the folder `work`, which is where \
the links below lead. The notebooks in the folder `labs` are blank copies: do not hand those in."""
REFRESH = """\
# Save your lab, then run this cell (Shift+Enter) to bring your progress up to date.
from course_utils.study.start_page import show_progress

show_progress()"""


def contents(course: Course, labs: list[Lab], progress: list[str] | None = None) -> str:
    """The labs in order, in Markdown, with each one's due date and its opening's goals and time."""
    due = local_due_dates(course)
    parts = [ORDER]
    for position, lab in enumerate(labs):
        facts = re.findall(r"\*\*Time:\*\* (.+?)(?:\.\s|\.?$)", opening(lab), re.MULTILINE)
        facts += [f"Due {in_words(due[lab.name])}"] if lab.name in due else []
        facts += [f"**{progress[position]}**"] if progress else []
        goals = re.findall(r"able to:\n\n((?:- .*\n?)+)", opening(lab))
        link = quote(first_notebook(lab))
        parts += [f"### [{lab.title}]({link})", " · ".join(facts), *goals]
    return "\n\n".join(parts)


def write_start_page(workspace: Workspace) -> None:
    path = workspace.folder / START_PAGE
    shown = {"text/markdown": _progress_page(workspace), "text/plain": "Progress"}
    output = {"output_type": "display_data", "data": shown, "metadata": {}}
    cells = [
        Cell("welcome", "markdown", WELCOME),
        Cell("progress", "code", REFRESH, outputs=[output]),
    ]
    try:
        page = serialise(cells, workspace.labs[0].notebooks[0].metadata)
        refresh_start_page(workspace.folder, page)
    except Unreadable as error:
        raise CourseError(f"{path} {error}. Move it away, and a new one will be made.") from error


def show_progress() -> None:
    from IPython.display import Markdown, display

    display(Markdown(_progress_page(Workspace.find())))


def _progress_page(workspace: Workspace) -> str:
    progress = measure(workspace)
    summaries = [lab.summary for lab in progress]
    labs = contents(workspace.course, workspace.labs, summaries)
    return f"> {next_step(progress)}\n\n{with_working_links(labs, workspace.folder)}"
