"""Commands that build, grade and explain."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TaskID

from course_utils.cli.printing import AnyLab, LabName, problem, say, shown, table
from course_utils.cli.processes import open_jupyterlab
from course_utils.course.folder import Course, CourseError

if TYPE_CHECKING:
    from course_utils.grading.batch import Graded

OneStudent = Annotated[str, typer.Option(help="Only this student's id.", show_default=False)]


def demo(directory: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("demo")) -> None:
    """Grade a fictional class in a folder of its own."""
    from course_utils.demo.run import run_demo

    with _progress_bar() as progress:
        graded, report_page, feedback_page = run_demo(directory, progress)
    scores = [
        {r.student.name: f"{r.earned:g}" if r.scores else r.state for r in g.results}
        for g in graded
    ]
    table(
        "A fictional class: automatic points",
        [
            "Student",
            *(
                f"Lab {g.lab.name[:2]}\nof {sum(i.points for i in g.lab.items if i.function):g}"
                for g in graded
            ),
        ],
        (
            [name, *(lab.get(name, "not submitted") for lab in scores)]
            for name in sorted(set().union(*scores))
        ),
    )
    say(f"\nThe class report:   {shown(report_page)}\nOne feedback page:  {shown(feedback_page)}")


def build(
    lab: AnyLab = None,
    discard_marks: Annotated[
        bool, typer.Option("--discard-marks", help="Delete manual marks of removed questions.")
    ] = False,
) -> None:
    """Verify the labs in source/ and generate release/."""
    course = Course.find()
    names = course.lab_names(lab)
    from course_utils.building.build import build

    for built in build(course, names, discard_marks):
        say(f"{built.name}: verified and released, {built.points:g} points")


def grade(
    lab: AnyLab = None,
    force: Annotated[bool, typer.Option("--force", help="Regrade unchanged work too.")] = False,
    student: OneStudent = "*",
    jobs: Annotated[int | None, typer.Option(min=1, help="Submissions at a time.")] = None,
) -> None:
    """Grade what is new or changed in submitted/."""
    from course_utils.grading import batch

    course = Course.find()
    with _progress_bar() as progress:
        graded = batch.grade(course, course.lab_names(lab), student, force, jobs, progress=progress)
    if sum(map(_summarise, graded)):
        raise typer.Exit(1)


def mark(
    options: Annotated[
        list[str] | None, typer.Argument(metavar="[-- JUPYTERLAB OPTIONS]", show_default=False)
    ] = None,
) -> None:
    """Open the formgrader, to mark written answers."""
    from course_utils.gradebook.standings import submitted_results

    course = Course.find()
    submitted_results(course, None)  # Also creates the gradebook, which the formgrader needs.
    open_jupyterlab(course.root, "/formgrader/gradebook", options or [])


def feedback(
    lab: AnyLab = None,
    student: OneStudent = "*",
    moodle: Annotated[bool, typer.Option("--moodle", help="Also zip them for Moodle.")] = False,
) -> None:
    """Write a page for each student."""
    from course_utils.gradebook.records import State
    from course_utils.gradebook.standings import submitted_results
    from course_utils.pages.feedback import write_feedback

    course = Course.find()
    ungraded = []
    for graded_lab, results in submitted_results(course, lab):
        results = [result for result in results if student in ("*", result.student.id)]
        if not results:
            raise CourseError(f"There is no student {student!r}.")
        pages = write_feedback(course, graded_lab, results)
        say(f"{graded_lab.name}: {len(pages)} pages in {shown(course.feedback)}")
        ungraded += [r.student.id for r in results if r.state is State.OUT_OF_DATE]
        if moodle:
            from course_utils.lms.moodle_feedback import zip_for_moodle

            archive, left_out = zip_for_moodle(course, graded_lab, pages)
            say(f"For Moodle: {shown(archive)}")
            if left_out:
                say(f"Left out, as they were not collected from Moodle: {', '.join(left_out)}")
    if ungraded:
        problem(f"No page until you run `course grade`: {', '.join(dict.fromkeys(ungraded))}")
        raise typer.Exit(1)


def report(lab: AnyLab = None) -> None:
    """Write a page on what to reteach."""
    from course_utils.gradebook.standings import submitted_results
    from course_utils.pages.report import write_report

    course = Course.find()
    for graded_lab, results in submitted_results(course, lab):
        say(f"{graded_lab.name}: {shown(write_report(course, graded_lab, results))}")


def extend(
    lab: LabName,
    student: Annotated[str, typer.Argument(help="The student's id.")],
    days: Annotated[float, typer.Option(min=0, max=3650, help="0 removes the extension.")],
) -> None:
    """Give a student more time."""
    from course_utils.gradebook import lateness

    course = Course.find()
    for name in course.lab_names(lab):
        lateness.extend(course, name, student, timedelta(days=days))
        say(f"{name}: {student} has {days:g} days past the due date.")


def _summarise(graded: "Graded") -> int:
    """Print a lab's counts and what to look at. Return how many cannot wait."""
    lab, results, fresh = graded
    states = ", ".join(f"{n} {state}" for state, n in Counter(r.state for r in results).items())
    say(f"{lab.name}: {len(fresh)} run, {len(results) - len(fresh)} unchanged. Now {states}.")
    urgent = [(r.student.id, f"Not graded. {r.problem}") for r in results if r.problem]
    urgent += [
        (result.student.id, f"{item.title} has changed since it was marked. Mark it again.")
        for result in results
        for item in result.to_remark
    ]
    new = [result for result in results if result.student.id in fresh]
    notes = [(r.student.id, note) for r in new for note in [*r.notes, *r.stoppages]]
    if notes:
        table("Graded, with notes", ["Student", "Note"], notes)
    if urgent:
        table("Needs attention", ["Student", "Why"], urgent)
    return len(urgent)


@contextlib.contextmanager
def _progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    console = Console(stderr=True)
    columns = [*Progress.get_default_columns(), MofNCompleteColumn()]
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        tasks: dict[str, TaskID] = {}

        def show(lab: str, done: int, total: int) -> None:
            if lab not in tasks:
                tasks[lab] = bar.add_task(lab, total=total)
            bar.update(tasks[lab], completed=done)
            if bar.disable and done and done % 25 == 0:
                console.print(f"{lab}: {done} of {total}", markup=False, highlight=False)

        yield show
