"""Grading one submission: read, repair, run and judge. Nothing here records anything."""

import dataclasses
import json
from pathlib import PurePosixPath

from course_utils.grading import judging
from course_utils.grading.course import Course
from course_utils.grading.labs import Item, Lab, Skeleton, supporting_files
from course_utils.grading.marks import Assessment, Mark
from course_utils.grading.notebooks import Cell, serialise
from course_utils.grading.planning import idle_cells
from course_utils.grading.release import checks_file
from course_utils.grading.repair import repair
from course_utils.grading.running import STOPPED, Runner
from course_utils.grading.submissions import EXCHANGE_FILES, NotGradable, Recogniser, Upload
from course_utils.grading.syntax import syntax
from course_utils.kernel.launcher import Launcher
from course_utils.kernel.limits import MEGABYTE
from course_utils.kernel.outputs import Output, display_output, error_output, result_output
from course_utils.lab.calls import Failure
from course_utils.lab.keys import Key

# How many cells' worth of output, at the limit, one graded notebook keeps.
FULL_CELLS_KEPT = 10


class Assessor:
    """Grades submissions of one lab. It may be used from several threads at once."""

    def __init__(self, course: Course, lab: Lab, launcher: Launcher) -> None:
        self.course, self.lab, self.launcher = course, lab, launcher
        self.recogniser = Recogniser(course, lab)
        self.hidden = {name: Key.from_json(key) for name, key in lab.hidden.items()}
        self.practice = {name: Key.from_json(key) for name, key in lab.practice.items()}
        self.files = supporting_files(course, lab.name) | checks_file(lab)
        self.students_may_replace = course.config.Autograde.get("exclude_overwriting", {}).get(
            lab.name, []
        )

    def assess(self, upload: Upload) -> Assessment:
        try:
            upload.timestamp()
            notebooks, notes = self.recogniser.notebooks(upload)
        except NotGradable as problem:
            return Assessment(problem=str(problem))
        assessment = Assessment(notes=notes)
        for skeleton in self.lab.notebooks:
            with Runner(self.launcher, self._scratch_files(upload)) as runner:
                _NotebookRun(
                    self, skeleton, notebooks.get(skeleton.name, skeleton.cells), runner, assessment
                ).run()
        return assessment

    def _scratch_files(self, upload: Upload) -> dict[str, bytes]:
        """The lab's files, and the student's own where they neither replace nor obstruct those."""
        taken = {PurePosixPath(name).parts[0] for name in self.files}
        return self.files | {
            name: content
            for name, content in upload.files.items()
            if name in self.students_may_replace
            or not (
                ".ipynb" in name or name in EXCHANGE_FILES or PurePosixPath(name).parts[0] in taken
            )
        }


class _NotebookRun:
    """One pass down one repaired notebook, which adds to an assessment."""

    def __init__(
        self,
        assessor: Assessor,
        skeleton: Skeleton,
        submitted: list[Cell],
        runner: Runner,
        assessment: Assessment,
    ) -> None:
        self.assessor, self.skeleton, self.runner = assessor, skeleton, runner
        self.assessment = assessment
        self.cells, self.own, notes = repair(skeleton, submitted)
        assessment.notes += notes
        self.by_grade_id = {cell.grade_id: cell for cell in self.cells}
        self.items = {item.grade_id: item for item in skeleton.items}
        self.has_functions = any(item.function for item in skeleton.items)
        self.marks: dict[str, Mark] = {}
        self.outputs: dict[str, list[Output]] = {}
        self.failures: dict[str, Failure | None] = {}
        self.room = FULL_CELLS_KEPT * runner.limits.output_mb * MEGABYTE

    def run(self) -> None:
        skip = self.assessor.course.options.skip_display_cells
        idle = idle_cells(self.cells, self.own) if skip else set()
        for cell in self.cells:
            if cell.is_test:
                self.marks[cell.grade_id] = self._test(self.items[cell.grade_id], cell)
            elif cell.kind == "code" and cell.id not in idle:
                self._run_cell(cell)
        for item in self.skeleton.items:
            if item.function and self._deserves_another_try(item):
                self._try_again(item)
            self.assessment.marks[item.key] = self._final_mark(item)
        cells = [self._executed(cell) for cell in self.cells]
        metadata = self.skeleton.metadata | {"grading_notes": self.assessment.notes}
        self.assessment.notebooks[self.skeleton.name] = serialise(cells, metadata)

    def _run_cell(self, cell: Cell) -> None:
        limits = self.runner.limits
        if self.runner.time_used > 1 and cell.id in self.own and not cell.is_answer:
            self._note(
                f"The notebook ran past its time limit of {limits.notebook_seconds:g} s, so "
                "later cells outside the exercises were cut short."
            )
            if self.runner.time_used < 2:
                self.runner.salvage(cell.source)
            return
        outputs, failure, was_cut = self.runner.run(cell.source)
        self.failures[cell.id] = failure
        self.room -= len(json.dumps(outputs))
        self.outputs[cell.id] = outputs if self.room > 0 else []
        name = (
            f"`{cell.grade_id or cell.source.strip().splitlines()[0][:60]}`"
            if cell.source.strip()
            else ""
        )
        if was_cut or self.room <= 0:
            self._note(f"Output past the limit of {limits.output_mb} MB a cell was not kept.")
        if failure and failure.kind == STOPPED:
            self._note(f"{name}: {failure.message} Only its definitions were kept.")
        # A line that worked only on the student's machine should not cost the function below it.
        if failure and (failure.kind == STOPPED or self.has_functions):
            self.runner.salvage(cell.source)

    def _test(self, item: Item, cell: Cell) -> Mark:
        if item.function:
            answer = self.by_grade_id.get(item.answer_id, cell)
            hidden, practice = (
                self.assessor.hidden[item.function],
                self.assessor.practice[item.function],
            )
            return judging.judge_function(
                self.runner, item, hidden, practice, self.failures.get(answer.id)
            )
        result = self.runner.run(self.skeleton.private.get(cell.id, cell.source))
        self.outputs[cell.id] = [o for o in result.outputs if o["output_type"] != "execute_result"]
        return judging.judge_test(result, item, has_hidden_part=cell.id in self.skeleton.private)

    def _deserves_another_try(self, item: Item) -> bool:
        """Whether a failure may be due to an import or helper that the student put further down."""
        answer = self.by_grade_id.get(item.answer_id)
        status = self.marks[item.grade_id].status
        if answer is None or status in ("right", "not started", "stopped"):
            return False
        later = self.cells[self.cells.index(answer) + 1 :]
        bound = {
            name for cell in later if cell.id in self.own for name in syntax(cell.source).binds
        }
        return bool(bound) and (status == "error" or bool(bound & syntax(answer.source).reads))

    def _try_again(self, item: Item) -> None:
        answer = self.by_grade_id[item.answer_id]
        if (failure := self.failures[answer.id]) and failure.kind != STOPPED:
            self._run_cell(answer)
        mark = self._test(item, self.by_grade_id[item.grade_id])
        if (mark.score or 0) > (self.marks[item.grade_id].score or 0):
            self.marks[item.grade_id] = mark

    def _final_mark(self, item: Item) -> Mark:
        cell = self.by_grade_id.get(item.answer_id)
        answer = cell.source if cell and cell.is_answer and cell.id in self.own else ""
        if item.kind != "manual":
            return dataclasses.replace(self.marks[item.grade_id], answer=answer)
        is_task = not self.by_grade_id[item.grade_id].is_answer
        return Mark(None, "unmarked", answer) if answer or is_task else judging.NOT_STARTED

    def _executed(self, cell: Cell) -> Cell:
        """The cell with its outputs. A test's outputs are ones that nbgrader reads as its score."""
        outputs = self.outputs.get(cell.id, [])
        if not cell.is_test:
            return dataclasses.replace(cell, outputs=outputs)
        mark = self.marks[cell.grade_id]
        if mark.picture:
            outputs = [display_output({"image/png": mark.picture}), *outputs]
        if mark.score or mark.status == "right":
            reason = [display_output({"text/plain": mark.message})] if mark.message else []
            outputs = [
                *outputs,
                *reason,
                result_output({"text/plain": repr(float(mark.score or 0))}),
            ]
        elif not any(output["output_type"] == "error" for output in outputs):
            outputs = [*outputs, error_output(mark.status.capitalize(), mark.message, mark.details)]
        source = self.skeleton.private.get(cell.id, cell.source)
        return dataclasses.replace(cell, source=source, outputs=outputs)

    def _note(self, note: str) -> None:
        if note not in self.assessment.notes:
            self.assessment.notes.append(note)
