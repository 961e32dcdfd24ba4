"""Moodle's grading worksheet."""

import contextlib
import re
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import ClassVar

from dateutil import parser

from course_utils.lms.names import unaccented, words
from course_utils.lms.rosters.roster import HandIn, Person, Roster, Scores
from course_utils.lms.senders import Lms, Sender
from course_utils.lms.spreadsheets import Table, cell

PARTICIPANT = re.compile(r"\s*(?P<label>[^\W\d]\D*)(?P<number>\d+)\s*")
# Moodle spells the month out. A spreadsheet's 01/02/2026 could be either of two days.
PLAIN_TIME = re.compile(r"[A-Za-z]{3}.*\d{4}.*\d:\d\d|^\d{4}-\d\d-\d\d.\d\d:\d\d")
# What a group's name loses on becoming a folder's, and what its & leaves there.
NOT_IN_FOLDERS = re.compile(r"""amp;|[&<>"`|':\\/]""")


def is_worksheet(table: Table) -> bool:
    """Headings follow the user's language, but the first column is always 'Participant 123'."""
    if table.has("Identifier"):
        return True
    firsts = [row[0] for row in table.rows.values()]
    return len(table.header) > 5 and bool(firsts) and all(map(PARTICIPANT.fullmatch, firsts))


class MoodleWorksheet(Roster):
    lms = Lms.MOODLE
    headings: ClassVar = [
        *("Identifier", "Full name", "Email address", "Status", "Group", "Grade", "Maximum Grade"),
        *("Grade can be changed", "Last modified (submission)", "Last modified (grade)"),
    ]
    assignment = re.compile("(?P<title>Grade)")

    def people_behind(self, sender: Sender) -> list[Person]:
        """A folder's number is a group's or a participant's, and only its name tells which."""
        if members := self.members(sender.name):
            return members
        person = self.by_key.get(sender.key)
        return [person] if person and self._is_named_by(person, sender) else []

    def members(self, group: str) -> list[Person]:
        return self._groups.get(_as_folder(group), [])

    def hand_in(self, sender: Sender) -> HandIn | None:
        if not (people := self.people_behind(sender)):
            return None
        time = self._submitted(people[0].line)
        late = all("late" in words(self.table.get(person.line, "Status")) for person in people)
        if self.members(sender.name):
            return HandIn(sender, tuple(person.sender for person in people), time, late)
        listed = people[0].sender
        sender = replace(sender, name=listed.name or sender.name, email=listed.email)
        return HandIn(sender, time=time, late=late)

    def maximum(self, person: Person, column: int) -> float:
        # In any language, the maximum follows the grade.
        index = self.table.column("Maximum Grade") or column + 1
        cells = [*self.table.rows[person.line], ""]
        return self._points(person.line, cells[index].strip())

    def upload(self, columns: list[int], scores: Scores) -> list[list[str]]:
        """The worksheet with these grades alone. Moodle leaves a grade that is blank as it is."""
        [column] = columns
        header = list(self.table.header)
        for heading in self.headings:
            # Moodle's own capitals vary between versions, so only a retyped heading is put right.
            index = self.table.column(heading)
            if index is not None and header[index] != heading.capitalize():
                header[index] = heading
        # Moodle stores the comments, which come last, so they must not gain an apostrophe.
        comments = self.table.column("Feedback comments") or -1
        rows = [header]
        for person in self.people:
            given = self.table.rows[person.line]
            row = [cell(text) for text in given]
            row[comments] = given[comments]
            row[column] = cell(scores[person][0]) if person in scores else ""
            rows.append(row)
        return rows

    @cached_property
    def _is_english(self) -> bool:
        return self.table.has("Identifier")

    @cached_property
    def _groups(self) -> dict[str, list[Person]]:
        """The members, by the name of their group's folder."""
        groups: dict[str, dict[str, list[Person]]] = defaultdict(lambda: defaultdict(list))
        for person in self.people:
            # In another language, any cell after the name may be the group's.
            cells = self.table.rows[person.line][2:]
            for name in [self.table.get(person.line, "Group")] if self._is_english else set(cells):
                groups[_as_folder(name)][name].append(person)
        # Of two groups whose folders would have one name, neither can be told.
        return {
            folder: members
            for folder, alike in groups.items()
            for members in alike.values()
            if folder and len(alike) == 1
        }

    def _is_named_by(self, person: Person, sender: Sender) -> bool:
        if sender.email and sender.email.casefold() == person.sender.email.casefold():
            return True
        if words(sender.name) == words(self._identifier(person.line)["label"]):
            return True  # Anonymous marking names every folder Participant.
        listed = set(words(unaccented(person.sender.name)))
        if not listed:
            return not self.table.has("Group")
        # Some sites put a username or a group before the name.
        return listed.issubset(words(unaccented(sender.name)))

    def _submitted(self, line: int) -> datetime | None:
        text = self.table.get(line, "Last modified (submission)")
        if text in ("", "-"):
            return None
        if PLAIN_TIME.search(text):
            with contextlib.suppress(ValueError, OverflowError):
                return parser.parse(text, ignoretz=True)
        raise self.table.fault(
            line, f"{text!r} is not a time as Moodle writes it. Download it again"
        )

    def _identifier(self, line: int) -> re.Match[str]:
        text = self.table.rows[line][self.table.column("Identifier") or 0]
        if match := PARTICIPANT.fullmatch(text):
            return match
        raise self.table.fault(line, f"{text!r} is not like 'Participant 123'. Delete the row")

    def _person(self, line: int) -> Person:
        get = self.table.get
        if self._is_english:
            name, email = get(line, "Full name"), get(line, "Email address")
        else:
            cells = [text.strip() for text in self.table.rows[line]]
            name, email = cells[1], next((text for text in cells[2:5] if "@" in text), "")
        key = self._identifier(line)["number"]
        sender = Sender(Lms.MOODLE, key, name, lasting=False, email=email)
        logins = [email, email.partition("@")[0], get(line, "Username"), get(line, "ID number")]
        return Person(line, sender, logins)


def _as_folder(group: str) -> str:
    return " ".join(NOT_IN_FOLDERS.sub("", group).replace("_", " ").split())
