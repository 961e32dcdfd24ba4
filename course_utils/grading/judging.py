"""Judging one notebook: run it from top to bottom, then give each item its mark in turn."""

import re
from collections import defaultdict
from dataclasses import replace

from course_utils import Status
from course_utils.course.marks import Mark
from course_utils.files import PACKAGE
from course_utils.grading.kinds import KINDS
from course_utils.grading.kinds.question import Question, Work
from course_utils.notebooks.cells import Cell, serialise, with_pictures
from course_utils.notebooks.syntax import syntax
from course_utils.sandbox.limits import MEGABYTE
from course_utils.sandbox.outputs import (
    Output,
    display_output,
    error_output,
    result_output,
    saved_outputs,
)


def judge_notebook(work: Work) -> None:
    """Fill in `work.marks`."""
    questions = {item.grade_id: KINDS[item.kind](item, work) for item in work.run.skeleton.items}
    _run_cells(work, questions)
    for item in work.run.skeleton.marking_order:
        work.marks[item] = work.kept.get(item) or _new_mark(questions[item.grade_id])
    _note_missing_libraries(work)


def judged_notebook(work: Work, submitted: list[Cell], notes: list[str]) -> str:
    """The executed notebook for markers, with its hidden tests and the outputs that were saved."""
    skeleton = work.run.skeleton
    saved = defaultdict(list)
    for cell in submitted:
        saved[cell.fingerprint].append(cell.outputs)
    marks = {item.grade_id: mark for item, mark in work.marks.items()}
    room = work.run.limits.output_mb * MEGABYTE
    cells = []
    for cell in work.repaired.cells:
        source, outputs = cell.source, work.run.outputs.get(cell.id, [])
        if cell.is_test:
            source = skeleton.private.get(cell.id, source)
            outputs = _score_outputs(marks[cell.grade_id], outputs)
        elif cell.kind == "code" and work.run.plan.sources.get(cell.id) != source:
            # Markers have the lesson's own figures beside the question already.
            is_shown = cell.id in work.repaired.own or not cell.is_display_only
            copies = saved[cell.fingerprint]
            errors = [output for output in outputs if output["output_type"] == "error"]
            outputs = saved_outputs(copies.pop(0) if copies and is_shown else [], room) + errors
        cells.append(replace(cell, source=source, outputs=outputs))
    return serialise(cells, skeleton.metadata | {"grading_notes": notes})


def _run_cells(work: Work, questions: dict[str, Question]) -> None:
    run, repaired = work.run, work.repaired
    code = [cell for cell in repaired.running_order if cell.kind == "code"]
    if repaired.was_reordered:
        # In the student's order, a cell could use an import that is now further down.
        own = (
            syntax(run.plan.sources.get(cell.id, "")) for cell in code if cell.id in repaired.own
        )
        run.define([line for cell in own for line in cell.definitions])
    reached: list[Question] = []
    for cell in code:
        for earlier in reached:
            earlier.precede(cell)
        if not (question := questions.get(cell.grade_id)):
            run.run(cell)
        elif question.item not in run.plan.left_out:
            question.reach()
            reached.append(question)
    for question in questions.values():
        if question.item not in run.plan.left_out:
            question.settle()


def _new_mark(question: Question) -> Mark:
    """It gets no basis, and so is never kept, if that would lose a note or an error."""
    item, cell, work = question.item, question.answer_cell, question.work
    notes = len(work.run.notes)
    mark = question.mark()
    can_be_kept = len(work.run.notes) == notes and (item.function or work.run.was_uneventful)
    is_answered = cell.is_answer and cell.id in work.repaired.own
    return replace(
        mark,
        answer=with_pictures(cell.source, cell.attachments) if is_answered else "",
        context=question.context(),
        basis=work.bases.get(item, "") if can_be_kept else "",
    )


def _note_missing_libraries(work: Work) -> None:
    """Work that passed its check on the student's machine can fail here for want of one."""
    wrong = [mark for mark in work.marks.values() if mark.status is not Status.RIGHT]
    if not any(re.search("NameError|ModuleNotFoundError", mark.cause) for mark in wrong):
        return
    own = [cell for cell in work.repaired.cells if cell.id in work.repaired.own]
    errors = [mark.message for mark in wrong]
    for cell in own:
        if (result := work.run.result(cell)) and result.failure:
            failure = work.run.public_result(cell).failure
            errors.append(failure.message if failure else "")
            if failure and failure.kind == "ImportError":
                work.run.note(f"`{failure.line}` failed. ImportError: {failure.message}")
    for library in re.findall(r"No module named '(\w+)", "\n".join(errors)):
        if library != PACKAGE.name and any(library in cell.source for cell in own):
            work.run.note(
                f"`{library}` was not handed in, and the grader does not have it, so code that "
                "needs it failed. If it is a library, an instructor who allows it can install it "
                "and run `course grade --force`."
            )


def _score_outputs(mark: Mark, shown: list[Output]) -> list[Output]:
    """A test cell's outputs, ending in one that nbgrader reads as the mark's score."""
    outputs = [display_output({"image/png": mark.picture})] if mark.picture else []
    outputs += [output for output in shown if output["output_type"] != "execute_result"]
    if mark.score or mark.status is Status.RIGHT:
        outputs += [display_output({"text/plain": mark.message})] if mark.message else []
        outputs.append(result_output({"text/plain": repr(float(mark.score or 0))}))
    elif not any(output["output_type"] == "error" for output in outputs):
        outputs.append(error_output(mark.status.capitalize(), mark.message, mark.details))
    return outputs
