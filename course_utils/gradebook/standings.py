"""A class's results as they now stand, which feedback, reports and exports all start from."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.gradebook.database import peek_gradebook, read_gradebook
from course_utils.gradebook.editions import recorded_labs
from course_utils.gradebook.lateness import shown_due_date
from course_utils.gradebook.records import Result, Standing, State, Student
from course_utils.gradebook.results import read_standing


def final_results(course: Course, name: str) -> Standing:
    with course.lock(), read_gradebook(course) as gradebook:
        return read_standing(course, gradebook, name)


def submitted_results(course: Course, wanted: str | None, student: str = "*") -> list[Standing]:
    """The standing of each wanted lab that has any work, including labs that have been removed."""
    with course.lock(), read_gradebook(course) as gradebook:
        names = course.lab_names(wanted, also=recorded_labs(gradebook))
        only = None if student == "*" else student
        standings = [_settled(read_standing(course, gradebook, name, only)) for name in names]
    used = [s for s in standings if any(r.state is not State.MISSING for r in s.results)]
    if not used:
        raise course.nothing_submitted(names, student)
    return used


def exportable_standings(course: Course, names: Collection[str]) -> list[Standing]:
    """The standing of each named lab, or with no names, of all that are built or have work."""
    with course.lock(), read_gradebook(course) as gradebook:
        recorded = recorded_labs(gradebook)
        known = course.lab_names(also=recorded)
        if unknown := sorted(set(names).difference(known)):
            raise CourseError(f"There is no lab {unknown[0]!r}. The labs are: {', '.join(known)}.")
        chosen = names or [name for name in known if name in recorded or course.submitters(name)]
        return [_settled(read_standing(course, gradebook, name)) for name in sorted(chosen)]


def local_due_dates(course: Course) -> dict[str, datetime]:
    """By lab, each in the zone that it was set in."""
    if not course.gradebook.exists():
        return {}
    with peek_gradebook(course) as gradebook:
        dates = {lab: shown_due_date(gradebook, lab) for lab in course.lab_names()}
    return {lab: due for lab, due in dates.items() if due}


def _settled(standing: Standing) -> Standing:
    """Stop if a correction has yet to be graded, so that no caller writes blanks over grades."""
    lab, results = standing
    if any(result.is_superseded for result in results):
        raise CourseError(
            f"{lab.name} has been corrected since its work was graded. Run `course grade` first. "
            "Nothing was written."
        )
    return standing


def shared_ids(results: list[Result]) -> dict[str, list[Student]]:
    """Each id by which several students drew their own data, so that they could share findings."""
    users = defaultdict(list)
    for result in results:
        for seed in {score.mark.seed for score in result.scores} - {""}:
            users[seed].append(result.student)
    return {seed: students for seed, students in users.items() if len(students) > 1}
