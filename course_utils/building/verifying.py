"""The proof that a lab is sound: nothing leaks, its solution passes and its blank does not."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

from course_utils.building.leaks import leaks, withheld_rows
from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.course.marks import Assessment, Status
from course_utils.course.submissions import Upload
from course_utils.exercises.hidden import Solver
from course_utils.exercises.private import inside, right_answers
from course_utils.exercises.soundness import Unsound
from course_utils.files import PRIVATE
from course_utils.grading.assessing import Assessor
from course_utils.lab.answers import AnswerKey
from course_utils.lab.keys import Key
from course_utils.notebooks.cells import Cell, serialise
from course_utils.notebooks.skeleton import Kind

# How many made-up ids an investigation is tried with.
REHEARSED_STUDENTS = 20


def faults(course: Course, lab: Lab) -> Iterator[str]:
    """What can be found wrong without running the notebooks."""
    if (course.source / lab.name / PRIVATE).is_dir() and not course.config.Course.get("is_plugged"):
        yield f"nbgrader's own commands would release {PRIVATE}/; run `course update` to stop them"
    yield from leaks(lab)
    yield from withheld_rows(course.source / lab.name)
    yield from _rejected_right_answers(course, lab)
    yield from _unsound_investigations(course, lab)


class Rehearsal:
    """The instructor's solution and the released notebooks, graded as a student's would be."""

    def __init__(self, lab: Lab, assessor: Assessor) -> None:
        self.lab, self.assessor = lab, assessor
        solved = [notebook.solved() for notebook in lab.notebooks]
        blank = [notebook.cells for notebook in lab.notebooks]
        with ThreadPoolExecutor() as pool:
            self.solved, self.blank = pool.map(self._assess, [solved, blank])

    def faults(self) -> Iterator[str]:
        if problem := self.solved.problem or self.blank.problem:
            yield problem
            return
        for item in self.lab.items:
            if item.name and item.key in self.failures:
                yield self.failures[item.key]
            if item.name and self.blank.marks[item.key].score:
                yield f"the released notebook already earns points for {item.grade_id}"

    @cached_property
    def failures(self) -> dict[str, str]:
        """By item key, why the solution does not pass."""
        failures = {}
        for item in self.lab.items:
            mark = self.solved.marks[item.key]
            if item.kind is not Kind.MANUAL and mark.status is not Status.RIGHT:
                why = (mark.cause or mark.message).strip().partition("\n")[0]
                failures[item.key] = f"your own solution fails {item.grade_id}: {why}"
        return failures

    @property
    def free_points(self) -> list[str]:
        """The ordinary tests that a blank notebook passes, which nbgrader allows."""
        return [item.grade_id for item in self.lab.items if self.blank.marks[item.key].score]

    def _assess(self, notebooks: list[list[Cell]]) -> Assessment:
        files = {
            f"{notebook.name}.ipynb": serialise(cells, {}).encode()
            for notebook, cells in zip(self.lab.notebooks, notebooks, strict=True)
        }
        return self.assessor.assess(Upload(files))


def _rejected_right_answers(course: Course, lab: Lab) -> list[str]:
    with inside(course.source / lab.name):
        try:
            answers = right_answers()
        except Exception as error:
            return [f"{PRIVATE}/right_answers.py failed: {type(error).__name__}: {error}"]
        functions = [item.function for item in lab.items if item.function]
        keys = [
            Key.from_json(side[name]) for name in functions for side in (lab.practice, lab.hidden)
        ]
        return [fault for key in keys for fault in _rejected_by(key, answers)]


def _rejected_by(key: Key, answers: dict[str, Any]) -> Iterator[str]:
    for name, answer in answers.items():
        if name.partition("__")[0] == key.name:
            verdict = key.verdict(key.run(answer))
            if verdict.status is not Status.RIGHT:
                yield f"{name} in {PRIVATE}/right_answers.py does not pass: {verdict.message}"


def _unsound_investigations(course: Course, lab: Lab) -> Iterator[str]:
    for name in (item.variable for item in lab.items if item.variable):
        key = AnswerKey.from_json(lab.hidden[name])
        if investigation := Solver(key, course.source / lab.name).investigation:
            try:
                investigation.rehearse(key, REHEARSED_STUDENTS)
            except Unsound as fault:
                yield f"the investigation {key.name} is unsound: {fault}"
