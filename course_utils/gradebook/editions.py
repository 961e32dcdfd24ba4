"""Editions: each version of a lab that has been built, kept for the results that it gave."""

import json
from dataclasses import dataclass

from course_utils.course.folder import Course
from course_utils.course.labs import Lab, notebooks_from_json, notebooks_to_json
from course_utils.gradebook.assignments import update_assignment
from course_utils.gradebook.connection import Gradebook

# `nbgrader db assignment remove` takes a lab's notebooks, and with them its editions.
LIVE = """
    lab IN (SELECT assignment.name FROM assignment JOIN notebook ON assignment.id = assignment_id)
"""


@dataclass(frozen=True)
class Edition:
    """`stamp` is the lab's at its latest build. The solution may fail the `tolerated` items."""

    id: int
    lab: Lab
    is_current: bool
    stamp: str
    tolerated: list[str]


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
            **vars(basis),
        )
        make_current(gradebook, lab, edition)


def add_edition(gradebook: Gradebook, lab: Lab) -> int:
    insert = "INSERT INTO course_edition (lab, notebooks, points) VALUES (?, ?, ?)"
    gradebook.run(insert, lab.name, notebooks_to_json(lab.notebooks), _points(lab))
    return gradebook.run("SELECT last_insert_rowid()")[0][0]


def make_current(gradebook: Gradebook, lab: Lab, edition: int) -> None:
    update = "UPDATE course_edition SET is_current = (id = ?) WHERE lab = ?"
    gradebook.run(update, edition, lab.name)


def _points(lab: Lab) -> str:
    return json.dumps({item.key: item.points for item in lab.items}, sort_keys=True)
