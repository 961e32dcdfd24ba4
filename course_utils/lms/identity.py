"""Deciding which student each sender is, so that one person stays one and two stay two."""

import itertools
from collections import Counter, defaultdict

from course_utils.course.folder import Course
from course_utils.gradebook.database import Gradebook
from course_utils.gradebook.records import Student
from course_utils.lms.layouts import Lms, Sender
from course_utils.lms.names import first_and_last, slug, squashed
from course_utils.lms.receipts import all_receipts

COLUMNS = ("first_name", "last_name", "email", "lms_user_id")


class Register:
    """Everyone known from the gradebook, from submitted/ and from receipts.

    `by_name` lists the students recognised by name alone, and `doubts` what a person must settle.
    """

    def __init__(self, course: Course, gradebook: Gradebook, lab: str) -> None:
        self.lab = lab
        self.by_name: list[str] = []
        self.doubts: list[str] = []
        self.ids = {folder.name for folder in course.submitted.glob("[!.]*")}
        self.named: dict[str, set[str]] = defaultdict(set)
        self.emails: dict[str, str] = {}
        self.accounts: dict[str, str] = {}
        self.keys: dict[tuple[Lms, str], str] = {}
        self.earlier_keys: dict[tuple[Lms, str, str], str] = {}
        self.described: set[str] = set()

        for student, name, receipt in all_receipts(course):
            sender = receipt.sender
            self._learn(student, _name(sender), sender.email)
            if sender.lasting or name == lab:
                self.keys[sender.lms, sender.key] = student
            else:
                self.earlier_keys[sender.lms, sender.key, sender.name] = student
        for row in gradebook.db.execute(f"SELECT id, {', '.join(COLUMNS)} FROM student"):
            known = Student(*row)
            self._learn(known.id, known.name if known.last_name else "", known.email or "")
            if known.lms_user_id:
                self.accounts[known.lms_user_id] = known.id
        self.addressees: dict[str, set[str]] = defaultdict(set)
        for student, email in self.emails.items():
            self.addressees[email].add(student)

    def identify(self, senders: list[Sender], classmates: list[Sender]) -> dict[Sender, str]:
        """A different student for each sender. `classmates` are on the roster, if there is one."""
        lms = senders[0].lms
        # Whoever has another id in this LMS is someone else. A folder's name is not such an id.
        taken = {s for (kind, _), s in self.keys.items() if kind is lms is not Lms.FOLDER}
        found = {s: self.keys[lms, s.key] for s in senders if (lms, s.key) in self.keys}
        if lms is Lms.FOLDER:
            counts = Counter(found.values())
            found = {s: student for s, student in found.items() if counts[student] == 1}
        for sender, student in found.items():
            self._check_email(sender, student)
        taken |= set(found.values())

        for sender in senders:
            if sender not in found and len(certain := self._certain(sender) - taken) == 1:
                found[sender] = certain.pop()
                taken.add(found[sender])

        unknown = {s.key: s for s in [*classmates, *senders]}
        for sender in found:
            del unknown[sender.key]
        bearers = Counter(squashed(_name(sender)) for sender in unknown.values())
        folders = {student.casefold() for student in self.ids}
        for sender in (s for s in senders if s not in found):
            likely = self._namesakes(sender) - taken
            earlier = self.earlier_keys.get((lms, sender.key, sender.name))
            alone = bearers[squashed(_name(sender))] == 1 or not _name(sender)
            if earlier in likely or (len(likely) == 1 and alone):
                student = earlier if earlier in likely else likely.pop()
                self.by_name.append(student)
            else:
                student = _new_id(sender, folders)
                folders.add(student.casefold())
                if likely:
                    self._doubt(student, f"may be {' or '.join(sorted(likely))}, by name")
            found[sender] = student
            taken.add(student)
        return found

    def _learn(self, student: str, name: str, email: str) -> None:
        self.ids.add(student)
        if squashed(name):
            self.named[squashed(name)].add(student)
            self.described.add(student)
        if email:
            self.emails[student] = email.casefold()

    def _certain(self, sender: Sender) -> set[str]:
        if sender.lms is Lms.FOLDER:
            return {sender.key} & self.ids or self.addressees[sender.key.casefold()]
        if sender.lasting and sender.key in self.accounts:
            return {self.accounts[sender.key]}
        if sender.lms is Lms.BLACKBOARD and sender.key in self.ids:
            return {sender.key}
        return self.addressees[sender.email.casefold()]

    def _namesakes(self, sender: Sender) -> set[str]:
        students = set(self.named[squashed(_name(sender))])
        usual = _usual_id(sender)
        if usual in self.ids and (sender.lms is Lms.FOLDER or usual not in self.described):
            students.add(usual)
        return {student for student in students if not self._has_another_email(student, sender)}

    def _has_another_email(self, student: str, sender: Sender) -> bool:
        email = sender.email.casefold()
        return bool(email) and self.emails.get(student, email) != email

    def _check_email(self, sender: Sender, student: str) -> None:
        """A roster can show that an earlier decision, made on a name, was wrong."""
        if sender.lasting:
            return
        if self._has_another_email(student, sender):
            self.doubts.append(two_emails(student, self.lab, sender.email, self.emails[student]))
        elif others := self.addressees[sender.email.casefold()] - {student}:
            self._doubt(student, f"has the email address of {' and '.join(sorted(others))}")

    def _doubt(self, student: str, reason: str) -> None:
        self.doubts.append(
            f"{student} {reason}, and is kept as a separate student. The upload for {self.lab} "
            f"is right either way. To join them, move {student}/{self.lab} to the right folder."
        )


def two_emails(student: str, lab: str, now: str, before: str) -> str:
    return (
        f"{student} is {now} in {lab} but was {before}, so this id may cover two people. The "
        f"upload is right either way. To part them, move {student}/{lab} to a folder of its own."
    )


def remember(gradebook: Gradebook, student: str, sender: Sender) -> None:
    """Fill in what the gradebook lacks, and leave what it has."""
    gradebook.save_student(student)
    [row] = gradebook.db.execute(
        f"SELECT {', '.join(COLUMNS)} FROM student WHERE id = ?", [student]
    )
    names = (None, None) if row["first_name"] or row["last_name"] else first_and_last(sender.name)
    account = sender.key if sender.lasting and sender.lms is not Lms.FOLDER else None
    offered = zip(COLUMNS, [*names, sender.email, account], strict=True)
    gradebook.save_student(student, **{name: new for name, new in offered if new and not row[name]})


def _name(sender: Sender) -> str:
    return sender.key if sender.lms is Lms.FOLDER else sender.name


def _usual_id(sender: Sender) -> str:
    if sender.lms is Lms.MOODLE:
        return slug(sender.name)
    if sender.lms in (Lms.FOLDER, Lms.BLACKBOARD) or not sender.lasting:
        return slug(sender.key)
    return f"{slug(sender.handle or sender.name)}-{slug(sender.key)}"


def _new_id(sender: Sender, folders: set[str]) -> str:
    usual = _usual_id(sender)
    endings = itertools.chain(
        ["", f"-{slug(sender.key)}"] if sender.lms is Lms.MOODLE else [""],
        (f"-{number}" for number in itertools.count(2)),
    )
    return next(usual + end for end in endings if (usual + end).casefold() not in folders)
