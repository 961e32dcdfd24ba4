"""Merging notebooks cell by cell, so that running and saving one is not an edit."""

import difflib
import json
from dataclasses import dataclass
from typing import Any, Self

from course_utils.files import digest
from course_utils.notebooks.cells import as_saved
from course_utils.updating.merging import Side, choose, merge_order, merge_text

Json = dict[str, Any]

EMPTY: tuple[Any, ...] = ([], None)
RESULTS = ("outputs", "execution_count")
GRADING_SETTINGS = ("grade_id", "points", "grade", "solution", "task", "locked")


@dataclass(frozen=True)
class Notebook:
    """`cells` are in order, by id. `rest` is all else in the file."""

    cells: dict[str, Json]
    rest: Json

    @classmethod
    def read(cls, content: bytes, like: Self | None = None) -> Self:
        """Cells take the ids that they have in `like`, as some editors drop or replace ids."""
        rest = json.loads(content)
        cells = [_tidied(cell) for cell in rest.pop("cells")]
        ids = _recognised(cells, like.cells if like else {})
        taken = set(ids.values())
        named = {}
        for position, cell in enumerate(cells):
            own_id = cell.pop("id", None)
            if position in ids:
                cell_id = ids[position]
            elif own_id and own_id not in taken:
                cell_id = own_id
            else:
                cell_id = digest(str(position), cell["source"])[:8]
            taken.add(cell_id)
            named[cell_id] = cell
        return cls(named, rest)

    def written(self) -> bytes:
        cells: list[Json] = []
        for cell_id, cell in self.cells.items():
            stored = cell | {"id": cell_id, "source": cell["source"].splitlines(keepends=True)}
            if cell["cell_type"] == "code":
                stored = {"outputs": [], "execution_count": None} | _without(stored, "attachments")
            else:
                stored = _without(stored, *RESULTS)
            cells.append(stored)
        # Cells have had ids since nbformat 4.5.
        minor = max(5, self.rest.get("nbformat_minor", 0))
        notebook = self.rest | {"cells": cells, "nbformat_minor": minor}
        return as_saved(notebook).encode(errors="replace")


def is_readable(content: bytes) -> bool:
    try:
        Notebook.read(content)
    except (ValueError, LookupError, TypeError, AttributeError):
        return False
    return True


def described(cell: Json) -> str:
    """All of a cell that its author chose, as text. Editors change the rest by themselves."""
    grading = cell["metadata"].get("nbgrader", {})
    settings = [cell["cell_type"], *sorted(cell["metadata"].get("tags", []))]
    for name in GRADING_SETTINGS:
        if value := grading.get(name):
            settings.append(f"{name}={value:g}" if type(value) is float else f"{name}={value}")
    for name, picture in sorted(cell.get("attachments", {}).items()):
        settings.append(f"{name}={digest(json.dumps(picture, sort_keys=True))[:8]}")
    return f"[{', '.join(settings)}]\n{cell['source']}"


def merge_notebook(base_file: bytes, my_file: bytes, shipped_file: bytes, keep: Side) -> bytes:
    base = Notebook.read(base_file)
    mine = Notebook.read(my_file, like=base)
    shipped = Notebook.read(shipped_file, like=base)
    cells = {}
    for name in merge_order(list(base.cells), list(mine.cells), list(shipped.cells), keep):
        versions = (notebook.cells.get(name) for notebook in (base, mine, shipped))
        if cell := _merge_cell(*versions, keep=keep):
            cells[name] = cell
    if list(cells.items()) == list(mine.cells.items()):
        return my_file
    return Notebook(cells, mine.rest).written()


def _merge_cell(
    base: Json | None, mine: Json | None, shipped: Json | None, *, keep: Side
) -> Json | None:
    if base and not mine:
        return None  # A cell that the instructor removed needs no correcting.
    if not (base and mine and shipped):
        texts = [cell and described(cell) for cell in (base, mine, shipped)]
        return mine if choose(texts[0], texts[1], texts[2], keep) == texts[1] else shipped
    merged = _merge_settings(base, mine, shipped, keep)
    merged["source"] = merge_text(base["source"], mine["source"], shipped["source"], keep)
    results = {name: mine[name] for name in RESULTS if name in mine}
    return _without(merged, *RESULTS) | (results if merged["source"] == mine["source"] else {})


def _merge_settings(base: Json, mine: Json, shipped: Json, keep: Side) -> Json:
    """Key by key and tag by tag, so that changes to different ones never clash."""
    merged = {}
    for key in mine | shipped:
        old, my_value, new = base.get(key), mine.get(key), shipped.get(key)
        if key == "tags":
            value: Any = _merge_tags(old or [], my_value or [], new or []) or None
        elif isinstance(my_value, dict) and isinstance(new, dict):
            value = _merge_settings(old or {}, my_value, new, keep)
        else:
            value = choose(old, my_value, new, keep)
        if value is not None:
            merged[key] = value
    return merged


def _merge_tags(base: list[str], mine: list[str], shipped: list[str]) -> list[str]:
    kept = [tag for tag in mine if tag in shipped or tag not in base]
    return kept + [tag for tag in shipped if tag not in base and tag not in mine]


def _tidied(cell: Json) -> Json:
    """With one text for its source, and without the empty settings that editors add."""
    metadata = {key: value for key, value in cell.get("metadata", {}).items() if value not in EMPTY}
    tidied = cell | {
        "cell_type": cell["cell_type"],
        "source": "".join(cell["source"]).replace("\r\n", "\n"),
        "metadata": metadata,
    }
    return tidied if cell.get("attachments") else _without(tidied, "attachments")


def _recognised(cells: list[Json], known: dict[str, Json]) -> dict[int, str]:
    """The id in `known` of the cell at each position, going by the surest signs first.

    `notebooks.matching` will not do: it leaves twin cells unmatched, and gives copies one slot.
    """
    unclaimed = {cell_id: cell | {"id": cell_id} for cell_id, cell in known.items()}
    ids: dict[int, str] = {}
    for same in (_same_id, _same_grade_id, _same_text, _similar_text):
        for position, cell in enumerate(cells):
            matches = (cell_id for cell_id, other in unclaimed.items() if same(cell, other))
            if position not in ids and (found := next(matches, None)):
                ids[position] = found
                del unclaimed[found]
    return ids


def _same_id(cell: Json, other: Json) -> bool:
    return cell.get("id") == other["id"]


def _same_grade_id(cell: Json, other: Json) -> bool:
    return bool(_grade_id(cell)) and _grade_id(cell) == _grade_id(other)


def _same_text(cell: Json, other: Json) -> bool:
    return cell["source"] == other["source"]


def _similar_text(cell: Json, other: Json) -> bool:
    """Never true of two graded cells: the tests of different exercises look much alike."""
    if cell["cell_type"] != other["cell_type"] or (_grade_id(cell) and _grade_id(other)):
        return False
    words = (cell["source"].split(), other["source"].split())
    return difflib.SequenceMatcher(None, *words, autojunk=False).ratio() > 0.6


def _grade_id(cell: Json) -> str | None:
    return cell["metadata"].get("nbgrader", {}).get("grade_id")


def _without(cell: Json, *keys: str) -> Json:
    return {key: value for key, value in cell.items() if key not in keys}
