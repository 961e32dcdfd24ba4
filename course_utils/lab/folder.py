"""The files that sit beside a lab's notebook."""

import json
from functools import lru_cache
from pathlib import Path

from course_utils import CHECKS_FILE, SOLUTIONS_FILE, TESTS_FILE
from course_utils.lab.answers import AnswerKey
from course_utils.lab.keys import Key
from course_utils.lab.values import Json

FORMAT = 3

# Noted at import, so that a later `os.chdir` in the notebook does no harm.
START = Path.cwd()


class MissingChecks(Exception):
    """The checks for a lab cannot be read. The message says what to do."""


def keys() -> dict[str, Key | AnswerKey]:
    """The practice key of each exercise in this lab."""
    path = _checks_file()
    return _read_keys(path, path.stat().st_mtime_ns)


def other_tests() -> int:
    """How many of the lab's test cells are plain asserts, which `check` knows nothing of."""
    return json.loads(_checks_file().read_bytes()).get("other_tests", 0)


def _checks_file() -> Path:
    # A standalone notebook unpacks its checks into its own copy of this package.
    folders = [Path(__file__).parent, START, Path.cwd()]
    # An instructor's notebook in source/ has none beside it, and uses the released ones.
    folders += [parent / "release" / START.name for parent in START.parents]
    for path in (folder / CHECKS_FILE for folder in folders):
        if path.is_file():
            return path
    raise MissingChecks(f"Put the lab's `{CHECKS_FILE}` in the same folder as this notebook.")


@lru_cache(maxsize=1)
def _read_keys(path: Path, modified: int) -> dict[str, Key | AnswerKey]:
    try:
        data = json.loads(path.read_bytes())
    except ValueError:
        raise MissingChecks(f"`{CHECKS_FILE}` is damaged. Replace it with a fresh copy.") from None
    if data["format"] > FORMAT:
        raise MissingChecks(f"`{CHECKS_FILE}` needs a newer `course_utils`. Get the new handout.")
    stored = data["exercises"]
    return {key["name"]: (AnswerKey if "parts" in key else Key).from_json(key) for key in stored}


def self_study() -> Json:
    """The `tests` by their variables' names, and the lab's `source` folder, in which they run."""
    path = START / TESTS_FILE
    return json.loads(path.read_bytes()) if path.is_file() else {}


def solutions() -> dict[str, str]:
    """Worked solutions and model answers, which only `course study` puts beside a notebook."""
    path = START / SOLUTIONS_FILE
    return json.loads(path.read_bytes()) if path.is_file() else {}


def key_for(function: object, namespace: dict[str, object]) -> Key | AnswerKey:
    """The key for a function or its name. `namespace` identifies lambdas and aliases."""
    known = keys()
    own_name = function if isinstance(function, str) else getattr(function, "__name__", "")
    functions = [name for name, key in known.items() if isinstance(key, Key)]
    for name in [own_name, *(name for name in functions if namespace.get(name) is function)]:
        if name in known:
            return known[name]
    raise MissingChecks(
        f"That is not an exercise in this lab's `{CHECKS_FILE}`. Pass one of these, just as it is "
        f"written here: {', '.join(n if n in functions else repr(n) for n in known)}."
    )
