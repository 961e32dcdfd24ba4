"""Whose each file is where no LMS named it: <student>/... or <student>.ipynb."""

import re
import unicodedata

from course_utils.course.labs import Lab
from course_utils.lms.downloads import Entry
from course_utils.lms.layouts import Claim, Claims, Lms, Sender


def claims_by_path(entries: list[Entry], lab: Lab, lab_names: list[str]) -> Claims:
    titles = [lab.name, *(notebook.name for notebook in lab.notebooks)]
    title = "|".join("[-_ ]".join(map(re.escape, name.split("-"))) for name in titles)
    not_the_name = re.compile(rf"\.(ipynb.*|zip)$|\(\d+\)|{title}", re.IGNORECASE)
    other_labs = set(lab_names) - {lab.name}

    def owner(parts: list[str]) -> str:
        name = not_the_name.sub("", unicodedata.normalize("NFC", parts[0])).strip("-_ .")
        return name if len(parts) > 1 or re.search(r"\.(ipynb|zip$)", parts[0].lower()) else ""

    # A folder around the whole class is not a student, though one around one person's work is.
    notebooks = [entry.parts for entry in entries if entry.is_notebook]
    depth = 0
    while notebooks and all(
        len(parts) > depth + 1 and parts[depth] == notebooks[0][depth] for parts in notebooks
    ):
        depth += 1
    if len({owner(parts[depth:]) for parts in notebooks} - {""}) < 2:
        depth = next((n for n in range(depth) if owner(notebooks[0][n:])), depth)
    wrapper = notebooks[0][:depth] if notebooks else []

    claims = {}
    for entry in entries:
        parts = entry.parts[depth:]
        inside = parts and entry.parts[:depth] == wrapper and other_labs.isdisjoint(parts[1:2])
        if inside and (name := owner(parts)):
            claims[entry] = Claim(Sender(Lms.FOLDER, name), parts[-1])
    return claims
