"""Instant checks of a student's functions on the practice inputs."""

import inspect
import os
import sys
from collections.abc import Callable
from itertools import takewhile
from types import CodeType
from typing import Any

from course_utils import Status
from course_utils.lab import folder
from course_utils.lab.answers import AnswerKey
from course_utils.lab.cards import Card
from course_utils.lab.keys import Key, Verdict
from course_utils.lab.outdated import warn_if_outdated
from course_utils.lab.variables import judge_variable

HEADLINES = {
    Status.RIGHT: ("good", "is right"),
    Status.NOT_STARTED: ("waiting", "is not started"),
    Status.MISTAKE: ("bad", "has a common mistake"),
    Status.WRONG: ("bad", "is not right yet"),
    Status.ERROR: ("bad", "stopped with an error"),
    Status.UNMARKED: ("good", "has the right form"),
}
DONE = (Status.RIGHT, Status.UNMARKED)


def check(function: Callable[..., object] | str) -> None:
    """Say what is right or wrong with a function, or with the answer that a name holds."""
    warn_if_outdated()
    namespace = sys._getframe(1).f_globals
    try:
        key = folder.key_for(function, namespace)
        function = namespace.get(function, "") if isinstance(function, str) else function
        verdict = _verdict(key, function, namespace)
        card = verdict_card(key.name, verdict)
        if earlier := _fix_first(key, function, verdict, namespace):
            advice = f"It calls `{earlier}`, which is not right yet. Fix `{earlier}` first."
            card = Card("waiting", f"`{key.name}` is waiting for `{earlier}`", advice)
    except folder.MissingChecks as problem:
        card = Card("bad", "Cannot check", str(problem))
    card.show()
    # nbgrader's Validate sees only exceptions. Anywhere else one would just stop Run All.
    if card.tone != "good" and os.environ.get("NBGRADER_VALIDATING"):
        raise AssertionError(repr(card))


def ready(*functions: Callable[..., object] | str) -> bool:
    """Whether these functions pass their checks. If not, say which the cell is waiting for."""
    namespace = sys._getframe(1).f_globals
    try:
        keys = [folder.key_for(function, namespace) for function in functions]
    except folder.MissingChecks as problem:
        Card("bad", "Cannot check", str(problem)).show()
        return False
    waiting = [
        f"`{key.name}`"
        for key, function in zip(keys, functions, strict=True)
        if _verdict(key, function, namespace).status not in DONE
    ]
    if waiting:
        Card("waiting", f"Finish {', '.join(waiting)} first, then run this cell again.").show()
    return not waiting


def check_all() -> None:
    """Sum up the checks of every exercise in this lab."""
    warn_if_outdated()
    namespace = sys._getframe(1).f_globals
    try:
        keys = folder.keys()
    except folder.MissingChecks as problem:
        Card("bad", "Cannot check", str(problem)).show()
        return
    headlines = {name: _headline(key, namespace) for name, key in keys.items()}
    done = [HEADLINES[status][1] for status in DONE]
    left = [name for name, headline in headlines.items() if headline not in done]
    width = max(map(len, headlines))
    Card(
        "waiting" if left else "good",
        f"{len(keys) - len(left)} of {len(keys)} exercises are right",
        f"Next: `{left[0]}`." if left else "Finish the written answers, then save the notebook.",
        "\n".join(f"{name:{width}}  {headline}" for name, headline in headlines.items()),
    ).show()


def verdict_card(name: str, verdict: Verdict) -> Card:
    tone, headline = HEADLINES[verdict.status]
    return Card(tone, f"`{name}` {headline}", verdict.message, verdict.details)


def _verdict(key: Key | AnswerKey, function: object, namespace: dict[str, Any]) -> Verdict:
    if isinstance(key, AnswerKey):
        return judge_variable(key, namespace)
    if not callable(function):
        return Verdict(
            Status.ERROR,
            f"`{key.name}` is no longer a function. Did you reuse its name for a result? "
            "Rename that variable and run the function's cell again.",
        )
    return key.verdict(key.run(function))


def _headline(key: Key | AnswerKey, namespace: dict[str, Any]) -> str:
    if key.name not in namespace:
        return HEADLINES[Status.NOT_STARTED][1]
    verdict = _verdict(key, namespace[key.name], namespace)
    earlier = _fix_first(key, namespace[key.name], verdict, namespace)
    return f"is waiting for {earlier}" if earlier else HEADLINES[verdict.status][1]


def _fix_first(
    key: Key | AnswerKey, function: object, verdict: Verdict, namespace: dict[str, Any]
) -> str:
    """The first earlier exercise that a failing function calls and that fails too, if any.

    Until that is fixed, any diagnosis of this function could be false.
    """
    if verdict.status in (Status.RIGHT, Status.NOT_STARTED):
        return ""
    if not (isinstance(key, Key) and callable(function)):
        return ""
    called = _code_run_by(lambda: key.run(function))
    for earlier in takewhile(lambda other: other.name != key.name, folder.keys().values()):
        candidate: Any = namespace.get(earlier.name)
        code = getattr(inspect.unwrap(candidate), "__code__", None)
        if id(code) in called and _verdict(earlier, candidate, namespace).status not in DONE:
            return earlier.name
    return ""


def _code_run_by(action: Callable[[], object]) -> dict[int, CodeType]:
    """By id, since hashing a code object is slow."""
    seen: dict[int, CodeType] = {}
    before = sys.getprofile()
    sys.setprofile(lambda frame, event, argument: seen.setdefault(id(frame.f_code), frame.f_code))
    try:
        action()
    finally:
        sys.setprofile(before)
    return seen
