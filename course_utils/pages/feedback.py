"""One self-contained page for each student."""

import shutil
from pathlib import Path

from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.course.submissions import EXCHANGE_FILES
from course_utils.files import write_whole
from course_utils.gradebook.records import Result, State
from course_utils.notebooks.skeleton import Kind
from course_utils.pages.rendering import environment


def write_feedback(course: Course, lab: Lab, results: list[Result]) -> dict[str, Path]:
    """Rewrite the page of each student who has a current result, and remove any other's."""
    template = environment().get_template("feedback.html")
    answers = {
        item.key: notebook.model_answer(item.grade_id)
        for notebook in lab.notebooks
        for item in notebook.items
        if item.kind is Kind.MANUAL and course.options.show_model_answers
    }
    prose = {
        f"{notebook.name}/{cell.grade_id}"
        for notebook in lab.notebooks
        for cell in notebook.cells
        if cell.kind != "code"
    }
    pages: dict[str, Path] = {}
    for result in results:
        student = result.student.id
        folder = course.feedback / student / lab.name
        if result.state in (State.MISSING, State.OUT_OF_DATE):
            shutil.rmtree(folder, ignore_errors=True)
            continue
        page = template.render(lab=lab, result=result, model_answers=answers, prose=prose)
        # nbgrader's exchange returns a page for each notebook, by its name.
        for notebook in lab.notebooks:
            write_whole(path := folder / f"{notebook.name}.html", page)
            pages.setdefault(student, path)
        for name in EXCHANGE_FILES:
            original = course.submitted / student / lab.name / name
            if original.is_file() and original.resolve().is_relative_to(
                course.submitted.resolve() / student
            ):
                write_whole(folder / name, original.read_bytes())
    return pages
