"""Course folders with made-up classes, for timing."""

import copy
import io
import random
import shutil
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from course_utils.building.cache import load_lab
from course_utils.course.folder import CONFIG_FILE, Course, template
from course_utils.exercises.private import declared, inside
from course_utils.exercises.student_code import student_code
from course_utils.notebooks.cells import serialise

MISTAKE_RATE = 0.2


@cache
def saved_solution(lab: str) -> tuple[str, Any]:
    """A solved notebook's file name and content, with the outputs that a student's would have."""
    [skeleton] = load_lab(Course(template()), lab).notebooks
    notebook = nbformat.reads(serialise(skeleton.solved(), skeleton.metadata), 4)
    folder = {"metadata": {"path": template() / "release" / lab}}
    NotebookClient(
        notebook, resources=folder, extra_arguments=["--log-level=ERROR"], store_widget_state=False
    ).execute()
    return f"{skeleton.name}.ipynb", notebook


@cache
def mistakes(lab: str) -> dict[str, list[str]]:
    """The code of each function's declared mistakes."""
    with inside(template() / "source" / lab):
        return {
            name: [student_code(mistake.function, name) for mistake in exercise.mistakes.values()]
            for name, exercise in declared().items()
        }


def submission(lab: str, number: int) -> str:
    """No two are alike: each has its own mistakes, comments and a cell of its own."""
    rng = random.Random(number)
    notebook = copy.deepcopy(saved_solution(lab)[1])
    for cell in notebook.cells:
        if cell.cell_type == "code" and cell.id in mistakes(lab) and "nbgrader" in cell.metadata:
            if mistakes(lab)[cell.id] and rng.random() < MISTAKE_RATE:
                cell.source = rng.choice(mistakes(lab)[cell.id])
            cell.source += f"\n# student {number}"
    notebook.cells.append(nbformat.v4.new_code_cell(f"print(np.arange({number}).sum())"))
    return nbformat.v4.writes(notebook)


def new_course(folder: Path, lab: str, settings: str | None = "") -> Path:
    """With `settings` of None there is no configuration file, so nbgrader is as it comes."""
    shutil.copytree(template() / "source" / lab, folder / "source" / lab)
    if settings is not None:
        config = (template() / CONFIG_FILE).read_text("utf-8")
        (folder / CONFIG_FILE).write_text(config + settings, "utf-8")
    return folder


def hand_in(course: Path, lab: str, numbers: range) -> None:
    for number in numbers:
        folder = course / "submitted" / f"s{number}" / lab
        folder.mkdir(parents=True)
        (folder / saved_solution(lab)[0]).write_text(submission(lab, number), "utf-8")
        shutil.copy(template() / "release" / lab / "checks.json", folder)


def canvas_zip(lab: str, size: int) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(size):
            name = f"student_{1000 + number}_{9000 + number}_{saved_solution(lab)[0]}"
            archive.writestr(name, submission(lab, number))
    return buffer.getvalue()
