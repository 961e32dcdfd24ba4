"""Noticing a notebook that is not of the same version as the checks beside it."""

import json
import os
from functools import lru_cache
from pathlib import Path

from course_utils import CHECKS_FILE
from course_utils.lab.cards import Card, Tone
from course_utils.lab.folder import START

ADVICE = (
    "So a result here may be wrong. Save and close this notebook. Then run `python start.py` or "
    "`course study --update` again, or ask your instructor for the new notebook."
)


def warn_if_outdated() -> None:
    """A kernel cannot see its notebook, so this goes by the saved file."""
    running = START / os.environ.get("JPY_SESSION_NAME", "")
    paths = [running] if running.is_file() else START.glob("*.ipynb")
    checks = START / CHECKS_FILE
    released = _released_stubs(checks, checks.stat().st_mtime_ns) if checks.is_file() else []
    notebooks = [_saved_stubs(path, path.stat().st_mtime_ns) for path in paths if path.is_file()]
    is_current = [
        stubs.items() <= saved.items()
        for saved in notebooks
        for stubs in released
        if stubs.keys() & saved.keys()
    ]
    if is_current and not any(is_current):
        Card(Tone.BAD, "This notebook's exercises differ from those of its checks", ADVICE).show()


@lru_cache(maxsize=1)
def _released_stubs(checks: Path, modified: int) -> list[dict[str, str]]:
    """For each notebook, the fingerprint of each answer cell by its grade_id."""
    try:
        return json.loads(checks.read_bytes()).get("stubs", [])
    except ValueError:
        return []


@lru_cache(maxsize=16)
def _saved_stubs(notebook: Path, modified: int) -> dict[str, str]:
    try:
        cells = [cell["metadata"] for cell in json.loads(notebook.read_bytes())["cells"]]
        marked = [cell for cell in cells if "released" in cell and "nbgrader" in cell]
        return {cell["nbgrader"]["grade_id"]: cell["released"] for cell in marked}
    except (OSError, ValueError, LookupError, TypeError):
        return {}
