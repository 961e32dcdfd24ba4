"""Whether a key tells right work from wrong, and one mistake from another."""

from course_utils import Status
from course_utils.lab.calls import Outcome
from course_utils.lab.drawings import Drawing
from course_utils.lab.keys import Key
from course_utils.lab.values import Json, opaque_types


class Unsound(ValueError):
    """An exercise that could give a wrong mark or the wrong advice."""


def require_data(encoded: Json, what: str, otherwise: str = "") -> None:
    """Only data can be sent to a student's kernel and back, and compared."""
    if type_name := next(opaque_types(encoded), None):
        raise Unsound(
            f"{what} holds an object of type {type_name}, which cannot be compared by value; "
            f"use numbers, text, dates or collections of them{otherwise}"
        )


def require_readable(panels: list[Drawing], name: str) -> None:
    """An answer could leave out whatever the comparison cannot see."""
    if not panels:
        raise Unsound(f"the reference {name} draws nothing on its axes")
    if unread := next(filter(None, (panel.unread for panel in panels)), None):
        raise Unsound(
            f"the reference {name} draws {unread}, which cannot be compared; "
            "draw only points, lines, bars, histograms, error bars or a heat map"
        )


def require_distinct_mistakes(key: Key) -> None:
    """Each declared mistake must fail, and be named as itself."""
    for name in key.mistakes:
        verdict = key.verdict([case.mistaken[name] for case in key.cases], reveal=False)
        if verdict.status is Status.RIGHT:
            raise Unsound(
                f"the mistake {name} passes as a right {key.name}; add inputs that expose it"
            )
        if verdict.mistake != name:
            raise Unsound(
                f"no input tells the mistakes {name} and {verdict.mistake} of {key.name} apart"
            )


def require_unguessable(hidden: Key, practice: Key) -> None:
    """No one answer may earn points by being given for every hidden input."""
    # A plot cannot be guessed, so one hidden input is enough for it.
    for known in practice.cases + ([] if hidden.is_plot else hidden.cases[:1]):
        if hidden.credit([Outcome(known.answer)] * len(hidden.cases)):
            raise Unsound(
                f"a constant earns points for {hidden.name}; vary its first group of inputs"
            )
