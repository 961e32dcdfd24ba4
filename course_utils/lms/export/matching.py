"""Finding each student's row in a roster. A row that two students could claim goes to neither."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable

from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.gradebook.records import Result, Standing, State, Student
from course_utils.lms.export.named_rows import claim_rows
from course_utils.lms.names import emails_differ, names_differ, words
from course_utils.lms.origins import Origins
from course_utils.lms.receipts import receipts_by_student
from course_utils.lms.rosters.roster import Person, Roster
from course_utils.lms.senders import Lms

Fits = dict[Student, list[Person]]


class Matches:
    """`people` are those who get each student's score: one person, or a group's members.

    `by_name` are the students who were found by nothing better than a name. `elsewhere` are those
    known only from another LMS, whom nothing but a login or an address can give a row.
    `given_twice` are those whose name has a row here, but got another in an earlier upload.
    """

    def __init__(
        self, course: Course, standing: Standing, roster: Roster, origins: Origins
    ) -> None:
        lab, results = standing
        self.roster, self.origins = roster, origins
        self.people: Fits = {}
        self.by_name: set[Student] = set()
        students = [result.student for result in results]
        self.elsewhere = {s for s in students if self.origins.is_elsewhere(s.id, roster.lms)}
        receipts = receipts_by_student(course, lab.name, roster.lms) if roster.shares_keys else {}
        senders = {s: receipts[s.id].sender for s in students if s.id in receipts}
        collected = {student: roster.people_behind(sender) for student, sender in senders.items()}
        if collected and not any(collected.values()) and roster.lms is Lms.MOODLE:
            raise CourseError(
                f"{roster.name} has none of the participants or groups collected for {lab.name}. "
                "Download the grading worksheet of that assignment."
            )
        self._settle(collected)

        # Whoever came through this LMS, and is not in its file, is not in the file.
        others = [result for result in results if result.student not in senders]
        # Those with work go first, so that being enrolled under another id costs nobody a grade.
        self._search([result.student for result in others if result.state is not State.MISSING])
        self._search([result.student for result in others if result.state is State.MISSING])

        for student in self._maybe_of_another_section(results):
            self._withdraw(student)
        scored = {result.student for result in results if result.total is not None}
        named = {student: self.people[student] for student in self.by_name & scored}
        self.given_twice = claim_rows(course, lab, named)
        for student in self.given_twice:
            self._withdraw(student)

    def _search(self, students: list[Student]) -> None:
        local = [student for student in students if student not in self.elsewhere]
        if self.roster.shares_keys:
            self._settle(self._by_account(local))
        self._settle(self._by_login(students, str))
        self._settle(self._by_login(students, str.casefold))
        if self.roster.lms in (Lms.CANVAS, Lms.BLACKBOARD):
            local = [student for student in local if not student.lms_user_id]
        self.by_name |= self._settle(self._by_name(local))
        self.by_name |= self._settle({s: self.roster.members(s.name) for s in local})

    def _settle(self, fits: Fits) -> set[Student]:
        """Give rows to the students who have none yet, and return who got them."""
        fits = {student: fit for student, fit in fits.items() if student not in self.people}
        claims = Counter(person for fit in (self.people | fits).values() for person in fit)
        settled = {
            student: fit
            for student, fit in fits.items()
            if fit and all(claims[person] == 1 for person in fit)
        }
        self.people |= settled
        return set(settled)

    def _by_account(self, students: list[Student]) -> Fits:
        """`lms_user_id` may be from another system, so the name must not contradict it."""
        index = self._index(lambda p: [p.sender.key, *p.logins] if p.sender.lasting else p.logins)
        return {
            student: _only(
                person
                for person in index[student.lms_user_id]
                if not (student.last_name and names_differ(student.name, person.sender.name))
            )
            for student in students
        }

    def _by_login(self, students: list[Student], fold: Callable[[str], str]) -> Fits:
        index = self._index(lambda person: map(fold, person.logins))
        return {
            student: _only_with_email(
                student, index[fold(student.id)] | index[fold(student.email or "")]
            )
            for student in students
        }

    def _by_name(self, students: list[Student]) -> Fits:
        index = self._index(self.roster.names)
        return {
            student: [
                person
                for person in _only_with_email(student, index[words(student.name)])
                if self.origins.may_be(student.id, person.sender)
            ]
            for student in students
        }

    def _maybe_of_another_section(self, results: list[Result]) -> list[Student]:
        """Emailed work names no section, so its name is not enough where there may be two."""
        outsiders = [
            result
            for result in results
            if result.student not in self.people and self.origins.is_known(result.student.id)
        ]
        emailed = [student for student in self.by_name if not self.origins.is_known(student.id)]
        if any(r.state is not State.MISSING or r.student in self.elsewhere for r in outsiders):
            return emailed
        # Someone who is only enrolled may have dropped out, so only a namesake raises a doubt.
        return [
            student
            for student in emailed
            if any(self._is_namesake(r.student, self.people[student][0]) for r in outsiders)
        ]

    def _is_namesake(self, student: Student, person: Person) -> bool:
        """Whether they have this row's name, and are known to be someone else."""
        has_other_email = emails_differ(student.email, person.sender.email)
        is_other = has_other_email or not self.origins.may_be(student.id, person.sender)
        return is_other and words(student.name) in self.roster.names(person)

    def _withdraw(self, student: Student) -> None:
        del self.people[student]
        self.by_name.remove(student)

    def _index(self, labels: Callable[[Person], Iterable[Hashable]]) -> dict[Hashable, set[Person]]:
        index = defaultdict(set)
        for person in self.roster.people:
            for label in filter(None, labels(person)):
                index[label].add(person)
        return index


def _only(people: Iterable[Person]) -> list[Person]:
    found = list(people)
    return found if len(found) == 1 else []


def _only_with_email(student: Student, people: set[Person]) -> list[Person]:
    """The one of `people`, unless an address shows that it is someone else."""
    return [p for p in _only(people) if not emails_differ(student.email, p.sender.email)]
