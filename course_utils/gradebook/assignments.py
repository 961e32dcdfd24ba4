"""Keeping nbgrader's tables in step with source/, without losing a marker's work."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from alembic.script import ScriptDirectory
from nbgrader import api, dbutil
from sqlalchemy import create_engine

from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.notebooks.skeleton import Skeleton


def create_gradebook(path: Path) -> None:
    """As nbgrader would, except that it runs `alembic` from PATH, where it may not be."""
    partial = path.with_name(f"{path.name}.partial")
    partial.unlink(missing_ok=True)
    engine = create_engine(f"sqlite:///{partial}")
    api.Base.metadata.create_all(engine)
    engine.dispose()
    revision = ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()
    with closing(sqlite3.connect(partial)) as db, db:
        db.execute("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)")
        db.execute("INSERT INTO alembic_version VALUES (?)", [revision])
    partial.replace(path)


def update_assignment(course: Course, lab: Lab) -> None:
    """Add, change and remove cells in one transaction. Those that stay keep marks and comments."""
    with api.Gradebook(f"sqlite:///{course.gradebook}", course.id) as gradebook:
        db = gradebook.db
        assignment = db.query(api.Assignment).filter_by(name=lab.name).one_or_none()
        assignment = assignment or api.Assignment(lab.name, course_id=course.id)
        db.add(assignment)
        notebooks = {notebook.name: notebook for notebook in assignment.notebooks}
        with db.no_autoflush:
            for skeleton in lab.notebooks:
                notebook = notebooks.pop(skeleton.name, None)
                notebook = notebook or api.Notebook(name=skeleton.name, assignment=assignment)
                notebook.kernelspec = json.dumps(skeleton.metadata["kernelspec"])
                db.add(notebook)
                _update_cells(db, notebook, _rows(skeleton))
            for removed in notebooks.values():
                _update_cells(db, removed, {})
                for row in [*removed.submissions, removed]:
                    db.delete(row)
        db.commit()


def _rows(skeleton: Skeleton) -> dict[tuple[Any, str], dict[str, Any]]:
    """The columns of each row that nbgrader keeps for a notebook, by table and grade_id."""
    rows: dict[tuple[Any, str], dict[str, Any]] = {}
    for cell in skeleton.cells:
        kind = "code" if cell.kind == "code" else "markdown"
        for table in cell.tables:
            points = {"cell_type": kind, "max_score": cell.nbgrader.get("points")}
            rows[getattr(api, table), cell.grade_id] = {} if table == "SolutionCell" else points
        if cell.is_answer or cell.is_locked:
            rows[api.SourceCell, cell.grade_id] = {
                "cell_type": kind,
                "locked": cell.is_locked,
                "source": cell.source,
                "checksum": cell.nbgrader.get("checksum"),
            }
    return rows


def _update_cells(db: Any, notebook: Any, wanted: dict[tuple[Any, str], dict[str, Any]]) -> None:
    cells = [*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells]
    existing = {(type(row), row.name): row for row in [*cells, *notebook.source_cells]}
    for (table, name), columns in wanted.items():
        row = existing.pop((table, name), None) or table(name=name, notebook=notebook)
        for column, value in columns.items():
            setattr(row, column, value)
        db.add(row)
    for row in existing.values():
        for table in (api.Grade, api.Comment):
            db.query(table).filter_by(cell_id=row.id).delete()
        db.delete(row)
