"""Blackboard's gradebook download, whose rows it matches by Username."""

import re
from typing import ClassVar

from course_utils.lms.rosters.roster import Person, Roster, Scores
from course_utils.lms.senders import Lms, Sender

# A column that shows a percentage or a letter would read a number of points as something else.
POINTS = re.compile(r"\[Total Pts: ([\d.,]+)( Score)?\]", re.IGNORECASE)


class BlackboardGradebook(Roster):
    lms = Lms.BLACKBOARD
    headings: ClassVar = ["Last Name", "First Name", "Username", "Student ID"]
    # Without its id, a heading would make a new column.
    assignment = re.compile(r"(?P<title>.*?)(\[[^[]*\])?\s*\|\d+\s*", re.DOTALL)

    def maximum(self, person: Person, column: int) -> float:
        return self._points_in_heading(POINTS, column)

    def upload(self, columns: list[int], scores: Scores) -> list[list[str]]:
        return self._rows(["Last Name", "First Name", "Username"], columns, scores)

    def _person(self, line: int) -> Person:
        username = self.table.get(line, "Username")
        if not username:
            raise self.table.fault(line, "there is no Username. Delete the row")
        sender = Sender(Lms.BLACKBOARD, username, self._full_name(line))
        return Person(line, sender, [username, self.table.get(line, "Student ID")])
