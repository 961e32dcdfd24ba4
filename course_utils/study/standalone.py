"""Each lab as a notebook that needs no other file, no install and no network."""

import dataclasses
import inspect
import re
from pathlib import Path, PurePosixPath

from course_utils import CHECKS_FILE
from course_utils.building.build import current_labs
from course_utils.course.due_dates import in_words
from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.files import write_whole
from course_utils.gradebook.standings import local_due_dates
from course_utils.notebooks.cells import Cell, serialise
from course_utils.notebooks.glossary import GLOSSARY_FILE, linked_anchors
from course_utils.notebooks.packing import (
    pack_glossary,
    pack_glossary_links,
    pack_pictures,
    pack_program,
)
from course_utils.notebooks.skeleton import Skeleton
from course_utils.sandbox.limits import MEGABYTE
from course_utils.study import unpacking
from course_utils.study.handout import student_package

# For Colab and for JupyterLab.
FOLDED = {"cellView": "form", "jupyter": {"source_hidden": True}}


def write_standalone(course: Course, names: list[str]) -> list[Path]:
    """Write the labs' notebooks to exports/, after building any that has changed."""
    labs = current_labs(course, names)
    due = local_due_dates(course)
    files: dict[Path, str] = {}
    for lab in labs:
        remark = f"Due {in_words(due[lab.name])}" if lab.name in due else ""
        notebooks = standalone_notebooks(lab, remark)
        # The other half is for what the student adds.
        if sum(map(len, notebooks.values())) > course.limits.upload_mb * MEGABYTE / 2:
            raise CourseError(
                f"{lab.name}: its files would fill over half of the {course.limits.upload_mb} MB "
                "that a student may hand in. Raise c.Limits.upload_mb, or use the ordinary handout."
            )
        files |= {course.exports / name: content for name, content in notebooks.items()}
    for path, content in files.items():
        write_whole(path, content)
    return list(files)


def standalone_notebooks(lab: Lab, remark: str = "") -> dict[str, str]:
    """By file name. Several keep their own names, since one may run or link to another."""
    set_up = Cell("standalone-set-up", "code", pack_program(_program(lab), remark), FOLDED)
    notebooks = {}
    for notebook in lab.notebooks:
        name = lab.name if len(lab.notebooks) == 1 else f"{lab.name}/{notebook.name}"
        notebooks[f"{name}.ipynb"] = serialise(_cells(lab, notebook, set_up), notebook.metadata)
    return notebooks


def _cells(lab: Lab, notebook: Skeleton, set_up: Cell) -> list[Cell]:
    cells = [_packed(lab, cell) if cell.kind == "markdown" else cell for cell in notebook.cells]
    anchors = linked_anchors(cell.source for cell in notebook.cells)
    if anchors and GLOSSARY_FILE in lab.files:
        glossary = pack_glossary(lab.files[GLOSSARY_FILE].decode(), anchors)
        cells.append(Cell("standalone-glossary", "markdown", glossary))
    # Above the title it would be missed by a student who is told to "run the cell below".
    first_code = next((n for n, cell in enumerate(cells) if cell.kind == "code"), len(cells))
    cells.insert(first_code, set_up)
    return cells


def _packed(lab: Lab, cell: Cell) -> Cell:
    source = pack_pictures(pack_glossary_links(cell.source), lab.files, cell.attachments)
    return dataclasses.replace(cell, source=source)


def _program(lab: Lab) -> str:
    package = {name: data for name, data in student_package().items() if _needs(lab, name)}
    lab_files = {name: data for name, data in lab.files.items() if name != GLOSSARY_FILE}
    if lab.practice:
        # Not beside the notebook, where another lab's notebook may be too.
        package[f"course_utils/lab/{CHECKS_FILE}"] = lab_files.pop(CHECKS_FILE)
    return f"{inspect.getsource(unpacking)}\nset_up({package!r}, {lab_files!r})\n"


def _needs(lab: Lab, name: str) -> bool:
    """A dataset is needed if the lab names it in quotes, as `load("penguins")` does."""
    path = PurePosixPath(name)
    if path.suffix != ".csv":
        return True
    texts = [cell.source for each in lab.notebooks for cell in [*each.cells, *each.solved()]]
    texts += [data.decode(errors="replace") for n, data in lab.files.items() if n.endswith(".py")]
    return bool(re.search(rf"""["'`]{re.escape(path.stem)}["'`]""", "\n".join(texts)))
