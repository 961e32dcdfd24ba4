"""nbgrader's own steps from an instructor's notebook to the students', as the course sets them."""

import contextlib
import dataclasses
import logging
import re
import warnings
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.preprocessors import TagRemovePreprocessor
from nbgrader import preprocessors
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.nbgraderformat import MetadataValidator

from course_utils.building.grade_calls import grade_calls
from course_utils.course.folder import Course
from course_utils.course.items import find_items
from course_utils.lab.samples import ID_VARIABLE
from course_utils.notebooks.cells import Cell, parse
from course_utils.notebooks.skeleton import Kind
from course_utils.notebooks.syntax import syntax

CONCEALING = (
    preprocessors.ClearSolutions,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
)
# The gradebook is written when the build has passed, and errors in metadata are worded by us.
REPLACED = (preprocessors.SaveCells, preprocessors.CheckCellMetadata)
DEFAULT_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
# What Jupyter rewrites at each save, or fills with outputs.
INCIDENTAL_METADATA = ("language_info", "widgets", "celltoolbar")


@dataclasses.dataclass(frozen=True)
class Released:
    """`private` has, by cell id, the source that the steps concealed."""

    cells: list[Cell]
    private: dict[str, str]
    metadata: dict[str, Any]


def release_notebook(course: Course, path: Path) -> Released:
    named = {cell.id for cell in parse(path.read_bytes())} - {""}
    with warnings.catch_warnings(action="ignore"):  # About cells with no id, which we name.
        notebook = nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
    if notebook.metadata.get("kernelspec", {}).get("language", "python") != "python":
        raise ValueError("only Python notebooks can be graded")
    if course.options.core_only:
        _drop_further_points(notebook)
    with contextlib.chdir(course.root):
        notebook, private = _run_steps(_steps(course), notebook, path, named)
    _name_cells(notebook, named)
    MetadataValidator().validate_nb(notebook)

    cells = []
    parsed = parse(nbformat.v4.writes(notebook).encode())
    for cell, node in zip(parsed, notebook.cells, strict=True):
        metadata = cell.metadata | {"released": cell.fingerprint}
        metadata.pop("execution", None)
        cells.append(dataclasses.replace(cell, metadata=metadata, outputs=node.get("outputs", [])))
    kept = {
        key: value for key, value in notebook.metadata.items() if key not in INCIDENTAL_METADATA
    }
    private = {cell.id: private[cell.id] for cell in cells if cell.id in private}
    return Released(cells, private, DEFAULT_METADATA | kept)


def _run_steps(
    steps: list[Any], notebook: Any, path: Path, named: set[str]
) -> tuple[Any, dict[str, str]]:
    """The notebook after the steps and, by cell id, the source that they concealed."""
    resources = {
        "metadata": {"name": path.stem, "path": str(path.parent)},
        "nbgrader": {"student": ".", "assignment": path.parent.name, "notebook": path.stem},
    }
    private: dict[str, str] = {}
    concealing = [step for step in steps if isinstance(step, CONCEALING)]
    for step in steps:
        if step not in concealing:
            notebook, resources = step(notebook, resources)
            continue
        _name_cells(notebook, named)
        if step is concealing[0]:
            MetadataValidator().validate_nb(notebook)
        before = {cell.id: cell.source for cell in notebook.cells}
        notebook, resources = step(notebook, resources)
        if isinstance(step, preprocessors.ClearSolutions):
            _quieten_stubs(notebook, before, step.code_stub["python"])
        for cell in notebook.cells:
            if cell.source != before[cell.id]:
                private.setdefault(cell.id, before[cell.id])
    return notebook, private


def _drop_further_points(notebook: Any) -> None:
    """Before the steps, since a cell's checksum covers its points."""
    MetadataValidator().validate_nb(notebook)
    cells = parse(nbformat.v4.writes(notebook).encode())
    items = find_items("", cells, lambda cell: (Kind.TEST, ""))
    further = {item.grade_id for item in items if not item.is_core}
    for node, cell in zip(notebook.cells, cells, strict=True):
        if cell.grade_id in further:
            node.metadata.nbgrader.points = 0


def _steps(course: Course) -> list[Any]:
    log = logging.getLogger(__name__)
    converter = GenerateAssignment(CourseDirectory(), config=course.config, log=log)
    exporter = converter.exporter_class(parent=converter, config=converter.config)
    for step in converter.preprocessors:
        exporter.register_preprocessor(step)
    steps = list(exporter._preprocessors)
    # Whoever names tags to remove means them to go, even if the step is on no list.
    if course.config.TagRemovePreprocessor:
        steps.append(TagRemovePreprocessor(parent=converter, enabled=True))
    return [step for step in steps if not isinstance(step, REPLACED)]


def _quieten_stubs(notebook: Any, solved: dict[str, str], stub: str) -> None:
    """A stub outside a function raises, so a variable's is `name = ...`, which runs quietly."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    tests = [cell.source for cell in code if cell.metadata.get("nbgrader", {}).get("grade")]
    variables = [name for calls in map(grade_calls, tests) if calls for name in calls.variables]
    for cell in code:
        if variables and cell.source != solved[cell.id]:
            bound = syntax(solved[cell.id]).binds
            if names := [name for name in [*variables, ID_VARIABLE] if name in bound]:
                given = re.sub(f"^{re.escape(stub)}\n?", "", cell.source, flags=re.MULTILINE)
                blanks = [f"{name} = ..." for name in names if name not in syntax(given).binds]
                cell.source = "\n".join([given.rstrip(), *blanks]).strip()


def _name_cells(notebook: Any, named: set[str]) -> None:
    """nbformat invents random ids for cells without, which would change every build."""
    taken: set[str] = set()
    for position, cell in enumerate(notebook.cells):
        if cell.get("id") not in named - taken:
            cell.id = f"cell-{position}"
            while cell.id in named:
                cell.id += "-b"
        taken.add(cell.id)
    named |= taken
