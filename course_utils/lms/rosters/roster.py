"""What collecting and exporting ask of any LMS's class list."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from datetime import datetime
from typing import ClassVar

from course_utils.course.errors import CourseError
from course_utils.lms.names import spellings, squashed
from course_utils.lms.senders import Lms, Sender
from course_utils.lms.spreadsheets import Table, cell

# An LMS writes at most two decimals, so 1,000 alone could be one or a thousand and is refused.
NUMBER = re.compile(r"(?P<whole>\d+|\d{1,3}([.,\s]\d{3})+(?=[.,]))([.,](?P<decimals>\d\d?))?")
# Blackboard's and Brightspace's. A column of percentages or letters would misread points.
POINTS_IN_HEADING = re.compile(
    r"(?:\[Total Pts: |<Numeric MaxPoints:)([\d.,]+)(?:( Score)?\]|[^\]]*>)", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Person:
    """One row. `logins` are the other ids that the LMS shows for them."""

    line: int
    sender: Sender
    logins: list[str]

    def __str__(self) -> str:
        return f"{self.sender.name or self.sender.key} (line {self.line})"


# Each person's score in each of an upload's columns.
Scores = dict[Person, list[float]]


@dataclass(frozen=True)
class HandIn:
    """What a roster says of one sender's work. `time` has no zone."""

    sender: Sender
    members: tuple[Sender, ...] = ()
    time: datetime | None = None
    late: bool = False


class Roster(ABC):
    """An `assignment` heading holds a title. `shares_keys` means that a download has these ids."""

    lms: ClassVar[Lms]
    headings: ClassVar[list[str]]
    assignment: ClassVar[re.Pattern[str]]
    shares_keys: ClassVar[bool] = True

    def __init__(self, table: Table) -> None:
        self.table = table
        self.name = table.path.name
        found = [squashed(heading) for heading in table.header]
        for heading in self.headings:
            if found.count(squashed(heading)) > 1:
                raise CourseError(f"{self.name} has two {heading} columns. Download it again.")

        self.people = [person for line in table.rows if (person := self._person(line))]
        self.by_key: dict[str, Person] = {}
        for person in self.people:
            if earlier := self.by_key.get(person.sender.key):
                raise table.fault(person.line, f"{earlier} is repeated. Delete one row")
            if person.sender.key:
                self.by_key[person.sender.key] = person

    def people_behind(self, sender: Sender) -> list[Person]:
        """Whose grade it is when this LMS's download names `sender`."""
        person = self.by_key.get(sender.key)
        return [person] if person else []

    def hand_in(self, sender: Sender) -> HandIn | None:
        """What this file adds to a download. None if `sender` is not in it."""
        person = self.by_key.get(sender.key)
        return HandIn(replace(sender, name=person.sender.name)) if person else None

    def names(self, person: Person) -> set[tuple[str, ...]]:
        """The `words` of each name that this person's work may come under."""
        return spellings(person.sender.name)

    @abstractmethod
    def upload(self, columns: list[int], scores: Scores) -> list[list[str]]:
        """The rows of a file that sets these grades and touches no other."""

    def maximum(self, person: Person, column: int) -> float:
        """What the LMS marks this column out of."""
        heading = self.table.header[column]
        if (match := POINTS_IN_HEADING.search(heading)) and (points := read_number(match[1])):
            return points
        raise CourseError(
            f"{self.name}: {heading!r} does not give a maximum in points. Have {self.lms} show "
            "that column as a score, and download the file again."
        )

    def members(self, group: str) -> list[Person]:
        """The people in the group of this name, if the file shows groups."""
        return []

    @abstractmethod
    def _person(self, line: int) -> Person | None:
        """None for a row that is not a person's."""

    def _full_name(self, line: int) -> str:
        return f"{self.table.get(line, 'First Name')} {self.table.get(line, 'Last Name')}".strip()

    def _rows(self, identity: list[str], columns: list[int], scores: Scores) -> list[list[str]]:
        """Only these columns and people, as an LMS may take a blank or an old grade as a change."""
        rows = [identity + [self.table.header[column].strip() for column in columns]]
        for person in filter(scores.__contains__, self.people):
            who = [self._identity_cell(person, heading) for heading in identity]
            rows.append([cell(value) for value in [*who, *scores[person]]])
        return rows

    def _identity_cell(self, person: Person, heading: str) -> str:
        return self.table.get(person.line, heading)

    def _points(self, line: int, text: str) -> float:
        if points := read_number(text):
            return points
        raise self.table.fault(
            line,
            f"the maximum grade, {text!r}, is not a positive number such as 100.00. "
            "Have the assignment graded in points, and download the file again",
        )


def read_number(text: str) -> float | None:
    """A grade with either decimal mark. None for anything else."""
    if not (match := NUMBER.fullmatch(text)):
        return None
    whole = re.sub(r"\D", "", match["whole"])
    return float(f"{whole}.{match['decimals'] or 0}")
