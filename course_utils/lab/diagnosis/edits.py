"""Small edits of a student's own code, each of which would undo one kind of slip."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise

from course_utils.lab.diagnosis import expression_edits, line_edits, slips
from course_utils.lab.diagnosis.student import Code, Edit


def telltale_edits(code: Code) -> Iterator[Edit]:
    """For code that is suspect on sight, whatever declared mistake it may act like."""
    yield from expression_edits.rewrites(code, slips.TELLTALE)
    yield from _alone_and_together(expression_edits.rounding(code))
    yield from _alone_and_together(expression_edits.borrowed_data(code))
    yield from _alone_and_together(expression_edits.dotted_variables(code))
    yield from line_edits.typed_loops(code)
    yield from _alone_and_together(expression_edits.overlooked_results(code))


def other_edits(code: Code) -> Iterator[Edit]:
    """The fewest and likeliest come first, since a slow function gets few tries."""
    kinds: list[Callable[[Code], Iterable[Edit]]] = [
        line_edits.loops,
        line_edits.not_repeated,
        line_edits.unpacking,
        line_edits.needless_conditions,
        expression_edits.texts,
        expression_edits.overlooked_parameters,
        partial(expression_edits.rewrites, table=slips.SIMPLEST),
        expression_edits.options,
        expression_edits.ranges,
        expression_edits.no_intercept,
        expression_edits.fixed_sizes,
        expression_edits.lookalikes,
        expression_edits.swapped_summaries,
        line_edits.lost_originals,
        # A row at a time, so that its edits are tried together before the next row's alone.
        *(partial(expression_edits.rewrites, table=dict([row])) for row in slips.LIKELY.items()),
        line_edits.looped_over,
        expression_edits.swapped_arguments,
        expression_edits.needless_calls,
        expression_edits.needless_options,
        line_edits.needless_lines,
        expression_edits.wrong_variables,
        expression_edits.left_out_variables,
        expression_edits.missing_steps,
        expression_edits.numbers,
    ]
    for kind in kinds:
        yield from _alone_and_together(kind(code))


def _alone_and_together(edits: Iterable[Edit]) -> Iterator[Edit]:
    alike = defaultdict(list)
    for edit in edits:
        yield edit
        if edit.way is not None:
            alike[edit.message, edit.way].append(edit)
    for group in alike.values():
        for together in (group, *(pairwise(group) if len(group) <= 4 else ())):
            changes = [change for edit in together for change in edit.changes]
            yield Edit(group[0].message, together[0].node, changes)
