"""Working out which of a student's cells stands for which of the instructor's."""

from collections import Counter
from collections.abc import Callable

from rapidfuzz import fuzz

from course_utils.notebooks.cells import Cell
from course_utils.notebooks.syntax import syntax

# From the position of a student's cell to the slot, or position, of the released cell.
Matches = dict[int, int]

ALIKE = 80


def match_cells(released: list[Cell], submitted: list[Cell]) -> Matches:
    """Match by grade_id, then cell id, then text, then the function defined, then similar text."""
    matches: Matches = {}

    def match_by(label: Callable[[Cell], object], copies_too: bool = False) -> None:
        counts = Counter(map(label, released))
        taken = set(matches.values())
        # A label that several released cells share, as stubs do, identifies none of them.
        free = {
            label(cell): slot
            for slot, cell in enumerate(released)
            if label(cell) and counts[label(cell)] == 1 and slot not in taken
        }
        for position, cell in enumerate(submitted):
            if free and position not in matches and label(cell) in free:
                matches[position] = free[label(cell)] if copies_too else free.pop(label(cell))

    match_by(lambda cell: cell.grade_id, copies_too=True)
    # An id such as cell-7 records only a position, which means nothing in another release.
    match_by(lambda cell: None if cell.id.removeprefix("cell-").isdigit() else cell.id)
    match_by(lambda cell: cell.fingerprint)
    match_by(lambda cell: cell.released_as)
    match_by(defined_functions)

    for slot, original in enumerate(released):
        if slot not in matches.values() and not original.is_answer:
            likeness = {
                position: _likeness(original, cell)
                for position, cell in enumerate(submitted)
                if position not in matches and cell.kind == original.kind
            }
            if likeness and likeness[best := max(likeness, key=likeness.__getitem__)] >= ALIKE:
                matches[best] = slot
    return matches


def defined_functions(cell: Cell) -> frozenset[str]:
    code = syntax(cell.source if cell.kind == "code" else "")
    return code.functions | code.stubs


def _likeness(original: Cell, cell: Cell) -> float:
    # A short line of code, such as check(mse), is too like its neighbours for this to be safe.
    if len(original.source) < 40:
        return 0
    return fuzz.ratio(original.source, cell.source[: len(original.source) + 10])
