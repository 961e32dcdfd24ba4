"""Canvas's gradebook export."""

from dataclasses import replace
from functools import cached_property
from typing import ClassVar

from course_utils.course.folder import CourseError
from course_utils.lms.names import squashed
from course_utils.lms.rosters.roster import HandIn, Person, Roster
from course_utils.lms.senders import Lms, Sender
from course_utils.lms.spreadsheets import cell

POINTS_POSSIBLE = "Points Possible"
SIS_HEADINGS = ["SIS User ID", "SIS Login ID", "Integration ID", "Root Account"]


class CanvasGradebook(Roster):
    lms = Lms.CANVAS
    headings: ClassVar = ["Student", "LastName", "FirstName", "ID", *SIS_HEADINGS, "Section"]

    def people_behind(self, sender: Sender) -> list[Person]:
        person = self.by_key.get(sender.key)
        return [person] if person else []

    def hand_in(self, sender: Sender) -> HandIn | None:
        person = self.by_key.get(sender.key)
        return HandIn(replace(sender, name=person.sender.name)) if person else None

    def maximum(self, person: Person, column: int) -> float:
        return self._points(self._points_line, self.table.rows[self._points_line][column].strip())

    def upload(self, columns: list[int], scores: dict[Person, list[float]]) -> list[list[str]]:
        """Only these columns and people, as Canvas takes a blank or an old grade for a change."""
        identity = self._identity_headings
        header = identity + [self.table.header[column].strip() for column in columns]
        points = [f"    {POINTS_POSSIBLE}"] + [""] * (len(identity) - 1)
        points += [self.table.rows[self._points_line][column].strip() for column in columns]
        rows = [header, points]
        for person in filter(scores.__contains__, self.people):
            who = [self.table.get(person.line, heading) for heading in identity]
            who[identity.index("ID")] = person.sender.key
            rows.append([cell(value) for value in [*who, *scores[person]]])
        return rows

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
