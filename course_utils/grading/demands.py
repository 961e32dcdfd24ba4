"""Which of a submission's code must run, and when a loss is a reason to run the rest as well."""

import re
from dataclasses import replace

from course_utils import Status
from course_utils.grading.kinds.question import Work
from course_utils.lab.samples import ID_VARIABLE
from course_utils.notebooks.cells import Cell
from course_utils.notebooks.planning import Demand, plan
from course_utils.notebooks.repair import Repaired
from course_utils.notebooks.skeleton import Kind, Skeleton
from course_utils.notebooks.syntax import syntax

MISSING = re.compile(r"name '(\w+)' is not defined|(?:No such file|No module named).*'([^']+)'")


def everything(repaired: Repaired) -> dict[str, str]:
    return {cell.id: cell.source for cell in repaired.cells if cell.kind == "code"}


def what_marks_need(skeleton: Skeleton, repaired: Repaired, is_last: bool) -> dict[str, str]:
    """By cell id, the source to run. Another notebook reads the files of any but the last."""
    cells = {cell.grade_id: cell for cell in repaired.cells if cell.grade_id}
    tests = {cells[item.grade_id].id for item in skeleton.items if item.kind is Kind.TEST}
    judged = {cells[item.grade_id].id: item.name for item in skeleton.items if item.name}
    answers = {cell.id for cell in repaired.cells if cell.is_answer and cell.kind == "code"}
    marked = {
        cell.id
        for item in skeleton.items
        if item.kind is Kind.MANUAL
        for cell in _read_by_the_marker(cells[item.grade_id], repaired)
    }
    functions = {item.function for item in skeleton.items if item.function}
    # An ordinary test must see an error end its cell, as it does in stock nbgrader.
    can_split = bool(functions) and not tests
    whole = tests | marked | (set() if can_split else answers)
    as_run = [
        replace(cell, source=skeleton.private.get(cell.id, cell.source))
        if cell.id in tests
        else cell
        for cell in repaired.running_order
    ]
    demand = Demand(judged, {*functions, ID_VARIABLE}, whole, can_split, needs_files=not is_last)
    sources = plan(as_run, repaired.own, demand)
    # An answer that defines nothing of use still has an error or a stub to report.
    return {id: source for id, source in everything(repaired).items() if id in answers} | sources


def may_miss_skipped_code(work: Work) -> bool:
    """Whether points were lost, and an error involved something that the skipped code has."""
    run, marks = work.run, work.marks.values()
    if all(mark.status in (Status.RIGHT, Status.UNMARKED) for mark in marks):
        return False
    skipped = [
        line
        for cell in work.repaired.cells
        if cell.kind == "code" and not cell.is_test
        for line in syntax(cell.source).statements
        if line not in syntax(run.sources.get(cell.id, "")).statements
    ]
    errors, unbound = [mark.cause for mark in marks], set[str]()
    for step, result in run.scoring.results.items():
        if result.failure:
            errors.append(result.failure.message)
            # The plan took it that these names would lose any earlier values.
            unbound |= syntax(step.source).binds
    missing = MISSING.findall("\n".join(errors))
    unbound.update(name for name, _ in missing)
    files = [file for _, file in missing if file]
    return any(line.binds & unbound or any(f in line.source for f in files) for line in skipped)


def _read_by_the_marker(cell: Cell, repaired: Repaired) -> list[Cell]:
    """A saved output could say anything, so code that a person marks is always run."""
    if cell.is_answer and cell.kind != "code":
        return []
    if cell.is_answer and cell.id in repaired.own:
        return [cell]
    loose = [each for each in repaired.cells if each.id in repaired.own and not each.is_answer]
    return [cell, *loose]
