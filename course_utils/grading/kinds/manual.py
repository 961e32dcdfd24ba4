"""An answer or a task that a person marks."""

from course_utils import Status
from course_utils.course.marks import Mark
from course_utils.grading.kinds.question import NOT_STARTED, Question


class ManualQuestion(Question):
    def mark(self) -> Mark:
        if self._is_answered() or not self.cell.is_answer:
            return Mark(None, Status.UNMARKED)
        if self._may_be_answered_elsewhere():
            name = self.item.grade_id
            self.run.note(f"`{name}` is empty, but other text may be the answer to it.")
            return Mark(None, Status.UNMARKED)
        return NOT_STARTED

    def context(self) -> str:
        is_code = self.cell.kind == "code"
        if self._is_answered():
            return self.work.dependencies.of(self.cell.source if is_code else "", self.cell).digest
        if self.cell.is_answer and not self._may_be_answered_elsewhere():
            return ""
        # With no answer in a cell of its own, the marker may have read any of the loose work.
        return self.work.dependencies.loose_work(with_code=is_code or not self.cell.is_answer)

    def _is_answered(self) -> bool:
        return self.cell.is_answer and self.cell.id in self.work.repaired.own

    def _may_be_answered_elsewhere(self) -> bool:
        """Prose could be anywhere. Other code, or words in place of it, would be next to it."""
        repaired = self.work.repaired
        if self.cell.kind != "code":
            return repaired.has_stray_text
        place = repaired.cells.index(self.cell)
        neighbours = repaired.cells[max(place - 1, 0) : place + 2]
        return any(cell.id in repaired.own and not cell.is_answer for cell in neighbours)
