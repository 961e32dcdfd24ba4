"""A Moodle group's work is graded and marked once, and its result is each member's."""

from collections import Counter, defaultdict
from dataclasses import replace

from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.gradebook.records import Result, State, Student
from course_utils.lms.names import first_and_last, words
from course_utils.lms.receipts import Receipt, receipts_by_student
from course_utils.lms.senders import Lms, Sender


def by_member(course: Course, lab: Lab, results: list[Result]) -> list[tuple[Result, str]]:
    """Each person's result, and the name of the group that earned it, if one did."""
    groups = _groups(course, lab)
    known = _known_members(groups, results)
    shared = []
    for result in results:
        if receipt := groups.get(result.student.id):
            for member in receipt.members:
                first, last = first_and_last(member.name)
                stranger = Student(result.student.id, first, last, member.email or None)
                student = known.get(member, stranger)
                shared.append((replace(result, student=student), receipt.sender.name))
    covered = groups.keys() | {student.id for student in known.values()}
    return [(result, "") for result in results if result.student.id not in covered] + shared


def by_submission(course: Course, lab: Lab, results: list[Result]) -> list[Result]:
    """A group's work once, under its members' names. No member is left as "not submitted"."""
    groups = _groups(course, lab)
    members = set(_known_members(groups, results).values())
    shown = []
    for result in results:
        if receipt := groups.get(result.student.id):
            names = ", ".join(member.name for member in receipt.members)
            team = Student(result.student.id, last_name=f"{receipt.sender.name} ({names})")
            shown.append(replace(result, student=team))
        elif result.student not in members:
            shown.append(result)
    return shown


def _groups(course: Course, lab: Lab) -> dict[str, Receipt]:
    receipts = receipts_by_student(course, lab.name, Lms.MOODLE)
    return {student: receipt for student, receipt in receipts.items() if receipt.members}


def _known_members(groups: dict[str, Receipt], results: list[Result]) -> dict[Sender, Student]:
    """Who each is, of those with no work of their own: by email, or by an unshared name."""
    by_email, by_name = defaultdict(list), defaultdict(list)
    for student in (result.student for result in results if result.state is State.MISSING):
        by_email[(student.email or "").casefold()].append(student)
        by_name[words(student.name)].append(student)
    members = [member for receipt in groups.values() for member in receipt.members]
    bearers = Counter(words(member.name) for member in members)
    known = {}
    for member in members:
        fits = by_email[member.email.casefold()] if member.email else []
        if not fits and bearers[words(member.name)] == 1:
            fits = [s for s in by_name[words(member.name)] if not (member.email and s.email)]
        if len(fits) == 1:
            known[member] = fits[0]
    return known
