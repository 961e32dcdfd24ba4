"""All that a person gives to one item, read and written across nbgrader's tables and ours."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property

from course_utils.course.marks import Mark
from course_utils.course.rubrics import RubricLine
from course_utils.files import digest
from course_utils.gradebook.connection import Gradebook
from course_utils.gradebook.entries import Grade, Stored, comment_key, save_entry
from course_utils.gradebook.markings import HandMark, Marking, Opinion, save_marking
from course_utils.gradebook.records import Seen
from course_utils.gradebook.ticks import carry_over, unjudged, worth
from course_utils.notebooks.skeleton import Item


@dataclass(frozen=True)
class Answer:
    """One student's work on one item. `id` is the submission's, which names nobody."""

    id: str
    lab: str
    student: str
    item: Item
    rubric: list[RubricLine]
    stored: Stored

    @cached_property
    def basis(self) -> str:
        return self.stored.basis(self.item)

    @cached_property
    def marking(self) -> Marking:
        return self.stored.marking_of(self.item)

    @property
    def mark(self) -> Mark:
        """What grading found."""
        assert self.stored.entry is not None
        return self.stored.entry.marks[self.item.key]

    @property
    def opinions(self) -> dict[str, Opinion]:
        """What assistants sent for the answer as it now is."""
        return self.marking.opinions if self.marking.basis == self.basis else {}

    @property
    def outlived(self) -> Seen | None:
        return self.stored.outlived(self.item)

    @property
    def grade(self) -> Grade:
        return self.stored.grades[self.item.key]

    @cached_property
    def hand_mark(self) -> HandMark:
        judged = self.marking.judged if self.rubric else ()
        return HandMark(
            judged=judged,
            score=None if judged else self.grade.manual_score,
            extra_credit=self.grade.extra_credit or None,
            comment=self.stored.comment_on(self.item),
            is_flagged=self.marking.is_flagged,
        )

    @property
    def revision(self) -> str:
        """A digest of the mark that stands. Rescoring its ticks does not change it."""
        return digest(repr(self.hand_mark), repr(bool(self.outlived)))[:12]

    @property
    def new_lines(self) -> list[RubricLine]:
        judged = self.hand_mark.judged
        return unjudged(judged, self.rubric) if judged else []

    @property
    def waits(self) -> bool:
        """Whether it has a mark that a person must look at again."""
        return bool(self.outlived or self.new_lines)

    @property
    def is_unmarked(self) -> bool:
        return self.grade.auto_score is None and self.grade.manual_score is None

    @property
    def needs_marker(self) -> bool:
        return self.waits or (self.is_unmarked and self.item.points > 0)

    def points_for(self, mark: HandMark) -> float | None:
        return worth(mark.judged, self.rubric, self.item.points) if mark.judged else mark.score

    def is_scored_as(self, mark: HandMark) -> bool:
        """Whether the points that stand are these, and for the same lines if both have ticks."""
        ticks = [carry_over(each.judged, self.rubric) for each in (mark, self.hand_mark)]
        has_same_lines = not all(ticks) or ticks[0] == ticks[1]
        return has_same_lines and self.points_for(mark) == self.grade.manual_score


def submission_ids(gradebook: Gradebook, lab: str) -> dict[str, str]:
    """By student."""
    query = """
        SELECT student_id, submission.id FROM submitted_assignment AS submission
        JOIN assignment ON assignment.id = assignment_id WHERE name = ?
    """
    return {row["student_id"]: row["id"] for row in gradebook.run(query, lab)}


def write_hand_mark(gradebook: Gradebook, answer: Answer, mark: HandMark, marker: str) -> None:
    """Give a mark to the answer as it now is. A comment or a flag leaves its marker's name."""
    item, entry, earlier = answer.item, answer.stored.entry, answer.marking
    assert entry is not None
    score = answer.points_for(mark)
    is_unmarked = score is None and answer.grade.auto_score is None and item.points > 0
    has_new_lines = bool(mark.judged and unjudged(mark.judged, answer.rubric))
    place = (answer.lab, answer.student)
    gradebook.update_cell(
        "grade",
        *place,
        item.key,
        manual_score=score,
        extra_credit=mark.extra_credit,
        needs_manual_grade=is_unmarked or has_new_lines,
    )
    gradebook.update_cell("comment", *place, comment_key(item), manual_comment=mark.comment or None)
    keeps_marker = earlier.marker and score is not None and answer.is_scored_as(mark)
    marking = Marking(
        score=score,
        judged=mark.judged,
        marker=earlier.marker if keeps_marker and not answer.waits else marker,
        is_flagged=mark.is_flagged,
        fingerprint=entry.fingerprint,
        basis=answer.basis,
        opinions=answer.opinions,
    )
    save_marking(gradebook, *place, item.key, marking)
    if item.key in entry.seen:
        seen = {key: seen for key, seen in entry.seen.items() if key != item.key}
        save_entry(gradebook, *place, dataclasses.replace(entry, seen=seen))


def graded_students(gradebook: Gradebook, lab: str) -> dict[str, bool]:
    """Each student whose work has been graded, and whether that was by the current edition."""
    query = """
        SELECT student, is_current FROM course_entry
        JOIN course_edition ON id = json_extract(entry, '$.edition') WHERE course_entry.lab = ?
    """
    return {row["student"]: bool(row["is_current"]) for row in gradebook.run(query, lab)}


def labs_that_need_a_marker(gradebook: Gradebook) -> set[str]:
    query = """
        SELECT name FROM assignment WHERE id IN (
            SELECT assignment_id FROM notebook JOIN base_cell ON notebook_id = notebook.id
            WHERE base_cell.id IN (SELECT cell_id FROM grade WHERE needs_manual_grade)
        )
    """
    return {row["name"] for row in gradebook.run(query)}
