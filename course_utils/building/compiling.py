"""From an instructor's notebooks to what students get and the keys that judge their work."""

import dataclasses
import json
import re
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from course_utils.building.reading import read_lab
from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.course.labs import fields_of
from course_utils.exercises.declaration import Declaration, HiddenTest
from course_utils.exercises.private import inside, own_file
from course_utils.files import PRIVATE, digest
from course_utils.lab.answers import AnswerKey
from course_utils.lab.keys import Key
from course_utils.notebooks.cells import POPULATIONS
from course_utils.notebooks.skeleton import Item, Skeleton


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
            notebooks, declarations = read_lab(course, name)
            practice, hidden = _keys(course, name, notebooks, declarations)
        finally:
            modules = _forget_own_modules(sys.modules.keys() - loaded)
    return Compiled(notebooks, practice, hidden, modules)


def _keys(
    course: Course, lab: str, notebooks: list[Skeleton], declarations: dict[str, Declaration]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keys that students get, and those that earn points, by the answers' names."""
    practice, hidden = {}, {}
    for notebook in notebooks:
        for item in (item for item in notebook.items if item.name):
            test = HiddenTest(item.name, notebook.model_answer(item.grade_id), item.points)
            try:
                keys = declarations[item.name].keys(test, course.secret)
            except Exception as error:
                broken = f"{lab}: the exercise {item.name} is broken: {error}"
                raise CourseError(broken + _private_line(error)) from error
            practice[item.name], hidden[item.name] = (_stored(key, item) for key in keys)
            _record_populations(notebook, item, practice[item.name])
    return practice, hidden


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


def _forget_own_modules(names: set[str]) -> list[Path]:
    """Unload the modules that are neither ours nor installed, and return their files."""
    files = {name: file for name in sorted(names) if (file := own_file(name))}
    for name in files:
        del sys.modules[name]
    return list(files.values())


def _private_line(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).parent.name == PRIVATE]
    return f" ({PRIVATE}/{Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
