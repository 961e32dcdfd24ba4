"""Help in steps: a nudge, the idea, the outline and, in self-study, the worked solution."""

import sys
from collections import Counter
from collections.abc import Callable

from IPython.display import Markdown, display

from course_utils.lab import folder
from course_utils.lab.cards import Card, Tone
from course_utils.lab.keys import Key

STEPS = ("a nudge", "the idea", "the outline")

_asked: Counter[str] = Counter()


def hint(function: Callable[..., object] | str) -> None:
    """Show one more hint for an exercise each time that you ask."""
    try:
        key = folder.key_for(function, sys._getframe(1).f_globals)
    except folder.MissingChecks as problem:
        Card(Tone.BAD, "No hint", str(problem)).show()
        return
    _asked[key.name] += 1
    shown = key.hints[: _asked[key.name]]
    for step, text in zip(STEPS, shown, strict=False):
        Card(Tone.HELP, f"`{key.name}`: {step}", text).show()
    if len(shown) < len(key.hints):
        Card(Tone.WAITING, "Run this again for the next hint.").show()
    elif key.name in folder.solutions():
        name = key.name if isinstance(key, Key) else f'"{key.name}"'
        Card(Tone.WAITING, f"Still stuck? `solution({name})` shows a worked solution.").show()
    else:
        none_left = "no more hints" if shown else "no hints"
        Card(Tone.WAITING, f"There are {none_left} for this exercise.").show()


def solution(function: Callable[..., object] | str) -> None:
    """Show the worked solution of an exercise. Self-study only."""
    _reveal(function if isinstance(function, str) else getattr(function, "__name__", ""))


def model_answer(question: str) -> None:
    """Show the model answer and rubric of a written question. Self-study only."""
    _reveal(question)


def _reveal(name: str) -> None:
    solutions = folder.solutions()
    if name in solutions:
        display(Markdown(solutions[name]))
    elif solutions:
        Card(Tone.BAD, f"Nothing here is called `{name}`", f"Try: {', '.join(solutions)}.").show()
    else:
        Card(Tone.WAITING, "Solutions and model answers are shown only in self-study.").show()
