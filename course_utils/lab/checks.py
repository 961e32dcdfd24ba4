"""Instant checks of a student's answers on the practice inputs."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from course_utils import Status
from course_utils.lab import folder, notebook
from course_utils.lab.answers import AnswerKey
from course_utils.lab.attempts import Attempt
from course_utils.lab.calls import as_picture
from course_utils.lab.cards import Card, Tone
from course_utils.lab.diagnosis import diagnose
from course_utils.lab.keys import Key, Verdict
from course_utils.lab.outdated import warn_if_outdated
from course_utils.lab.variables import judge_variable

FunctionOrName = Callable[..., object] | str

HEADLINES = {
    Status.RIGHT: (Tone.GOOD, "is right"),
    Status.NOT_STARTED: (Tone.WAITING, "is not started"),
    Status.MISTAKE: (Tone.BAD, "has a common mistake"),
    Status.WRONG: (Tone.BAD, "is not right yet"),
    Status.ERROR: (Tone.BAD, "stopped with an error"),
    Status.UNMARKED: (Tone.GOOD, "has the right form"),
}
DONE = (Status.RIGHT, Status.UNMARKED)
STRAYED = (
    "It earns its points, but it draws through `plt` or on a figure of its own, and not only on "
    "the Axes that it is given. The lesson's figures need it there, so use that Axes' own methods, "
    "and leave `plt.show()` to the cell that calls it."
)


@dataclass(frozen=True)
class Checked:
    """An answer and its verdict. Only a function that could be run has an `attempt`."""

    key: Key | AnswerKey
    answer: Any
    verdict: Verdict
    attempt: Attempt | None = None

    @property
    def is_done(self) -> bool:
        return self.verdict.status in DONE

    @property
    def has_strayed(self) -> bool:
        return self.attempt is not None and self.attempt.outcomes[0].has_strayed


def check(function: FunctionOrName) -> None:
    """Say what is right or wrong with a function, or with the answer that a name holds."""
    warn_if_outdated()
    namespace = sys._getframe(1).f_globals
    try:
        card = _card(_checked(function, namespace), namespace)
    except folder.MissingChecks as problem:
        card = _cannot_check(problem)
    card.show()
    # nbgrader's Validate sees only exceptions. Anywhere else one would just stop Run All.
    if card.tone is not Tone.GOOD and os.environ.get("NBGRADER_VALIDATING"):
        raise AssertionError(repr(card))


def failing_input(function: FunctionOrName) -> Any:
    """The input that `check` shows, as a tuple whose parts have the parameters' names."""
    checked = _checked(function, sys._getframe(1).f_globals)
    if checked.attempt is None:
        raise ValueError(f"`{checked.key.name}` is not a function, so it has no inputs.")
    return checked.attempt.inputs()


def ready(*functions: FunctionOrName) -> bool:
    """Whether this cell can run. If not, say what it is waiting for."""
    cell = sys._getframe(1)
    try:
        needed = [_checked(function, cell.f_globals) for function in functions]
    except folder.MissingChecks as problem:
        _cannot_check(problem).show()
        return False
    if waiting := [each for each in needed if not each.is_done]:
        Card(Tone.WAITING, f"Finish {_names(waiting)} first, then run this cell again.").show()
    elif need := notebook.unmet_need(cell.f_code, cell.f_globals):
        advice = "This cell needs `{}`, which is made by the cell above that was waiting for {}."
        Card(Tone.WAITING, "Run an earlier cell first, then this one.", advice.format(*need)).show()
    else:
        if strays := [each for each in needed if each.has_strayed]:
            Card(Tone.HELP, f"{_names(strays)} may leave this figure incomplete", STRAYED).show()
        return True
    notebook.note_waiting(cell.f_code, _names(needed))
    return False


def check_all() -> None:
    """Sum up the checks of every exercise in this lab."""
    warn_if_outdated()
    namespace = sys._getframe(1).f_globals
    try:
        everything = [_checked(key.name, namespace) for key in folder.keys().values()]
    except folder.MissingChecks as problem:
        _cannot_check(problem).show()
        return
    core = [each for each in everything if each.key.is_core]
    further = [each for each in everything if not each.key.is_core]
    left = [each for each in core if not each.is_done]
    other_tests = folder.other_tests()

    advice = [f"Next: {_names(left[:1])}."] if left else []
    if other_tests:
        advice.append(f"That leaves out this lab's other test cells ({other_tests}). Run each one.")
    if further:
        advice.append(f"Going further: {_tally(further, 'more')}.")
    if not left:
        advice.append("Finish any written answers, then save the notebook.")
    width = max(len(each.key.name) for each in everything)
    Card(
        Tone.WAITING if left or other_tests else Tone.GOOD,
        _tally(core, "core exercises" if further else "exercises")
        + (" among those that use `check`" if other_tests else ""),
        " ".join(advice),
        "\n".join(f"{each.key.name:{width}}  {_headline(each, namespace)}" for each in everything),
    ).show()


def verdict_card(name: str, verdict: Verdict) -> Card:
    tone, headline = HEADLINES[verdict.status]
    return Card(tone, f"`{name}` {headline}", verdict.message, verdict.details)


def _cannot_check(problem: folder.MissingChecks) -> Card:
    return Card(Tone.BAD, "Cannot check", str(problem))


def _checked(exercise: FunctionOrName, namespace: dict[str, Any]) -> Checked:
    key = folder.key_for(exercise, namespace)
    if isinstance(key, AnswerKey):
        return Checked(key, None, judge_variable(key, namespace))
    if isinstance(exercise, str) and exercise not in namespace:
        advice = f"Run the cell that defines `{key.name}` first."
        return Checked(key, None, Verdict(Status.NOT_STARTED, advice))
    function = namespace[exercise] if isinstance(exercise, str) else exercise
    if not callable(function):
        advice = (
            f"`{key.name}` is no longer a function. Did you reuse its name for a result? "
            "Rename that variable and run the function's cell again."
        )
        return Checked(key, function, Verdict(Status.ERROR, advice))
    attempt = Attempt.of(key, function)
    return Checked(key, function, key.verdict(attempt.outcomes), attempt)


def _card(checked: Checked, namespace: dict[str, Any]) -> Card:
    name, verdict, attempt = checked.key.name, checked.verdict, checked.attempt
    if attempt is None:
        return verdict_card(name, verdict)
    if earlier := _fix_first(checked, namespace):
        advice = f"It calls `{earlier}`, which is not right yet. Fix `{earlier}` first."
        return Card(Tone.WAITING, f"`{name}` is waiting for `{earlier}`", advice)
    if checked.is_done and checked.has_strayed:
        verdict = replace(verdict, message=STRAYED)
    elif not checked.is_done and (found := diagnose(attempt.key, attempt.outcomes, checked.answer)):
        verdict = found.applied_to(verdict)

    card = verdict_card(name, verdict)
    if printed := attempt.printouts[attempt.shown].rstrip():
        card = replace(card, details=f"{card.details}\n\nIt printed:\n{printed}".lstrip("\n"))
    if card.tone is not Tone.BAD:
        return card
    if figures := attempt.figures[attempt.shown]:
        card = replace(card, picture=as_picture(figures[0]))
    footer = (
        "To try this input yourself: `from course_utils.lab import failing_input`, "
        f"then `case = failing_input({name})`."
    )
    if attempt.key.is_plot:
        footer += " It holds no Axes, so pass one that you make with `plt.subplots`."
    return replace(card, footer=footer)


def _fix_first(checked: Checked, namespace: dict[str, Any]) -> str:
    """The first earlier exercise that a failing function uses and that fails too, if any.

    Until that is fixed, any diagnosis of this function could be false.
    """
    if checked.is_done or checked.verdict.status is Status.NOT_STARTED:
        return ""
    used = notebook.functions_used_by(checked.answer)
    for name in takewhile(lambda other: other != checked.key.name, folder.keys()):
        if any(namespace.get(name) is f for f in used) and not _checked(name, namespace).is_done:
            return name
    return ""


def _headline(checked: Checked, namespace: dict[str, Any]) -> str:
    if checked.key.name not in namespace:
        return "has not been run"
    if earlier := _fix_first(checked, namespace):
        return f"is waiting for {earlier}"
    tone, headline = HEADLINES[checked.verdict.status]
    # Only `check` looks for the cause, so this cannot say which sort of fault it is.
    return HEADLINES[Status.WRONG][1] if tone is Tone.BAD else headline


def _tally(exercises: list[Checked], noun: str) -> str:
    """An answer whose form alone is checked may still be wrong."""
    is_unsure = any(each.verdict.status is Status.UNMARKED for each in exercises)
    done = sum(each.is_done for each in exercises)
    return f"{done} of {len(exercises)} {noun} are {'done' if is_unsure else 'right'}"


def _names(exercises: list[Checked]) -> str:
    return ", ".join(f"`{each.key.name}`" for each in exercises)
