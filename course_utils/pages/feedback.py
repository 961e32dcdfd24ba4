"""One self-contained page for each student."""

from pathlib import Path

from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.course.submissions import EXCHANGE_FILES, read_upload
from course_utils.files import write_whole
from course_utils.gradebook.records import Result
from course_utils.notebooks.skeleton import Kind
from course_utils.pages.rendering import environment


def write_feedback(course: Course, lab: Lab, results: list[Result]) -> dict[str, Path]:
    """Rewrite the page of each student who has a current result. Any other's is left as it is."""
    template = environment().get_template("feedback.html")
    pages = {}
    for result in results:
        if not (result.scores or result.problem):
            continue
        edition = result.edition or lab
        page = template.render(
            lab=edition,
            result=result,
            model_answers=_model_answers(edition) if course.options.show_model_answers else {},
            prose=_prose_cells(edition),
        )
        student = result.student.id
        folder = course.feedback / student / lab.name
        names = [notebook.name for notebook in edition.notebooks] or [lab.name]
        for name in {*names, *_prepare_for_exchange(course, lab, student)}:
            write_whole(folder / f"{name}.html", page)
        pages[student] = folder / f"{names[0]}.html"
    return pages


def _prepare_for_exchange(course: Course, lab: Lab, student: str) -> list[str]:
    """Copy what nbgrader's exchange needs. It looks for pages by the student's own file names."""
    files = read_upload(course, lab.name, student).files
    for name in files.keys() & EXCHANGE_FILES:
        write_whole(course.feedback / student / lab.name / name, files[name])
    if not files.keys() >= set(EXCHANGE_FILES):
        return []
    notebooks = (name for name in files if name.endswith(".ipynb") and "/" not in name)
    return [name.removesuffix(".ipynb") for name in notebooks]


def _model_answers(lab: Lab) -> dict[str, str]:
    return {
        f"{notebook.name}/{cell.grade_id}": notebook.model_answer(cell.grade_id)
        for notebook in lab.notebooks
        for cell in notebook.cells
        if any(i.grade_id == cell.grade_id and i.kind is Kind.MANUAL for i in notebook.items)
    }


def _prose_cells(lab: Lab) -> set[str]:
    return {
        f"{notebook.name}/{cell.grade_id}"
        for notebook in lab.notebooks
        for cell in notebook.cells
        if cell.kind != "code"
    }
