"""One pass down a repaired notebook, and the kernels in which any moment of it can be revisited."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial

from course_utils.grading.running import Runner
from course_utils.notebooks.cells import Cell
from course_utils.notebooks.repair import Repaired
from course_utils.notebooks.skeleton import Item, Skeleton
from course_utils.notebooks.syntax import Statement, Syntax, syntax
from course_utils.sandbox.interface import Sandbox
from course_utils.sandbox.kernel import Scratch, StandIns, Step, StepResult
from course_utils.sandbox.limits import MEGABYTE
from course_utils.sandbox.outputs import Output
from course_utils.sandbox.watched import Stopped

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
ANYTHING = ("BaseException",)


@dataclass(frozen=True)
class Plan:
    """By cell id, as much of each cell as is to be run, and the cells that functions depend on.

    The items that are `left_out` have their marks already, and their code may not be run.
    """

    sources: Mapping[str, str]
    for_functions: Collection[str]
    left_out: Collection[Item] = ()


class NotebookRun:
    """A *moment* is a number of steps taken. There are three kernels, each started if needed.

    `scoring` runs the whole notebook, and `retrying` goes back to earlier moments. Both are given
    hidden tests and inputs, so nothing that they say may be quoted. `explaining` never is.
    """

    def __init__(
        self,
        skeleton: Skeleton,
        repaired: Repaired,
        plan: Plan,
        sandbox: Sandbox,
        scratch: Scratch,
    ) -> None:
        self.plan = plan
        self.skeleton, self.own, self.limits = skeleton, repaired.own, sandbox.limits
        self._halted, self._cleared = repaired.halted, repaired.cleared
        self.functions = [item.function for item in skeleton.items if item.function]
        self._runner = partial(Runner, sandbox, scratch, self.functions)
        self.scoring = self._runner()
        self.retrying = self._runner()
        self.explaining = self._runner()
        self._notes_on_repair, self.notes = repaired.notes, list(repaired.notes)
        self.steps: list[Step] = []
        # The same steps as students have them, without hidden tests.
        self.public_steps: list[Step] = []
        # By cell id.
        self.outputs: dict[str, list[Output]] = {}
        self.step_of: dict[str, Step] = {}
        # By function: the moment just after its last definition.
        self.defined_at: dict[str, int] = {}
        # The steps that make no difference to any function.
        self._asides: set[Step] = set()
        self._room = FULL_CELLS_KEPT * self.limits.output_mb * MEGABYTE

    @property
    def was_uneventful(self) -> bool:
        """Whether the run has had no error, and has added no note."""
        has_failed = any(result.failure for result in self.scoring.results.values())
        return not has_failed and self.notes == self._notes_on_repair

    def close(self) -> None:
        for runner in (self.scoring, self.retrying, self.explaining):
            runner.close()

    def note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def run(self, cell: Cell) -> None:
        """Run a cell, and if it fails, as much of it as later cells may need."""
        if cell.id not in self.plan.sources:
            return
        cell = replace(cell, source=self.plan.sources[cell.id])
        code, is_own = syntax(cell.source), cell.id in self.own
        if self.scoring.time_used > 1 and is_own and not cell.is_answer:
            self.note(
                f"The notebook ran past its time limit of {self.limits.notebook_seconds:g} s, so "
                "later cells outside the exercises were cut short."
            )
            if self.scoring.time_used < 2:
                self.define(code.definitions)
            return
        if (before := self.result(cell)) and before.was_stopped:
            self.define(code.definitions)
            return

        # An ordinary test must see a cell's own error end it, as it does in stock nbgrader.
        # So must work that was done after the student saw that error.
        has_halted = self._ended_at_its_error(cell)
        tolerated = ANYTHING if self.functions and not has_halted else ELSEWHERE
        result = self._take(Step(cell.source, is_own, tuple(code.stubs), tolerated), cell)
        if result.failure and result.was_stopped:
            name = cell.grade_id or cell.source.strip().partition("\n")[0][:60]
            self.note(f"`{name}`: {result.failure.message} Only its definitions were kept.")
            self.define(code.definitions)
        elif result.failure and (self.functions or result.failure.kind in ELSEWHERE):
            # A failure also ends the block, or the cell magic, that it is in.
            # An earlier run of a halted cell may have made any name that is still missing.
            lines = [*code.salvage, *(code.statements if has_halted and self.functions else ())]
            self.define([_if_undefined(line) for line in lines if line.binds])

    def run_test(self, cell: Cell) -> StepResult:
        """Run a test cell with its hidden part."""
        return self._take(Step(self.skeleton.private.get(cell.id, cell.source)), cell)

    def define(self, statements: list[Statement]) -> None:
        """Run each statement, whether or not the others fail."""
        if statements:
            source = "\n".join(statement.source for statement in statements)
            stubs = tuple(Syntax(tuple(statements)).stubs)
            self._take(Step(source, is_own=True, stubs=stubs, tolerated=ANYTHING))

    def result(self, cell: Cell) -> StepResult | None:
        """What a cell did, if it ran. This is not for the student to see."""
        step = self.step_of.get(cell.id)
        return self.scoring.results[step] if step else None

    def public_result(self, cell: Cell) -> StepResult:
        """What a cell that ran does in a kernel that has seen nothing hidden."""
        step = self.step_of[cell.id]
        moment = self.steps.index(step) + 1
        public = self.public_steps[:moment]
        if public == self.steps[:moment] or self.scoring.results[step].was_stopped:
            return self.scoring.results[step]
        if public[-1] not in self.explaining.results:
            self.explain_at(moment)
        return self.explaining.results[public[-1]]

    def written(self) -> dict[str, bytes]:
        """The files that the notebook wrote, from a kernel that has seen nothing hidden."""
        try:
            files = self.scoring.written()
            if files and (self.functions or self.public_steps != self.steps):
                files = self.explain_at(len(self.steps)).written()
        except Stopped:
            self.note(f"The files that {self.skeleton.name}.ipynb wrote were too large to pass on.")
            return {}
        return files

    def bearing_on_functions(self, moment: int) -> list[Step]:
        """The steps after `moment` that could change what a function does."""
        return [step for step in self.steps[moment:] if step not in self._asides]

    def retry_at(self, moment: int) -> Runner:
        """Only the functions are as they were then."""
        self.retrying.go_to(self._replayable(self.steps[:moment], only_functions=True))
        return self.retrying

    def explain_at(self, moment: int, only_functions: bool = False) -> Runner:
        self.explaining.go_to(self._replayable(self.public_steps[:moment], only_functions))
        return self.explaining

    def replay(self, moment: int, stand_ins: StandIns) -> Runner:
        """One more kernel, for the caller to close, in which the cells call the stand-ins."""
        runner = self._runner(stand_ins)
        runner.go_to(self._replayable(self.public_steps[:moment], only_functions=False))
        return runner

    def _ended_at_its_error(self, cell: Cell) -> bool:
        """With no output to tell, an error here was theirs too, unless we lack what they had."""
        if cell.id not in self._cleared:
            return cell.id in self._halted
        failures = (result.failure for result in self.scoring.results.values())
        return not any(failure and failure.kind in ELSEWHERE for failure in failures)

    def _replayable(self, steps: list[Step], only_functions: bool) -> list[Step]:
        return [
            step
            for step, taken in zip(steps, self.steps, strict=False)
            if not self.scoring.results[taken].was_stopped
            and not (only_functions and taken in self._asides)
        ]

    def _take(self, step: Step, cell: Cell | None = None) -> StepResult:
        result = self.scoring.run(step)
        self.steps.append(step)
        self.public_steps.append(Step(cell.source) if cell and cell.source != step.source else step)
        self.defined_at |= dict.fromkeys(result.defined, len(self.steps))
        self._room -= len(json.dumps(result.outputs))
        if cell:
            self.step_of[cell.id] = step
            if cell.id not in self.plan.for_functions:
                self._asides.add(step)
            self.outputs[cell.id] = result.outputs if self._room > 0 else []
        if result.was_cut or self._room <= 0:
            self.note(f"Output past the limit of {self.limits.output_mb} MB a cell was not kept.")
        return result


def _if_undefined(statement: Statement) -> Statement:
    names = set(statement.binds)
    return replace(statement, source=f"{names!r} <= globals().keys() or exec({statement.source!r})")
