"""Where a student stands in a lab, as plain data."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from course_utils.course.labs import Lab
from course_utils.course.marks import Mark, Status
from course_utils.gradebook.ticks import Tick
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
class Seen:
    """An item as it was when a person marked it, with the comment that they left."""

    mark: Mark
    points: float
    fingerprint: str
    comment: str


@dataclass(frozen=True)
class Score:
    """An item's points, a marker's included. They are None while a marker must look at it.

    `outlived` is what the marker saw, if that has changed and they have not looked again.
    `ticks` has each rubric line, and is empty unless the points came from ticking them. `points`
    include the `extra_credit`. `is_overridden` means that a person replaced the automatic score.
    `has_new_lines` means that the rubric has gained a line since it was ticked.
    """

    item: Item
    mark: Mark
    points: float | None
    comment: str = ""
    outlived: Seen | None = None
    ticks: tuple[Tick, ...] = ()
    marker: str = ""
    is_flagged: bool = False
    extra_credit: float = 0
    is_overridden: bool = False
    has_new_lines: bool = False

    @property
    def points_without_extra(self) -> float | None:
        """What the answer itself earned."""
        return None if self.points is None else round(self.points - self.extra_credit, 4)


@dataclass
class Result:
    """Only work that is graded or awaiting marks has `scores`. Times are in UTC.

    `edition` is the lab as it graded this work. `is_superseded` means that only a correction to
    the lab has made the result out of date. `rescored` has the automatic scores, by item key,
    that today's grader would give instead.
    """

    student: Student
    state: State
    edition: Lab | None = None
    is_superseded: bool = False
    problem: str = ""
    notes: list[str] = field(default_factory=list)
    scores: list[Score] = field(default_factory=list)
    rescored: dict[str, float | None] = field(default_factory=dict)
    submitted: datetime | None = None
    due: datetime | None = None
    extension: timedelta = timedelta()
    marked_late: bool = False
    penalty: float = 0
    penalty_is_by_hand: bool = False
    penalty_waits: bool = False

    @property
    def items(self) -> list[Item]:
        return [score.item for score in self.scores]

    @property
    def out_of(self) -> float:
        """The points on offer in the edition that graded this work."""
        return sum(score.item.points for score in self.scores)

    @property
    def is_timed(self) -> bool:
        return bool(self.submitted and self.due)

    @property
    def late_by(self) -> timedelta:
        if self.submitted and self.due:
            return max(self.submitted - self.due - self.extension, timedelta())
        return timedelta()

    @property
    def is_late(self) -> bool:
        """By the clock if the times are known. Otherwise by the LMS's word, unless it is waived."""
        if self.is_timed:
            return bool(self.late_by)
        is_waived = self.penalty_is_by_hand and not self.penalty
        return self.marked_late and not is_waived

    @property
    def to_remark(self) -> list[Item]:
        """Items with a person's marks or comment, which have changed since that person saw them."""
        return [score.item for score in self.scores if score.outlived]

    @property
    def to_decide(self) -> list[str]:
        """A sentence for each question of lateness that only the instructor can settle."""
        if self.penalty_waits:
            return [
                f"The work or its score has changed since a penalty of {self.penalty:g} was set by "
                "hand. Confirm or change it with `course penalty`."
            ]
        if self.is_late and self.extension and not (self.is_timed or self.penalty_is_by_hand):
            return [
                "The LMS says late but gives no time, so the extension may not cover it. "
                "Settle it with `course penalty`; 0 means on time."
            ]
        return []

    @property
    def stoppages(self) -> list[str]:
        """What the student is told about each answer that met a limit."""
        return [s.mark.message for s in self.scores if s.mark.status is Status.STOPPED]

    @property
    def earned(self) -> float:
        """The points given so far, before any late penalty."""
        return round(sum(score.points or 0 for score in self.scores), 2)

    @property
    def total(self) -> float | None:
        """The final score. Work that is not wholly graded has none, and is never a 0."""
        if self.state is not State.GRADED:
            return None
        return round(max(self.earned - self.penalty, min(self.earned, 0)), 2)


class Standing(NamedTuple):
    """A lab's current edition, and each student's result."""

    lab: Lab
    results: list[Result]
