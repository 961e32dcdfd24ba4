"""Other ways to run a notebook that lost points, in case the lesson is at fault."""

from collections.abc import Iterator
from dataclasses import replace

from course_utils.course.marks import Mark, Status
from course_utils.grading.kinds.question import Work
from course_utils.notebooks.cells import Cell
from course_utils.notebooks.helpers import keep_helpers
from course_utils.notebooks.repair import Repaired, repair
from course_utils.notebooks.skeleton import Kind

EARLIER = "Some answers use a name that a correction took from the lesson. It was put back."
REUSED = "The lesson has its own use for {}. Some answers were run without that clash."


def second_runs(work: Work, submitted: list[Cell]) -> Iterator[tuple[Repaired, str]]:
    """Each that is worth trying, with the note to give if it helps."""
    skeleton, repaired = work.run.skeleton, work.repaired
    current = {cell.fingerprint for cell in skeleton.cells}
    as_they_had_it = [_as_an_edit(cell, current) for cell in submitted]
    if as_they_had_it != submitted and any("NameError" in mark.cause for mark in _lost(work)):
        yield (repaired := repair(skeleton, as_they_had_it)), EARLIER

    # An ordinary test must find each name as it does in stock nbgrader.
    if _lost(work) and not any(item.kind is Kind.TEST for item in skeleton.items):
        order, names = keep_helpers(repaired.running_order, skeleton.cells)
        if names:
            listed = " and ".join(f"`{name}`" for name in sorted(names))
            yield replace(repaired, running_order=order), REUSED.format(listed)


def take_better_marks(work: Work, second: Work, note: str) -> None:
    better = {item: mark for item, mark in second.marks.items() if _beats(mark, work.marks[item])}
    if not better:
        return
    work.marks.update(better)
    work.run.note(note)
    # A marker should not find the first run's error above the second's score.
    for cell in work.repaired.cells:
        if (result := work.run.result(cell)) and result.failure and not cell.is_test:
            work.run.outputs[cell.id] = second.run.outputs.get(cell.id, result.outputs)


def _beats(second: Mark, first: Mark) -> bool:
    """At equal scores, an error that the second run gets past was hiding the real mistake."""
    if (second.score or 0) != (first.score or 0):
        return (second.score or 0) > (first.score or 0)
    return bool(first.cause) and second.cause != first.cause


def _lost(work: Work) -> list[Mark]:
    fine = (Status.RIGHT, Status.UNMARKED, Status.NOT_STARTED)
    return [mark for mark in work.marks.values() if mark.status not in fine]


def _as_an_edit(cell: Cell, current: set[str]) -> Cell:
    """Repair drops a lesson cell that has since been corrected, unless the student wrote it."""
    is_lesson_code = cell.kind == "code" and not (cell.is_answer or cell.is_test)
    if is_lesson_code and cell.fingerprint == cell.released_as and cell.released_as not in current:
        return replace(cell, metadata=cell.metadata | {"released": ""})
    return cell
