"""Giving one item its mark. The verdict is reached here, outside the student's kernel."""

import json
import math
import re

from course_utils import Status
from course_utils.course.marks import Mark
from course_utils.files import digest
from course_utils.grading.running import STOPPED, Runner
from course_utils.lab.calls import Failure, Outcome
from course_utils.lab.keys import Key
from course_utils.lab.values import encode
from course_utils.notebooks.skeleton import Item
from course_utils.sandbox.kernel import CellResult
from course_utils.sandbox.outputs import Output, display_output, error_output, result_output
from course_utils.sandbox.watched import Stopped

NOT_STARTED = Mark(0, Status.NOT_STARTED, message="There was no answer.")


def judge_function(
    runner: Runner, item: Item, hidden: Key, practice: Key, cell_failure: Failure | None
) -> Mark:
    """Score on the hidden inputs, and explain with the practice ones, which may be shown."""
    try:
        if (calls := runner.call(hidden)) is None:
            return _missing(item.function, cell_failure)
        score = round(item.points * hidden.credit(calls.outcomes), 2)
        verdict = hidden.verdict(calls.outcomes, reveal=False)
        if verdict.status is Status.RIGHT:
            return Mark(item.points, Status.RIGHT, picture=calls.picture)
        if verdict.status is Status.NOT_STARTED:
            return NOT_STARTED
        signature = _signature(calls.outcomes)
        shown = runner.call(practice)
    except Stopped as stopped:
        return Mark(0, Status.STOPPED, message=f"`{item.function}` {stopped}.")
    if shown and (explained := practice.verdict(shown.outcomes)).status is not Status.RIGHT:
        verdict = explained
    return Mark(score, **vars(verdict), signature=signature, picture=shown.picture if shown else "")


def judge_test(result: CellResult, item: Item, discreet: bool) -> Mark:
    """An ordinary nbgrader test: an error earns nothing, and a final number is partial credit."""
    if failure := result.failure:
        if failure.kind == STOPPED:
            return Mark(0, Status.STOPPED, message=failure.message)
        if failure.kind == "NotImplementedError":
            return NOT_STARTED
        if discreet:
            return Mark(0, Status.WRONG, message=f"A test failed with {failure.kind}.")
        return Mark(
            0, Status.WRONG, message=f"{failure.kind}: {failure.message}", details=failure.line
        )
    for output in result.outputs:
        if output["output_type"] == "execute_result":
            try:
                number = float(re.sub(r"^np\.\w+\((.*)\)$", r"\1", output["data"]["text/plain"]))
            except ValueError:
                continue
            if not number >= item.points:
                score = 0 if math.isnan(number) else max(number, 0)
                return Mark(score, Status.WRONG, message="It passed only part of the test.")
    return Mark(item.points, Status.RIGHT)


def score_outputs(mark: Mark, shown: list[Output]) -> list[Output]:
    """A test cell's outputs, ending in one that nbgrader reads as the mark's score."""
    outputs = [display_output({"image/png": mark.picture})] if mark.picture else []
    outputs += shown
    if mark.score or mark.status is Status.RIGHT:
        outputs += [display_output({"text/plain": mark.message})] if mark.message else []
        outputs.append(result_output({"text/plain": repr(float(mark.score or 0))}))
    elif not any(output["output_type"] == "error" for output in outputs):
        outputs.append(error_output(mark.status.capitalize(), mark.message, mark.details))
    return outputs


def _missing(function: str, failure: Failure | None) -> Mark:
    if failure is None:
        message = f"`{function}` is not a function. Was it renamed, or its name used for a result?"
        return Mark(0, Status.ERROR, message=message)
    if failure.kind == STOPPED:
        return Mark(0, Status.STOPPED, message=failure.message)
    message = f"The cell that defines `{function}` failed. {failure.kind}: {failure.message}"
    return Mark(0, Status.ERROR, message=message, details=failure.line)


def _signature(outcomes: list[Outcome]) -> str:
    text = json.dumps([o.failure.kind if o.failure else encode(o.value) for o in outcomes])
    plain = re.sub(r'"(array|list|tuple|series)"', "", text)
    return digest(re.sub(r"-?\d+\.\d+(e[-+]\d+)?", lambda m: f"{float(m[0]):.5g}", plain))[:12]
