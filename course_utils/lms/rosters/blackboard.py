"""Blackboard's gradebook download, whose rows it matches by Username."""

import re
from typing import ClassVar

from course_utils.lms.rosters.roster import Person, Roster, Scores
from course_utils.lms.senders import Lms, Sender


class BlackboardGradebook(Roster):
    lms = Lms.BLACKBOARD
    headings: ClassVar = ["Last Name", "First Name", "Username", "Student ID"]
    # Without its id, a heading would make a new column.
    assignment = re.compile(r"(?P<title>.*?)(\[[^[]*\])?\s*\|\d+\s*", re.DOTALL)

    def upload(self, columns: list[int], scores: Scores) -> list[list[str]]:
        return self._rows(["Last Name", "First Name", "Username"], columns, scores)

    def _person(self, line: int) -> Person:
        username = self.table.get(line, "Username")
        if not username:
            raise self.table.fault(line, "there is no Username. Delete the row")
        sender = Sender(Lms.BLACKBOARD, username, self._full_name(line))
        return Person(line, sender, [username, self.table.get(line, "Student ID")])
