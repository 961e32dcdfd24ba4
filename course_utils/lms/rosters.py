"""Canvas's gradebook file and Moodle's grading worksheet."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from dateutil import parser

from course_utils.course.folder import CourseError
from course_utils.lms.layouts import Claims, Lms, Sender
from course_utils.lms.names import squashed
from course_utils.lms.spreadsheets import read_table

# As the importers want them spelled.
CANVAS_HEADINGS = [
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account", "Section"),
]
MOODLE_HEADINGS = [
    *("Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"),
    *("Grade can be changed", "Last modified (submission)", "Last modified (grade)"),
]
POINTS_POSSIBLE = "Points Possible"
PARTICIPANT = re.compile(r"\s*[^\W\d]\D*(\d+)\s*")


@dataclass(frozen=True, eq=False)
class Row:
    """One person. `logins` are the other ids that the LMS shows for them."""

    line: int
    cells: list[str]
    sender: Sender
    logins: list[str]

    def __str__(self) -> str:
        return f"{self.sender.name or self.sender.key} (line {self.line})"


class Roster:
    """The file as a table whose cells can be filled in, and the people in it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.header, self.rows = read_table(path, CANVAS_HEADINGS + MOODLE_HEADINGS)
        self.columns = {squashed(heading): n for n, heading in enumerate(self.header)}
        self.points_possible: int | None = None
        if {"id", "section"} <= self.columns.keys():
            self.lms, headings, read = Lms.CANVAS, CANVAS_HEADINGS, self._canvas_row
            if squashed(self.header[0]) not in ("student", "lastname"):
                raise CourseError(f"Canvas needs Student as the first column of {path.name}.")
        elif "identifier" in self.columns or self._is_translated_worksheet():
            self.lms, headings, read = Lms.MOODLE, MOODLE_HEADINGS, self._moodle_row
        else:
            raise CourseError(
                f"{path.name} has neither Canvas's ID and Section columns nor Moodle's Identifier. "
                "Use Canvas's gradebook export or Moodle's grading worksheet."
            )
        for heading in headings:
            if [squashed(h) for h in self.header].count(squashed(heading)) > 1:
                raise CourseError(f"{path.name} has two {heading} columns. Download it again.")
            # Moodle's own capitals vary between versions, so only a retyped heading is put right.
            index = self.columns.get(squashed(heading))
            if index is not None and self.header[index] != heading.capitalize():
                self.header[index] = heading

        self.people = [row for line in self.rows if (row := read(line))]
        seen: dict[str, Row] = {}
        for row in self.people:
            if row.sender.key and seen.setdefault(row.sender.key, row) is not row:
                raise self.fault(row.line, f"{seen[row.sender.key]} is repeated. Delete one row")

    def get(self, line: int, heading: str) -> str:
        index = self.columns.get(squashed(heading))
        return "" if index is None else self.rows[line][index].strip()

    def fault(self, line: int, message: str) -> CourseError:
        return CourseError(f"{self.path.name}, line {line}: {message}.")

    def complete(self, claims: Claims) -> Claims:
        """Add what a zip lacks: proper names and, from Moodle, emails, times and late marks."""
        rows = {row.sender.key: row for row in self.people}
        completed = dict(claims)
        for entry, claim in claims.items():
            if claim.sender.lms is self.lms and (row := rows.get(claim.sender.key)):
                name = row.sender.name or claim.sender.name
                claim = replace(
                    claim, sender=replace(claim.sender, name=name, email=row.sender.email)
                )
                if self.lms is Lms.MOODLE and claim.file:
                    late = bool(re.search(r"\blate\b", self.get(row.line, "Status").lower()))
                    claim = replace(claim, time=self._submitted(row.line), late=late)
                completed[entry] = claim
        if not any(c.sender.lms is self.lms and c.sender.key in rows for c in claims.values()):
            raise CourseError(
                f"Nobody in the download is in {self.path.name}. Use the file for this assignment."
            )
        return completed

    def _submitted(self, line: int) -> datetime | None:
        text = self.get(line, "Last modified (submission)")
        if text in ("", "-"):
            return None
        try:
            # Moodle spells the month out. A spreadsheet's 01/02/2026 could be either of two days.
            if re.search(r"[A-Za-z]{3}.*\d{4}.*\d:\d\d|^\d{4}-\d\d-\d\d.\d\d:\d\d", text):
                return parser.parse(text, ignoretz=True)
        except (ValueError, OverflowError):
            pass
        raise self.fault(line, f"{text!r} is not a time as Moodle writes it. Download it again")

    def _is_translated_worksheet(self) -> bool:
        """Headings follow the user's language, but the first column is always 'Participant 123'."""
        firsts = [row[0] for row in self.rows.values()]
        return len(self.header) > 5 and bool(firsts) and all(map(PARTICIPANT.fullmatch, firsts))

    def _canvas_row(self, line: int) -> Row | None:
        cells = self.rows[line]
        if squashed(cells[0]) == squashed(POINTS_POSSIBLE):
            self.points_possible = line
            cells[0] = re.sub(POINTS_POSSIBLE, POINTS_POSSIBLE, cells[0], flags=re.IGNORECASE)
            return None
        last, _, first = self.get(line, "Student").rpartition(",")
        name = f"{first or self.get(line, 'FirstName')} {last or self.get(line, 'LastName')}"
        key = self.get(line, "ID")
        if key and not key.isdecimal():
            raise self.fault(line, f"{key!r} is not a Canvas ID. Download the file again")
        logins = [self.get(line, "SIS User ID"), self.get(line, "SIS Login ID")]
        if not (key or name.strip()):
            return None  # Such as the row that says Manual Posting.
        return Row(line, cells, Sender(Lms.CANVAS, key, name.strip()), logins)

    def _moodle_row(self, line: int) -> Row:
        cells = self.rows[line]
        identifier = cells[self.columns.get("identifier", 0)]
        if not (match := PARTICIPANT.fullmatch(identifier)):
            raise self.fault(line, f"{identifier!r} is not like 'Participant 123'. Delete the row")
        name, email = self.get(line, "Full name"), self.get(line, "Email address")
        if "identifier" not in self.columns:
            name, email = cells[1].strip(), next((c.strip() for c in cells[2:5] if "@" in c), "")
        sender = Sender(Lms.MOODLE, match[1], name, lasting=False, email=email)
        logins = [email, email.partition("@")[0], self.get(line, "Username")]
        return Row(line, cells, sender, [*logins, self.get(line, "ID number")])
