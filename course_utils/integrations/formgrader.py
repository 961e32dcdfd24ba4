"""What the formgrader shows: inert text, maths that works offline, and the rubric alongside."""

import html
from pathlib import Path
from typing import Any

import nbformat

from course_utils.course.folder import Course
from course_utils.notebooks.cells import DISPLAY_ONLY, parse, with_pictures
from course_utils.notebooks.skeleton import without_markers
from course_utils.pages.markup import inline, markdown


def prepare_for_marking(root: Path, notebook: Any, resources: dict[str, Any]) -> tuple[Any, Any]:
    """An nbconvert preprocessor. The rubric is added to the page, and never saved in a file."""
    if "submission_id" not in resources:
        return notebook, resources
    source = Course(root).source / resources["assignment_id"] / f"{resources['notebook_id']}.ipynb"
    guides = {
        cell.grade_id: without_markers(cell.source)
        for cell in (parse(source.read_bytes()) if source.is_file() else [])
        if cell.has_points and cell.kind == "markdown"
    }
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
    notebook.cells = cells
    return notebook, resources


def _text_cell(cell: Any, guides: dict[str, str]) -> Any:
    nbgrader = cell.metadata.get("nbgrader", {})
    is_lesson = "released" in cell.metadata and not nbgrader.get("solution")
    page = str(markdown(with_pictures(cell.source, cell.get("attachments", {})), own=is_lesson))
    if guide := guides.get(nbgrader.get("grade_id")):
        guide = f'<div class="guide"><b>Model answer</b>{markdown(guide, own=True)}</div>'
        page = f'<div class="marking"><div>{page}</div>{guide}</div>'
    return _html_cell(page, metadata=cell.metadata)


def _html_cell(page: str, **fields: Any) -> Any:
    # Markdown passes a block of HTML through untouched, as long as it has no blank line.
    return nbformat.v4.new_markdown_cell("<div>" + page.replace("\n", "&#10;") + "</div>", **fields)
