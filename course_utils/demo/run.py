"""A course with a fictional class, graded as a real one would be."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

from course_utils.building.build import current_labs
from course_utils.course.folder import CONFIG_FILE, Course, CourseError
from course_utils.course.labs import Lab
from course_utils.course.marks import Status
from course_utils.demo.fictional_class import SCRIPT_FILE, STUDENTS, read_script, submissions
from course_utils.files import digest, files_in, write_whole
from course_utils.gradebook.database import open_gradebook
from course_utils.gradebook.lateness import set_due_date
from course_utils.gradebook.records import Result, Standing
from course_utils.gradebook.standings import final_results
from course_utils.grading import batch
from course_utils.pages.feedback import write_feedback
from course_utils.pages.report import write_report
from course_utils.updating.init import init_course

FIRST_DUE = datetime(2025, 10, 3, 17)
# Marks a folder as the demo's, and lists a digest of each file that the demo has handed in.
LEDGER = ".demo"


def run_demo(
    directory: Path, progress: batch.ShowProgress, names: Sequence[str] = ()
) -> tuple[list[Standing], Path, Path]:
    """Every lab's results, then the last lab's report and one of its feedback pages."""
    course = _demo_course(directory)
    names = names or [n for n in course.lab_names() if (course.source / n / SCRIPT_FILE).exists()]
    labs = current_labs(course, list(names))
    _hand_in(course, labs)
    batch.grade(course, labs, trusted=True, progress=progress)
    graded = [final_results(course, name) for name in names]
    for lab, results in graded:
        report = write_report(course, lab, results)
        pages = write_feedback(course, lab, results)
    return graded, report, pages[max(results, key=_interest).student.id]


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


def _hand_in(course: Course, labs: list[Lab]) -> None:
    """Enrol the class, set one lab a week, and submit the work."""
    files: dict[Path, str] = {}
    with open_gradebook(course) as gradebook, gradebook.transaction():
        for student in STUDENTS:
            gradebook.save_student(
                student.id, first_name=student.first_name, last_name=student.last_name
            )
        for week, lab in enumerate(labs):
            due = FIRST_DUE + timedelta(weeks=week)
            set_due_date(gradebook, lab.name, due)
            files |= submissions(lab, read_script(course.source / lab.name), due)
    ledger = course.root / LEDGER
    own = {*ledger.read_text("utf-8").split(), *map(digest, files.values())}
    write_whole(ledger, "\n".join(sorted(own)))
    for path, text in files.items():
        write_whole(course.submitted / path, text)


def _interest(result: Result) -> tuple[int, float]:
    """The page that best shows what feedback does has several kinds of verdict."""
    return len({score.mark.status for score in result.scores} - {Status.NOT_STARTED}), result.earned
