"""Instant checks of a student's functions on the practice inputs."""

import os
import sys
from collections.abc import Callable

from course_utils import Status
from course_utils.lab import folder
from course_utils.lab.cards import Card
from course_utils.lab.keys import Key, Verdict

HEADLINES = {
    Status.RIGHT: ("good", "is right"),
    Status.NOT_STARTED: ("waiting", "is not started"),
    Status.MISTAKE: ("bad", "has a common mistake"),
    Status.WRONG: ("bad", "is not right yet"),
    Status.ERROR: ("bad", "stopped with an error"),
}


def check(function: Callable[..., object]) -> None:
    """Try a function on the practice inputs, and say what is right or wrong with it."""
    try:
        key = folder.key_for(function, sys._getframe(1).f_globals)
        card = verdict_card(key.name, _verdict(key, function))
    except folder.MissingChecks as problem:
        card = Card("bad", "Cannot check", str(problem))
    card.show()
    # nbgrader's Validate sees only exceptions. Anywhere else one would just stop Run All.
    if card.tone != "good" and os.environ.get("NBGRADER_VALIDATING"):
        raise AssertionError(repr(card))


def ready(*functions: Callable[..., object]) -> bool:
    """Whether these functions pass their checks. If not, say which the cell is waiting for."""
    try:
        keys = [folder.key_for(function, sys._getframe(1).f_globals) for function in functions]
    except folder.MissingChecks as problem:
        Card("bad", "Cannot check", str(problem)).show()
        return False
    waiting = [
        f"`{key.name}`"
        for key, function in zip(keys, functions, strict=True)
        if _verdict(key, function).status is not Status.RIGHT
    ]
    if waiting:
        Card("waiting", f"Finish {', '.join(waiting)} first, then run this cell again.").show()
    return not waiting


def check_all() -> None:
    """Sum up the checks of every exercise in this lab."""
    namespace = sys._getframe(1).f_globals
    try:
        keys = folder.keys()
    except folder.MissingChecks as problem:
        Card("bad", "Cannot check", str(problem)).show()
        return
    statuses = {
        name: _verdict(key, namespace[name]).status if name in namespace else Status.NOT_STARTED
        for name, key in keys.items()
    }
    left = [name for name, status in statuses.items() if status is not Status.RIGHT]
    width = max(map(len, statuses))
    Card(
        "waiting" if left else "good",
        f"{len(keys) - len(left)} of {len(keys)} exercises are right",
        f"Next: `{left[0]}`." if left else "Finish the written answers, then save the notebook.",
        "\n".join(f"{name:{width}}  {HEADLINES[status][1]}" for name, status in statuses.items()),
    ).show()


def verdict_card(name: str, verdict: Verdict) -> Card:
    tone, headline = HEADLINES[verdict.status]
    return Card(tone, f"`{name}` {headline}", verdict.message, verdict.details)


def _verdict(key: Key, function: object) -> Verdict:
    if not callable(function):
        return Verdict(
            Status.ERROR,
            f"`{key.name}` is no longer a function. Did you reuse its name for a result? "
            "Rename that variable and run the function's cell again.",
        )
    return key.verdict(key.run(function))
