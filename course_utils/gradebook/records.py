"""Where a student stands in a lab, as plain data."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum

from course_utils.course.marks import Mark
from course_utils.notebooks.skeleton import Item


class State(StrEnum):
    GRADED = "graded"
    AWAITING_MARKS = "awaiting manual marks"
    NOT_GRADABLE = "not gradable"
    OUT_OF_DATE = "not graded yet"
    MISSING = "not submitted"


@dataclass(frozen=True)
class Student:
    id: str
    first_name: str | None = None
    last_name: str | None = None
    email: str | None = None
    lms_user_id: str | None = None

    @property
    def name(self) -> str:
        return " ".join(filter(None, [self.first_name, self.last_name])) or self.id


@dataclass(frozen=True)
class Score:
    """An item's points, a marker's included. They are None while a marker must look at it."""

    item: Item
    mark: Mark
    points: float | None
    comment: str = ""
    needs_remark: bool = False


@dataclass
class Result:
    """Only work that is graded or awaiting marks has `scores`. Times are in UTC."""

    student: Student
    state: State
    problem: str = ""
    notes: list[str] = field(default_factory=list)
    scores: list[Score] = field(default_factory=list)
    submitted: datetime | None = None
    due: datetime | None = None
    extension: timedelta = timedelta()
    marked_late: bool = False
    penalty: float = 0

    @property
    def out_of(self) -> float:
        """The points on offer in the edition that graded this work."""
        return sum(score.item.points for score in self.scores)

    @property
    def late_by(self) -> timedelta:
        if self.submitted and self.due:
            return max(self.submitted - self.due - self.extension, timedelta())
        return timedelta()

    @property
    def is_late(self) -> bool:
        """By the clock if the times are known, and otherwise by the LMS's word."""
        return (
            bool(self.late_by)
            if self.submitted and self.due
            else self.marked_late and not self.extension
        )

    @property
    def to_remark(self) -> list[Item]:
        """Items that were marked by hand, and whose answer or points have changed since."""
        return [score.item for score in self.scores if score.needs_remark]

    @property
    def stoppages(self) -> list[str]:
        """What the student is told about each answer that met a limit."""
        return [score.mark.message for score in self.scores if score.mark.status == "stopped"]

    @property
    def earned(self) -> float:
        """The points given so far, before any late penalty."""
        return round(sum(score.points or 0 for score in self.scores), 2)

    @property
    def total(self) -> float | None:
        """The final score. Work that is not wholly graded has none, and is never a 0."""
        return round(self.earned - self.penalty, 2) if self.state is State.GRADED else None
