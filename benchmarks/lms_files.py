"""A made-up class as each LMS gives it: a zip of its work, and a roster."""

import csv
import itertools
import string
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from course_utils.lms.senders import Lms

# Each student's files, by name.
Work = list[dict[str, bytes]]


class Person(NamedTuple):
    number: int
    first: str
    last: str

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}"

    @property
    def login(self) -> str:
        """The id that Canvas's download gives them, so that every roster finds them by it."""
        return f"{self.last}{self.first}-{self.number}".lower()

    @property
    def email(self) -> str:
        return f"{self.login}@example.edu"


FILE_NAMES = {
    Lms.CANVAS: "{p.last}{p.first}_{p.number}_9{p.number}_{file}",
    Lms.MOODLE: "{p.name}_{p.number}_assignsubmission_file/{file}",
    Lms.BLACKBOARD: "Lab_{p.login}_attempt_2029-12-31-09-00-00_{file}",
    Lms.BRIGHTSPACE: "{p.number}-77 - {p.name} - Dec 31, 2029 900 AM/{file}",
}
HEADINGS = {
    Lms.CANVAS: "Student,ID,SIS Login ID,Section,{lab} (1)\nPoints Possible,,,,100\n",
    Lms.MOODLE: "Identifier,Full name,Email address,Status,Grade,Maximum Grade\n",
    Lms.BLACKBOARD: "Last Name,First Name,Username,{lab} [Total Pts: 100 Score] |1\n",
    Lms.BRIGHTSPACE: (
        "Username,Last Name,First Name,Email,{lab} Points Grade <Numeric MaxPoints:100>,"
        "End-of-Line Indicator\n"
    ),
}
ROWS: dict[Lms, Callable[[Person], list[object]]] = {
    Lms.CANVAS: lambda p: [f"{p.last}, {p.first}", p.number, p.login, "A", ""],
    Lms.MOODLE: lambda p: [f"Participant {p.number}", p.name, p.email, "Submitted", "", 100],
    Lms.BLACKBOARD: lambda p: [p.last, p.first, p.login, ""],
    Lms.BRIGHTSPACE: lambda p: [p.login, p.last, p.first, p.email, "", "#"],
}


def people(size: int) -> list[Person]:
    """Each has a name of their own, such as Anb Anbson."""
    letters = itertools.product(string.ascii_lowercase, repeat=3)
    names = ["".join(each).title() for each in itertools.islice(letters, size)]
    return [Person(number, name, f"{name}son") for number, name in enumerate(names, start=1000)]


def write_download(path: Path, lms: Lms, work: Work) -> None:
    """Only Canvas's is compressed, as that takes far longer than to collect it."""
    compression = zipfile.ZIP_DEFLATED if lms is Lms.CANVAS else zipfile.ZIP_STORED
    with zipfile.ZipFile(path, "w", compression, compresslevel=1) as archive:
        for person, files in zip(people(len(work)), work, strict=True):
            for name, content in files.items():
                archive.writestr(FILE_NAMES[lms].format(p=person, file=name), content)


def write_roster(path: Path, lms: Lms, lab: str, size: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(HEADINGS[lms].format(lab=lab))
        csv.writer(file).writerows(map(ROWS[lms], people(size)))
