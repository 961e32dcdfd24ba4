"""Commands that build and grade."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from course_utils.cli.arguments import AnyLab, OneStudent
from course_utils.cli.printing import progress_bar, say, shown, table
from course_utils.course.folder import Course

if TYPE_CHECKING:
    from course_utils.gradebook.records import Result, Standing


def demo(
    directory: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("demo"),
    labs: Annotated[
        list[str] | None, typer.Argument(metavar="[LAB...]", show_default=False)
    ] = None,
) -> None:
    """Grade a fictional class in a folder of its own."""
    from course_utils.demo.run import run_demo

    with progress_bar() as progress:
        result = run_demo(directory, progress, labs or ())
    _show_automatic_points(result.standings)
    say(f"\nThe class report:   {shown(result.report)}")
    say(f"One feedback page:  {shown(result.feedback)}")
    if result.marking:
        say(f"The marking page:   {shown(result.marking)}")
        say(f"Some written answers are marked. For the rest, run `course mark` in {directory}.")


def _show_automatic_points(standings: list["Standing"]) -> None:
    headings, columns = ["Student"], []
    for lab, results in standings:
        out_of = sum(item.points for item in lab.items if item.name)
        headings.append(f"Lab {lab.name[:2]}\nof {out_of:g}")
        columns.append({result.student.name: _automatic_points(result) for result in results})
    names = sorted({name for column in columns for name in column})
    rows = [[name, *(column.get(name, "not submitted") for column in columns)] for name in names]
    table("A fictional class: automatic points", headings, rows)


def _automatic_points(result: "Result") -> str:
    points = sum(score.mark.score or 0 for score in result.scores)
    return f"{points:g}" if result.scores else result.state


def build(
    lab: AnyLab = None,
    discard_marks: Annotated[
        bool, typer.Option("--discard-marks", help="Delete manual marks of removed questions.")
    ] = False,
    unverified: Annotated[
        bool, typer.Option("--unverified", help="Let your solution fail ordinary tests.")
    ] = False,
) -> None:
    """Verify the labs in source/ and generate release/."""
    course = Course.find()
    names = course.lab_names(lab)
    from course_utils.building.build import build
    from course_utils.gradebook.database import peek_gradebook
    from course_utils.gradebook.editions import uneven_rubrics

    for built in build(course, names, discard_marks, unverified):
        done = "released unverified" if built.failures else "verified and released"
        say(f"{built.lab.name}: {done}, {built.lab.points:g} points")
        for failure in built.failures.values():
            say(f"  Note that {failure}.")
        if built.free_points:
            say(f"  Note that a blank notebook passes {', '.join(built.free_points)}.")
        with peek_gradebook(course) as gradebook:
            for uneven in uneven_rubrics(gradebook, built.lab):
                say(f"  Note that {uneven}.")


def grade(
    lab: AnyLab = None,
    force: Annotated[bool, typer.Option("--force", help="Regrade unchanged work too.")] = False,
    student: OneStudent = "*",
    jobs: Annotated[int | None, typer.Option(min=1, help="Submissions at a time.")] = None,
) -> None:
    """Grade what is new or changed in submitted/."""
    from course_utils.building.build import current_labs
    from course_utils.cli.summary import summarise
    from course_utils.grading import batch

    course = Course.find()
    names = course.lab_names(lab)
    with course.lock(), progress_bar() as progress:
        with_work = [name for name in names if batch.submitters(course, name, student)]
        labs = current_labs(course, with_work, announce=say)
        if not labs:
            raise course.nothing_submitted(names, student)
        graded = batch.grade(course, labs, student, force, jobs, progress=progress)
    if sum(map(summarise, graded)):
        raise typer.Exit(1)
