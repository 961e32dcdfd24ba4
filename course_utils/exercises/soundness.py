"""Whether a key tells right work from wrong, and one mistake from another."""

from course_utils.lab.calls import Outcome
from course_utils.lab.keys import Key


class Unsound(ValueError):
    """An exercise that could give a wrong mark or the wrong advice."""


def require_distinct_mistakes(key: Key) -> None:
    """Each declared mistake must fail, and be named as itself."""
    for name in key.mistakes:
        verdict = key.verdict([Outcome.from_json(case.mistakes[name]) for case in key.cases])
        if verdict.status == "right":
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
