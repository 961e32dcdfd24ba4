"""Building: a lab that is verified becomes the current edition, and is released."""

from collections.abc import Callable
from dataclasses import dataclass

from course_utils.building.cache import load_lab
from course_utils.building.ignored_settings import ignored_settings
from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.course.sentences import ended
from course_utils.gradebook.database import open_gradebook, peek_gradebook
from course_utils.gradebook.editions import current_edition, publish
from course_utils.grading.confining import open_sandbox


@dataclass(frozen=True)
class Built:
    """`failures` says, by item key, why the solution fails each test that is `--unverified`."""

    lab: Lab
    failures: dict[str, str]
    free_points: list[str]


def build(
    course: Course,
    names: list[str],
    discard_marks: bool = False,
    unverified: bool = False,
    afresh: bool = True,
) -> list[Built]:
    """Update the gradebook and release/, but only if every one of the labs is sound."""
    from course_utils.building.release import remove_orphans, write_release

    if setting := next(ignored_settings(course), None):
        raise CourseError(f"{setting}. Nothing was released.")
    with course.lock():
        built = _verified(course, names, unverified, afresh)
        with open_gradebook(course) as gradebook, gradebook.transaction():
            for each in built:
                publish(course, gradebook, each.lab, list(each.failures), discard_marks)
            # The editions count only once they are released, so a kill here means another build.
            for each in built:
                write_release(course, each.lab)
            remove_orphans(course)
    return built


def current_labs(
    course: Course, names: list[str], announce: Callable[[str], None] = lambda message: None
) -> list[Lab]:
    """The labs as they are to be graded. Any that has changed since its build is built again."""
    with course.lock():
        labs = {name: load_lab(course, name) for name in names}
        with peek_gradebook(course) as gradebook:
            editions = {name: current_edition(gradebook, name) for name in names}
        changed = [
            name
            for name, edition in editions.items()
            if edition is None or edition.stamp != labs[name].stamp
        ]
        if changed:
            announce(f"Building {', '.join(changed)} first.")
            labs |= {each.lab.name: each.lab for each in build(course, changed, afresh=False)}
    return list(labs.values())


def _verified(course: Course, names: list[str], unverified: bool, afresh: bool) -> list[Built]:
    built = []
    with open_sandbox(course, trusted=True) as sandbox:
        # Imported here, so that the sandbox starts meanwhile.
        from course_utils.building.verifying import Rehearsal, faults
        from course_utils.grading.assessing import Assessor

        for name in names:
            lab = load_lab(course, name, afresh)
            if fault := next(faults(course, lab), None):
                raise _refusal(lab, fault)
            rehearsal = Rehearsal(lab, Assessor(course, lab, sandbox))
            if fault := next(rehearsal.faults(), None):
                raise _refusal(lab, fault)
            with peek_gradebook(course) as gradebook:
                edition = current_edition(gradebook, name)
            for key, failure in rehearsal.failures.items():
                if not (unverified or (edition and key in edition.tolerated)):
                    raise _refusal(lab, f"{ended(failure)} {_advice(failure)}")
            built.append(Built(lab, rehearsal.failures, rehearsal.free_points))
    return built


def _advice(failure: str) -> str:
    if "FileNotFoundError" in failure or "PermissionError" in failure:
        return (
            "Students' code can read only its lab's folder, so put or link the file there, or "
            "name its folder in c.Grading.shared_folders"
        )
    return "`course build --unverified` releases it all the same"


def _refusal(lab: Lab, fault: str) -> CourseError:
    return CourseError(f"{lab.name}: {ended(fault)} Nothing was released.")
