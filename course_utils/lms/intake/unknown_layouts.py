"""Telling a plain folder from the download of an LMS that we do not know.

Read as a plain folder, such a download would make a student of every file or attempt.
"""

import re
from collections import Counter
from collections.abc import Collection

from course_utils.course.errors import CourseError
from course_utils.lms.intake.claims import Claim, Claims
from course_utils.lms.intake.downloads import DownloadEntry
from course_utils.lms.names import words

MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATES = [
    r"(?<!\d)20\d\d[-_. ]\d\d?[-_. ]\d\d?(?!\d)",
    r"(?<!\d)\d\d?[-_. ]\d\d?[-_. ]20\d\d(?!\d)",
    rf"\b{MONTH}\W+\d\d?\W+20\d\d",
    rf"\d\W+{MONTH}\W+20\d\d",
    r"20\d{6}[-_T ]\d{4}",
    r"\d:\d\d",
]
STEP = "(submission|submitted|attempt|attachment|upload|revision|question|assignment)s?"
# What a program puts in a name, and a person who names a file for a student does not.
SIGNS = {
    "a date or a time": "|".join(DATES),
    "the number of a submission": rf"(?<![a-z]){STEP}[\W_]*\d|\d[\W_]+{STEP}(?![a-z])",
    "several fields": r" - .* - |--|__|[#+~].*[#+~]",
}
LMS_FOLDER = re.compile(r"submission attachment|(revision|version|attempt) \d", re.IGNORECASE)
ID_NUMBER = re.compile(r"(?!20\d\d$)\d{3,}")


def refuse_unknown_layout(
    entries: list[DownloadEntry], claims: Claims, students: Collection[str]
) -> None:
    """Refuse if half of the would-be students' names look made by a program."""
    names = {claim.sender.key for claim in claims.values()}
    starts = Counter(words(name)[:1] for name in names)
    loose_starts = {words(entry.parts[-1])[:1] for entry in entries if entry not in claims}

    halves = Counter(half for name in names for half in set(name.split(" - ")))

    def has_other_files(name: str) -> bool:
        """As ana_lab.ipynb has ana_helpers.py, and 102_lab.ipynb has 102_notes.ipynb."""
        start = words(name)[:1]
        if len(words(name)) < 2:
            return False
        if starts[start] == 1:
            return start in loose_starts
        return bool(ID_NUMBER.fullmatch(start[0])) and len(starts) > 1

    signs: dict[str, str] = {}
    for entry, claim in claims.items():
        name = claim.sender.key
        if name in students or name in signs:
            continue
        if sign := _sign(claim):
            signs[name] = f"{entry.path} holds {sign}"
        elif has_other_files(name):
            signs[name] = f"{entry.path} starts like another file"
        elif " - " in name and any(halves[half] > 1 for half in name.split(" - ")):
            signs[name] = f"{entry.path} shares a field with another file"
    if signs and 2 * len(signs) >= len(names):
        raise CourseError(
            f"{min(signs.values())}, as in an LMS's download, but the layout is not that of "
            "Canvas, Moodle, Blackboard or Brightspace in English. Nothing was collected. Name "
            "each student's work <student>.ipynb or <student>/, and collect that folder."
        )


def _sign(claim: Claim) -> str:
    for sign, pattern in SIGNS.items():
        if re.search(pattern, claim.sender.key, re.IGNORECASE):
            return sign
    fields = words(claim.sender.key)
    ids = [field for field in fields if ID_NUMBER.fullmatch(field)]
    if ids and len(fields) > len(ids) and (len(ids) > 1 or len(fields) > 3):
        return "an id among other fields"
    if claim.file and any(map(LMS_FOLDER.match, claim.file.parts[:-1])):
        return "a standard subfolder"
    return ""
