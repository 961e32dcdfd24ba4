"""The last resort in matching cells, for those that have lost their metadata and been edited."""

from rapidfuzz import fuzz

from course_utils.notebooks.cells import Cell
from course_utils.notebooks.matching import Matches, match_cells

ALIKE = 80


def match_even_if_damaged(released: list[Cell], submitted: list[Cell]) -> Matches:
    matches = match_cells(released, submitted)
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


def _likeness(original: Cell, cell: Cell) -> float:
    # A short line of code, such as check(mse), is too like its neighbours for this to be safe.
    if len(original.source) < 40:
        return 0
    return fuzz.ratio(original.source, cell.source[: len(original.source) + 10])
