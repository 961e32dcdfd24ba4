"""What is stored about one submission: our entry, and the rows that nbgrader keeps."""

import dataclasses
import json
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Self

from course_utils.course.marks import Mark
from course_utils.files import digest
from course_utils.gradebook.connection import (
    EPOCH,
    SUBMITTED_CELLS,
    CellTable,
    Gradebook,
    read_time,
)
from course_utils.gradebook.markings import Marking
from course_utils.gradebook.records import Seen
from course_utils.notebooks.skeleton import Item


@dataclass(frozen=True)
class HeldPenalty:
    """A penalty that a person set, and the `Entry.work` for which they set it."""

    points: float
    work: str


@dataclass(frozen=True)
class Entry:
    """The latest grading of one submission. `marks` and `seen` are by item key.

    `grader` names the grader that last ran it, and `rescored` has the scores on which that one
    disagreed with `marks`. `policy_penalty` is the penalty that we last wrote for nbgrader, so
    any other value there is a person's. One that nbgrader's own run of the policy gave stands
    while the work is as late as it was then, which is `imported_lateness` seconds. `dropped` has,
    by item key, what a person had given to a question before it lost its points.
    """

    edition: int
    fingerprint: str
    grader: str = ""
    problem: str = ""
    notes: list[str] = field(default_factory=list)
    marks: dict[str, Mark] = field(default_factory=dict)
    rescored: dict[str, float | None] = field(default_factory=dict)
    seen: dict[str, Seen] = field(default_factory=dict)
    marked_late: bool = False
    policy_penalty: float | None = None
    imported_lateness: float | None = None
    held_penalty: HeldPenalty | None = None
    dropped: dict[str, "Grade"] = field(default_factory=dict)

    @property
    def work(self) -> str:
        """A digest of the submission and its automatic total."""
        total = sum(mark.score or 0 for mark in self.marks.values())
        return digest(self.fingerprint, f"{total:.2f}")

    @classmethod
    def from_json(cls, text: str) -> Self:
        data = json.loads(text)
        data["marks"] = {key: Mark.from_json(mark) for key, mark in data["marks"].items()}
        data["seen"] = {
            key: Seen(**seen | {"mark": Mark.from_json(seen["mark"])})
            for key, seen in data["seen"].items()
        }
        data["held_penalty"] = data["held_penalty"] and HeldPenalty(**data["held_penalty"])
        data["dropped"] = {key: Grade(**row) for key, row in data.get("dropped", {}).items()}
        return cls(**data)


@dataclass(frozen=True)
class Grade:
    """A row of nbgrader's table `grade`. Saving it in the formgrader clears `needs_marker`."""

    auto_score: float | None = None
    manual_score: float | None = None
    extra_credit: float | None = None
    needs_marker: bool = False

    @property
    def is_by_hand(self) -> bool:
        return self.manual_score is not None or bool(self.extra_credit)


@dataclass
class Stored:
    """`grades`, `comments` and `markings` are by notebook and grade_id, as an item's key is."""

    entry: Entry | None = None
    submitted: datetime | None = None
    extension: timedelta = timedelta()
    penalty: float | None = None
    grades: dict[str, Grade] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    markings: dict[str, Marking] = field(default_factory=dict)

    def comment_on(self, item: Item) -> str:
        return self.comments.get(comment_key(item), "")

    def outlived(self, item: Item) -> Seen | None:
        """What a marker saw of a changed item, until they save a mark or a new comment."""
        seen = self.entry.seen.get(item.key) if self.entry else None
        grade = self.grades.get(item.key, Grade())
        if seen is None or not grade.needs_marker:
            return None
        return seen if grade.is_by_hand or self.comment_on(item) == seen.comment else None

    def basis(self, item: Item) -> str:
        """A digest of the work that a person would mark. It is empty if there is none."""
        mark = self.entry.marks.get(item.key) if self.entry else None
        return digest(mark.answer, mark.context, repr(mark.score)) if mark else ""

    def marking_of(self, item: Item) -> Marking:
        """The ticks and the marker, unless the score was given or confirmed some other way."""
        marking, grade = self.markings.get(item.key), self.grades.get(item.key)
        if not (marking and grade and self.entry):
            return Marking()
        is_same = marking.fingerprint == self.entry.fingerprint or marking.basis == self.basis(item)
        if marking.score == grade.manual_score and (is_same or self.outlived(item)):
            return marking
        return dataclasses.replace(marking, judged=(), marker="")

    @property
    def penalty_by_hand(self) -> float | None:
        ours = self.entry and self.entry.policy_penalty
        return None if self.penalty == ours else self.penalty


def comment_key(item: Item) -> str:
    """nbgrader keeps a comment with the answer, and the score with the test."""
    return f"{item.notebook}/{item.answer_id}"


def read_stored(gradebook: Gradebook, lab: str, student: str | None = None) -> dict[str, Stored]:
    """By student: all who have submitted the lab, or only one of them."""
    chosen = "assignment.name = ?" + (" AND student_id = ?" if student else "")
    values = [lab, student] if student else [lab]
    submissions = f"""
        SELECT student_id, timestamp, extension, entry,
            round(sum(late_submission_penalty), 6) AS penalty
        FROM assignment
        JOIN submitted_assignment AS submission ON submission.assignment_id = assignment.id
        LEFT JOIN notebook ON notebook.assignment_id = assignment.id
        LEFT JOIN submitted_notebook AS copy
            ON copy.notebook_id = notebook.id AND copy.assignment_id = submission.id
        LEFT JOIN course_entry ON lab = assignment.name AND student = student_id
        WHERE {chosen} GROUP BY student_id
    """
    stored: dict[str, Stored] = defaultdict(Stored)
    for row in gradebook.run(submissions, *values):
        stored[row["student_id"]] = Stored(
            entry=Entry.from_json(row["entry"]) if row["entry"] else None,
            submitted=read_time(row["timestamp"]),
            extension=(read_time(row["extension"]) or EPOCH) - EPOCH,
            penalty=row["penalty"],
        )
    columns = "auto_score, manual_score, extra_credit, needs_manual_grade"
    for owner, key, *grade in gradebook.run(_by_cell("grade", columns, chosen), *values):
        stored[owner].grades[key] = Grade(*grade)
    comments = _by_cell("comment", "manual_comment", f"{chosen} AND manual_comment != ''")
    for owner, key, comment in gradebook.run(comments, *values):
        stored[owner].comments[key] = comment
    markings = f"""
        SELECT student, item, marking FROM assignment
        CROSS JOIN submitted_assignment ON assignment_id = assignment.id
        CROSS JOIN course_marking ON lab = assignment.name AND student = student_id
        WHERE {chosen}
    """
    for owner, key, marking in gradebook.run(markings, *values):
        stored[owner].markings[key] = Marking.from_json(marking)
    return stored


def save_entry(gradebook: Gradebook, lab: str, student: str, entry: Entry) -> None:
    text = json.dumps(entry, default=vars)
    gradebook.run("REPLACE INTO course_entry VALUES (?, ?, ?)", lab, student, text)


def _by_cell(table: CellTable, columns: str, chosen: str) -> str:
    return f"""
        SELECT student_id, notebook.name || '/' || base_cell.name, {columns} FROM {SUBMITTED_CELLS}
        CROSS JOIN {table} ON {table}.cell_id = base_cell.id AND {table}.notebook_id = copy.id
        WHERE {chosen}
    """
