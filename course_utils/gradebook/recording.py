"""Recording an assessment. A person's marks are never changed, but may have to wait."""

import contextlib
from dataclasses import replace

from course_utils.course.marks import Assessment, Mark, Status
from course_utils.course.submissions import NotGradable, Upload
from course_utils.files import valid_text
from course_utils.gradebook.assignments import CELLS
from course_utils.gradebook.connection import Gradebook, stored_time
from course_utils.gradebook.editions import Edition
from course_utils.gradebook.entries import (
    Entry,
    Grade,
    HeldPenalty,
    Stored,
    read_stored,
    save_entry,
)
from course_utils.gradebook.records import Seen
from course_utils.gradebook.rescoring import rescore
from course_utils.gradebook.ticks import adds_up
from course_utils.notebooks.skeleton import Item


class Recorder:
    """Records what one `grader` finds with the current one of a lab's `editions`."""

    def __init__(self, gradebook: Gradebook, editions: dict[int, Edition], grader: str) -> None:
        self.gradebook, self.editions, self.grader = gradebook, editions, grader
        [self.edition] = (edition for edition in editions.values() if edition.is_current)
        self.lab = self.edition.lab
        self.cells = gradebook.run(CELLS, self.lab.name)

    def record(self, student: str, upload: Upload, found: Assessment, retry: bool = False) -> None:
        """Store an assessment, all or nothing. With `retry`, the next run grades it again."""
        with self.gradebook.transaction():
            stored = self._read(student)
            self._put_back_dropped(student, stored)
            earlier = stored.entry or Entry(self.edition.id, fingerprint="")
            is_late = upload.marked_late
            entry = Entry(
                edition=self.edition.id,
                fingerprint=upload.fingerprint,
                grader="" if retry else self.grader,
                problem=valid_text(found.problem),
                notes=found.notes,
                marks=found.marks,
                marked_late=earlier.marked_late if is_late is None else is_late,
                policy_penalty=earlier.policy_penalty,
            )
            entry = replace(
                entry,
                seen=self._outlived_marks(stored, earlier, entry),
                imported_lateness=earlier.imported_lateness if entry.work == earlier.work else None,
                held_penalty=_outlived_penalty(stored, earlier, entry),
            )
            submission = self.gradebook.submission_id(self.lab.name, student)
            # A time that is known stands until other work comes with a time of its own.
            if entry.fingerprint != earlier.fingerprint or not stored.submitted:
                self._write_time(submission, upload)
            if entry.marks or stored.grades:
                self._write_cells(submission, stored, entry)
            save_entry(self.gradebook, self.lab.name, student, entry)
            if stored.markings:
                rescore(self.gradebook, self.edition.id, self.lab, self.edition.rubrics, student)
            if entry.seen:
                self._set_aside_dropped(student, entry)

    def compare(self, student: str, found: Assessment) -> None:
        """Note where this grader disagrees with the scores that stand, and change none of them."""
        with self.gradebook.transaction():
            entry = self._read(student).entry
            assert entry is not None
            scores = {key: mark.score for key, mark in found.marks.items()}
            rescored = {
                key: scores.get(key)
                for key, mark in entry.marks.items()
                if scores.get(key) != mark.score
            }
            entry = replace(entry, grader=self.grader, rescored=rescored)
            save_entry(self.gradebook, self.lab.name, student, entry)

    def _read(self, student: str) -> Stored:
        return read_stored(self.gradebook, self.lab.name, student)[student]

    def _set_aside_dropped(self, student: str, entry: Entry) -> None:
        """nbgrader adds up all its rows, so the entry keeps marks on questions with no points."""
        stored = self._read(student)
        dropped = {
            item.key: stored.grades[item.key]
            for item in self.lab.items
            if not item.points and (seen := stored.outlived(item)) and seen.points
        }
        for key in dropped:
            self._write_by_hand(student, key, Grade())
        save_entry(self.gradebook, self.lab.name, student, replace(entry, dropped=dropped))

    def _put_back_dropped(self, student: str, stored: Stored) -> None:
        """In the gradebook and in `stored`. Points that a person has given since then stand."""
        for key, grade in stored.entry.dropped.items() if stored.entry else ():
            if key in stored.grades and not stored.grades[key].is_by_hand:
                stored.grades[key] = grade
                self._write_by_hand(student, key, grade)

    def _write_by_hand(self, student: str, key: str, grade: Grade) -> None:
        self.gradebook.update_cell(
            "grade",
            self.lab.name,
            student,
            key,
            manual_score=grade.manual_score,
            extra_credit=grade.extra_credit,
            needs_manual_grade=grade.needs_marker,
        )

    def _outlived_marks(self, stored: Stored, earlier: Entry, entry: Entry) -> dict[str, Seen]:
        """What a person saw, for each item that they have marked and that is no longer so."""
        old_edition = self.editions.get(earlier.edition, self.edition)
        old_points = {item.key: item.points for item in old_edition.lab.items}
        outlived = {}
        for item in self.lab.items:
            grade, comment = stored.grades.get(item.key, Grade()), stored.comment_on(item)
            if not (grade.is_by_hand or comment):
                continue
            seen = earlier.seen.get(item.key)
            if item.key in earlier.marks and not stored.outlived(item):
                mark = earlier.marks[item.key]
                seen = Seen(mark, old_points[item.key], earlier.fingerprint, comment)
            rubric = self.edition.rubrics.get(item.key, [])
            if seen and stored.marking_of(item).judged and adds_up(rubric, item.points):
                seen = replace(seen, points=item.points)  # Ticks are simply rescored.
            if seen and _has_changed(seen, item, entry):
                outlived[item.key] = seen
        return outlived

    def _write_time(self, submission: str, upload: Upload) -> None:
        with contextlib.suppress(NotGradable):
            if time := upload.timestamp():
                key = {"id": submission}
                self.gradebook.put("submitted_assignment", key, timestamp=stored_time(time))

    def _write_cells(self, submission: str, stored: Stored, entry: Entry) -> None:
        """The rows that the formgrader reads. Ungradable work has its scores withdrawn."""
        marks = {
            item.key: entry.marks.get(item.key, Mark(None, Status.UNMARKED))
            for item in self.lab.items
        }
        blank = {
            (item.notebook, item.answer_id)
            for item in self.lab.items
            if marks[item.key].status is Status.NOT_STARTED and not marks[item.key].answer
        }
        counted = {item.key for item in self.lab.items if item.points}
        copies = {
            notebook: self._copy_id(submission, notebook)
            for notebook in {cell["notebook_id"] for cell in self.cells}
        }
        for cell in self.cells:
            place = {"notebook_id": copies[cell["notebook_id"]], "cell_id": cell["id"]}
            if cell["type"] != "GradeCell":
                comment = "No response." if (cell["notebook"], cell["name"]) in blank else None
                self.gradebook.put("comment", place, auto_comment=comment)
            if cell["type"] != "SolutionCell":
                key = f"{cell['notebook']}/{cell['name']}"
                score = marks[key].score
                is_unmarked = score is None and stored.grades.get(key, Grade()).manual_score is None
                waits = (is_unmarked and key in counted) or key in entry.seen
                self.gradebook.put("grade", place, auto_score=score, needs_manual_grade=waits)

    def _copy_id(self, submission: str, notebook: str) -> str:
        key = {"assignment_id": submission, "notebook_id": notebook}
        copy = self.gradebook.put("submitted_notebook", key)
        unflag = "UPDATE submitted_notebook SET flagged = 0 WHERE id = ? AND flagged IS NULL"
        self.gradebook.run(unflag, copy)
        return copy


def _has_changed(seen: Seen, item: Item, entry: Entry) -> bool:
    mark = entry.marks.get(item.key)
    if mark is None or mark.score != seen.mark.score or item.points != seen.points:
        return True
    # A newer grader may quote the same submission's answer a little differently.
    is_resubmitted = entry.fingerprint != seen.fingerprint
    return is_resubmitted and (mark.answer, mark.context) != (seen.mark.answer, seen.mark.context)


def _outlived_penalty(stored: Stored, earlier: Entry, entry: Entry) -> HeldPenalty | None:
    points = stored.penalty_by_hand
    if points is None:
        return None
    held = earlier.held_penalty
    if held is None or held.points != points:
        held = HeldPenalty(points, earlier.work)
    return None if held.work == entry.work else held
