"""The files that sit beside a lab's notebook."""

import json
from functools import lru_cache
from pathlib import Path

from course_utils.lab.keys import Key

CHECKS_FILE = "checks.json"
SOLUTIONS_FILE = ".solutions.json"
FORMAT = 2

# Noted at import, so that a later `os.chdir` in the notebook does no harm.
START = Path.cwd()


class MissingChecks(Exception):
    """The checks for a lab cannot be read. The message says what to do."""


def keys() -> dict[str, Key]:
    """The practice key of each exercise in this lab."""
    # A standalone notebook unpacks its checks into its own copy of this package.
    folders = [Path(__file__).parent, START, Path.cwd()]
    # An instructor's notebook in source/ has none beside it, and uses the released ones.
    folders += [parent / "release" / START.name for parent in START.parents]
    for path in (folder / CHECKS_FILE for folder in folders):
        if path.is_file():
            return _read_keys(path, path.stat().st_mtime_ns)
    raise MissingChecks(f"Put the lab's `{CHECKS_FILE}` in the same folder as this notebook.")


@lru_cache(maxsize=1)
def _read_keys(path: Path, modified: int) -> dict[str, Key]:
    try:
        data = json.loads(path.read_bytes())
    except ValueError:
        raise MissingChecks(f"`{CHECKS_FILE}` is damaged. Replace it with a fresh copy.") from None
    if data["format"] > FORMAT:
        raise MissingChecks(f"`{CHECKS_FILE}` needs a newer `course_utils`. Get the new handout.")
    return {key["name"]: Key.from_json(key) for key in data["exercises"]}


def solutions() -> dict[str, str]:
    """Worked solutions and model answers, which only `course study` puts beside a notebook."""
    path = START / SOLUTIONS_FILE
    return json.loads(path.read_bytes()) if path.is_file() else {}


def key_for(function: object, namespace: dict[str, object]) -> Key:
    """The key for a function or its name. `namespace` identifies lambdas and aliases."""
    known = keys()
    own_name = function if isinstance(function, str) else getattr(function, "__name__", "")
    for name in [own_name, *(name for name in known if namespace.get(name) is function)]:
        if name in known:
            return known[name]
    raise MissingChecks(
        f"That is not an exercise in this lab's `{CHECKS_FILE}`. "
        f"Pass the function itself, without calling it: one of {', '.join(known)}."
    )
