"""A lab as plain data: all that releasing and grading need, compiled from source/."""

import json
from dataclasses import dataclass, field
from typing import Any

from course_utils.notebooks.cells import Cell
from course_utils.notebooks.skeleton import Item, Kind, Skeleton


@dataclass(frozen=True)
class Basis:
    """Digests of what decides a lab's marks.

    `code` covers the code cells, the points and the files that students get. Of the hidden tests,
    `declarations` covers what the author wrote, and `keys` what running that gave. A reworded hint
    changes only the one, and an upgrade only the other, so it takes both to make a new edition.
    """

    code: str = ""
    declarations: str = ""
    keys: str = ""


@dataclass(frozen=True)
class Lab:
    """A lab from the gradebook has only its notebooks, which are enough to report on it.

    `practice` and `hidden` hold each function's answer key as JSON. `files` are all that students
    get besides the notebooks. `stamp` changes with anything that the lab was compiled from.
    """

    name: str
    notebooks: list[Skeleton]
    practice: dict[str, Any] = field(default_factory=dict)
    hidden: dict[str, Any] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    basis: Basis = Basis()
    stamp: str = ""

    @property
    def title(self) -> str:
        return self.notebooks[0].title if len(self.notebooks) == 1 else self.name

    @property
    def items(self) -> list[Item]:
        return [item for notebook in self.notebooks for item in notebook.items]

    @property
    def points(self) -> float:
        return sum(item.points for item in self.items)


def notebooks_to_json(notebooks: list[Skeleton]) -> str:
    return json.dumps(notebooks, default=fields_of)


def notebooks_from_json(text: str) -> list[Skeleton]:
    notebooks = []
    for stored in json.loads(text):
        cells = [Cell(**cell) for cell in stored["cells"]]
        items = [Item(**item | {"kind": Kind(item["kind"])}) for item in stored["items"]]
        notebooks.append(Skeleton(**stored | {"cells": cells, "items": items}))
    return notebooks


def fields_of(record: Any) -> dict[str, Any]:
    return {name: getattr(record, name) for name in record.__dataclass_fields__}
