"""An answer that is held in a variable. Only its value leaves the kernel, to be judged here."""

import contextlib
from dataclasses import dataclass, replace

from course_utils import Status
from course_utils.course.marks import Mark
from course_utils.exercises.hidden import Solver
from course_utils.files import digest
from course_utils.grading.kinds.judged import Judged
from course_utils.grading.kinds.question import NOT_STARTED
from course_utils.grading.running import Runner
from course_utils.lab.answers import AnswerKey, Reading
from course_utils.lab.calls import Failure
from course_utils.lab.samples import ID_VARIABLE
from course_utils.notebooks.cells import Cell
from course_utils.notebooks.names import parsing
from course_utils.notebooks.syntax import syntax
from course_utils.sandbox.watched import Stopped


@dataclass(frozen=True)
class Found:
    """The variable at one moment, and the id by which the student had drawn their data.

    It may be quoted only if its kernel has seen nothing hidden.
    """

    reading: Reading
    moment: int
    seed: str = ""
    may_quote: bool = False


class JudgedVariable(Judged):
    """Read at its test cell, as a later cell may use the name for something else."""

    def reach(self) -> None:
        self.found = self._read_now()

    def precede(self, cell: Cell) -> None:
        """An answer that waits for the student's cells below must not get the lesson's values."""
        is_waiting = self.found.reading.problems and cell.id not in self.work.repaired.own
        if is_waiting and syntax(cell.source).binds & syntax(self.answer_cell.source).reads:
            self.settle()

    def settle(self) -> None:
        """An answer may be finished further down. Findings may be corrected there too."""
        if not (self.found.reading.problems or self._key.populations):
            return
        later = self._read_now()
        result = self.run.result(self.answer_cell)
        if later.reading.problems and result and result.failure and not result.was_stopped:
            self.run.run(self.answer_cell)  # It may have needed a cell below it.
            later = self._read_now()
        if len(later.reading.values) >= len(self.found.reading.values):
            has_changed = repr(later.reading) != repr(self.found.reading)
            self.found = later if has_changed else self.found

    def mark(self) -> Mark:
        mark = self._judged(self.found)
        if self._key.populations and not (self.found.seed or self.found.reading.is_blank):
            self.run.note(f"`{ID_VARIABLE}` is empty, so the demonstration data were used.")
        # A choice gets no second reading, which would be a second guess.
        if mark.status is Status.RIGHT or not self._key.has_numbers:
            return mark
        helped = self._with_stand_ins()
        if helped and (helped.score or 0) >= (mark.score or 0):
            return self.with_advice(helped)
        return mark

    def context(self) -> str:
        names = f"{self.item.variable}, {ID_VARIABLE}" if self._key.populations else self.item.name
        return self.work.dependencies.of(names, besides=self.answer_cell).digest

    @property
    def _solver(self) -> Solver:
        return self.work.solvers[self.item.variable]

    @property
    def _key(self) -> AnswerKey:
        return self._solver.key

    def _with_stand_ins(self) -> Mark | None:
        """The mark if the wrong functions that the answer calls had been right."""
        with self.stand_ins() as session:
            if session is None:
                return None
            with contextlib.closing(self.run.replay(self.found.moment, session)) as runner:
                found = self._read(runner, self.found.moment)
        has_changed = session.called and repr(found.reading) != repr(self.found.reading)
        if found.reading.problems or not has_changed:
            return None
        mark = self._judged(replace(found, may_quote=not session.was_sent_code))
        return replace(mark, fix_first=self.to_fix_first(session))

    def _judged(self, found: Found) -> Mark:
        key, reading = self._key, found.reading
        with parsing():  # An analysis may parse formulas.
            solution = None if reading.is_blank else self._solver.solution(found.seed, reading)
        verdict = key.verdict(reading, solution, found.may_quote)
        credit = key.credit(reading, solution) if solution else 0
        seed = found.seed if key.populations else ""
        mark = Mark(round(self.item.points * credit, 2), **vars(verdict), seed=seed)
        if verdict.status is Status.RIGHT:
            return mark
        if reading.problems and (failed := self._failed(mark)):
            return failed
        if reading.is_blank:
            return replace(NOT_STARTED, seed=seed)
        return replace(mark, signature=_signature(reading))

    def _failed(self, mark: Mark) -> Mark | None:
        """With the error that left the answer unfinished, in its own cell or in another."""
        unfinished = Failure("NameError", f"name '{self.item.variable}' is not defined")
        failure = self.answer_failure() or unfinished
        cell, first = self.origin(self.answer_cell, failure)
        if first is unfinished:
            return None
        cell, _ = self.origin(cell, first)
        shown = self.run.public_result(cell).failure or unfinished
        which = (
            "Your answer's cell" if cell == self.answer_cell else "A cell that your answer needs"
        )
        return replace(
            mark,
            status=Status.ERROR,
            message=f"{which} failed. {shown.kind}: {shown.message}",
            details=shown.line,
            cause=self.cause(self.answer_cell, failure),
        )

    def _read_now(self) -> Found:
        found = self._read(self.run.scoring, len(self.run.steps))
        return replace(found, may_quote=self.run.public_steps == self.run.steps)

    def _read(self, runner: Runner, moment: int) -> Found:
        name = self.item.variable
        try:
            outcome, seed = runner.read(name)
        except Stopped as stopped:
            return Found(Reading({}, [f"Reading `{name}` {stopped}."]), moment)
        if outcome.failure:
            return Found(Reading({}, [f"`{name}` is too large to be the answer."]), moment)
        return Found(self._key.read(outcome.value), moment, seed)


def _signature(reading: Reading) -> str:
    """Alike for wrong answers that are alike, where they are short enough to tell."""
    values = [
        sorted(map(str, v)) if isinstance(v, frozenset) else v for v in reading.values.values()
    ]
    is_short = all(isinstance(value, str | float | bool | tuple | list) for value in values)
    return digest(repr(values))[:12] if values and is_short else ""
