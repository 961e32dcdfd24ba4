"""Editions: each version of a lab that has been built, kept for the results that it gave."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from course_utils.course.folder import Course
from course_utils.course.labs import Lab, notebooks_from_json, notebooks_to_json
from course_utils.course.rubrics import RubricLine, rubric_of
from course_utils.gradebook.assignments import update_assignment
from course_utils.gradebook.connection import Gradebook
from course_utils.gradebook.rescoring import rescore
from course_utils.gradebook.ticks import adds_up, best_points, line_origins
from course_utils.notebooks.skeleton import Kind

# `nbgrader db assignment remove` takes a lab's notebooks, and with them its editions.
LIVE = """
    lab IN (SELECT assignment.name FROM assignment JOIN notebook ON assignment.id = assignment_id)
"""


class LinePoints(NamedTuple):
    """A rubric line's points as `written` in source/, and as they are `counted`."""

    text: str
    written: float
    counted: float


@dataclass(frozen=True)
class Edition:
    """`stamp` is the lab's at its latest build. The solution may fail the `tolerated` items.

    `line_points` has, by item key, each rubric whose points were changed on the marking page:
    its lines in order, and then any that have since been removed.
    """

    id: int
    lab: Lab
    is_current: bool
    stamp: str
    tolerated: list[str]
    line_points: dict[str, list[LinePoints]]

    @cached_property
    def rubrics(self) -> dict[str, list[RubricLine]]:
        """Each question's rubric as it now counts, by item key."""
        rubrics = _written_rubrics(self.lab)
        for key in rubrics.keys() & self.line_points.keys():
            pairs = zip(rubrics[key], self.line_points[key], strict=False)
            rubrics[key] = [replace(line, points=points.counted) for line, points in pairs]
        return rubrics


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
            line_points={
                key: [LinePoints(*line) for line in lines]
                for key, lines in json.loads(row["line_points"]).items()
            },
        )
        for row in rows
    }


def current_edition(gradebook: Gradebook, name: str) -> Edition | None:
    return next((e for e in read_editions(gradebook, name).values() if e.is_current), None)


def uneven_rubrics(gradebook: Gradebook, lab: Lab) -> Iterator[str]:
    """A clause for each rubric that, as it now counts, misses its question's points."""
    edition = current_edition(gradebook, lab.name)
    assert edition is not None
    for item in lab.items:
        rubric = edition.rubrics.get(item.key)
        if rubric and item.points and not adds_up(rubric, item.points):
            best = best_points(rubric, item.points)
            how = ", with points set on the marking page" if item.key in edition.line_points else ""
            yield f"the rubric of {item.grade_id} adds up to {best:g}, not {item.points:g}{how}"


def publish(
    course: Course,
    gradebook: Gradebook,
    lab: Lab,
    tolerated: list[str] | None = None,
    discard_marks: bool = False,
) -> None:
    """Make a built lab the current edition. One that would give the same marks is reworded."""
    with gradebook.transaction():
        earlier = current_edition(gradebook, lab.name)
        update_assignment(course, gradebook, lab, discard_marks)
        edition = _alike_edition(gradebook, lab) or add_edition(gradebook, lab)
        gradebook.put(
            "course_edition",
            {"id": edition},
            notebooks=notebooks_to_json(lab.notebooks),
            stamp=lab.stamp,
            tolerated=json.dumps(tolerated or []),
            line_points=json.dumps(_kept_line_points(earlier, lab) if earlier else {}),
            **vars(lab.basis),
        )
        make_current(gradebook, lab, edition)
        rescore(gradebook, edition, lab, read_editions(gradebook, lab.name)[edition].rubrics)


def is_correction(gradebook: Gradebook, lab: Lab, current: Edition) -> bool:
    """Whether publishing `lab` could change a mark that the `current` edition gave."""
    old, new = _written_rubrics(current.lab), _written_rubrics(lab)
    has_new_rubric = any(lines and lines != old.get(key) for key, lines in new.items())
    return has_new_rubric or _alike_edition(gradebook, lab) != current.id


def set_line_points(gradebook: Gradebook, name: str, key: str, old: RubricLine, new: float) -> int:
    """Change a rubric line's points wherever it stands as `old`. Count the scores that change."""
    changed = 0
    with gradebook.transaction():
        for edition in read_editions(gradebook, name).values():
            lines = [(line.id, line.points) for line in edition.rubrics.get(key, [])]
            if (old.id, old.points) in lines:
                written = _written_rubrics(edition.lab)[key]
                points = _carried(edition.line_points.get(key, []), written)
                position = lines.index((old.id, old.points))
                points[position] = points[position]._replace(counted=new)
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


def _alike_edition(gradebook: Gradebook, lab: Lab) -> int | None:
    """An imported edition has no basis, and is taken to be the first build with its points."""
    query = """
        SELECT id FROM course_edition WHERE lab = ? AND (
            code = ? AND (declarations = ? OR keys = ?)
            OR code IS NULL AND is_current AND points = ?
        ) ORDER BY is_current DESC, id DESC
    """
    basis = lab.basis
    rows = gradebook.run(query, lab.name, basis.code, basis.declarations, basis.keys, _points(lab))
    return rows[0]["id"] if rows else None


def _written_rubrics(lab: Lab) -> dict[str, list[RubricLine]]:
    """A lab that was imported without its source has items but no cells."""
    return {
        item.key: rubric_of(notebook, item).lines
        for notebook in lab.notebooks
        for item in notebook.items
        if item.kind is Kind.MANUAL and any(c.grade_id == item.grade_id for c in notebook.cells)
    }


def _kept_line_points(earlier: Edition, lab: Lab) -> dict[str, list[LinePoints]]:
    rubrics = _written_rubrics(lab)
    return {key: _carried(old, rubrics.get(key, [])) for key, old in earlier.line_points.items()}


def _carried(old: list[LinePoints], rubric: list[RubricLine]) -> list[LinePoints]:
    """Points that were changed on the marking page stand until source/ changes that line's.

    A removed line keeps them, as it keeps its ticks, in case it is put back.
    """
    origins = line_origins(tuple(line.text for line in old), tuple(line.text for line in rubric))
    carried = []
    for position, line in enumerate(rubric):
        origin = old[origins[position]] if position in origins else None
        counted = origin.counted if origin and origin.written == line.points else line.points
        carried.append(LinePoints(line.text, line.points, counted))
    return carried + [line for position, line in enumerate(old) if position not in origins.values()]


def _points(lab: Lab) -> str:
    return json.dumps({item.key: item.points for item in lab.items}, sort_keys=True)
