"""Keeping nbgrader's tables of cells in step with a lab, without losing a marker's work."""

import json

from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.gradebook.connection import Gradebook
from course_utils.notebooks.cells import Cell

# The table that extends base_cell, for each type of cell.
TABLES = {"GradeCell": "grade_cells", "SolutionCell": "solution_cells", "TaskCell": "task_cells"}
CELLS = """
    SELECT base_cell.id, notebook.id AS notebook_id, notebook.name AS notebook, base_cell.name, type
    FROM base_cell
    JOIN notebook ON notebook.id = notebook_id
    JOIN assignment ON assignment.id = assignment_id
    WHERE assignment.name = ?
"""
MARKED = """
    SELECT cell_id FROM grade WHERE coalesce(manual_score, extra_credit) NOT NULL
    UNION SELECT cell_id FROM comment WHERE manual_comment != ''
"""
DROPPED = "SELECT key FROM course_entry, json_each(entry, '$.dropped') WHERE lab = ?"


def add_assignment(course: Course, gradebook: Gradebook, name: str) -> str:
    """The id of a lab's row, which is added if it is missing."""
    gradebook.put("course", {"id": course.id})
    return gradebook.put("assignment", {"name": name}, course_id=course.id)


def update_assignment(course: Course, gradebook: Gradebook, lab: Lab, discard_marks: bool) -> None:
    """Add, change and remove cells. Those that stay keep their marks and comments."""
    assignment = add_assignment(course, gradebook, lab.name)
    kept = set()
    for skeleton in lab.notebooks:
        key = {"assignment_id": assignment, "name": skeleton.name}
        kernel = json.dumps(skeleton.metadata["kernelspec"])
        notebook = gradebook.put("notebook", key, kernelspec=kernel)
        kept.add(notebook)
        for cell in skeleton.cells:
            kept.update(_put_cell(gradebook, notebook, cell))
    _remove_the_rest(gradebook, lab, assignment, kept, discard_marks)


def _remove_the_rest(
    gradebook: Gradebook, lab: Lab, assignment: str, kept: set[str], discard_marks: bool
) -> None:
    gone = [row for row in gradebook.run(CELLS, lab.name) if row["id"] not in kept]
    marked = {row["cell_id"] for row in gradebook.run(MARKED)} if gone else set()
    dropped = {row["key"] for row in gradebook.run(DROPPED, lab.name)} if gone else set()
    marked |= {row["id"] for row in gone if f"{row['notebook']}/{row['name']}" in dropped}
    for row in gone:
        if row["id"] in marked and not discard_marks:
            raise CourseError(
                f"{lab.name}: {row['name']} in {row['notebook']}.ipynb has manual marks or "
                "comments, but is gone from source/. Put it back with 0 points to drop it, or "
                "run `course build --discard-marks`."
            )
        for table in ("grade", "comment"):
            gradebook.run(f"DELETE FROM {table} WHERE cell_id = ?", row["id"])
        for table in (TABLES[row["type"]], "base_cell"):
            gradebook.run(f"DELETE FROM {table} WHERE id = ?", row["id"])
    for [notebook] in gradebook.run("SELECT id FROM notebook WHERE assignment_id = ?", assignment):
        for [cell] in gradebook.run("SELECT id FROM source_cell WHERE notebook_id = ?", notebook):
            if cell not in kept:
                gradebook.run("DELETE FROM source_cell WHERE id = ?", cell)
        if notebook not in kept:
            gradebook.run("DELETE FROM submitted_notebook WHERE notebook_id = ?", notebook)
            gradebook.run("DELETE FROM notebook WHERE id = ?", notebook)


def _put_cell(gradebook: Gradebook, notebook: str, cell: Cell) -> list[str]:
    """Write the rows that nbgrader keeps for a cell, and return their ids."""
    key = {"notebook_id": notebook, "name": cell.grade_id}
    kind = "code" if cell.kind == "code" else "markdown"
    ids = []
    if cell.is_answer or cell.is_locked:
        text = {"source": cell.source, "checksum": cell.nbgrader.get("checksum")}
        ids.append(gradebook.put("source_cell", key, cell_type=kind, locked=cell.is_locked, **text))
    for table in cell.tables:
        ids.append(gradebook.put("base_cell", key | {"type": table}))
        points = {"cell_type": kind, "max_score": cell.nbgrader.get("points")}
        gradebook.put(TABLES[table], {"id": ids[-1]}, **({} if table == "SolutionCell" else points))
    return ids
