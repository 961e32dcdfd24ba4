"""Digests of what decides a lab's marks, as `course.labs.Basis` describes them."""

import json
from pathlib import Path
from typing import Any

from course_utils.course.labs import Basis
from course_utils.files import digest, digest_file, digest_paths
from course_utils.notebooks.skeleton import Skeleton

# The fields of a key that explain a mark, but do not decide it.
EXPLAINING = ("hints", "mistakes", "is_core")


def basis_of(
    notebooks: list[Skeleton], files: dict[str, bytes], private: list[Path], hidden: dict[str, Any]
) -> Basis:
    """`files` are those that students get, and `private` those that the hidden tests may read."""
    tests = [
        notebook.model_answer(item.grade_id)
        for notebook in notebooks
        for item in notebook.items
        if item.name
    ]
    return Basis(
        code=digest(*map(_code, notebooks), digest_files(files)),
        declarations=digest(*tests, digest_paths(private)),
        keys=digest(json.dumps(_deciding(list(hidden.values())))),
    )


def digest_files(files: dict[str, bytes]) -> str:
    return digest(*(digest_file(name, content) for name, content in files.items()))


def _code(notebook: Skeleton) -> str:
    """What runs in a student's kernel, and what it is worth."""
    judged = {item.grade_id for item in notebook.items if item.name}
    sources = [
        notebook.private.get(cell.id, cell.source) if cell.is_test else cell.source
        for cell in notebook.cells
        if cell.kind == "code" and cell.grade_id not in judged
    ]
    points = [f"{item.key} {item.kind} {item.name} {item.points}" for item in notebook.items]
    return digest(*sources, *points)


def _deciding(stored: Any) -> Any:
    match stored:
        case dict():
            return {name: _deciding(v) for name, v in stored.items() if name not in EXPLAINING}
        case [dict(), *_]:
            return list(map(_deciding, stored))
    return stored
