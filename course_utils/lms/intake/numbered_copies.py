"""An LMS numbers a file whose name the student has used before: helpers.py, then helpers-1.py."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from course_utils.files import is_notebook
from course_utils.lms.intake.claims import Claims
from course_utils.lms.intake.downloads import DownloadEntry
from course_utils.lms.senders import Sender

# From the eighth copy on, Canvas adds a UUID in place of a number.
COPY_NUMBER = re.compile(
    r"(-\d+| ?\(\d+\)|-[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})(?=(\.[A-Za-z]\w*)*\.\w+$)"
)
# Nothing can import it, so the name is Canvas's and not the student's.
NUMBERED_MODULE = re.compile(r"-\d+\.py$")


def unnumbered(name: str) -> str:
    return COPY_NUMBER.sub("", name, count=1)


def with_own_names(files: dict[str, bytes]) -> dict[str, bytes]:
    """Add a numbered file under its own name too, where that is the name the student's work uses.

    Nothing is renamed, since a file may really be called data-1.csv.
    """
    work = [data for name, data in files.items() if is_notebook(name) or name.endswith(".py")]

    def is_used(name: str) -> bool:
        mention = re.compile(rb"(?<![\w-])" + re.escape(name.encode()))
        return any(mention.search(data) for data in work)

    copies = {}
    taken = {name.partition("/")[0].casefold() for name in files}
    for name in sorted(files, key=lambda name: (len(name), name)):  # The highest number is last.
        own = unnumbered(name)
        if "/" in name or is_notebook(name) or own.casefold() in taken:
            continue
        if own.endswith(".py") or is_used(own):
            copies[own] = files[name]
    return files | copies


def canvas_attempts(claims: Claims, notebooks: Collection[str]) -> Claims:
    """Stamp each file with its attempt, in place of its attachment id. Those ids rise with time.

    Canvas's own zip has one attempt for each student, but a folder may hold several downloads.
    `notebooks` are the file names of the lab's own.
    """
    by_sender: dict[tuple[Sender, bool], Claims] = defaultdict(dict)
    for entry, claim in claims.items():
        by_sender[claim.sender, claim.late][entry] = claim

    stamped = dict(claims)
    for own in by_sender.values():
        attempts: dict[int, list[DownloadEntry]] = defaultdict(list)
        for uploads in _versions(own, notebooks):
            for age, attachment in enumerate(sorted(uploads, reverse=True)):
                attempts[age] += uploads[attachment]
        for entries in attempts.values():
            stamp = max(claims[entry].stamp for entry in entries)
            stamped |= {entry: replace(claims[entry], stamp=stamp) for entry in entries}
    return stamped


def _versions(claims: Claims, notebooks: Collection[str]) -> list[dict[str, list[DownloadEntry]]]:
    """For each of a student's files, its uploads by attachment id. A zip has many entries."""
    names = {entry: claim.file.parts[0] for entry, claim in claims.items() if claim.file}
    uploaded = set(names.values())
    with_notebook = {name for entry, name in names.items() if entry.is_notebook}

    def first_notebook_name(name: str) -> str:
        while name not in notebooks and unnumbered(name) != name:
            if len(notebooks) > 1 and unnumbered(name) not in {*notebooks, *uploaded}:
                break  # part-1.ipynb and part-2.ipynb may be two of the lab's notebooks.
            name = unnumbered(name)
        return name

    first = {name: first_notebook_name(name) for name in with_notebook}
    is_resubmitted = len(set(first.values())) < len(first)
    for name in uploaded - with_notebook:
        # data.csv and data-1.csv are two files, unless the notebook too was handed in twice.
        is_copy = unnumbered(name) in uploaded and (is_resubmitted or NUMBERED_MODULE.search(name))
        first[name] = unnumbered(name) if is_copy else name

    versions: dict[str, dict[str, list[DownloadEntry]]] = defaultdict(lambda: defaultdict(list))
    for entry, name in names.items():
        versions[first[name]][claims[entry].stamp].append(entry)
    return list(versions.values())
