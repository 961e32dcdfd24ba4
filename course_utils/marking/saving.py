"""Saving a mark, only on the answer that its marker saw and over the mark that they saw."""

import dataclasses
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple, Self

from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.files import valid_text
from course_utils.gradebook.database import visit_gradebook
from course_utils.gradebook.hand_marks import Answer, write_hand_mark
from course_utils.gradebook.markings import HandMark
from course_utils.gradebook.ticks import Judged
from course_utils.marking.sheet import Sheet


class Refusal(StrEnum):
    """Why a mark was not saved."""

    GONE = "the work is not graded as it was"
    CHANGED = "the answer has changed since it was shown"
    REPOINTED = "the question's points have changed since it was shown"
    OVER_THE_TOP = "the score is more than the question is worth"
    MARKED_MEANWHILE = "it was marked elsewhere in the meantime"


class Member(NamedTuple):
    """A submission in a pile, with digests of the answer and the mark that the page showed."""

    id: str
    basis: str
    revision: str


@dataclass(frozen=True)
class Save:
    """One mark for a pile. `time` is by the marker's clock."""

    item: str
    out_of: float | None
    time: float
    members: list[Member]
    mark: HandMark

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        """`data` must fit the schema SAVE."""
        sent = data["mark"]
        judged = tuple(Judged(tick["text"], tick["on"]) for tick in sent["ticks"])
        mark = HandMark(
            judged=judged,
            score=None if judged else sent["score"],
            extra_credit=sent["extra_credit"] or None,
            comment=valid_text(sent["comment"]).strip(),
            is_flagged=sent["is_flagged"],
        )
        members = [Member(m["id"], m["basis"], m["revision"]) for m in data["members"]]
        return cls(data["item"], data["out_of"], data["time"], members, mark)


def misfit(save: Save, member: Member, answer: Answer | None) -> Refusal | None:
    """Why the mark cannot belong to the answer as it now is."""
    if answer is None:
        return Refusal.GONE
    if answer.basis != member.basis:
        return Refusal.CHANGED
    if save.mark.score is not None and save.out_of != answer.item.points:
        return Refusal.REPOINTED
    if save.mark.judged and not answer.rubric:
        return Refusal.GONE
    if (save.mark.score or 0) > answer.item.points:
        return Refusal.OVER_THE_TOP
    return None


def save_marks(sheet: Sheet, save: Save, marker: str) -> dict[str, Refusal]:
    """Mark each member that can be marked, and say why for the rest. It is safe to repeat."""
    item, refused = sheet.item(save.item), {}
    for member in save.members:
        answer = sheet.answer(member.id, item)
        if refusal := misfit(save, member, answer):
            refused[member.id] = refusal
        elif answer and answer.revision == member.revision:
            write_hand_mark(sheet.gradebook, answer, save.mark, marker)
        elif answer and (answer.waits or answer.hand_mark != save.mark):
            refused[member.id] = Refusal.MARKED_MEANWHILE
    return refused


def tick(
    course: Course,
    lab: str,
    student: str,
    grade_id: str,
    positions: list[int],
    marker: str = "",
    comment: str = "",
) -> None:
    """Mark one answer from a program, by the positions of the rubric lines that it meets."""
    with visit_gradebook(course) as gradebook:
        sheet = Sheet(course, gradebook, lab)
        [item] = (item for item in sheet.lab.items if item.grade_id == grade_id)
        answer = next((each for each in sheet.answers(item) if each.student == student), None)
        if answer is None or not answer.rubric:
            raise CourseError(f"{student} has no answer to {grade_id} that a rubric can mark.")
        judged = (Judged(line.text, at in positions) for at, line in enumerate(answer.rubric))
        mark = dataclasses.replace(
            answer.hand_mark, judged=tuple(judged), score=None, comment=comment
        )
        write_hand_mark(gradebook, answer, mark, marker)
