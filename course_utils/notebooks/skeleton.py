"""An instructor's notebook as released, and the items in it that carry points."""

import dataclasses
import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from course_utils.notebooks.cells import Cell


class Kind(StrEnum):
    """The kinds of question, by what gives them their points."""

    FUNCTION = "function"
    VARIABLE = "variable"
    TEST = "test"
    MANUAL = "manual"


@dataclass(frozen=True)
class Item:
    """Something that carries points: a judged function or variable, a test or a marker's task."""

    notebook: str
    grade_id: str
    kind: Kind
    points: float
    title: str
    section: str
    answer_id: str
    function: str = ""
    variable: str = ""

    @property
    def is_core(self) -> bool:
        return not self.section.startswith("Going further")

    @property
    def name(self) -> str:
        """What a declaration judges, if one does."""
        return self.function or self.variable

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

    @property
    def marking_order(self) -> list[Item]:
        """Variables come last, since a student may work one out with a function further down."""
        return sorted(self.items, key=lambda item: bool(item.variable))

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


def without_markers(source: str) -> str:
    return re.sub(r"^.*(BEGIN|END) (SOLUTION|MARK SCHEME).*\n?", "", source, flags=re.M).rstrip()
