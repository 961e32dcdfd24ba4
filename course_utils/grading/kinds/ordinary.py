"""An ordinary nbgrader test, which runs in the student's kernel where it stands."""

import math
import re
from dataclasses import replace

from course_utils import Status
from course_utils.course.marks import Mark
from course_utils.grading.kinds.question import NOT_STARTED, Question
from course_utils.lab.calls import Failure
from course_utils.notebooks.syntax import syntax
from course_utils.sandbox.kernel import StepResult

COLOUR = re.compile(r"\x1b\[[\d;]*m")
# How test runners, which raise nothing, report that a test failed or that none ran.
BAD_REPORT = re.compile(
    r"""^(?:
        FAILED\ \(\w[\w ]*=\d+.* | Ran\ 0\ tests\ in\ .*                            # unittest
      | Failed\ example: | \*{3}Test\ Failed\*{3}.* | TestResults\(failed=[1-9].*   # doctest
      | (?:=+\ )?(?:\d+\ \w+,\ )*\d+\ (?:failed|errors?)\b.*\ in\ [\d.]+s.*         # pytest
      | (?:=+\ )?no\ tests\ ran\ in\ .* | (?:FAILED|ERROR)\ \S+\.py\b.* | <ExitCode\.(?!OK).*
    )$""",
    re.MULTILINE | re.VERBOSE,
)


class OrdinaryTest(Question):
    """An error, a complaint on stderr or a failing report earns nothing. A number is the score."""

    def reach(self) -> None:
        self.result = self.run.run_test(self.cell)

    def mark(self) -> Mark:
        if failure := _failure(self.result):
            return replace(self._failed(failure), cause=self.cause(self.cell, failure))
        score = _final_number(self.result)
        if score is None or score >= self.item.points:
            return Mark(self.item.points, Status.RIGHT)
        score = 0 if math.isnan(score) else max(score, 0)
        return Mark(score, Status.WRONG, message="It passed only part of the test.")

    def context(self) -> str:
        source = self.run.step_of[self.cell.id].source
        return self.work.dependencies.of(source, besides=self.answer_cell).digest

    def _failed(self, failure: Failure) -> Mark:
        if self.result.was_stopped:
            return Mark(0, Status.STOPPED, message=failure.message)
        if failure.kind == "NotImplementedError":
            return NOT_STARTED
        shown = self.answer_failure() if self.answer_cell is not self.cell else None
        if shown and shown.kind == "NotImplementedError":
            return NOT_STARTED
        if shown:
            message = f"A test failed, and so did your answer's cell. {shown.kind}: {shown.message}"
            return Mark(0, Status.WRONG, message=message, details=shown.line)
        if syntax(self.cell.source).statements:
            shown = _failure(self.run.public_result(self.cell))
        # Without the hidden parts of the tests above it, a test may fail for another reason.
        if shown and shown.kind == failure.kind:
            message = f"{shown.kind}: {shown.message}"
            return Mark(0, Status.WRONG, message=message, details=shown.line)
        if failure.kind == "AssertionError":
            return Mark(0, Status.WRONG, message="A test failed with AssertionError.")
        return Mark(0, Status.WRONG, message="A hidden test stopped with an error.")


def _failure(result: StepResult) -> Failure | None:
    if result.failure:
        return result.failure
    if result.complaint:
        return Failure("AssertionError", f"the test wrote to stderr: {result.complaint.strip()}")
    if _final_number(result) is not None:
        return None  # The test has counted its own failures.
    texts = (out.get("text") or out.get("data", {}).get("text/plain", "") for out in result.outputs)
    # A report's lines are short, and the pattern is slow on long ones.
    lines = (line[:200] for text in texts for line in COLOUR.sub("", text).splitlines())
    reports = BAD_REPORT.findall("\n".join(lines))
    return Failure("AssertionError", reports[-1].strip("= ")) if reports else None


def _final_number(result: StepResult) -> float | None:
    for output in result.outputs:
        if output["output_type"] == "execute_result":
            try:
                return float(re.sub(r"^np\.\w+\((.*)\)$", r"\1", output["data"]["text/plain"]))
            except ValueError:
                continue
    return None
