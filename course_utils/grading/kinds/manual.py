"""An answer or a task that a person marks."""

from course_utils import Status
from course_utils.course.marks import Mark
from course_utils.grading.kinds.question import NOT_STARTED, Question


class ManualQuestion(Question):
    def mark(self) -> Mark:
        if self._is_answered() or not self.cell.is_answer:
            return Mark(None, Status.UNMARKED)
        if self.work.repaired.has_stray_text:
            self.run.note(
                f"`{self.item.grade_id}` is empty, but other text may be the answer to it."
            )
            return Mark(None, Status.UNMARKED)
        return NOT_STARTED

    def context(self) -> str:
        if self._is_answered():
            code = self.cell.source if self.cell.kind == "code" else ""
            return self.work.dependencies.of(code, besides=self.cell).digest
        if self.cell.is_answer and not self.work.repaired.has_stray_text:
            return ""
        # With no answer in a cell of its own, the marker may have read any of the loose work.
        return self.work.dependencies.loose_work(with_code=not self.cell.is_answer)

    def _is_answered(self) -> bool:
        return self.cell.is_answer and self.cell.id in self.work.repaired.own
