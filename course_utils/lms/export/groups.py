"""A Moodle group's work is graded and marked once, and its result is each member's."""

from dataclasses import replace

from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.gradebook.records import Result, State, Student
from course_utils.lms.names import first_and_last, words
from course_utils.lms.receipts import receipts_by_student
from course_utils.lms.senders import Lms, Sender


def by_member(course: Course, lab: Lab, results: list[Result]) -> list[tuple[Result, str]]:
    """Each person's result, and the name of the group that earned it, if one did."""
    receipts = receipts_by_student(course, lab.name, Lms.MOODLE)
    groups = {student: receipt for student, receipt in receipts.items() if receipt.members}
    everyone = [member for receipt in groups.values() for member in receipt.members]
    without_work = [result.student for result in results if result.state is State.MISSING]

    shared = []
    for result in results:
        if receipt := groups.get(result.student.id):
            for member in receipt.members:
                first, last = first_and_last(member.name)
                stranger = Student(result.student.id, first, last, member.email or None)
                student = _known_as(member, everyone, without_work) or stranger
                shared.append((replace(result, student=student), receipt.sender.name))
    covered = groups.keys() | {result.student.id for result, _ in shared}
    return [(result, "") for result in results if result.student.id not in covered] + shared


def by_submission(course: Course, lab: Lab, results: list[Result]) -> list[Result]:
    """A group's work once, under its members' names. No member is left as "not submitted"."""
    alone = {result.student for result, group in by_member(course, lab, results) if not group}
    receipts = receipts_by_student(course, lab.name, Lms.MOODLE)
    shown = []
    for result in results:
        receipt = receipts.get(result.student.id)
        if receipt and receipt.members:
            names = ", ".join(member.name for member in receipt.members)
            team = Student(result.student.id, last_name=f"{receipt.sender.name} ({names})")
            shown.append(replace(result, student=team))
        elif result.student in alone:
            shown.append(result)
    return shown


def _known_as(member: Sender, everyone: list[Sender], students: list[Student]) -> Student | None:
    """By email, or failing that by a name that nobody else has."""
    email, name = member.email.casefold(), words(member.name)
    fits = [student for student in students if email and (student.email or "").casefold() == email]
    if not fits and sum(words(other.name) == name for other in everyone) == 1:
        fits = [s for s in students if words(s.name) == name and not (email and s.email)]
    return fits[0] if len(fits) == 1 else None
