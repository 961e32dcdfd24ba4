"""Commands about one student's late work."""

from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from course_utils.cli.printing import LabName, problem, say
from course_utils.course.folder import Course, CourseError

if TYPE_CHECKING:
    from course_utils.gradebook.connection import Gradebook

StudentId = Annotated[str, typer.Argument(help="The student's id.")]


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
            say(f"{name}: {student} has {days:g} days past the due date.")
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

    results = [r for r in read_standing(course, gradebook, name).results if r.student.id == student]
    store_policy_penalties(gradebook, name, results)
    for result in results:
        if result.penalty_is_by_hand:
            say(f"{name}: {student} has a penalty of {result.penalty:g}, set by hand.")
        for question in result.to_decide:
            problem(question)
