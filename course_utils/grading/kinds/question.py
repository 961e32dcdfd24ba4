"""What every kind of question is given, and what it must do."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field

from course_utils import Status
from course_utils.course.marks import Mark
from course_utils.exercises.hidden import Solver
from course_utils.grading.notebook_run import NotebookRun
from course_utils.grading.stand_ins import ModelAnswers
from course_utils.lab.calls import Failure
from course_utils.lab.keys import Key
from course_utils.lab.values import Json
from course_utils.notebooks.cells import Cell
from course_utils.notebooks.dependencies import Dependencies
from course_utils.notebooks.repair import Repaired
from course_utils.notebooks.skeleton import Item

NOT_STARTED = Mark(0, Status.NOT_STARTED, message="There was no answer.")


class Keys:
    """One function's answer keys. A kernel may be sent the practice key, as it was stored."""

    def __init__(self, hidden: Json, practice: Json) -> None:
        self.hidden, self.practice = Key.from_json(hidden), Key.from_json(practice)
        self.stored_practice = practice


@dataclass
class Work:
    """One notebook of one submission. `marks` are those given so far.

    `keys` are by function, and `solvers` by variable. `bases` has a digest of all that decides each
    judged item, and `kept` the marks on record that need not be worked out again.
    """

    repaired: Repaired
    run: NotebookRun
    dependencies: Dependencies
    keys: Mapping[str, Keys]
    solvers: Mapping[str, Solver]
    model_answers: ModelAnswers
    bases: Mapping[Item, str]
    kept: Mapping[Item, Mark]
    marks: dict[Item, Mark] = field(default_factory=dict)


class Question(ABC):
    """One item of one student's work. Each kind of question is a subclass."""

    def __init__(self, item: Item, work: Work) -> None:
        self.item, self.work, self.run = item, work, work.run
        cells = {cell.grade_id: cell for cell in work.repaired.cells if cell.grade_id}
        self.cell = cells[item.grade_id]
        self.answer_cell = cells.get(item.answer_id, self.cell)

    def reach(self) -> None:
        """The run has come to the item's own code cell."""
        self.run.run(self.cell)

    def precede(self, cell: Cell) -> None:  # noqa: B027
        """The run has passed the item, and is about to come to this cell."""

    def settle(self) -> None:  # noqa: B027
        """The whole notebook has run, and no function has been given hidden inputs yet."""

    @abstractmethod
    def mark(self) -> Mark:
        """The whole notebook has run, and the items before this one in marking order have marks."""

    @abstractmethod
    def context(self) -> str:
        """A digest of the student's work, besides the answer, on which the mark rests."""

    def answer_failure(self) -> Failure | None:
        """How the answer's cell failed, in words that the student may see."""
        result = self.run.result(self.answer_cell)
        if result and result.failure:
            return self.run.public_result(self.answer_cell).failure
        return None

    def cause(self, cell: Cell, failure: Failure) -> str:
        """The real error behind a failure in `cell`, and where it is, for the instructor."""
        cell, failure = self.origin(cell, failure)
        line = f", at `{failure.line}`" if failure.line else ""
        message = failure.message.strip().partition("\n")[0]
        return f"cell {cell.grade_id or cell.id}{line}: {failure.kind}: {message}"

    def origin(self, cell: Cell, failure: Failure) -> tuple[Cell, Failure]:
        """A name is missing because the first cell that mentions it failed, if one did."""
        if missing := re.match(r"name '(\w+)' is not defined", failure.message):
            for other in self.work.repaired.cells:
                result = self.run.result(other)
                if result and result.failure and re.search(rf"\b{missing[1]}\b", other.source):
                    return other, result.failure
        return cell, failure
