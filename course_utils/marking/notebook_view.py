"""A graded notebook's own cells and their outputs, as HTML that can run nothing."""

from typing import Any

import nh3
from markupsafe import Markup

from course_utils.course.folder import Course
from course_utils.gradebook.hand_marks import Answer
from course_utils.marking.censoring import Censor
from course_utils.notebooks.cells import Cell, Unreadable, parse, with_pictures
from course_utils.notebooks.skeleton import Skeleton
from course_utils.pages.markup import markdown, python
from course_utils.sandbox.outputs import picture_of


def graded_cells(course: Course, answer: Answer) -> list[Cell]:
    """The cells in autograded/, with their outputs. None are there while it is being graded."""
    path = course.autograded / answer.student / answer.lab / f"{answer.item.notebook}.ipynb"
    try:
        return parse(path.read_bytes(), with_outputs=True)
    except (FileNotFoundError, Unreadable):
        return []


def own_work(cells: list[Cell], skeleton: Skeleton, grade_id: str, censor: Censor = str) -> Markup:
    """What the student wrote or changed, what any cell showed, and where the question stands."""
    released = {cell.fingerprint for cell in skeleton.cells}
    parts = []
    for cell in cells:
        if cell.grade_id == grade_id:
            parts.append(Markup('<p class="here">The question is here</p>'))
        shown = outputs_html(cell.outputs, censor)
        if cell.source.strip() and cell.fingerprint not in released:
            source = censor(with_pictures(cell.source, cell.attachments))
            shown = (python(source) if cell.kind == "code" else markdown(source)) + shown
        if shown and not cell.is_test:
            parts.append(Markup('<div class="cell">{}</div>').format(shown))
    return Markup().join(parts)


def outputs_html(outputs: list[dict[str, Any]], censor: Censor = str) -> Markup:
    return Markup().join(_output(output, censor) for output in outputs)


def _output(output: dict[str, Any], censor: Censor) -> Markup:
    """Cleaned again here, since stock nbgrader may have written the notebook."""
    data = {mime: "".join(map(str, value)) for mime, value in output.get("data", {}).items()}
    for mime in ("image/png", "image/jpeg"):
        if picture := picture_of(data.get(mime)):
            return Markup('<img alt="A figure" src="data:{};base64,{}">').format(mime, picture)
    if "text/html" in data:
        cleaned = nh3.clean(censor(data["text/html"]), tags=nh3.ALLOWED_TAGS - {"img"})
        return Markup('<div class="output">{}</div>').format(Markup(cleaned))
    if output["output_type"] == "error":
        text = f"{output['ename']}: {output['evalue']}"
    else:
        text = "".join(output.get("text", data.get("text/plain", "")))
    return Markup('<pre class="output">{}</pre>').format(censor(text))
