"""Canvas's gradebook export."""

import re
from functools import cached_property
from typing import ClassVar

from course_utils.course.errors import CourseError
from course_utils.lms.names import squashed
from course_utils.lms.rosters.roster import Person, Roster, Scores
from course_utils.lms.senders import Lms, Sender

POINTS_POSSIBLE = "Points Possible"
SIS_HEADINGS = ["SIS User ID", "SIS Login ID", "Integration ID", "Root Account"]


class CanvasGradebook(Roster):
    lms = Lms.CANVAS
    headings: ClassVar = ["Student", "LastName", "FirstName", "ID", *SIS_HEADINGS, "Section"]
    assignment = re.compile(r"(?P<title>.*)\(\d+\)\s*", re.DOTALL)

    def maximum(self, person: Person, column: int) -> float:
        return self._points(self._points_line, self.table.rows[self._points_line][column].strip())

    def upload(self, columns: list[int], scores: Scores) -> list[list[str]]:
        identity = self._identity_headings
        header, *rows = self._rows(identity, columns, scores)
        points = [f"    {POINTS_POSSIBLE}"] + [""] * (len(identity) - 1)
        points += [self.table.rows[self._points_line][column].strip() for column in columns]
        return [header, points, *rows]

    def _identity_cell(self, person: Person, heading: str) -> str:
        return person.sender.key if heading == "ID" else super()._identity_cell(person, heading)

    @cached_property
    def _identity_headings(self) -> list[str]:
        """In the order and spelling that Canvas's importer needs."""
        names = ["Student"] if self.table.has("Student") else ["LastName", "FirstName"]
        logins = filter(self.table.has, SIS_HEADINGS) if self.table.has("SIS Login ID") else []
        return [*names, "ID", *logins, "Section"]

    @cached_property
    def _points_line(self) -> int:
        for line in self.table.rows:
            if self._is_points_row(line):
                return line
        raise CourseError(
            f"{self.name} has no {POINTS_POSSIBLE} row to scale to. Download it again."
        )

    def _is_points_row(self, line: int) -> bool:
        first_cell = self.table.get(line, self._identity_headings[0])
        return squashed(first_cell) == squashed(POINTS_POSSIBLE) and not self.table.get(line, "ID")

    def _person(self, line: int) -> Person | None:
        get = self.table.get
        last, _, first = get(line, "Student").rpartition(",")
        name = f"{first or get(line, 'FirstName')} {last or get(line, 'LastName')}".strip()
        key = get(line, "ID").removesuffix(".0")  # As pandas saves a column with blanks.
        if self._is_points_row(line) or not (key or name):
            return None  # Such as the row that says Manual Posting.
        if key and not key.isdecimal():
            raise self.table.fault(line, f"{key!r} is not a Canvas ID. Download the file again")
        sender = Sender(Lms.CANVAS, key.lstrip("0"), name)  # Canvas reads it as a number.
        return Person(line, sender, [get(line, "SIS User ID"), get(line, "SIS Login ID")])
