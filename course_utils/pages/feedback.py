"""One self-contained page for each student."""

from datetime import UTC
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.course.rubrics import RubricLine, question_text, rubric_of
from course_utils.course.submissions import EXCHANGE_FILES, read_upload
from course_utils.files import write_whole
from course_utils.gradebook.records import Result
from course_utils.gradebook.standings import local_due_dates
from course_utils.notebooks.skeleton import Kind
from course_utils.pages.markup import markdown
from course_utils.pages.rendering import environment, prose_answers


class Written(NamedTuple):
    """A question that a person marks."""

    question: Markup
    model_answer: str
    rubric: list[RubricLine]


def write_feedback(course: Course, lab: Lab, results: list[Result]) -> dict[str, Path]:
    """Rewrite the page of each student who has a current result. Any other's is left as it is."""
    template = environment().get_template("feedback.html")
    # Worked out once for each edition. A lab cannot be hashed, so they go by identity.
    editions = {id(edition): edition for edition in (r.edition or lab for r in results)}
    written = {key: _written_questions(edition) for key, edition in editions.items()}
    prose = {key: prose_answers(edition) for key, edition in editions.items()}
    due = local_due_dates(course).get(lab.name)
    pages = {}
    for result in results:
        if not (result.scores or result.problem):
            continue
        edition = result.edition or lab
        page = template.render(
            lab=edition,
            result=result,
            zone=due.tzinfo if due else UTC,
            written=written[id(edition)],
            prose=prose[id(edition)],
            show_model_answers=course.options.show_model_answers,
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
    if not any((course.submitted / student / lab.name / name).exists() for name in EXCHANGE_FILES):
        return []
    files = read_upload(course, lab.name, student).files
    for name in files.keys() & EXCHANGE_FILES:
        write_whole(course.feedback / student / lab.name / name, files[name])
    if not files.keys() >= set(EXCHANGE_FILES):
        return []
    notebooks = (name for name in files if name.endswith(".ipynb") and "/" not in name)
    return [name.removesuffix(".ipynb") for name in notebooks]


def _written_questions(lab: Lab) -> dict[str, Written]:
    return {
        item.key: Written(markdown(question_text(notebook, item)), *rubric_of(notebook, item))
        for notebook in lab.notebooks
        for item in notebook.items
        if item.kind is Kind.MANUAL
    }
