"""Rebuilding a submission on the instructor's skeleton, with all of the student's work in it."""

import dataclasses
import math
from collections import defaultdict
from dataclasses import dataclass

from course_utils.notebooks.cells import Cell
from course_utils.notebooks.likeness import match_even_if_damaged
from course_utils.notebooks.matching import defined_functions, written_cells
from course_utils.notebooks.skeleton import Skeleton
from course_utils.notebooks.syntax import Role, Syntax, syntax


@dataclass(frozen=True)
class Repaired:
    """`own` has the ids of the cells that the student wrote or changed.

    In the `running_order`, a function that was moved up also runs where the student had it.
    Stray text is prose outside its own answer cell, which might be another question's answer.
    `halted` has the ids of their other cells that were saved with an error, and so ended there.
    In a notebook that has no saved output at all, those cells are `cleared`: any may have done so.
    """

    cells: list[Cell]
    running_order: list[Cell]
    own: set[str]
    notes: list[str]
    was_reordered: bool = False
    has_stray_text: bool = False
    halted: frozenset[str] = frozenset()
    cleared: frozenset[str] = frozenset()


def repair(skeleton: Skeleton, submitted: list[Cell]) -> Repaired:
    return _Repair(skeleton, submitted).result()


class _Repair:
    """A *slot* is a released cell's place. A *position* is a submitted cell's."""

    def __init__(self, skeleton: Skeleton, submitted: list[Cell]) -> None:
        self.released, self.submitted = skeleton.cells, submitted
        self.matches = match_even_if_damaged(self.released, submitted)
        self.judged = {item.answer_id for item in skeleton.items if item.name}
        self.notes: list[str] = []
        order = list(dict.fromkeys(slot for _, slot in sorted(self.matches.items())))
        self.was_reordered = order != sorted(order)

        self.written = written_cells(self.released, submitted, self.matches)
        # Each written cell goes with the nearest recognised cell at or above it.
        self.beside: dict[int, list[int]] = defaultdict(list)
        slot, written = -1, set(self.written)
        for position in range(len(submitted)):
            slot = self.matches.get(position, slot)
            if position in written:
                self.beside[slot].append(position)

        self.used: set[int] = set()
        self.answers = {
            slot: self._code_answer(slot) if cell.kind == "code" else self._written_answer(slot)
            for slot, cell in enumerate(self.released)
            if cell.is_answer
        }

    def result(self) -> Repaired:
        cells = [self._own(position) for position in self._spare(-1)]
        for slot, original in enumerate(self.released):
            cells += self._answer_cells(slot) if original.is_answer else self._lesson_cells(slot)
        self._note_damage()
        originals = {(cell.id, cell.source) for cell in self.released}
        own = {cell.id for cell in cells if (cell.id, cell.source) not in originals}
        stray = any(len(parts) > 1 for parts in self.answers.values()) or any(
            cell.id in own and cell.kind != "code" and not cell.is_answer for cell in cells
        )
        notes = list(dict.fromkeys(self.notes))
        failed = {cell.source for cell in self.submitted if cell.shows_an_error}
        loose = [cell for cell in cells if cell.id in own and not cell.is_answer]
        halted = frozenset(cell.id for cell in loose if cell.source in failed)
        has_outputs = any(cell.outputs for cell in self.submitted)
        cleared = frozenset(() if has_outputs else (cell.id for cell in loose))
        order = self._running_order(cells)
        return Repaired(cells, order, own, notes, self.was_reordered, stray, halted, cleared)

    def _running_order(self, cells: list[Cell]) -> list[Cell]:
        """Repeat each judged answer after the last of the student's cells that it had followed."""
        positions = {self._own(position).id: position for position in self.written}
        positions |= {self.released[slot].id: at[0] for slot, at in self.answers.items() if at}
        judged = [cell for cell in cells if cell.grade_id in self.judged and cell.kind == "code"]
        answers = [cell for cell in judged if cell.id in positions]
        order = list(cells)
        for answer in sorted(answers, key=lambda cell: positions[cell.id]):
            last = max(
                place
                for place, cell in enumerate(order)
                if cell.kind == "code" and positions.get(cell.id, math.inf) <= positions[answer.id]
            )
            if order[last] is not answer:
                order.insert(last + 1, answer)
        return order

    def _claimed(self, slot: int) -> list[int]:
        return [position for position in self.beside[slot] if position in self.matches]

    def _spare(self, slot: int) -> list[int]:
        return [position for position in self.beside[slot] if position not in self.used]

    def _nearby(self, slot: int) -> list[int]:
        """Unrecognised cells between the instructor's cells on either side of `slot`."""
        above = max((s for s in self.matches.values() if s < slot), default=-1)
        return [p for p in self._spare(above) + self._spare(slot) if p not in self.matches]

    def _code_answer(self, slot: int) -> list[int]:
        original = self.released[slot]
        names = defined_functions(original) or _code(original).binds
        code = {position: _code(self.submitted[position]) for position in self.written}
        claimed = self._claimed(slot)
        worked = [p for p in claimed if not (names and names <= code[p].stubs)]
        eligible = [p for p in self.written if not self._answers_another(p, slot, names)]
        # Such as `variance = np.var` or a class. Elsewhere than in the slot it is a last resort.
        others = [
            p
            for p in eligible
            if any(names & line.binds for line in code[p].in_role(Role.DEFINITION))
        ]
        definers = [
            p for p in eligible if names & code[p].functions or (p in worked and p in others)
        ]
        runnable = [p for p in definers if self.submitted[p].kind == "code" or p in claimed]
        if worked and original.grade_id not in self.judged:
            # In an ordinary assignment, later cells may redefine a function on purpose.
            runnable = [position for position in runnable if position in worked]
        unrecognised = [] if slot in self.matches.values() else self._nearby(slot)
        guessed = [
            position
            for position in unrecognised
            if self.submitted[position].kind == "code"
            and (not names or any(name in self.submitted[position].source for name in names))
        ]
        # The last definition counts, as it did in the student's own kernel.
        chosen = (runnable or worked or definers or guessed or others or claimed)[-1:]
        self.used.update(chosen)
        if len(runnable) > 1:
            self._note(slot, "was defined more than once; the last definition was graded")
        elif chosen and chosen[0] not in claimed and slot in self.matches.values():
            self._note(slot, "was answered in another cell, which was moved into its place")
        return chosen

    def _answers_another(self, position: int, slot: int, names: frozenset[str]) -> bool:
        other = self.matches.get(position, slot)
        return other != slot and bool(names & _code(self.released[other]).binds)

    def _written_answer(self, slot: int) -> list[int]:
        chosen = self._claimed(slot) or [p for p in self._nearby(slot) if self._is_prose(p)]
        if not chosen and slot and self.released[slot - 1].kind == "markdown":
            question = self.released[slot - 1]
            chosen = [
                position
                for position in self._claimed(slot - 1)
                if not question.is_answer
                and len(self.submitted[position].source) > len(question.source)
            ]
        if chosen and not self._claimed(slot) and slot in self.matches.values():
            self._note(slot, "was answered in a neighbouring cell, which was moved into its place")
        self.used.update(chosen)
        return chosen

    def _is_prose(self, position: int) -> bool:
        cell = self.submitted[position]
        return cell.kind != "code" or _code(cell).reads | _code(cell).binds <= {"print"}

    def _answer_cells(self, slot: int) -> list[Cell]:
        answer, chosen = self.released[slot], self.answers[slot]
        if not chosen:
            return [answer, *map(self._own, self._spare(slot))]
        parts = [self.submitted[position] for position in chosen]
        if any(part.kind != answer.kind for part in parts):
            self._note(slot, f"was changed back into a {answer.kind} cell")
        answer = dataclasses.replace(
            answer,
            source="\n\n".join(part.source for part in parts),
            attachments={name: data for part in parts for name, data in part.attachments.items()},
        )
        # A leftover stub must not come after the answer and undo it.
        spare = self._spare(slot)
        before = [p for p in spare if p < chosen[0] or _code(self.submitted[p]).stubs]
        after = [position for position in spare if position not in before]
        return [*map(self._own, before), answer, *map(self._own, after)]

    def _lesson_cells(self, slot: int) -> list[Cell]:
        original = self.released[slot]
        edits = [position for position in self._spare(slot) if position in self.matches]
        added = [self._own(position) for position in self._spare(slot) if position not in edits]
        if not edits:
            return [original, *added]
        if original.is_locked:
            self._note(slot, "is the instructor's cell, and was restored")
            return [original, *self._additions(edits, original), *added]
        edit = self.submitted[edits[0]]
        if edit.kind != original.kind or edit.released_as not in ("", original.released_as):
            return [original, *map(self._own, edits), *added]
        return [
            dataclasses.replace(original, source=edit.source),
            *map(self._own, edits[1:]),
            *added,
        ]

    def _additions(self, edits: list[int], original: Cell) -> list[Cell]:
        """What the student typed into a locked cell, without what would repeat or undo its work."""
        if original.kind != "code":
            return [self._own(position) for position in edits]
        given, cells = _code(original), []
        for position in edits:
            code = _code(self.submitted[position])
            lines = [
                line.source
                for line in (code.definitions if original.is_test else code.statements)
                if line not in given.statements and not line.binds & given.binds
            ]
            if lines:
                cells.append(Cell(f"own-{position}", "code", "\n".join(lines)))
        return cells

    def _own(self, position: int) -> Cell:
        cell = self.submitted[position]
        return Cell(f"own-{position}", cell.kind, cell.source, attachments=cell.attachments)

    def _note(self, slot: int, what: str) -> None:
        self.notes.append(f"`{self.released[slot].grade_id}` {what}.")

    def _note_damage(self) -> None:
        slots = list(self.matches.values())
        if not any(cell.grade_id for cell in self.submitted):
            self.notes.append("The notebook had lost its metadata; cells were matched by content.")
        for slot, cell in enumerate(self.released):
            if cell.grade_id and slots.count(slot) > 1:
                self._note(slot, "appeared more than once")
            elif cell.has_points and slot not in slots and not cell.is_answer:
                self._note(slot, "was missing, and was put back")
        is_another_release = False
        for position, slot in self.matches.items():
            cell, original = self.submitted[position], self.released[slot]
            if cell.released_as not in ("", original.released_as):
                is_another_release = True
                self.notes.append("It was made from another release of the lab, and was updated.")
            elif original.is_test and cell.grade_id and not cell.is_test:
                self._note(slot, "was made a test cell again")
            if cell.has_other_populations(original):
                self._note(slot, "is from a release with other data, and was judged by today's")
        # The order may be that release's, and not the student's doing.
        if self.was_reordered and not is_another_release:
            self.notes.append("Cells had been moved, and were put back in order.")


def _code(cell: Cell) -> Syntax:
    """Other cells are read only if they may be code whose type was changed."""
    is_code = cell.kind == "code" or (len(cell.source) < 20_000 and "def " in cell.source)
    return syntax(cell.source if is_code else "")
