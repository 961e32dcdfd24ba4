"""A lab as plain data: all that grading needs, compiled from source/ once and then cached."""

import dataclasses
import json
import re
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from course_utils.grading.course import CONFIG_FILE, Course
from course_utils.grading.files import digest, digest_folder, files_in, write_whole
from course_utils.grading.notebooks import Cell
from course_utils.kernel import PACKAGE

# Exercises and the reference count only through the keys that they produce.
GRADER = ("lab", "kernel", "grading")


@dataclass(frozen=True)
class Item:
    """Something that carries points: a judged function, an ordinary test or a marker's task."""

    notebook: str
    grade_id: str
    kind: Literal["function", "test", "manual"]
    points: float
    title: str
    section: str
    answer_id: str
    function: str = ""

    @property
    def key(self) -> str:
        return f"{self.notebook}/{self.grade_id}"


@dataclass(frozen=True)
class Skeleton:
    """One notebook as released. `private` has, by cell id, the source that students do not get."""

    name: str
    metadata: dict[str, Any]
    cells: list[Cell]
    private: dict[str, str]
    items: list[Item]

    @property
    def title(self) -> str:
        lines = (
            line
            for cell in self.cells
            if cell.kind == "markdown"
            for line in cell.source.splitlines()
        )
        return next((line[2:].strip() for line in lines if line.startswith("# ")), self.name)

    def solved(self) -> list[Cell]:
        """The notebook as a student with the instructor's answers would hand it in."""
        return self.answered(
            {c.grade_id: self.model_answer(c.grade_id) for c in self.cells if c.is_answer}
        )

    def answered(self, answers: dict[str, str]) -> list[Cell]:
        """The released cells, with the source of some replaced by grade_id."""
        return [
            dataclasses.replace(c, source=answers.get(c.grade_id, c.source)) for c in self.cells
        ]

    def model_answer(self, grade_id: str) -> str:
        """The instructor's version of a cell, without nbgrader's markers."""
        cell = next(cell for cell in self.cells if cell.grade_id == grade_id)
        return without_markers(self.private.get(cell.id, cell.source))


@dataclass(frozen=True)
class Lab:
    """`practice` and `hidden` hold each function's answer key as JSON."""

    name: str
    notebooks: list[Skeleton]
    practice: dict[str, Any]
    hidden: dict[str, Any]
    version: str = ""

    @property
    def title(self) -> str:
        return self.notebooks[0].title if len(self.notebooks) == 1 else self.name

    @property
    def items(self) -> list[Item]:
        return [item for notebook in self.notebooks for item in notebook.items]

    @property
    def points(self) -> float:
        return sum(item.points for item in self.items)


def without_markers(source: str) -> str:
    return re.sub(r"^.*(BEGIN|END) (SOLUTION|MARK SCHEME).*\n?", "", source, flags=re.M).rstrip()


def load_lab(course: Course, name: str) -> Lab:
    """The lab as source/ has it now. Its `version` changes with it, the limits or the grader."""
    stamp = digest(
        digest_folder(course.source / name),
        (course.root / CONFIG_FILE).read_bytes(),
        *((course.root / path).read_bytes() for path in course.config.IncludeHeaderFooter.values()),
        *map(_code_digest, [*GRADER, "exercises", "reference"]),
    )
    path = course.cache / f"{name}.json"
    stored_stamp, _, text = (path.read_text("utf-8") if path.is_file() else "").partition("\n")
    if stored_stamp != stamp:
        from course_utils.grading.compiling import compile_lab

        text = json.dumps(dataclasses.asdict(compile_lab(course, name)))
        write_whole(path, f"{stamp}\n{text}")
    version = digest(
        text,
        *(digest(*file) for file in supporting_files(course, name).items()),
        repr(course.limits),
        *map(_code_digest, GRADER),
    )
    data = json.loads(text)
    notebooks = [
        Skeleton(
            **notebook
            | {
                "cells": [Cell(**cell) for cell in notebook["cells"]],
                "items": [Item(**item) for item in notebook["items"]],
            }
        )
        for notebook in data["notebooks"]
    ]
    return Lab(name, notebooks, data["practice"], data["hidden"], version)


def supporting_files(course: Course, name: str) -> dict[str, bytes]:
    """All in a lab's source folder but its notebooks. Students get these as they are."""
    folder = course.source / name
    ignored = course.config.CourseDirectory.get("ignore", [])
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in files_in(folder)
        if not any(
            part.match(pattern)
            for part in [path.relative_to(folder), *path.relative_to(folder).parents]
            for pattern in ["*.ipynb", "*.pyc", *ignored]
        )
    }


@cache
def _code_digest(package: str) -> str:
    return digest(*(digest_folder(PACKAGE / package, pattern) for pattern in ("*.py", "*.csv")))
