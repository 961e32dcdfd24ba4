"""Accounting for every file in a download."""

from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum

from course_utils.lms.intake.claims import Claims
from course_utils.lms.intake.downloads import DownloadEntry
from course_utils.lms.senders import Sender

# Each sender's files, by the stamp of their attempt.
Work = dict[Sender, dict[str, Claims]]


class Fate(StrEnum):
    TAKEN = "taken"
    SUPERSEDED = "superseded"
    IGNORED = "ignored"
    REFUSED = "refused"


@dataclass(frozen=True)
class FileFate:
    fate: Fate
    path: str
    detail: str


def sort_out(entries: list[DownloadEntry], claims: Claims) -> tuple[Work, list[FileFate]]:
    """The files to store, and the fate of the rest."""
    senders: dict[str, set[Sender]] = defaultdict(set)
    for claim in claims.values():
        senders[claim.sender.key].add(claim.sender)
    with_files = {claim.sender for claim in claims.values() if claim.file}

    work: Work = defaultdict(lambda: defaultdict(dict))
    rest = []
    for entry in entries:
        found = claims.get(entry)
        if entry.is_clutter:
            fate, why = Fate.IGNORED, "it was left by an editor or an operating system"
        elif entry.refusal:
            fate, why = Fate.REFUSED, entry.refusal
        elif not found:
            fate = Fate.REFUSED if entry.is_notebook else Fate.IGNORED
            why = "its path does not name a student in this lab"
        elif len(senders[found.sender.key]) > 1:
            fate, why = Fate.REFUSED, f"the id {found.sender.key} comes with more than one name"
        elif found.file:
            work[found.sender][found.stamp][entry] = found
            continue
        elif found.sender in with_files:
            fate, why = Fate.IGNORED, "it is the LMS's receipt or text entry"
        else:
            fate, why = Fate.REFUSED, "this student handed in text or a link, but no file"
        rest.append(FileFate(fate, entry.path, why))
    return work, rest
