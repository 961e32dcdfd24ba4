"""The formgrader's saves, which name a row of `grade` or `comment` by its id."""

import dataclasses
from typing import Any

from course_utils.files import digest
from course_utils.gradebook.connection import CellTable, Gradebook
from course_utils.gradebook.editions import read_editions
from course_utils.gradebook.entries import read_stored
from course_utils.gradebook.markings import Marking, save_marking

COLUMNS = {"grade": ("manual_score", "extra_credit"), "comment": ("manual_comment",)}


def cell_bases(gradebook: Gradebook, lab: str, student: str, notebook: str) -> dict[str, str]:
    """By grade_id, a digest of the work that a score or a comment on that cell would be about."""
    stored = read_stored(gradebook, lab, student)[student]
    edition = stored.entry and read_editions(gradebook, lab).get(stored.entry.edition)
    bases: dict[str, str] = {}
    for item in edition.lab.items if edition else ():
        if item.notebook == notebook:
            for cell in {item.grade_id, item.answer_id}:
                bases[cell] = digest(bases.get(cell, ""), stored.basis(item), repr(item.points))
    return bases


def save_row(
    gradebook: Gradebook,
    table: CellTable,
    id: str,
    basis: str,
    old: dict[str, Any],
    new: dict[str, Any],
    marker: str,
) -> str:
    """Replace the `old` values that a page showed, or return a sentence on why not."""
    query = f"""
        SELECT {table}.*, assignment.name AS lab, student_id, notebook.name AS notebook,
            base_cell.name AS cell
        FROM {table} JOIN base_cell ON base_cell.id = cell_id
        JOIN submitted_notebook AS copy ON copy.id = {table}.notebook_id
        JOIN notebook ON notebook.id = copy.notebook_id
        JOIN submitted_assignment AS submission ON submission.id = copy.assignment_id
        JOIN assignment ON assignment.id = submission.assignment_id
        WHERE {table}.id = ?
    """
    row = next(iter(gradebook.run(query, id)), None)
    if row is None:
        return "The question has been removed."
    lab, student = row["lab"], row["student_id"]
    if cell_bases(gradebook, lab, student, row["notebook"]).get(row["cell"], "") != basis:
        return "The answer has changed since this page was opened."
    now = {column: row[column] for column in COLUMNS[table]}
    if now not in (old, new):
        return "It was marked elsewhere since this page was opened."
    gradebook.put(table, {"id": id}, **new)
    if table == "grade":
        score = new["manual_score"]
        is_unmarked = score is None and row["auto_score"] is None
        gradebook.put(table, {"id": id}, needs_manual_grade=is_unmarked)
        if score != row["manual_score"] or row["needs_manual_grade"]:
            _note_marker(gradebook, lab, student, f"{row['notebook']}/{row['cell']}", marker)
    return ""


def _note_marker(gradebook: Gradebook, lab: str, student: str, key: str, marker: str) -> None:
    """A score that was typed or confirmed here has no ticks behind it."""
    stored = read_stored(gradebook, lab, student)[student]
    marking = dataclasses.replace(
        stored.markings.get(key, Marking()),
        score=stored.grades[key].manual_score,
        judged=(),
        marker=marker,
        fingerprint=stored.entry.fingerprint if stored.entry else "",
    )
    save_marking(gradebook, lab, student, key, marking)
