"""Whose each file is where no LMS named it: <student>/... or <student>.ipynb."""

import re
import unicodedata
from collections.abc import Collection
from pathlib import PurePosixPath

from course_utils.course.recognising import SET_ASIDE
from course_utils.lms.intake.claims import Claim, Claims
from course_utils.lms.intake.downloads import DownloadEntry
from course_utils.lms.senders import Lms, Sender


class PlainFolder:
    """`titles` are the names of the lab and its notebooks, which are no part of a student's."""

    def __init__(
        self, titles: Collection[str], other_labs: Collection[str], students: Collection[str]
    ) -> None:
        title = "|".join("[-_ ]".join(map(re.escape, name.split("-"))) for name in titles)
        self.not_the_name = re.compile(rf"\.(ipynb.*|zip)$|\(\d+\)|{title}", re.IGNORECASE)
        self.other_labs = set(other_labs)
        self.students = students

    def claims(self, entries: list[DownloadEntry]) -> Claims:
        wrapper = self._wrapper([entry.parts for entry in entries if entry.is_notebook])
        claims = {}
        for entry in entries:
            parts = entry.parts[len(wrapper) :]
            is_inside = bool(parts) and entry.parts[: len(wrapper)] == wrapper
            if is_inside and self.other_labs.isdisjoint(parts[1:2]) and self._owner(parts):
                sender = Sender(Lms.FOLDER, self._owner(parts))
                claims[entry] = Claim(sender, PurePosixPath(*(parts[1:] or parts)))
        return claims

    def _owner(self, parts: list[str]) -> str:
        """The student that a path starts with, or nothing."""
        is_folder = len(parts) > 1
        if not (is_folder or re.search(r"\.(ipynb|zip$)", parts[0].lower())):
            return ""
        if is_folder and parts[0].lower() in SET_ASIDE and parts[0] not in self.students:
            return ""
        return self.not_the_name.sub("", unicodedata.normalize("NFC", parts[0])).strip("-_ .")

    def _wrapper(self, notebooks: list[list[str]]) -> list[str]:
        """The folders around the whole class. One around one person's work is that student."""
        if not notebooks:
            return []
        first, depth = notebooks[0], 0
        while all(len(parts) > depth + 1 and parts[depth] == first[depth] for parts in notebooks):
            if self._owner(first[depth:]) in self.students:
                return first[:depth]
            depth += 1
        inside = [parts[depth:] for parts in notebooks]
        loose = {parts[0] for parts in inside if len(parts) == 1}
        # A notebook that is also in a subfolder is one person's, and that is a copy of it.
        owners = {self._owner(p) for p in inside if len(p) == 1 or p[-1] not in loose} - {""}
        if len(owners) < 2 and owners.isdisjoint(self.students):
            depth = next((outer for outer in range(depth) if self._owner(first[outer:])), depth)
        return first[:depth]
