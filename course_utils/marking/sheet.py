"""A lab's answers and their marks, as the gradebook has them at one moment."""

from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.gradebook.connection import Gradebook
from course_utils.gradebook.database import visit_gradebook
from course_utils.gradebook.editions import read_editions, recorded_labs
from course_utils.gradebook.entries import Stored, read_stored
from course_utils.gradebook.hand_marks import (
    Answer,
    graded_students,
    labs_that_need_a_marker,
    submission_ids,
)
from course_utils.notebooks.skeleton import Item, Skeleton


class Sheet:
    """The questions are the current edition's. Use it only while its gradebook is open."""

    def __init__(self, course: Course, gradebook: Gradebook, name: str) -> None:
        self.course, self.gradebook = course, gradebook
        self._editions = read_editions(gradebook, name)
        current = [edition for edition in self._editions.values() if edition.is_current]
        if not current:
            raise CourseError(f"Nothing has been graded for {name}. Run `course grade` first.")
        self.lab, self.rubrics = current[0].lab, current[0].rubrics
        ids = submission_ids(gradebook, name)
        self._ids = {student: ids[student] for student in sorted(ids.keys() - course.excluded)}
        self._students = {id: student for student, id in self._ids.items()}
        self._everyone: dict[str, Stored] | None = None

    def item(self, key: str) -> Item:
        for item in self.lab.items:
            if item.key == key:
                return item
        raise CourseError(f"{self.lab.name} has no question {key}.")

    def notebook_of(self, item: Item) -> Skeleton:
        return next(notebook for notebook in self.lab.notebooks if notebook.name == item.notebook)

    def student(self, id: str) -> str | None:
        return self._students.get(id)

    def answers(self, item: Item) -> list[Answer]:
        """Everyone's, as they were when first asked for."""
        if self._everyone is None:
            self._everyone = read_stored(self.gradebook, self.lab.name)
        answers = (self._answer(student, item, self._everyone[student]) for student in self._ids)
        return [answer for answer in answers if answer]

    def answer(self, id: str, item: Item) -> Answer | None:
        """One submission's, as it is now. None if there is nothing of it to mark."""
        if (student := self.student(id)) is None:
            return None
        stored = read_stored(self.gradebook, self.lab.name, student)[student]
        return self._answer(student, item, stored)

    def _answer(self, student: str, item: Item, stored: Stored) -> Answer | None:
        """Work that an earlier edition graded can be marked only if it had the same question."""
        entry, rubric = stored.entry, self.rubrics.get(item.key, [])
        if entry is None or item.key not in entry.marks or item.key not in stored.grades:
            return None
        edition = self._editions.get(entry.edition)
        if edition is None:
            return None
        if not edition.is_current:
            points = {old.key: old.points for old in edition.lab.items}
            if (points.get(item.key), edition.rubrics.get(item.key, [])) != (item.points, rubric):
                return None
        return Answer(self._ids[student], self.lab.name, student, item, rubric, stored)


def graded_labs(course: Course, wanted: str | None) -> tuple[list[str], int]:
    """The wanted labs with graded work, and a count of the submissions that have yet to be graded.

    Labs with unmarked answers come first.
    """
    if not course.gradebook.exists():
        return [], sum(len(course.submitters(name)) for name in course.lab_names(wanted))
    with visit_gradebook(course) as gradebook:
        names = course.lab_names(wanted, also=recorded_labs(gradebook))
        graded = {name: graded_students(gradebook, name) for name in names}
        unfinished = labs_that_need_a_marker(gradebook)
    ungraded = sum(
        student not in course.excluded and not graded[name].get(student)
        for name in names
        for student in course.submitters(name)
    )
    labs = [name for name in names if graded[name]]
    return sorted(labs, key=lambda name: name not in unfinished), ungraded
