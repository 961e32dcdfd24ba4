"""Working out which of a student's cells stands for which of the instructor's."""

from collections import Counter, defaultdict
from collections.abc import Callable

from course_utils.notebooks.cells import Cell
from course_utils.notebooks.syntax import syntax

# From the position of a student's cell to the slot, or position, of the released cell.
Matches = dict[int, int]


def match_cells(released: list[Cell], submitted: list[Cell]) -> Matches:
    """Match by grade_id, then cell id, then text, and then the function defined."""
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
        claims = defaultdict(list)
        for position, cell in enumerate(submitted):
            if free and position not in matches and label(cell) in free:
                claims[free[label(cell)]].append(position)
        # Cells with no rival go first, so that they can tell rivals apart.
        for slot, rivals in sorted(claims.items(), key=lambda claim: len(claim[1])):
            chosen = rivals if copies_too else [_best_placed(rivals, slot, matches)]
            matches.update(dict.fromkeys(chosen, slot))

    match_by(lambda cell: cell.grade_id, copies_too=True)
    # An id such as cell-7 records only a position, which means nothing in another release.
    match_by(lambda cell: None if cell.id.removeprefix("cell-").isdigit() else cell.id)
    match_by(lambda cell: cell.fingerprint)
    match_by(lambda cell: cell.released_as)
    match_by(defined_functions)
    return matches


def written_cells(released: list[Cell], submitted: list[Cell], matches: Matches) -> list[int]:
    """The positions of the cells that the student wrote, changed or put there to run."""
    known = {cell.fingerprint for cell in released}
    lesson_code = {
        cell.fingerprint
        for cell in released
        if cell.kind == "code" and not cell.is_answer and not cell.is_test
    }

    def is_written(position: int, cell: Cell) -> bool:
        text = cell.fingerprint
        if position in matches:
            return text not in (released[matches[position]].fingerprint, cell.released_as)
        # A spare copy of a stub, a test or some prose does nothing. One of other code may.
        return text in lesson_code or (text not in known and text != cell.released_as)

    return [
        position
        for position, cell in enumerate(submitted)
        if cell.source.strip() and is_written(position, cell)
    ]


def defined_functions(cell: Cell) -> frozenset[str]:
    may_define = cell.kind == "code" and ("def" in cell.source or "lambda" in cell.source)
    code = syntax(cell.source if may_define else "")
    return code.functions | code.stubs


def _best_placed(rivals: list[int], slot: int, matches: Matches) -> int:
    """Of cells that look alike, the one that leaves the fewest matched cells out of order."""
    if len(rivals) == 1:
        return rivals[0]

    def disorder(rival: int) -> tuple[int, bool]:
        crossings = sum((other < rival) != (its < slot) for other, its in matches.items())
        return crossings, matches.get(rival - 1) != slot - 1 and matches.get(rival + 1) != slot + 1

    return min(rivals, key=disorder)
