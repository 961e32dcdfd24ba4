"""Grading a class: whatever is new or changed, several submissions at a time."""

import contextlib
import fnmatch
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from typing import TYPE_CHECKING

from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.course.marks import Assessment, Mark
from course_utils.course.submissions import EXCHANGE_FILES, Upload, read_upload
from course_utils.files import digest, valid_text, write_whole
from course_utils.gradebook.connection import Gradebook
from course_utils.gradebook.database import open_gradebook
from course_utils.gradebook.editions import read_editions
from course_utils.gradebook.entries import read_stored
from course_utils.gradebook.lateness import store_policy_penalties
from course_utils.gradebook.recording import Recorder
from course_utils.gradebook.records import Result, State
from course_utils.gradebook.results import read_standing
from course_utils.grading.confining import open_sandbox
from course_utils.grading.grader import grader_parts
from course_utils.sandbox.interface import KernelFault, Sandbox

if TYPE_CHECKING:
    from course_utils.grading.assessing import Assessor

ShowProgress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Graded:
    """The results of the students who were asked for, and the ids of those graded just now.

    `failures` says, by student, why work that has a score could not be run again.
    `pages_removed` counts the feedback pages that new results made out of date.
    """

    lab: Lab
    results: list[Result]
    fresh: list[str]
    failures: dict[str, str]
    pages_removed: int


@dataclass(frozen=True)
class Run:
    """One submission's assessment. If `has_failed`, its problem is a fault in the grader."""

    student: str
    upload: Upload
    found: Assessment
    has_failed: bool = False


def submitters(course: Course, name: str, pattern: str = "*") -> set[str]:
    """Those with work to grade in a lab, whose id is `pattern` or fits it."""
    students = course.submitters(name)
    chosen = {pattern} if pattern in students else set(fnmatch.filter(students, pattern))
    return chosen - course.excluded


def grade(
    course: Course,
    labs: list[Lab],
    student: str = "*",
    force: bool = False,
    jobs: int | None = None,
    trusted: bool = False,
    progress: ShowProgress = lambda lab, done, total: None,
    sandbox: Sandbox | None = None,
) -> list[Graded]:
    """Bring the gradebook up to date with submitted/. The labs are the current editions."""
    with contextlib.ExitStack() as stack:
        gradebook = stack.enter_context(open_gradebook(course))
        # Code runs in the kernels, so threads are enough. Spare ones cover a slow submission.
        pool = ThreadPoolExecutor(jobs or min(2 * (os.cpu_count() or 1), 16))
        stack.callback(pool.shutdown, cancel_futures=True)
        graded = []
        for lab in labs:
            batch = LabBatch(course, gradebook, lab, submitters(course, lab.name, student), force)
            if todo := batch.to_record + batch.to_compare:
                sandbox = sandbox or stack.enter_context(open_sandbox(course, trusted, labs))
                # Imported while the kernels' parent warms up, and never if there is no work.
                from course_utils.grading.assessing import Assessor

                progress(lab.name, 0, len(todo))
                runs = _assess_all(pool, Assessor(course, lab, sandbox), todo, batch.earlier)
                for done, run in enumerate(runs, start=1):
                    batch.take(run)
                    progress(lab.name, done, len(todo))
                batch.results = batch.read_results()
            store_policy_penalties(gradebook, lab.name, batch.results)
            graded.append(
                Graded(lab, batch.results, batch.to_record, batch.failures, batch.pages_removed)
            )
        return graded


class LabBatch:
    """One lab's share of a run.

    Work that is new, or whose lab was corrected, is `to_record`. A result that another grader or
    other limits gave stands, and is `to_compare`, so that any difference can be reported.
    """

    def __init__(
        self, course: Course, gradebook: Gradebook, lab: Lab, students: set[str], force: bool
    ) -> None:
        self.course, self.gradebook, self.lab, self.students = course, gradebook, lab, students
        # These stand in for wrong functions, so they can change their callers' marks.
        models = (n.model_answer(i.answer_id) for n in lab.notebooks for i in n.items if i.function)
        grader = digest(lab.basis.keys, *models, *grader_parts(course))
        self.recorder = Recorder(gradebook, read_editions(gradebook, lab.name), grader)
        self.results = self.read_results()
        self.scored = {result.student.id for result in self.results if result.scores}
        stored = read_stored(gradebook, lab.name)
        entries = {student: each.entry for student, each in stored.items()}
        self.earlier = {name: entry.marks for name, entry in entries.items() if entry and not force}
        self.failures: dict[str, str] = {}
        self.pages_removed = 0
        self.to_record, self.to_compare = [], []
        for result in (result for result in self.results if result.student.id in students):
            student = result.student.id
            entry = stored[student].entry
            is_ours = entry is not None and entry.grader == grader
            if force or result.state is State.OUT_OF_DATE or (result.problem and not is_ours):
                self.to_record.append(student)
            elif result.scores and not (is_ours and self._has_notebooks(student)):
                self.to_compare.append(student)

    def read_results(self) -> list[Result]:
        ids = set(map(valid_text, self.students))
        standing = read_standing(self.course, self.gradebook, self.lab.name)
        return [result for result in standing.results if result.student.id in ids]

    def take(self, run: Run) -> None:
        """The gradebook comes before the notebooks, whose absence makes the next run try again."""
        student, folder = run.student, self.course.autograded / run.student / self.lab.name
        if run.has_failed and student in self.scored:
            self.failures[student] = f"{run.found.problem} The earlier score stands."
        elif student in self.to_compare:
            self.recorder.compare(student, run.found)
        else:
            page = self.course.feedback / student / self.lab.name
            self.pages_removed += page.exists()
            for stale in (folder, page):
                shutil.rmtree(stale, ignore_errors=True)
            self.recorder.record(student, run.upload, run.found, retry=run.has_failed)
        if run.found.notebooks and not self._has_notebooks(student):
            for name in run.upload.files.keys() & EXCHANGE_FILES:
                write_whole(folder / name, run.upload.files[name])
            for name, notebook in run.found.notebooks.items():
                write_whole(folder / f"{name}.ipynb", notebook)

    def _has_notebooks(self, student: str) -> bool:
        folder = self.course.autograded / student / self.lab.name
        return all((folder / f"{notebook.name}.ipynb").exists() for notebook in self.lab.notebooks)


def _assess_all(
    pool: ThreadPoolExecutor,
    assessor: "Assessor",
    students: Iterable[str],
    earlier: dict[str, dict[str, Mark]],
) -> Iterator[Run]:
    def assess(student: str) -> Run:
        upload = read_upload(assessor.course, assessor.lab.name, student)
        try:
            return Run(student, upload, assessor.assess(upload, earlier.get(student)))
        except (KernelFault, OSError):
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            problem = f"The grader failed, and will try again on its next run ({cause})."
            return Run(student, upload, Assessment(problem=problem), has_failed=True)

    # No list of futures is kept, so each result is freed as soon as it is recorded.
    for future in as_completed(pool.submit(assess, student) for student in students):
        yield future.result()
