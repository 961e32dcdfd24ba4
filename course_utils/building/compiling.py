"""From an instructor's notebooks to what students get and the keys that judge their work."""

import ast
import dataclasses
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from course_utils.building.release_steps import release_notebook
from course_utils.course.folder import Course, CourseError
from course_utils.course.items import find_items
from course_utils.exercises import Exercise, Investigation
from course_utils.exercises.hidden import Declaration, read_test
from course_utils.exercises.private import inside
from course_utils.files import PACKAGE, PRIVATE, digest
from course_utils.lab.answers import AnswerKey
from course_utils.lab.keys import Key
from course_utils.notebooks.cells import Cell, Unreadable
from course_utils.notebooks.skeleton import Item, Kind, Skeleton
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
    practice, hidden = {}, {}
    with inside(course.source / name):
        try:
            notebooks, declarations = read_lab(course, name)
            for notebook in notebooks:
                for item in (item for item in notebook.items if item.name):
                    test = notebook.model_answer(item.grade_id)
                    try:
                        keys = _keys(declarations[item.name], item, test, course.secret)
                    except Exception as error:
                        broken = f"{name}: the exercise {item.name} is broken: {error}"
                        raise CourseError(broken + _private_line(error)) from error
                    practice[item.name], hidden[item.name] = map(dataclasses.asdict, keys)
        finally:
            modules = _forget_own_modules(sys.modules.keys() - loaded)
    return Compiled(notebooks, practice, hidden, modules)


def _keys(declaration: Declaration, item: Item, test: str, secret: str) -> list[Key | AnswerKey]:
    """The key that students get, and the one that earns points."""
    keys: list[Key | AnswerKey]
    if isinstance(declaration, Exercise):
        keys = [declaration.practice, declaration.hidden(secret)]
    else:
        whole = declaration.key(item.name)
        form_only = dataclasses.replace(whole, mistakes={}, solution=None)
        keys = [form_only if item.points or whole.populations else whole, whole]
        if isinstance(declaration, Investigation):
            keys[1] = dataclasses.replace(whole, test=test, analysis=digest(declaration.source))
    return [dataclasses.replace(key, name=item.name, is_core=item.is_core) for key in keys]


def read_lab(course: Course, name: str) -> tuple[list[Skeleton], dict[str, Declaration]]:
    """A lab's notebooks, and what judges each function and variable. Call it `inside` the lab."""
    notebooks = []
    exercises: dict[str, Declaration] = {}
    for path in sorted((course.source / name).glob("*.ipynb")):
        try:
            notebooks.append(_skeleton(course, path, exercises))
        except Unreadable as error:
            raise CourseError(f"{name}: {path.name} {error}.") from error
        except Exception as error:
            raise CourseError(f"{name}: {path.name}: {_cause(error)}") from error
    return notebooks, exercises


def _skeleton(course: Course, path: Path, exercises: dict[str, Declaration]) -> Skeleton:
    released = release_notebook(course, path)
    whole = [
        dataclasses.replace(cell, source=released.private.get(cell.id, cell.source))
        for cell in released.cells
    ]
    items = find_items(path.stem, whole, lambda cell: _judged(cell, exercises))
    return Skeleton(path.stem, released.metadata, released.cells, released.private, items)


def _judged(cell: Cell, exercises: dict[str, Declaration]) -> tuple[Kind, str]:
    """If the cell calls `grade`, run it here to learn its exercise, and say what it judges."""
    if "course_utils.exercises" not in cell.source:
        return Kind.TEST, ""
    graded, others = [], []
    for statement in ast.parse(cell.source).body:
        match statement:
            case ast.Expr(
                ast.Call(ast.Name("grade"), [ast.Name(name) | ast.Constant(str(name)), *_])
            ):
                graded.append(name)
            case ast.Expr(ast.Call(ast.Name("check"))):
                pass
            case _:
                others.append(statement)
    if len(graded) != 1 or graded[0] in exercises:
        raise ValueError(f"{cell.grade_id} must call grade(...) once, on an answer of its own")
    [name] = graded
    if any(name in syntax(ast.unparse(statement)).reads for statement in others):
        raise ValueError(
            f"{cell.grade_id} calls grade, so it never reaches a student's kernel; "
            f"move its other uses of {name} to a test cell of their own"
        )
    try:
        exercises[name] = read_test(cell.source, name)
    except Exception as error:
        raise Unreadable(f"fails in {cell.grade_id}: {_cause(error)}") from error
    if sum(isinstance(each, Investigation) for each in exercises.values()) > 1:
        raise ValueError(f"{cell.grade_id} is a second investigation, and `my_data` serves one")
    return Kind.FUNCTION if isinstance(exercises[name], Exercise) else Kind.VARIABLE, name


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
