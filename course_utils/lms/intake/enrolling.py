"""Adding a roster's students to the gradebook, whether or not they have handed anything in."""

from course_utils.course.folder import Course
from course_utils.gradebook.database import open_gradebook
from course_utils.lms.intake.register import Register, new_id, remember
from course_utils.lms.rosters.roster import Person, Roster

CANVAS_STUDENT_VIEW = "Test Student"


def enrol(course: Course, lab: str, roster: Roster) -> list[str]:
    """The new students' ids. Whoever may be a known student is not added a second time."""
    with open_gradebook(course) as gradebook:
        register = Register(course, gradebook, lab)
        known = {person: _known_as(person, register) for person in roster.people}
        on_the_roster = set().union(*known.values())
        folders = {student.casefold() for student in register.ids}
        new = {}
        for person in roster.people:
            sender = person.sender
            named = (register.named(" ".join(name)) for name in roster.names(person))
            may_be_known = any(
                register.may_be(student, sender) for student in set().union(*named) - on_the_roster
            )
            if not (known[person] or may_be_known or sender.name in ("", CANVAS_STUDENT_VIEW)):
                new[sender] = new_id(sender, folders)
                folders.add(new[sender].casefold())
        with gradebook.transaction():
            remember(gradebook, new)
            for person, students in known.items():
                if len(students) == 1:
                    gradebook.save_origin(students.pop(), roster.lms, person.sender.roster_id)
    return list(new.values())


def _known_as(person: Person, register: Register) -> set[str]:
    sender = person.sender
    students = register.addressed(sender.email) | register.account_holder(sender)
    if sender.lasting and (sender.lms, sender.key) in register.keys:
        students.add(register.keys[sender.lms, sender.key])
    return students | register.ids.intersection([*person.logins, *map(str.lower, person.logins)])
