"""What the formgrader shows: inert text, maths that works offline, and the rubric alongside."""

import html
from pathlib import Path
from typing import Any

import nbformat

from course_utils.course.folder import Course
from course_utils.course.rubrics import RubricLine, rubric_of
from course_utils.gradebook.database import peek_gradebook
from course_utils.gradebook.editions import read_editions
from course_utils.gradebook.entries import read_stored
from course_utils.gradebook.records import Seen
from course_utils.notebooks.cells import DISPLAY_ONLY, with_pictures
from course_utils.notebooks.skeleton import Item, Skeleton
from course_utils.pages.markup import inline, markdown, python


def prepare_for_marking(root: Path, notebook: Any, resources: dict[str, Any]) -> tuple[Any, Any]:
    """An nbconvert preprocessor. The rubric is added to the page, and never saved in a file."""
    if "submission_id" not in resources:
        return notebook, resources
    guides, outlived = _from_the_gradebook(Course(root), resources)
    for name in ("student", "first_name", "last_name", "notebook_path"):
        resources[name] = html.escape(resources[name] or "")

    cells = []
    if notes := notebook.metadata.get("grading_notes"):
        items = "".join(f"<li>{inline(note)}</li>" for note in notes)
        cells.append(
            _html_cell(f'<div class="repairs"><b>From the grader</b><ul>{items}</ul></div>')
        )
    for cell in notebook.cells:
        if cell.cell_type != "code":
            cells.append(_text_cell(cell, guides))
        elif cell.outputs or DISPLAY_ONLY not in cell.metadata.get("tags", []):
            cells.append(cell)
        if earlier := outlived.get(cell.metadata.get("nbgrader", {}).get("grade_id")):
            cells.append(_html_cell(earlier))
    notebook.cells = cells
    return notebook, resources


def _from_the_gradebook(
    course: Course, resources: dict[str, Any]
) -> tuple[dict[str, str], dict[str, str]]:
    """By grade_id: the marking guides, and what a marker saw of answers that have since changed."""
    lab, student = resources["assignment_id"], resources["student"]
    with peek_gradebook(course) as gradebook:
        stored = read_stored(gradebook, lab, student)[student]
        edition = read_editions(gradebook, lab).get(stored.entry.edition if stored.entry else 0)
    guides: dict[str, str] = {}
    outlived: dict[str, str] = {}
    if edition is None:
        return guides, outlived
    for notebook in edition.lab.notebooks:
        if notebook.name != resources["notebook_id"]:
            continue
        prose = {cell.grade_id for cell in notebook.cells if cell.kind == "markdown"}
        for item in notebook.items:
            if item.grade_id in prose:
                guides[item.grade_id] = _guide(notebook, item, edition.rubrics.get(item.key, []))
            if seen := stored.outlived(item):
                outlived[item.grade_id] = _earlier_answer(seen, item.answer_id in prose)
    return guides, outlived


def _guide(notebook: Skeleton, item: Item, rubric: list[RubricLine]) -> str:
    """The model answer, and the rubric with its points as they now count."""
    lines = "".join(f"\n- **{line.points:+g}** {line.text}" for line in rubric)
    return rubric_of(notebook, item).model_answer + (f"\n\n**Rubric**\n{lines}" if rubric else "")


def _earlier_answer(seen: Seen, is_prose: bool) -> str:
    answer = markdown(seen.mark.answer) if is_prose else python(seen.mark.answer)
    scored = "" if seen.mark.score is None else f", and scored {seen.mark.score:g} automatically"
    return (
        '<div class="repairs"><b>The marks above wait for you. Change them, or press Resolve.</b>'
        f"<p>They were given when this was worth {seen.points:g}{scored}. The answer then:</p>"
        f"{answer}</div>"
    )


def _text_cell(cell: Any, guides: dict[str, str]) -> Any:
    nbgrader = cell.metadata.get("nbgrader", {})
    page = str(markdown(with_pictures(cell.source, cell.get("attachments", {}))))
    if guide := guides.get(nbgrader.get("grade_id")):
        guide = f'<div class="guide"><b>Model answer</b>{markdown(guide)}</div>'
        page = f'<div class="marking"><div>{page}</div>{guide}</div>'
    return _html_cell(page, metadata=cell.metadata)


def _html_cell(page: str, **fields: Any) -> Any:
    # Markdown passes a block of HTML through untouched, as long as it has no blank line.
    return nbformat.v4.new_markdown_cell("<div>" + page.replace("\n", "&#10;") + "</div>", **fields)
