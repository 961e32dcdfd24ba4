"""Writing `checks.json`, which `lab.folder` reads."""

import json
from typing import Any

from course_utils import CHECKS_FILE
from course_utils.lab.folder import FORMAT
from course_utils.notebooks.skeleton import Kind, Skeleton


def checks_file(practice: dict[str, Any], notebooks: list[Skeleton]) -> dict[str, str]:
    """The practice keys, one to a line, and the stubs that they go with, by their file's name."""
    if not practice:
        return {}
    exercises = ",\n".join(json.dumps(key, separators=(",", ":")) for key in practice.values())
    stubs = [{c.grade_id: c.released_as for c in each.cells if c.is_answer} for each in notebooks]
    head = f'"format": {FORMAT}, "stubs": {json.dumps(stubs)}'
    if tests := sum(item.kind is Kind.TEST for notebook in notebooks for item in notebook.items):
        head += f', "other_tests": {tests}'
    return {CHECKS_FILE: f'{{{head}, "exercises": [\n{exercises}\n]}}\n'}
