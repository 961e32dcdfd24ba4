"""Moving a student's work into a newer version of their notebook, with its outputs."""

import json
import re
from collections import defaultdict
from typing import Any

from course_utils.notebooks.cells import POPULATIONS, Cell, Unreadable, parse
from course_utils.notebooks.matching import match_cells, written_cells
from course_utils.notebooks.packing import is_notice, pack_notice
from course_utils.notebooks.syntax import syntax
from course_utils.study.changes import Changes, section_headings
from course_utils.study.docstrings import with_new_docstring

# A cell as it is in the file.
Stored = dict[str, Any]

NOT_RUN: Stored = {"outputs": [], "execution_count": None}
CHANGED = "**This task's text has changed.** Read it again, and see that your answer still fits."
NEW_DATA = "**Your data have changed.** Run your analysis again, and update these findings."
SET_ASIDE = "**The lab was updated. This is your earlier version of one of its cells:**"
REMOVED = "**This task is no longer in the lab.** Your answer is below."


def merge(old: bytes, new: bytes) -> tuple[dict[str, Any], Changes]:
    merging = _Merging(old, new)
    old_file, new_file = json.loads(old), json.loads(new)
    notebook = {
        "cells": _with_unique_ids(merging.cells(), {cell.id for cell in merging.new}),
        "metadata": new_file.get("metadata", {}) | old_file.get("metadata", {}),
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return notebook, merging.changes


class _Merging:
    """A *slot* is a new cell's place, and a *position* is an old cell's."""

    def __init__(self, old: bytes, new: bytes) -> None:
        self.old, self.stored_old = _read(old)
        self.new, self.stored_new = _read(new)
        self.matches = match_cells(self.new, self.old)
        self.written = set(written_cells(self.new, self.old, self.matches))
        # Of a cell and its copies, the first that holds any work keeps the slot.
        self.holders: dict[int, int] = {}
        for position in sorted(self.matches, key=lambda p: (p not in self.written, p)):
            self.holders.setdefault(self.matches[position], position)
        self.changes = Changes(sections=self._changed_sections())

    def cells(self) -> list[Stored]:
        """Each of the student's own cells follows the cell that it followed before."""
        following: dict[int, list[Stored]] = defaultdict(list)
        slot = -1
        for position, cell in enumerate(self.old):
            slot = self.matches.get(position, slot)
            if position not in self.holders.values():
                following[self._before_its_use(position, slot)] += self._own(position, slot)
            is_gone = cell.grade_id not in {new.grade_id for new in self.new}
            if cell.is_answer and is_gone and position not in self.matches:
                self.changes.removed.append(cell.grade_id)
        cells = following[-1]
        for slot, cell in enumerate(self.new):
            cells += self._answer(slot) if cell.is_answer else self._lesson(slot)
            cells += following[slot]
        return cells

    def _changed_sections(self) -> list[str]:
        """Those in which a cell of the lesson was added, changed or cut."""
        old, new = section_headings(self.old), section_headings(self.new)
        headings = [
            new[slot]
            for slot, cell in enumerate(self.new)
            if not cell.is_answer and not self._is_unchanged(slot)
        ]
        headings += [
            old[position]
            for position, cell in enumerate(self.old)
            if position not in self.matches and not cell.is_answer and self._was_cut(cell)
        ]
        return list(dict.fromkeys(headings))

    def _before_its_use(self, position: int, slot: int) -> int:
        """A cell of helpers goes further up if an answer that needs it has been moved there."""
        code = syntax(self.old[position].source)
        if position in self.matches or len(code.definitions) < len(code.statements):
            return slot
        above_answers = [
            other - 1
            for other, holder in self.holders.items()
            if self.new[other].is_answer and code.binds & syntax(self.old[holder].source).reads
        ]
        return min([slot, *above_answers])

    def _own(self, position: int, slot: int) -> list[Stored]:
        cell, stored = self.old[position], self.stored_old[position]
        if position not in self.written:
            return []
        if not cell.is_answer and self._was_cut(cell):
            return self._set_aside(position, slot)
        ours = ("nbgrader", "released", POPULATIONS, "deletable", "editable")
        own = stored | {"metadata": {k: v for k, v in cell.metadata.items() if k not in ours}}
        is_removed = cell.is_answer and position not in self.matches
        return [_markdown(pack_notice(REMOVED)), own] if is_removed else [own]

    def _was_cut(self, cell: Cell) -> bool:
        """A copy that the student pasted has the same metadata as a cell that is still there."""
        alike = sum(other.released_as == cell.released_as for other in self.old + self.new)
        return bool(cell.released_as) and alike == 1

    def _lesson(self, slot: int) -> list[Stored]:
        new, stored = self.new[slot], self.stored_new[slot]
        if (position := self.holders.get(slot)) is None:
            return [stored]
        if position in self.written and not self._is_unchanged(slot):
            return [stored, *self._set_aside(position, slot)]
        if position in self.written:
            return [self._filled(slot, position)]
        is_same = self.old[position].fingerprint == new.fingerprint
        if is_same and not stored.get("outputs"):
            return [stored | self._outputs(position)]
        return [stored]

    def _answer(self, slot: int) -> list[Stored]:
        stub, position = self.new[slot], self.holders.get(slot)
        if position is None:
            self.changes.added.append(stub.grade_id)
            return [self.stored_new[slot]]
        has_changed = self._is_reworded(slot) or not self._is_unchanged(slot)
        if has_changed:
            self.changes.changed.append(stub.grade_id)
        has_new_data = stub.has_other_populations(self.old[position])
        self.changes.has_new_data |= has_new_data
        if position not in self.written:
            return [self.stored_new[slot]]

        answer = self._filled(slot, position)
        notices = [NEW_DATA] if has_new_data else []
        if has_changed:
            notices.append(CHANGED)
        if stub.kind == "code" and not self._is_unchanged(slot):
            answer["source"], shows_all = with_new_docstring(self.old[position], stub)
            if not shows_all:
                notices.append(f"It now starts like this:\n\n{_fenced(stub.source)}")
        if notices:
            return [_markdown(pack_notice(" ".join(notices))), answer]
        # The student may not have opened the notebook since the last update.
        above = self.stored_old[position - 1]
        return [above, answer] if is_notice("".join(above.get("source", ""))) else [answer]

    def _is_reworded(self, slot: int) -> bool:
        """Whether the text that sets a task has changed. A new number in its heading is nothing."""
        if not slot or self.new[slot - 1].kind != "markdown" or self._is_unchanged(slot - 1):
            return False
        above = self.old[self.holders.get(slot - 1, self.holders[slot] - 1)]
        return _after_last_heading(above) != _after_last_heading(self.new[slot - 1])

    def _is_unchanged(self, slot: int) -> bool:
        if slot not in self.holders:
            return False
        old, new = self.old[self.holders[slot]], self.new[slot]
        return (new.released_as or new.fingerprint) in (old.released_as, old.fingerprint)

    def _filled(self, slot: int, position: int) -> Stored:
        """The student's cell, under the new one's name."""
        new = self.new[slot]
        named = {"id": new.id, "metadata": self.old[position].metadata | new.metadata}
        return self.stored_old[position] | named | self._outputs(position)

    def _outputs(self, position: int) -> Stored:
        """Without the verdicts of the old checks."""
        stored = self.stored_old[position]
        if "outputs" not in stored:
            return {}
        if "course-card" in json.dumps(stored["outputs"]):
            return NOT_RUN
        return {"outputs": stored["outputs"], "execution_count": stored.get("execution_count")}

    def _set_aside(self, position: int, slot: int) -> list[Stored]:
        """An edited cell as text, so that it cannot undo the new lesson."""
        cell = self.old[position]
        self.changes.set_aside += 1
        text = _fenced(cell.source) if cell.kind == "code" else cell.source
        kept = _markdown(f"{SET_ASIDE}\n\n{text}")
        kept |= {"attachments": cell.attachments} if cell.attachments else {}
        code = self._still_needed(position, slot) if cell.kind == "code" else ""
        live: Stored = {"cell_type": "code", "metadata": {}, "source": code}
        return [kept, live | NOT_RUN] if code else [kept]

    def _still_needed(self, position: int, slot: int) -> str:
        """The statements of an edited cell that answer a task, or that other work relies on."""
        lesson = [c for c in self.new[: slot + 1] if c.kind == "code" and not c.is_answer]
        given = {name for cell in lesson for name in syntax(cell.source).binds}
        needed = {name for c in self.new if c.is_answer for name in syntax(c.source).binds}
        for other in self.written - {position}:
            needed |= syntax(self.old[other].source).reads
        kept: list[str] = []
        for statement in reversed(syntax(self.old[position].source).statements):
            if statement.binds & needed and not statement.binds <= given:
                kept.insert(0, statement.source)
                needed |= statement.reads
        return "\n".join(kept)


def _read(notebook: bytes) -> tuple[list[Cell], list[Stored]]:
    cells = parse(notebook)
    stored = json.loads(notebook).get("cells", [])
    if len(stored) != len(cells):
        raise Unreadable("is damaged, or in a very old format")
    return cells, [each | {"id": cell.id} for each, cell in zip(stored, cells, strict=True)]


def _after_last_heading(cell: Cell) -> list[str]:
    return re.split(r"(?m)^#+ .*", cell.source)[-1].split()


def _markdown(source: str) -> Stored:
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def _fenced(code: str) -> str:
    return f"````python\n{code}\n````"


def _with_unique_ids(cells: list[Stored], reserved: set[str]) -> list[Stored]:
    taken = reserved | {cell.get("id") for cell in cells}
    spare = (name for n in range(2 * len(taken) + len(cells)) if (name := f"own-{n}") not in taken)
    seen: set[str] = set()
    for cell in cells:
        if cell.get("id") in seen or not re.fullmatch(r"[\w-]{1,64}", cell.get("id", "")):
            cell["id"] = next(spare)
        seen.add(cell["id"])
    return cells
