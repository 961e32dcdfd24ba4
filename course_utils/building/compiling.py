"""From an instructor's notebooks to what students get and the keys that judge their work."""

import dataclasses
import json
import re
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from course_utils.building.grade_calls import grade_calls
from course_utils.building.release_steps import release_notebook
from course_utils.course.folder import Course, CourseError
from course_utils.course.items import find_items
from course_utils.course.labs import fields_of
from course_utils.exercises import Investigation
from course_utils.exercises.declaration import Declaration, HiddenTest
from course_utils.exercises.hidden import read_test
from course_utils.exercises.private import inside
from course_utils.files import PACKAGE, PRIVATE, digest
from course_utils.lab.answers import AnswerKey
from course_utils.lab.keys import Key
from course_utils.notebooks.cells import POPULATIONS, Cell, Unreadable
from course_utils.notebooks.skeleton import Item, Kind, Skeleton


@dataclass(frozen=True)
class Compiled:
    """`modules` are the instructor's own files that the hidden tests imported."""

    notebooks: list[Skeleton]
    practice: dict[str, Any]
    hidden: dict[str, Any]
    modules: list[Path]


def compile_lab(course: Course, name: str) -> Compiled:
    loaded = set(sys.modules)
    practice, hidden = {}, {}
    with inside(course.source / name):
        try:
            notebooks, declarations = read_lab(course, name)
            for notebook in notebooks:
                for item in (item for item in notebook.items if item.name):
                    test = HiddenTest(item.name, notebook.model_answer(item.grade_id), item.points)
                    try:
                        keys = declarations[item.name].keys(test, course.secret)
                    except Exception as error:
                        broken = f"{name}: the exercise {item.name} is broken: {error}"
                        raise CourseError(broken + _private_line(error)) from error
                    practice[item.name], hidden[item.name] = (_stored(key, item) for key in keys)
                    _record_populations(notebook, item, practice[item.name])
        finally:
            modules = _forget_own_modules(sys.modules.keys() - loaded)
    return Compiled(notebooks, practice, hidden, modules)


def _stored(key: Key | AnswerKey, item: Item) -> dict[str, Any]:
    """The key as plain data. `dataclasses.asdict` would copy its many numbers one by one."""
    named = dataclasses.replace(key, name=item.name, is_core=item.is_core)
    return json.loads(json.dumps(named, default=fields_of))


def _record_populations(notebook: Skeleton, item: Item, key: dict[str, Any]) -> None:
    """In the notebook, so that new data are a correction like any other."""
    if populations := key.get("populations"):
        # Last digits vary with the processor.
        shortened = re.sub(r"(\.\d{6})\d+", r"\1", json.dumps(populations))
        for cell in notebook.cells:
            if cell.grade_id == item.answer_id:
                cell.metadata[POPULATIONS] = digest(shortened)[:12]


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
    if len(graded) != 1 or graded[0] in declarations:
        raise ValueError(f"{cell.grade_id} must call grade(...) once, on an answer of its own")
    [name] = graded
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


def _private_line(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).parent.name == PRIVATE]
    return f" ({PRIVATE}/{Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""


def _cause(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line.rstrip('.')}"
