"""Keeping the formgrader right while the gradebook changes under it.

It reads each row once, saves to whatever answer is there by then, and fails on a submission that
has no graded notebook. It has no setting for its handlers, so we wrap them, for our courses alone.
"""

import getpass
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup
from nbgrader.api import MissingEntry
from nbgrader.server_extensions.formgrader import apihandlers, base, handlers

from course_utils.course.folder import Course
from course_utils.files import valid_text
from course_utils.gradebook.connection import CellTable
from course_utils.gradebook.database import visit_gradebook
from course_utils.gradebook.entries import read_stored
from course_utils.gradebook.formgrader_rows import COLUMNS, cell_bases, save_row

SAVING_SCRIPT = Path(__file__).parent / "templates" / "formgrade" / "saving.js"
NO_NOTEBOOK = Markup("""<!DOCTYPE html><meta charset="utf-8"><title>Nothing to mark</title>
<body style="font: 1rem/1.5 system-ui; max-width: 40rem; margin: 3rem auto">
<h1>Nothing to mark here</h1><p>{}</p><p>Any earlier marks are kept.</p>
<p><a href="{}">Back to the submissions</a></p>""")

Method = Callable[..., Any]


def guard_formgrader(roots: Collection[Path]) -> None:
    """`roots` are our courses, and may grow."""

    def wrap(handler_class: Any, name: str, ours: Method) -> None:
        stock = getattr(handler_class, name)

        def method(handler: Any, *arguments: Any, **named: Any) -> Any:
            # nbgrader's own method turns away a visitor who is not logged in.
            if handler.current_user and Path(handler.coursedir.root).resolve() in roots:
                return ours(handler, stock, *arguments, **named)
            return stock(handler, *arguments, **named)

        setattr(handler_class, name, method)

    base.BaseHandler.on_finish = _forget_rows
    wrap(handlers.SubmissionHandler, "get", _show_submission)
    wrap(handlers.SubmissionNavigationHandler, "get", _go_on)
    wrap(apihandlers.GradeHandler, "put", _save)
    wrap(apihandlers.CommentHandler, "put", _save)


def _forget_rows(handler: Any) -> None:
    if gradebook := handler.settings["nbgrader_gradebook"]:
        gradebook.db.expire_all()


def _show_submission(handler: Any, stock: Method, id: str) -> None:
    """The digests are taken before the notebook is read, so a regrade in between fails a save."""
    if (place := _place(handler, id)) is None:
        stock(handler, id)
        return
    course, lab, student, notebook = place
    with visit_gradebook(course) as gradebook:
        bases = cell_bases(gradebook, lab, student, notebook)
        entry = read_stored(gradebook, lab, student)[student].entry
    if not _has_notebook(*place):
        reason = (entry and entry.problem) or "Its notebook is missing. Run `course grade`."
        handler.write(NO_NOTEBOOK.format(reason, _list_address(handler, lab, notebook)))
        return
    stock(handler, id)
    if handler.get_status() == 200:
        script = SAVING_SCRIPT.read_text("utf-8")
        handler.write(f"<script>const BASES = {htmlsafe_json_dumps(bases)};\n{script}</script>")


def _go_on(handler: Any, stock: Method, submission_id: str, action: str) -> None:
    """A submission that has lost its notebook has no next one."""
    if (place := _place(handler, submission_id)) is None or _has_notebook(*place):
        stock(handler, submission_id, action)
    else:
        _, lab, _, notebook = place
        handler.redirect(_list_address(handler, lab, notebook))


def _save(handler: Any, stock: Method, id: str) -> None:
    """Only our page says what it showed. Any other client saves as it always did."""
    sent = handler.get_json_body()
    if "shown" not in sent:
        stock(handler, id)
        return
    table: CellTable = "grade" if isinstance(handler, apihandlers.GradeHandler) else "comment"
    old, new = _values(table, sent["shown"]), _values(table, sent)
    with visit_gradebook(Course(Path(handler.coursedir.root))) as gradebook:
        refusal = save_row(gradebook, table, id, sent["basis"], old, new, getpass.getuser())
    if refusal:
        handler.set_status(409)
        handler.write({"refusal": refusal})
    else:
        handler.get(id)


def _values(table: CellTable, sent: dict[str, Any]) -> dict[str, Any]:
    """The page sends what was typed, so a score may come as text."""
    read = float if table == "grade" else valid_text
    return {name: None if sent.get(name) is None else read(sent[name]) for name in COLUMNS[table]}


def _place(handler: Any, id: str) -> tuple[Course, str, str, str] | None:
    """A submitted notebook's course, lab, student and name."""
    try:
        copy = handler.gradebook.find_submission_notebook_by_id(id)
    except MissingEntry:
        return None
    lab = copy.assignment.assignment.name
    return Course(Path(handler.coursedir.root)), lab, copy.student.id, copy.notebook.name


def _has_notebook(course: Course, lab: str, student: str, notebook: str) -> bool:
    return (course.autograded / student / lab / f"{notebook}.ipynb").is_file()


def _list_address(handler: Any, lab: str, notebook: str) -> str:
    return f"{handler.base_url}/formgrader/gradebook/{lab}/{notebook}"
