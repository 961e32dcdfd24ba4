"""Which of a submission's code must run, and when a loss is a reason to run more."""

import re
from collections.abc import Collection
from dataclasses import replace

from course_utils import Status
from course_utils.grading.kinds.question import Work
from course_utils.grading.notebook_run import Plan
from course_utils.lab.samples import ID_VARIABLE
from course_utils.notebooks.cells import POPULATIONS, Cell
from course_utils.notebooks.libraries import FILES
from course_utils.notebooks.planning import Planner
from course_utils.notebooks.repair import Repaired
from course_utils.notebooks.skeleton import Item, Kind, Skeleton
from course_utils.notebooks.syntax import Role, syntax

MISSING = re.compile(r"name '(\w+)' is not defined|(?:No such file|No module named).*'([^']+)'")


def everything(repaired: Repaired) -> Plan:
    sources = {cell.id: cell.source for cell in repaired.running_order if cell.kind == "code"}
    return Plan(sources, for_functions=sources.keys())


def what_marks_need(
    skeleton: Skeleton, repaired: Repaired, is_last: bool, also: set[str], kept: Collection[Item]
) -> Plan:
    """The cells in `also` run whatever happens. Only the last notebook passes on no files.

    A function whose mark is `kept` is still defined, as that is quick and may give a note.
    """
    items = skeleton.items
    cells = {cell.grade_id: cell for cell in repaired.cells if cell.grade_id}
    tests = {cells[item.grade_id].id for item in items if item.kind is Kind.TEST}
    judged = {cells[item.grade_id].id: item.name for item in items if item.name}
    functions = [item.function for item in items if item.function]
    left_out = {item for item in kept if item.variable and not tests}
    spare = {item.answer_id for item in left_out}
    code = (cell for cell in repaired.cells if cell.is_answer and cell.kind == "code")
    answers = {cell.id: cell for cell in code if cell.grade_id not in spare}
    manual = [cells[item.grade_id] for item in items if item.kind is Kind.MANUAL]
    marked = {cell.id for each in manual for cell in _read_by_the_marker(each, repaired)}
    as_run = [
        replace(cell, source=skeleton.private.get(cell.id, cell.source))
        if cell.id in tests
        else cell
        for cell in repaired.running_order
    ]
    # An ordinary test must see an error end its cell, as it does in stock nbgrader.
    can_split = bool(functions) and not tests
    whole = {*tests, *marked, *also, *(() if can_split else answers)}
    indivisible = repaired.halted | repaired.cleared if can_split else {cell.id for cell in as_run}
    planner = Planner(as_run, repaired.own, judged, [*functions, ID_VARIABLE], indivisible)
    wanted = [item.name for item in items if item.name and item not in left_out]
    if any(POPULATIONS in c.metadata and c.grade_id not in spare for c in skeleton.cells):
        wanted.append(ID_VARIABLE)
    sources = planner.code_for([*wanted, *([] if is_last else [FILES])], whole)
    # An answer that defines nothing of use still has an error or a stub to report.
    asked = {item.answer_id for item in items}
    reported = {cell.id: cell.source for cell in answers.values() if cell.grade_id in asked}
    return Plan(reported | sources, planner.code_for(functions, also).keys(), left_out)


def missed_cells(work: Work) -> set[str]:
    """If points were lost, the cells whose skipped code could explain an error, by id."""
    run, marks = work.run, work.marks.values()
    if all(mark.status in (Status.RIGHT, Status.UNMARKED) for mark in marks):
        return set()
    failures = [result.failure for result in run.scoring.results.values() if result.failure]
    errors = [*(mark.cause for mark in marks), *(failure.message for failure in failures)]
    missing = MISSING.findall("\n".join(errors))
    names, files = {name for name, _ in missing}, [file for _, file in missing if file]
    missed = set()
    for cell in reversed(work.repaired.running_order):
        if cell.kind != "code":
            continue
        ran = syntax(run.plan.sources.get(cell.id, ""))
        if (result := run.result(cell)) and result.failure:
            # The plan took it that these names would lose their earlier values.
            may_fail = ran.in_role(Role.OTHER, Role.DEFINITION)
            names.update(*(line.binds for line in may_fail if not line.imports))
        for line in () if cell.is_test else syntax(cell.source).statements:
            is_suspect = line.binds & names or any(file in line.source for file in files)
            is_placeholder = line.source.endswith(" = ...")
            if is_suspect and not is_placeholder and line not in ran.statements:
                missed.add(cell.id)
    return missed


def _read_by_the_marker(cell: Cell, repaired: Repaired) -> list[Cell]:
    """A saved output could say anything, so code that a person marks is always run."""
    if cell.is_answer and cell.kind != "code":
        return []
    if cell.is_answer and cell.id in repaired.own:
        return [cell]
    loose = [each for each in repaired.cells if each.id in repaired.own and not each.is_answer]
    return [cell, *loose]
