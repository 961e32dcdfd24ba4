"""Brightspace's grades export. Its ids are not those in Brightspace's downloads of work."""

import re
from typing import ClassVar

from course_utils.lms.names import spellings
from course_utils.lms.rosters.roster import Person, Roster, Scores
from course_utils.lms.senders import Lms, Sender

KEYS = ["OrgDefinedId", "Username"]
END_OF_LINE = "End-of-Line Indicator"


class BrightspaceGrades(Roster):
    lms = Lms.BRIGHTSPACE
    headings: ClassVar = [*KEYS, "Last Name", "First Name", "Email", END_OF_LINE]
    assignment = re.compile(r"(?P<title>.*) Points Grade\s*(<.*>)?\s*", re.DOTALL | re.IGNORECASE)
    shares_keys = False

    def names(self, person: Person) -> set[tuple[str, ...]]:
        """Each site chooses which name comes first in a download."""
        last_first = [self.table.get(person.line, f"{part} Name") for part in ("Last", "First")]
        return super().names(person) | spellings(" ".join(last_first))

    def upload(self, columns: list[int], scores: Scores) -> list[list[str]]:
        header, *rows = self._rows(list(filter(self.table.has, KEYS)), columns, scores)
        return [[*header, END_OF_LINE], *([*row, "#"] for row in rows)]

    def _person(self, line: int) -> Person:
        # The # keeps a spreadsheet from reading an id as a number.
        number, username = (self.table.get(line, key).removeprefix("#") for key in KEYS)
        if not (number or username):
            raise self.table.fault(line, "there is no OrgDefinedId or Username. Delete the row")
        name, email = self._full_name(line), self.table.get(line, "Email")
        sender = Sender(Lms.BRIGHTSPACE, username or number, name, lasting=False, email=email)
        return Person(line, sender, [username, number, email])
