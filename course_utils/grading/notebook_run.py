"""One pass down a repaired notebook: run its cells, and judge each test where it stands."""

import dataclasses
import json
import re
from collections.abc import Mapping

from course_utils import Status
from course_utils.course.marks import Mark
from course_utils.files import PACKAGE
from course_utils.grading import judging
from course_utils.grading.running import STOPPED, Runner
from course_utils.lab.calls import Failure
from course_utils.lab.keys import Key
from course_utils.notebooks.cells import Cell, serialise, with_pictures
from course_utils.notebooks.planning import idle_cells
from course_utils.notebooks.repair import Repaired
from course_utils.notebooks.skeleton import Item, Kind, Skeleton
from course_utils.notebooks.syntax import Statement, syntax
from course_utils.sandbox.limits import MEGABYTE
from course_utils.sandbox.outputs import Output

# How many cells' worth of output, at the limit, one graded notebook keeps.
FULL_CELLS_KEPT = 10
# Failures of a line that may well have worked on the student's own machine.
ELSEWHERE = (
    "ModuleNotFoundError",
    "ImportError",
    "FileNotFoundError",
    "PermissionError",
    "EOFError",
)


class NotebookRun:
    """`keys` has each function's hidden key and practice key."""

    def __init__(
        self,
        skeleton: Skeleton,
        repaired: Repaired,
        keys: Mapping[str, tuple[Key, Key]],
        runner: Runner,
    ) -> None:
        self.skeleton, self.repaired, self.keys, self.runner = skeleton, repaired, keys, runner
        self.cells, self.own, self.notes = repaired.cells, repaired.own, list(repaired.notes)
        self.by_grade_id = {cell.grade_id: cell for cell in self.cells}
        self.tests: dict[str, Mark] = {}
        self.outputs: dict[str, list[Output]] = {}
        self.failures: dict[str, Failure | None] = {}
        self.answers: dict[str, Statement] = {}
        self.room = FULL_CELLS_KEPT * runner.limits.output_mb * MEGABYTE
        self.has_seen_hidden_code = False

    def marks(self, skip_display_cells: bool) -> dict[str, Mark]:
        """Run the notebook, and give the mark of each item by its key."""
        idle = idle_cells(self.cells, self.own) if skip_display_cells else set()
        code = [cell for cell in self.cells if cell.kind == "code" and cell.id not in idle]
        if self.repaired.was_reordered:
            # In the student's order, a cell could use an import that is now further down.
            own = (syntax(cell.source) for cell in code if cell.id in self.own)
            self.runner.attempt([line for cell in own for line in cell.definitions])
        items = {item.grade_id: item for item in self.skeleton.items}
        for cell in code:
            if cell.is_test:
                self.tests[cell.grade_id] = self._test(items[cell.grade_id])
            else:
                self._run(cell)
        for item in filter(self._deserves_another_try, items.values()):
            self._try_again(item)
        self._note_missing_libraries()
        return {item.key: self._final_mark(item) for item in items.values()}

    def notebook(self, notes: list[str]) -> str:
        """The executed notebook, with its hidden tests, for the formgrader."""
        cells = []
        for cell in self.cells:
            source, outputs = cell.source, self.outputs.get(cell.id, [])
            if cell.is_test:
                source = self.skeleton.private.get(cell.id, source)
                outputs = judging.score_outputs(self.tests[cell.grade_id], outputs)
            cells.append(dataclasses.replace(cell, source=source, outputs=outputs))
        return serialise(cells, self.skeleton.metadata | {"grading_notes": notes})

    def _run(self, cell: Cell) -> None:
        limits, code = self.runner.limits, syntax(cell.source)
        if self.runner.time_used > 1 and cell.id in self.own and not cell.is_answer:
            self._note(
                f"The notebook ran past its time limit of {limits.notebook_seconds:g} s, so "
                "later cells outside the exercises were cut short."
            )
            if self.runner.time_used < 2:
                self.runner.attempt(code.definitions)
                self._restore_answers(cell)
            return

        outputs, failure, was_cut = self.runner.run(cell.source)
        self.failures[cell.id] = failure
        self.room -= len(json.dumps(outputs))
        self.outputs[cell.id] = outputs if self.room > 0 else []
        if was_cut or self.room <= 0:
            self._note(f"Output past the limit of {limits.output_mb} MB a cell was not kept.")
        if failure and failure.kind == STOPPED:
            name = cell.grade_id or cell.source.strip().partition("\n")[0][:60]
            self._note(f"`{name}`: {failure.message} Only its definitions were kept.")
            self.runner.attempt(code.definitions)
        elif failure and (self.keys or failure.kind in ELSEWHERE):
            # One failing line should not cost the function or the import below it.
            self.runner.attempt(code.definitions)
            if code.of_kind("assignment"):
                self.runner.attempt([line for line in code.statements if line.kind != "other"])
        self._restore_answers(cell)

    def _restore_answers(self, cell: Cell) -> None:
        """Bring back a judged function whose name the cell reused, as in `bias = bias(y, p)`."""
        mine = {item.function for item in self.skeleton.items if item.answer_id == cell.grade_id}
        restorers: dict[str, Statement] = {}
        for statement in syntax(cell.source).statements:
            for name in statement.binds & self.keys.keys():
                if name in mine and statement.kind == "function":
                    self.answers[name] = statement
                    restorers.pop(name, None)
                elif name in self.answers:
                    restorers[name] = _restorer(name, self.answers[name], statement)
        self.runner.attempt([restorers[name] for name in sorted(restorers)])

    def _test(self, item: Item) -> Mark:
        cell = self.by_grade_id[item.grade_id]
        if item.function:
            failure = self.failures.get(self.by_grade_id.get(item.answer_id, cell).id)
            return judging.judge_function(self.runner, item, *self.keys[item.function], failure)
        # Once hidden code has been in the kernel, any later message could quote it.
        self.has_seen_hidden_code |= cell.id in self.skeleton.private
        result = self.runner.run(self.skeleton.private.get(cell.id, cell.source))
        self.outputs[cell.id] = [o for o in result.outputs if o["output_type"] != "execute_result"]
        return judging.judge_test(result, item, discreet=self.has_seen_hidden_code)

    def _deserves_another_try(self, item: Item) -> bool:
        """Whether the function, or an import or helper for it, may be defined further down."""
        answer = self.by_grade_id.get(item.answer_id)
        if not item.function or answer is None:
            return False
        status = self.tests[item.grade_id].status
        if status in (Status.RIGHT, Status.STOPPED):
            return False
        later = [c for c in self.cells[self.cells.index(answer) + 1 :] if c.id in self.own]
        bound = {
            name for cell in later if cell.kind == "code" for name in syntax(cell.source).binds
        }
        needed = {item.function, *syntax(answer.source).reads}
        return bool(bound) and (status is Status.ERROR or bool(bound & needed))

    def _try_again(self, item: Item) -> None:
        answer = self.by_grade_id[item.answer_id]
        if (failure := self.failures[answer.id]) and failure.kind != STOPPED:
            self._run(answer)
        mark = self._test(item)
        if (mark.score or 0) > (self.tests[item.grade_id].score or 0):
            self.tests[item.grade_id] = mark
            self._note(f"`{item.function}` depends on a later cell, and was judged after it.")

    def _note_missing_libraries(self) -> None:
        """Work that passed its check on the student's machine can fail here for want of one."""
        errors = [mark.message for mark in self.tests.values() if mark.status is not Status.RIGHT]
        if not any("NameError" in error or "ModuleNotFoundError" in error for error in errors):
            return
        errors += [failure.message for failure in self.failures.values() if failure]
        written = "\n".join(cell.source for cell in self.cells if cell.id in self.own)
        for library in re.findall(r"No module named '(\w+)", "\n".join(errors)):
            if library != PACKAGE.name and library in written:
                self._note(
                    f"The grader does not have `{library}`, so code that needs it failed. "
                    "An instructor who allows it can add it and run `course grade --force`."
                )

    def _final_mark(self, item: Item) -> Mark:
        cell = self.by_grade_id.get(item.answer_id)
        answered = cell and cell.is_answer and cell.id in self.own
        answer = with_pictures(cell.source, cell.attachments) if cell and answered else ""
        if item.kind is not Kind.MANUAL:
            return dataclasses.replace(self.tests[item.grade_id], answer=answer)
        if answer or not self.by_grade_id[item.grade_id].is_answer:
            return Mark(None, Status.UNMARKED, answer)
        if self.repaired.has_stray_text:
            self._note(f"`{item.grade_id}` is empty, but other text may be the answer to it.")
            return Mark(None, Status.UNMARKED)
        return judging.NOT_STARTED

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)


def _restorer(name: str, answer: Statement, usurper: Statement) -> Statement:
    """Code that defines `answer` again, unless the student gave its name to another function."""
    if usurper.is_import or usurper.kind in ("function", "stub"):
        return answer
    source = f"callable(globals().get({name!r})) or exec({answer.source!r})"
    return dataclasses.replace(answer, source=source)
