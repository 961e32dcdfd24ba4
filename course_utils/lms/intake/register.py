"""Everyone that a course knows, from the gradebook, from submitted/ and from receipts."""

import itertools
from collections import defaultdict
from collections.abc import Container

from course_utils.course.folder import Course
from course_utils.gradebook.connection import Gradebook
from course_utils.gradebook.records import Student
from course_utils.lms.names import (
    emails_differ,
    first_and_last,
    names_differ,
    slug,
    spellings,
    words,
)
from course_utils.lms.origins import Origins
from course_utils.lms.receipts import all_receipts
from course_utils.lms.senders import Lms, Sender


class Register:
    """Students' ids, looked up by whatever a download of `lab` may say about them.

    `keys` are the LMS's ids that hold in this lab, and `earlier_keys` those that held in another.
    """

    def __init__(self, course: Course, gradebook: Gradebook, lab: str) -> None:
        students, receipts = gradebook.students(), all_receipts(course)
        self.origins = Origins(gradebook, receipts)
        self.lab = lab
        self.ids = {folder.name for folder in course.submitted.glob("[!.]*")}
        self.names: dict[str, str] = {}
        self.emails: dict[str, str] = {}
        self._accounts = {s.lms_user_id: s.id for s in students if s.lms_user_id}
        self.keys: dict[tuple[Lms, str], str] = {}
        self.earlier_keys: dict[tuple[Lms, str, str], str] = {}
        self._named: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._addressed: dict[str, set[str]] = defaultdict(set)

        for student, their_lab, receipt in receipts:
            sender = receipt.sender
            self._learn(student, name_of(sender), sender.email)
            if sender.lasting or their_lab == lab:
                self.keys[sender.lms, sender.key] = student
            else:
                self.earlier_keys[sender.lms, sender.key, sender.name] = student
        for known in students:
            self._learn(known.id, known.name if known.last_name else "", known.email or "")
        for student, email in self.emails.items():
            self._addressed[email].add(student)

    def named(self, name: str) -> set[str]:
        return set(self._named[words(name)])

    def addressed(self, email: str) -> set[str]:
        return set(self._addressed[email.casefold()])

    def may_be(self, student: str, sender: Sender) -> bool:
        """Whether nothing that is known of them shows that they are someone else."""
        has_other_email = emails_differ(self.emails.get(student), sender.email)
        return not has_other_email and self.origins.may_be(student, sender)

    def account_holder(self, sender: Sender) -> set[str]:
        """`lms_user_id` may be from another system, so all else must fit too."""
        student = self._accounts.get(sender.key) if sender.lasting else None
        if not student or self.origins.is_elsewhere(student, sender.lms):
            return set()
        return set() if names_differ(sender.name, self.names.get(student, "")) else {student}

    def _learn(self, student: str, name: str, email: str) -> None:
        self.ids.add(student)
        for spelling in spellings(name):
            self._named[spelling].add(student)
            self.names[student] = name
        if email:
            self.emails[student] = email.casefold()


def name_of(sender: Sender) -> str:
    return sender.key if sender.lms is Lms.FOLDER else sender.name


def usual_id(sender: Sender) -> str:
    if sender.lms is Lms.MOODLE:
        return slug(sender.name)
    if sender.lms in (Lms.FOLDER, Lms.BLACKBOARD) or not sender.lasting:
        return slug(sender.key)
    return f"{slug(sender.handle or sender.name)}-{slug(sender.key)}"


def new_id(sender: Sender, taken: Container[str]) -> str:
    """`taken` are the ids in use, with their case folded."""
    usual = usual_id(sender)
    first = [usual, f"{usual}-{slug(sender.key)}"] if sender.lms is Lms.MOODLE else [usual]
    choices = itertools.chain(first, (f"{usual}-{number}" for number in itertools.count(2)))
    return next(choice for choice in choices if choice.casefold() not in taken)


def remember(gradebook: Gradebook, students: dict[Sender, str]) -> None:
    """Fill in what the gradebook lacks, and leave what it has."""
    recorded = {student.id: student for student in gradebook.students()}
    with gradebook.transaction():
        for sender, student in students.items():
            known = recorded.get(student, Student(student))
            first_name, last_name = known.first_name, known.last_name
            if not (first_name or last_name):
                first_name, last_name = first_and_last(sender.name)
            is_account = sender.lasting and sender.lms is not Lms.FOLDER
            gradebook.save_student(
                student,
                first_name=first_name,
                last_name=last_name,
                email=known.email or sender.email or None,
                lms_user_id=known.lms_user_id or (sender.key if is_account else None),
            )
            if sender.lms is not Lms.FOLDER:
                gradebook.save_origin(student, sender.lms, sender.roster_id)
