"""A course with a fictional class, graded as a real one would be."""

import contextlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from course_utils.building.build import current_labs
from course_utils.building.cache import load_lab
from course_utils.course.errors import CourseError
from course_utils.course.folder import Course, template
from course_utils.course.labs import Lab
from course_utils.course.marks import Status
from course_utils.course.settings import CONFIG_FILE
from course_utils.demo import LEDGER, SCRIPT_FILE
from course_utils.files import digest, files_in
from course_utils.gradebook.database import open_gradebook
from course_utils.gradebook.editions import publish
from course_utils.gradebook.records import Result, Standing
from course_utils.gradebook.standings import final_results
from course_utils.grading import batch
from course_utils.grading.confining import open_sandbox
from course_utils.updating.init import init_course


@dataclass(frozen=True)
class Demo:
    """Every lab's results, and pages of the last. With nothing left to mark there is no page."""

    standings: list[Standing]
    report: Path
    feedback: Path
    marking: Path | None


def run_demo(directory: Path, progress: batch.ShowProgress, wanted: Sequence[str] = ()) -> Demo:
    names = _lab_names(wanted)
    course = _demo_course(directory)
    is_new = not course.gradebook.exists()
    with open_sandbox(course, trusted=True) as sandbox, ThreadPoolExecutor(1) as aside:
        # Imported while the kernels' parent warms up.
        from course_utils.demo.classwork import hand_in, mark_some
        from course_utils.marking.exhibits import Exhibits
        from course_utils.marking.shares import write_shares
        from course_utils.pages.feedback import write_feedback
        from course_utils.pages.report import write_report

        labs = _as_shipped(course, names) if is_new else current_labs(course, names)
        exhibits, last = Exhibits(course, sandbox), labs[-1]
        hand_in(course, labs)
        drawing = aside.submit(lambda: [exhibits.of(last, item) for item in last.items])
        for graded in batch.grade(course, labs, progress=progress, sandbox=sandbox):
            if is_new:
                mark_some(course, graded.lab, graded.results)
        drawing.result()
    standings = [final_results(course, name) for name in names]
    for lab, results in standings:
        report = write_report(course, lab, results)
        pages = write_feedback(course, lab, results)
    marking = None
    with contextlib.suppress(CourseError):
        [share], _ = write_shares(course, last.name, 1)
        marking = share.path
    return Demo(standings, report, pages[max(results, key=_interest).student.id], marking)


def _lab_names(wanted: Sequence[str]) -> list[str]:
    """By default, the first lab that has a script."""
    shipped = Course(template())
    scripted = [n for n in shipped.lab_names() if (shipped.source / n / SCRIPT_FILE).exists()]
    names = shipped.labs_named(wanted)
    if unscripted := [name for name in names if name not in scripted]:
        raise CourseError(f"The demo has no class for {unscripted[0]}. Try {', '.join(scripted)}.")
    return names or scripted[:1]


def _as_shipped(course: Course, names: list[str]) -> list[Lab]:
    """They were verified and released before they were shipped."""
    labs = [load_lab(course, name) for name in names]
    with open_gradebook(course) as gradebook:
        for lab in labs:
            publish(course, gradebook, lab)
    return labs


def _demo_course(directory: Path) -> Course:
    """A new course, or the demo's earlier one with whatever has been marked or added in it."""
    ledger = directory / LEDGER
    if not ledger.is_file():
        init_course(directory)
        with (directory / CONFIG_FILE).open("a", encoding="utf-8") as config:
            config.write('\nc.CourseDirectory.course_id = "fictional-class"\n')
        ledger.touch()
    course = Course(directory)
    # Anyone else's work must be neither overwritten nor run as trusted code.
    own = ledger.read_text("utf-8").split()
    for path in files_in(course.submitted) if course.submitted.exists() else ():
        if not path.is_file() or digest(path.read_bytes()) not in own:
            raise CourseError(
                f"{path} is not the demo's own work, so nothing was changed. Name a new folder."
            )
    return course


def _interest(result: Result) -> tuple[int, float]:
    """The page that best shows what feedback does has several kinds of verdict."""
    return len({score.mark.status for score in result.scores} - {Status.NOT_STARTED}), result.earned
