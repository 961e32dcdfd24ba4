"""A class's results as they now stand, which feedback, reports and exports all start from."""

from course_utils.building.cache import load_lab
from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.gradebook.database import open_gradebook
from course_utils.gradebook.lateness import apply_late_policy
from course_utils.gradebook.records import Result
from course_utils.gradebook.results import read_results


def final_results(course: Course, name: str) -> tuple[Lab, list[Result]]:
    """A lab and every student's result in it, late penalties included."""
    with course.lock():
        lab = load_lab(course, name)
        with open_gradebook(course, [lab]) as gradebook:
            results = read_results(course, gradebook, lab)
            apply_late_policy(course, gradebook, lab, results)
    return lab, results


def submitted_results(course: Course, wanted: str | None) -> list[tuple[Lab, list[Result]]]:
    """`final_results` for each of the wanted labs that has any work, which one at least must."""
    names = course.lab_names(wanted)
    used = [n for n in names if course.submitters(n) or any(course.autograded.glob(f"*/{n}"))]
    if not used:
        raise course.nothing_submitted(names)
    return [final_results(course, name) for name in used]
