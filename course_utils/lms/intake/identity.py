"""Deciding which student each sender is, so that one person stays one and two stay two."""

from collections import Counter, defaultdict

from course_utils.lms.intake.register import Register, name_of, new_id, usual_id
from course_utils.lms.names import emails_differ, how_to_move, two_emails, words
from course_utils.lms.rosters.roster import Roster
from course_utils.lms.senders import Lms, Sender


class Identities:
    """A different student for each sender.

    `by_name` lists the students recognised by name alone, `added` those who join an existing
    class, and `doubts` what a person must settle.
    """

    def __init__(
        self, register: Register, lms: Lms, senders: list[Sender], roster: Roster | None
    ) -> None:
        self.register = register
        self.lms = lms
        self.students: dict[Sender, str] = {}
        self.by_name: list[str] = []
        self.added: list[str] = []
        self.doubts: list[str] = []
        # Some file systems take two ids that differ only in case for one folder.
        self._folders: dict[str, set[str]] = defaultdict(set)
        for student in register.ids:
            self._folders[student.casefold()].add(student)
        # Whoever has another id in this LMS is someone else. A folder's name is not such an id.
        self._taken: set[str] = set()
        if lms is not Lms.FOLDER:
            self._taken = {student for (its, _), student in register.keys.items() if its is lms}
        # Where a roster shares no id with the download, a sender is one of its rows of that name.
        self._rows: dict[tuple[str, ...], list[Sender]] = defaultdict(list)
        if roster and not roster.shares_keys:
            for person in roster.people:
                for name in roster.names(person):
                    self._rows[name].append(person.sender)

        self._find_by_key(senders)
        for sender in self._not_found(senders):
            certain = self._certain(sender) - self._taken
            if len(certain) == 1:
                self._settle(sender, certain.pop())
        classmates = [p.sender for p in roster.people] if roster and roster.shares_keys else []
        self._find_by_name(self._not_found(senders), classmates)

    def _not_found(self, senders: list[Sender]) -> list[Sender]:
        return [sender for sender in senders if sender not in self.students]

    def _settle(self, sender: Sender, student: str) -> None:
        self.students[sender] = student
        self._taken.add(student)
        self._folders[student.casefold()].add(student)

    def _find_by_key(self, senders: list[Sender]) -> None:
        keys = self.register.keys
        found = {s: keys[self.lms, s.key] for s in senders if (self.lms, s.key) in keys}
        claimants = Counter(found.values())
        for sender, student in found.items():
            if claimants[student] == 1:
                self._settle(sender, student)
                self._check_email(sender, student)

    def _certain(self, sender: Sender) -> set[str]:
        register = self.register
        is_an_id = {sender.key} & register.ids
        if self.lms is Lms.FOLDER:
            return is_an_id or register.addressed(sender.key)
        if holder := register.account_holder(sender):
            return holder
        if self.lms is Lms.BLACKBOARD and is_an_id:
            return is_an_id
        return register.addressed(sender.email)

    def _find_by_name(self, senders: list[Sender], classmates: list[Sender]) -> None:
        """Those whose name is shared, or unknown, become new students."""
        found_keys = {sender.key for sender in self.students}
        unknown = {s.key: s for s in [*classmates, *senders] if s.key not in found_keys}
        bearers = Counter(words(name_of(sender)) for sender in unknown.values())
        for sender in senders:
            likely = self._namesakes(sender) - self._taken
            earlier = self.register.earlier_keys.get((self.lms, sender.key, sender.name), "")
            name = words(name_of(sender))
            is_shared = bool(name) and max(bearers[name], len(self._rows[name])) > 1
            if earlier in likely or (len(likely) == 1 and not is_shared):
                student = earlier if earlier in likely else likely.pop()
                self.by_name.append(student)
            else:
                student = new_id(sender, self._folders)
                self.added += [student] if self.register.ids else []
                if likely:
                    self._doubt(student, f"may be {' or '.join(sorted(likely))}, by name", likely)
            self._settle(sender, student)

    def _namesakes(self, sender: Sender) -> set[str]:
        register = self.register
        students = register.named(name_of(sender))
        for student in self._folders.get(usual_id(sender).casefold(), ()):
            if self.lms is Lms.FOLDER or student not in register.names:
                students.add(student)
        rows = self._rows[words(sender.name)] or [sender]
        return {s for s in students if any(register.may_be(s, row) for row in rows)}

    def _check_email(self, sender: Sender, student: str) -> None:
        """A roster can show that an earlier decision, made on a name, was wrong."""
        if sender.lasting:
            return
        lab, before = self.register.lab, self.register.emails.get(student)
        if emails_differ(before, sender.email):
            self.doubts.append(two_emails(student, lab, sender.email, str(before)))
        elif others := self.register.addressed(sender.email) - {student}:
            self._doubt(student, f"has the email address of {' and '.join(sorted(others))}", others)

    def _doubt(self, student: str, reason: str, others: set[str]) -> None:
        move = how_to_move(student, self.register.lab, sorted(others))
        self.doubts.append(
            f"{student} {reason}, and is kept as a separate student. No grade goes to the wrong "
            f"person either way. To join them, {move}."
        )
