"""Commands about due dates and late work."""

from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from course_utils.cli.arguments import LabName
from course_utils.cli.printing import problem, say
from course_utils.course.errors import CourseError
from course_utils.course.folder import Course

if TYPE_CHECKING:
    from course_utils.gradebook.connection import Gradebook

StudentId = Annotated[str, typer.Argument(help="The student's id.")]


def due(
    lab: LabName,
    when: Annotated[
        list[str] | None,
        typer.Argument(metavar="[WHEN]", help="Such as 2027-03-01 17:00. Default: show it."),
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Leave it with no due date.")] = False,
) -> None:
    """Set a lab's due date."""
    from course_utils.course.due_dates import in_words, read_due_date
    from course_utils.gradebook import lateness
    from course_utils.gradebook.assignments import add_assignment
    from course_utils.gradebook.database import open_gradebook
    from course_utils.gradebook.results import read_standing
    from course_utils.gradebook.standings import local_due_dates

    if when and remove:
        raise CourseError("Give either a date or --remove.")
    course = Course.find()
    name = course.one_lab(lab)
    typed = read_due_date(" ".join(when)) if when else None
    if typed or remove:
        with open_gradebook(course) as gradebook, gradebook.transaction():
            add_assignment(course, gradebook, name)
            # A time that was typed with no zone gets this computer's.
            zoned = typed.astimezone(typed.tzinfo) if typed else None
            lateness.set_due_date(gradebook, name, zoned)
            if lateness.has_policy(course) or lateness.penalised_students(gradebook, name):
                results = read_standing(course, gradebook, name).results
                lateness.store_policy_penalties(gradebook, name, results)
    if time := local_due_dates(course).get(name):
        assumed = ", in this computer's time zone" if typed and not typed.tzinfo else ""
        say(f"{name} is due on {in_words(time)}{assumed}.")
    else:
        say(f"{name} has no due date.")


def extend(
    lab: LabName,
    student: StudentId,
    days: Annotated[float, typer.Option(min=0, max=3650, help="0 removes the extension.")],
) -> None:
    """Give a student more time."""
    from course_utils.gradebook import lateness
    from course_utils.gradebook.database import open_gradebook

    course = Course.find()
    names = course.lab_names(lab)
    with open_gradebook(course) as gradebook:
        for name in names:
            lateness.extend(course, gradebook, name, student, timedelta(days=days))
            unit = "day" if days == 1 else "days"
            say(f"{name}: {student} has an extension of {days:g} {unit}.")
            _show_the_effect(course, gradebook, name, student)


def penalty(
    lab: LabName,
    student: StudentId,
    points: Annotated[float | None, typer.Argument(min=0, max=1e6, help="0 waives it.")] = None,
    policy: Annotated[bool, typer.Option("--policy", help="Go back to the late policy.")] = False,
) -> None:
    """Set a student's late penalty by hand."""
    from course_utils.gradebook import lateness
    from course_utils.gradebook.database import open_gradebook

    if policy == (points is not None):
        raise CourseError("Give either the points to take away or --policy.")
    course = Course.find()
    name = course.one_lab(lab)
    with open_gradebook(course) as gradebook:
        lateness.set_penalty(gradebook, name, student, points)
        if policy:
            say(f"{name}: the late policy applies to {student}.")
        _show_the_effect(course, gradebook, name, student)


def _show_the_effect(course: Course, gradebook: "Gradebook", name: str, student: str) -> None:
    from course_utils.gradebook.lateness import store_policy_penalties
    from course_utils.gradebook.results import read_standing

    results = read_standing(course, gradebook, name, only=student).results
    store_policy_penalties(gradebook, name, results)
    for result in results:
        if result.penalty_is_by_hand:
            say(f"{name}: {student} has a penalty of {result.penalty:g}, set by hand.")
        for question in result.to_decide:
            problem(question)
