"""From an instructor's notebooks to what students get and the keys that judge their work."""

import ast
import dataclasses
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from course_utils.building.release_steps import release_notebook
from course_utils.course.folder import Course, CourseError
from course_utils.course.items import find_items
from course_utils.exercises import Exercise
from course_utils.exercises.hidden import StandIn
from course_utils.exercises.private import inside
from course_utils.files import PACKAGE
from course_utils.notebooks.cells import Cell, Unreadable
from course_utils.notebooks.skeleton import Skeleton
from course_utils.notebooks.syntax import syntax


@dataclass(frozen=True)
class Compiled:
    """`modules` are the instructor's own files that the hidden tests imported."""

    notebooks: list[Skeleton]
    practice: dict[str, Any]
    hidden: dict[str, Any]
    modules: list[Path]


def compile_lab(course: Course, name: str) -> Compiled:
    loaded = set(sys.modules)
    with inside(course.source / name):
        try:
            notebooks, exercises = read_lab(course, name)
            practice, hidden = _keys(course, name, exercises)
        finally:
            modules = _forget_own_modules(sys.modules.keys() - loaded)
    return Compiled(notebooks, practice, hidden, modules)


def _keys(
    course: Course, name: str, exercises: dict[str, Exercise]
) -> tuple[dict[str, Any], dict[str, Any]]:
    practice, hidden = {}, {}
    for function, exercise in exercises.items():
        named = {"name": function}
        try:
            practice[function] = dataclasses.asdict(exercise.practice) | named
            hidden[function] = dataclasses.asdict(exercise.hidden(course.secret)) | named
        except Exception as error:
            raise CourseError(f"{name}: the exercise {function} is broken: {error}") from error
    return practice, hidden


def read_lab(course: Course, name: str) -> tuple[list[Skeleton], dict[str, Exercise]]:
    """A lab's notebooks, and the exercise that judges each function. Call it `inside` the lab."""
    notebooks = []
    exercises: dict[str, Exercise] = {}
    for path in sorted((course.source / name).glob("*.ipynb")):
        try:
            notebooks.append(_skeleton(course, path, exercises))
        except Unreadable as error:
            raise CourseError(f"{name}: {path.name} {error}.") from error
        except Exception as error:
            raise CourseError(f"{name}: {path.name}: {_cause(error)}") from error
    return notebooks, exercises


def _skeleton(course: Course, path: Path, exercises: dict[str, Exercise]) -> Skeleton:
    released = release_notebook(course, path)
    whole = [
        dataclasses.replace(cell, source=released.private.get(cell.id, cell.source))
        for cell in released.cells
    ]
    items = find_items(path.stem, whole, lambda cell: _judged_function(cell, exercises))
    return Skeleton(path.stem, released.metadata, released.cells, released.private, items)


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
    try:
        exec(cell.source, {function: stand_in, "check": lambda function: None})
    except Exception as error:
        raise Unreadable(f"fails in {cell.grade_id}: {_cause(error)}") from error
    assert stand_in.exercise is not None
    exercises[function] = stand_in.exercise
    return function


def _forget_own_modules(names: set[str]) -> list[Path]:
    """Unload the modules that are neither ours nor installed, and return their files."""
    installed = (PACKAGE, sys.prefix, sys.base_prefix)
    files = []
    for name in sorted(names):
        file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
        if not file or "site-packages" in file:
            continue
        if not any(Path(file).is_relative_to(folder) for folder in installed):
            files.append(Path(file).resolve())
            del sys.modules[name]
    return files


def _cause(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line.rstrip('.')}"
