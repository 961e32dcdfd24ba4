"""Editions: each version of a lab that has been built, kept for the results that it gave."""

import json
from dataclasses import dataclass, replace
from functools import cached_property

from course_utils.course.folder import Course
from course_utils.course.labs import Lab, notebooks_from_json, notebooks_to_json
from course_utils.course.rubrics import RubricLine, rubric_of
from course_utils.gradebook.assignments import update_assignment
from course_utils.gradebook.connection import Gradebook
from course_utils.gradebook.rescoring import rescore
from course_utils.gradebook.ticks import line_origins
from course_utils.notebooks.skeleton import Kind

# `nbgrader db assignment remove` takes a lab's notebooks, and with them its editions.
LIVE = """
    lab IN (SELECT assignment.name FROM assignment JOIN notebook ON assignment.id = assignment_id)
"""


@dataclass(frozen=True)
class Edition:
    """`stamp` is the lab's at its latest build. The solution may fail the `tolerated` items.

    `line_points` has the points that were changed on the marking page, by item key and line id.
    """

    id: int
    lab: Lab
    is_current: bool
    stamp: str
    tolerated: list[str]
    line_points: dict[str, dict[str, float]]

    @cached_property
    def rubrics(self) -> dict[str, list[RubricLine]]:
        """Each question's rubric as it now counts, by item key."""
        return {
            key: [
                replace(line, points=self.line_points.get(key, {}).get(line.id, line.points))
                for line in lines
            ]
            for key, lines in _written_rubrics(self.lab).items()
        }


def recorded_labs(gradebook: Gradebook) -> list[str]:
    return [row["lab"] for row in gradebook.run(f"SELECT lab FROM course_edition WHERE {LIVE}")]


def read_editions(gradebook: Gradebook, name: str) -> dict[int, Edition]:
    rows = gradebook.run(f"SELECT * FROM course_edition WHERE lab = ? AND {LIVE}", name)
    return {
        row["id"]: Edition(
            id=row["id"],
            lab=Lab(name, notebooks_from_json(row["notebooks"])),
            is_current=bool(row["is_current"]),
            stamp=row["stamp"],
            tolerated=json.loads(row["tolerated"]),
            line_points=json.loads(row["line_points"]),
        )
        for row in rows
    }


def current_edition(gradebook: Gradebook, name: str) -> Edition | None:
    return next((e for e in read_editions(gradebook, name).values() if e.is_current), None)


def publish(
    course: Course,
    gradebook: Gradebook,
    lab: Lab,
    tolerated: list[str] | None = None,
    discard_marks: bool = False,
) -> None:
    """Make a built lab the current edition. One that would give the same marks is reworded."""
    basis = lab.basis
    with gradebook.transaction():
        earlier = current_edition(gradebook, lab.name)
        update_assignment(course, gradebook, lab, discard_marks)
        # An imported edition has no basis, and is taken to be the first build with its points.
        alike = gradebook.run(
            """
            SELECT id FROM course_edition WHERE lab = ? AND (
                code = ? AND (declarations = ? OR keys = ?)
                OR code IS NULL AND is_current AND points = ?
            ) ORDER BY is_current DESC, id DESC
            """,
            *(lab.name, basis.code, basis.declarations, basis.keys, _points(lab)),
        )
        edition = alike[0]["id"] if alike else add_edition(gradebook, lab)
        gradebook.put(
            "course_edition",
            {"id": edition},
            notebooks=notebooks_to_json(lab.notebooks),
            stamp=lab.stamp,
            tolerated=json.dumps(tolerated or []),
            line_points=json.dumps(_kept_line_points(earlier, lab) if earlier else {}),
            **vars(basis),
        )
        make_current(gradebook, lab, edition)
        rescore(gradebook, edition, lab, read_editions(gradebook, lab.name)[edition].rubrics)


def set_line_points(gradebook: Gradebook, name: str, key: str, old: RubricLine, new: float) -> int:
    """Change a rubric line's points wherever it stands as `old`. Count the scores that change."""
    changed = 0
    with gradebook.transaction():
        for edition in read_editions(gradebook, name).values():
            lines = edition.rubrics.get(key, [])
            if any((line.id, line.points) == (old.id, old.points) for line in lines):
                points = edition.line_points.get(key, {}) | {old.id: new}
                edition = replace(edition, line_points=edition.line_points | {key: points})
                stored = json.dumps(edition.line_points)
                gradebook.put("course_edition", {"id": edition.id}, line_points=stored)
                changed += rescore(gradebook, edition.id, edition.lab, edition.rubrics)
    return changed


def add_edition(gradebook: Gradebook, lab: Lab) -> int:
    insert = "INSERT INTO course_edition (lab, notebooks, points) VALUES (?, ?, ?)"
    gradebook.run(insert, lab.name, notebooks_to_json(lab.notebooks), _points(lab))
    return gradebook.run("SELECT last_insert_rowid()")[0][0]


def make_current(gradebook: Gradebook, lab: Lab, edition: int) -> None:
    update = "UPDATE course_edition SET is_current = (id = ?) WHERE lab = ?"
    gradebook.run(update, edition, lab.name)


def _written_rubrics(lab: Lab) -> dict[str, list[RubricLine]]:
    """A lab that was imported without its source has items but no cells."""
    return {
        item.key: rubric_of(notebook, item).lines
        for notebook in lab.notebooks
        for item in notebook.items
        if item.kind is Kind.MANUAL and any(c.grade_id == item.grade_id for c in notebook.cells)
    }


def _kept_line_points(earlier: Edition, lab: Lab) -> dict[str, dict[str, float]]:
    """Points that were changed on the marking page stand until source/ changes that line's."""
    before, after = _written_rubrics(earlier.lab), _written_rubrics(lab)
    kept: dict[str, dict[str, float]] = {}
    for key in earlier.line_points.keys() & after.keys():
        old, new, changed = before[key], after[key], earlier.line_points[key]
        origins = line_origins(tuple(line.text for line in old), tuple(line.text for line in new))
        kept[key] = {
            new[j].id: changed[old[i].id]
            for j, i in origins.items()
            if old[i].id in changed and old[i].points == new[j].points
        }
    return kept


def _points(lab: Lab) -> str:
    return json.dumps({item.key: item.points for item in lab.items}, sort_keys=True)
