"""Bases for the labs of version 1.0.0, whose course folders kept none.

first_release.json has each cell's id, type and metadata, and a digest of each line in place of
its text. That is enough, since a merge only asks which lines are equal: a line that the instructor
or the package still has is recognised by its digest, and one that both changed is never needed.
The file describes a past release, so correcting a lab does not change it.
"""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any

from course_utils.updating.bases import Base
from course_utils.updating.lab_files import Files, cells_in
from course_utils.updating.notebooks import Notebook


@cache
def first_labs() -> dict[str, Any]:
    """Each lab's `notebook`, and its `cells` as [id, type, metadata, digests of lines]."""
    return json.loads(Path(__file__).with_suffix(".json").read_bytes())


def line_digest(line: str) -> str:
    return hashlib.sha256(line.encode(errors="replace")).hexdigest()[:8]


def first_name(folder_name: str, mine: Files) -> str | None:
    """The 1.0.0 lab that this is: the one with its names, or else with most of its lines here."""
    for name, lab in first_labs().items():
        if name == folder_name and lab["notebook"] in mine:
            return name
    my_lines = _lines(mine)
    for name, lab in first_labs().items():
        digests = {digest for *_, lines in lab["cells"] for digest in lines.split()}
        if 2 * len(digests & my_lines.keys()) > len(digests):
            return name
    return None


def first_base(name: str, mine: Files, shipped: Files) -> Base:
    lab = first_labs()[name]
    known = _lines(mine) | _lines(shipped)
    cells = {
        cell_id: {
            "cell_type": kind,
            "metadata": metadata,
            "source": "\n".join(known.get(digest, digest) for digest in lines.split()),
        }
        for cell_id, kind, metadata, lines in lab["cells"]
    }
    return Base(name, {lab["notebook"]: Notebook(cells, {}).written()})


def _lines(files: Files) -> dict[str, str]:
    """Every line of every cell, by its digest."""
    lines = (line for cell in cells_in(files) for line in cell["source"].split("\n"))
    return {line_digest(line): line for line in lines}
