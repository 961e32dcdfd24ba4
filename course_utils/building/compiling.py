"""From an instructor's notebooks to a Lab, through nbgrader's own release steps."""

import ast
import contextlib
import copy
import dataclasses
import logging
import re
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import preprocessors
from nbgrader.nbgraderformat import MetadataValidator

from course_utils.course.folder import Course, CourseError
from course_utils.course.labs import Lab
from course_utils.exercises import Exercise
from course_utils.exercises.hidden import StandIn
from course_utils.exercises.private import inside
from course_utils.notebooks.cells import Cell, Unreadable, parse
from course_utils.notebooks.skeleton import Item, Kind, Skeleton
from course_utils.notebooks.syntax import syntax

PREPARE = [
    preprocessors.IncludeHeaderFooter,
    preprocessors.InstantiateTests,
    preprocessors.LockCells,
    preprocessors.ClearOutput,
]
CONCEAL = [
    preprocessors.ClearSolutions,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
    preprocessors.ComputeChecksums,
]


def compile_lab(course: Course, name: str) -> Lab:
    with inside(course.source / name):
        return _compile(course, name)


def _compile(course: Course, name: str) -> Lab:
    notebooks, exercises = read_lab(course, name)
    practice, hidden = {}, {}
    for function, exercise in exercises.items():
        try:
            practice[function] = dataclasses.asdict(exercise.practice) | {"name": function}
            hidden[function] = dataclasses.asdict(exercise.hidden(course.secret)) | {
                "name": function
            }
        except Exception as error:
            raise CourseError(f"{name}: the exercise {function} is broken: {error}") from error
    return Lab(name, notebooks, practice, hidden)


def read_lab(course: Course, name: str) -> tuple[list[Skeleton], dict[str, Exercise]]:
    """A lab's notebooks, and the exercise that judges each of its functions."""
    notebooks = []
    exercises: dict[str, Exercise] = {}
    for path in sorted((course.source / name).glob("*.ipynb")):
        try:
            notebooks.append(_skeleton(course, path, exercises))
        except Unreadable as error:
            raise CourseError(f"{name}: {path.name} {error}.") from error
        except Exception as error:
            cause = str(error).strip().partition("\n")[0]
            raise CourseError(f"{name}: {path.name}: {type(error).__name__}: {cause}") from error
    return notebooks, exercises


def _skeleton(course: Course, path: Path, exercises: dict[str, Exercise]) -> Skeleton:
    stored_ids = {cell.id for cell in parse(path.read_bytes())}
    notebook = nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
    if notebook.metadata.get("kernelspec", {}).get("language", "python") != "python":
        raise ValueError("only Python notebooks can be graded")
    notebook = _apply(PREPARE, notebook, course, path)
    for position, cell in enumerate(notebook.cells):
        # nbformat invents random ids for cells without, which would change every build.
        if cell.get("id") not in stored_ids - {""}:
            cell.id = f"cell-{position}"
        cell.metadata.pop("execution", None)
    MetadataValidator().validate_nb(notebook)
    private = parse(nbformat.v4.writes(notebook).encode())
    notebook = _apply(CONCEAL, copy.deepcopy(notebook), course, path)
    cells = [
        dataclasses.replace(cell, metadata=cell.metadata | {"released": cell.fingerprint})
        for cell in parse(nbformat.v4.writes(notebook).encode())
    ]
    return Skeleton(
        name=path.stem,
        metadata={
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python", "pygments_lexer": "ipython3"},
        },
        cells=cells,
        private={
            a.id: a.source for a, b in zip(private, cells, strict=True) if a.source != b.source
        },
        items=_items(path.stem, private, exercises),
    )


def _apply(steps: list[Any], notebook: Any, course: Course, path: Path) -> Any:
    resources = {"metadata": {"path": str(path.parent)}}
    with contextlib.chdir(course.root):
        for step in steps:
            preprocessor = step(config=course.config, log=logging.getLogger(__name__))
            notebook, resources = preprocessor(notebook, resources)
    return notebook


def _items(notebook: str, cells: list[Cell], exercises: dict[str, Exercise]) -> list[Item]:
    """Each cell with points, titled by the heading above it and tied to its answer cell."""
    items = []
    title = section = answer_id = ""
    for cell in cells:
        if cell.is_answer:
            answer_id = cell.grade_id
        elif cell.kind == "markdown":
            for marks, text in re.findall(r"^(#{2,6}) +(.+)$", cell.source, re.MULTILINE):
                title, section = text, text if marks == "##" else section
        if not cell.has_points:
            continue
        function = _judged_function(cell, exercises) if cell.is_test else ""
        defining = (c.grade_id for c in cells if c.is_answer and function in syntax(c.source).binds)
        items.append(
            Item(
                notebook=notebook,
                grade_id=cell.grade_id,
                kind=Kind.FUNCTION if function else Kind.TEST if cell.is_test else Kind.MANUAL,
                points=float(cell.nbgrader["points"]),
                title=title or function or cell.grade_id,
                section=section,
                answer_id=next(defining, answer_id) if cell.is_test else cell.grade_id,
                function=function,
            )
        )
        title = ""
    return items


def _judged_function(cell: Cell, exercises: dict[str, Exercise]) -> str:
    """If the cell calls `grade`, run it here to learn its exercise, and name the function."""
    if "course_utils.exercises" not in cell.source:
        return ""
    graded, others = [], []
    for statement in ast.parse(cell.source).body:
        match statement:
            case ast.Expr(ast.Call(ast.Name("grade"), [ast.Name(function), *_])):
                graded.append(function)
            case ast.Expr(ast.Call(ast.Name("check"))):
                pass
            case _:
                others.append(statement)
    if len(graded) != 1 or graded[0] in exercises:
        raise ValueError(f"{cell.grade_id} must call grade(...) once, on a function of its own")
    [function] = graded
    if any(function in syntax(ast.unparse(statement)).reads for statement in others):
        raise ValueError(
            f"{cell.grade_id} calls grade, so it never reaches a student's kernel; "
            f"move its other uses of {function} to a test cell of their own"
        )
    stand_in = StandIn()
    exec(cell.source, {function: stand_in, "check": lambda function: None})
    assert stand_in.exercise is not None
    exercises[function] = stand_in.exercise
    return function
