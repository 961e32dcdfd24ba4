"""Grading a class: whatever is new or changed, several submissions at a time."""

import contextlib
import fnmatch
import os
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TYPE_CHECKING, NamedTuple

from course_utils.building.cache import load_lab
from course_utils.course.folder import Course, CourseError
from course_utils.course.labs import Lab
from course_utils.course.marks import Assessment
from course_utils.course.submissions import EXCHANGE_FILES, Upload, read_upload
from course_utils.files import valid_text, write_whole
from course_utils.gradebook.database import Gradebook, open_gradebook
from course_utils.gradebook.lateness import apply_late_policy
from course_utils.gradebook.records import Result, State
from course_utils.gradebook.results import read_results
from course_utils.grading.confining import open_sandbox
from course_utils.sandbox.interface import KernelFault

if TYPE_CHECKING:
    from course_utils.grading.assessing import Assessor

Progress = Callable[[str, int, int], None]


class Graded(NamedTuple):
    """The results of the students who were asked for, and the ids of those graded just now."""

    lab: Lab
    results: list[Result]
    fresh: list[str]


def grade(
    course: Course,
    names: list[str],
    student: str = "*",
    force: bool = False,
    jobs: int | None = None,
    trusted: bool = False,
    progress: Progress = lambda lab, done, total: None,
) -> list[Graded]:
    """Bring the gradebook up to date with submitted/. `student` is an id or a pattern."""
    wanted = {name: _matching(course.submitters(name), student) - course.excluded for name in names}
    if not any(wanted.values()):
        raise course.nothing_submitted(names, student)
    with course.lock(), contextlib.ExitStack() as stack:
        labs = [load_lab(course, name) for name in names if wanted[name]]
        gradebook = stack.enter_context(open_gradebook(course, labs))
        # Code runs in the kernels, so threads are enough. Spare ones cover a slow submission.
        pool = ThreadPoolExecutor(jobs or min(2 * (os.cpu_count() or 1), 16))
        stack.callback(pool.shutdown, cancel_futures=True)
        launcher = None
        graded = []
        for lab in labs:
            results = _results(course, gradebook, lab, wanted[lab.name])
            todo = [
                r.student.id
                for r in results
                if r.student.id in wanted[lab.name] and (force or _is_due(course, lab, r))
            ]
            if todo:
                launcher = launcher or stack.enter_context(open_sandbox(course, trusted))
                # Imported while the kernels' parent warms up, and never if there is no work.
                from course_utils.grading.assessing import Assessor

                progress(lab.name, 0, len(todo))
                finished = _assess_all(pool, Assessor(course, lab, launcher), todo)
                for done, (name, upload, assessment) in enumerate(finished, start=1):
                    _record(course, gradebook, lab, name, upload, assessment)
                    progress(lab.name, done, len(todo))
                results = _results(course, gradebook, lab, wanted[lab.name])
            apply_late_policy(course, gradebook, lab, results)
            graded.append(Graded(lab, results, todo))
        return graded


def _matching(students: list[str], pattern: str) -> set[str]:
    return {pattern} if pattern in students else set(fnmatch.filter(students, pattern))


def _results(course: Course, gradebook: Gradebook, lab: Lab, students: set[str]) -> list[Result]:
    ids = set(map(valid_text, students))
    return [r for r in read_results(course, gradebook, lab) if r.student.id in ids]


OUR_FAULT = "The grader failed, and will try again on its next run: "


def _is_due(course: Course, lab: Lab, result: Result) -> bool:
    if result.state is State.OUT_OF_DATE or result.problem.startswith(OUR_FAULT):
        return True
    folder = course.autograded / result.student.id / lab.name
    return bool(result.scores) and not all(
        (folder / f"{n.name}.ipynb").exists() for n in lab.notebooks
    )


def _assess_all(
    pool: ThreadPoolExecutor, assessor: "Assessor", students: list[str]
) -> Iterator[tuple[str, Upload, Assessment]]:
    def assess(student: str) -> tuple[str, Upload, Assessment]:
        upload = read_upload(assessor.course, assessor.lab.name, student)
        try:
            return student, upload, assessor.assess(upload)
        except KernelFault as fault:
            raise CourseError(f"Grading stopped, because {fault}.") from fault
        except Exception as error:
            return student, upload, Assessment(problem=f"{OUR_FAULT}{error!r}")

    # No list of futures is kept, so each result is freed as soon as it is recorded.
    for future in as_completed(pool.submit(assess, student) for student in students):
        yield future.result()


def _record(
    course: Course, gradebook: Gradebook, lab: Lab, student: str, upload: Upload, found: Assessment
) -> None:
    """The gradebook comes before the notebooks, whose absence makes the next run try again."""
    folder = course.autograded / student / lab.name
    for stale in (folder, course.feedback / student / lab.name):
        shutil.rmtree(stale, ignore_errors=True)
    time = None if found.problem else upload.timestamp()
    gradebook.record(lab, student, upload.fingerprint, time, found)
    for name in upload.files.keys() & EXCHANGE_FILES if found.notebooks else ():
        write_whole(folder / name, upload.files[name])
    for name, notebook in found.notebooks.items():
        write_whole(folder / f"{name}.ipynb", notebook)
