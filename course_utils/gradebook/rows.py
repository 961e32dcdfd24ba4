"""Changing a row of nbgrader's table `grade` or `comment`."""

from typing import Any, Literal

from course_utils.gradebook.connection import Gradebook


def update_row(
    gradebook: Gradebook,
    table: Literal["grade", "comment"],
    lab: str,
    student: str,
    notebook: str,
    cell: str,
    **columns: Any,
) -> None:
    """`cell` is a grade_id. Grading has made the row."""
    update = f"""
        UPDATE {table} SET {", ".join(f"{column} = ?" for column in columns)}
        WHERE (cell_id, notebook_id) IN (
            SELECT base_cell.id, copy.id FROM assignment
            JOIN notebook ON notebook.assignment_id = assignment.id
            JOIN base_cell ON base_cell.notebook_id = notebook.id
            JOIN submitted_assignment AS submission ON submission.assignment_id = assignment.id
            JOIN submitted_notebook AS copy
                ON copy.notebook_id = notebook.id AND copy.assignment_id = submission.id
            WHERE assignment.name = ? AND student_id = ? AND notebook.name = ?
                AND base_cell.name = ?
        )
    """
    gradebook.run(update, *columns.values(), lab, student, notebook, cell)
