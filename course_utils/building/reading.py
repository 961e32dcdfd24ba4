"""Reading an instructor's notebooks, and the declarations that their hidden tests name."""

import dataclasses
from pathlib import Path

from course_utils.building.grade_calls import grade_calls
from course_utils.building.release_steps import release_notebook
from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.course.items import find_items
from course_utils.exercises import Investigation
from course_utils.exercises.declaration import Declaration
from course_utils.exercises.hidden import read_test
from course_utils.notebooks.cells import Cell, Unreadable
from course_utils.notebooks.skeleton import Kind, Skeleton


def read_lab(course: Course, name: str) -> tuple[list[Skeleton], dict[str, Declaration]]:
    """A lab's notebooks, and what judges each function and variable. Call it `inside` the lab."""
    notebooks = []
    declarations: dict[str, Declaration] = {}
    for path in sorted((course.source / name).glob("*.ipynb")):
        try:
            notebooks.append(_skeleton(course, path, declarations))
        except Unreadable as error:
            raise CourseError(f"{name}: {path.name} {error}.") from error
        except Exception as error:
            raise CourseError(f"{name}: {path.name}: {_cause(error)}") from error
    return notebooks, declarations


def _skeleton(course: Course, path: Path, declarations: dict[str, Declaration]) -> Skeleton:
    released = release_notebook(course, path)
    whole = [
        dataclasses.replace(cell, source=released.private.get(cell.id, cell.source))
        for cell in released.cells
    ]
    items = find_items(path.stem, whole, lambda cell: _judged(cell, declarations))
    return Skeleton(path.stem, released.metadata, released.cells, released.private, items)


def _judged(cell: Cell, declarations: dict[str, Declaration]) -> tuple[Kind, str]:
    """If the cell calls `grade`, run it here to learn its exercise, and say what it judges."""
    calls = grade_calls(cell.source)
    if calls is None:
        return Kind.TEST, ""
    graded = calls.functions + calls.variables
    if len(graded) != 1:
        raise ValueError(
            f"{cell.grade_id} must call grade(...) once, on an answer of its own; "
            "for a test of plain asserts, remove its import of course_utils.exercises"
        )
    [name] = graded
    if name in declarations:
        raise ValueError(
            f"{cell.grade_id} grades {name}, as an earlier test does; "
            "remove that test, or any spare copy of this notebook in the lab's folder"
        )
    if name in calls.also_read:
        raise ValueError(
            f"{cell.grade_id} calls grade, so it never reaches a student's kernel; "
            f"move its other uses of {name} to a test cell of their own"
        )
    try:
        declarations[name] = read_test(cell.source, name)
    except Exception as error:
        raise Unreadable(f"fails in {cell.grade_id}: {_cause(error)}") from error
    if sum(isinstance(each, Investigation) for each in declarations.values()) > 1:
        raise ValueError(f"{cell.grade_id} is a second investigation, and `my_data` serves one")
    return Kind.FUNCTION if calls.functions else Kind.VARIABLE, name


def _cause(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line.rstrip('.')}"
