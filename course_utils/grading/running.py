"""Running a notebook's code, in a kernel that is replaced whenever the code brings it down."""

import contextlib
from collections.abc import Callable
from typing import TypeVar

from course_utils.lab.calls import Failure, Outcome
from course_utils.lab.diagnosis import Diagnosis
from course_utils.lab.keys import Key
from course_utils.lab.values import Json
from course_utils.sandbox.interface import Sandbox
from course_utils.sandbox.kernel import Calls, Kernel, Scratch, StandIns, Step, StepResult
from course_utils.sandbox.outputs import error_output
from course_utils.sandbox.watched import Stopped

# The most that a cell or a call gets once the notebook's own time is used up.
OVERTIME_SECONDS = 3

Reply = TypeVar("Reply")


class Runner:
    """A kernel, started when first needed. A stop counts only if it repeats in a fresh one.

    The fresh kernel has fresh files too, and first replays the steps that were not stopped.
    Any `stand_ins` answer the calls that its steps make.
    """

    def __init__(
        self,
        sandbox: Sandbox,
        scratch: Scratch,
        functions: list[str],
        stand_ins: StandIns | None = None,
    ) -> None:
        self.limits, self._stand_ins = sandbox.limits, stand_ins
        self.results: dict[Step, StepResult] = {}
        self._start = lambda: Kernel(sandbox, scratch, functions)
        self._kernel: Kernel | None = None
        self._taken: list[Step] = []
        self._seconds_before = 0.0

    @property
    def seconds_used(self) -> float:
        return self._seconds_before + (self._kernel.seconds_used if self._kernel else 0)

    @property
    def time_used(self) -> float:
        """The time taken so far, as a share of the notebook's limit."""
        return self.seconds_used / self.limits.notebook_seconds

    def run(self, step: Step) -> StepResult:
        try:
            result = self._twice(lambda kernel: self._run_in(kernel, step))
        except Stopped as stopped:
            result = _stopped(stopped)
        self._taken.append(step)
        self.results[step] = result
        return result

    def go_to(self, steps: list[Step]) -> None:
        """Be in the state that just these steps lead to."""
        if self._taken != steps[: len(self._taken)]:
            self.close()
            self._taken = []
        for step in steps[len(self._taken) :]:
            self.run(step)

    def call(
        self, key: Key, stand_ins: StandIns | None = None, picture: bool = False, once: bool = False
    ) -> Calls | None:
        """Call a function on all of a key's inputs. `once` raises Stopped without a second try."""

        def call(kernel: Kernel) -> Calls | None:
            return kernel.call(key, self._allow(self.limits.call_seconds), picture, stand_ins)

        return self._once(call) if once else self._twice(call)

    def diagnose(self, key: Json) -> Diagnosis | None:
        seconds = self._allow(self.limits.call_seconds)
        return self._once(lambda kernel: kernel.diagnose(key, seconds))

    def answer(self, name: str, inputs: list[object]) -> str:
        return self._once(lambda kernel: kernel.answer(name, inputs, self.limits.call_seconds))

    def read(self, variable: str) -> tuple[Outcome, str]:
        return self._twice(lambda kernel: kernel.read(variable, self.limits.call_seconds))

    def written(self) -> dict[str, bytes]:
        return self._twice(lambda kernel: kernel.written(self.limits.cell_seconds))

    def close(self) -> None:
        """End the kernel. Any further use starts another."""
        self._seconds_before = self.seconds_used
        kernel, self._kernel = self._kernel, None
        if kernel:
            kernel.close()

    def _twice(self, ask: Callable[[Kernel], Reply]) -> Reply:
        with contextlib.suppress(Stopped):
            return self._once(ask)
        return self._once(ask)

    def _once(self, ask: Callable[[Kernel], Reply]) -> Reply:
        try:
            return ask(self._live())
        except Stopped:
            self.close()
            raise

    def _live(self) -> Kernel:
        suspects = set()
        while self._kernel is None:
            self._kernel = self._start()
            for step in self._taken:
                try:
                    if not self.results[step].was_stopped:
                        self._run_in(self._kernel, step)
                except Stopped as stopped:
                    if step in suspects:
                        self.results[step] = _stopped(stopped)
                    suspects.add(step)
                    self.close()
                    break
        return self._kernel

    def _run_in(self, kernel: Kernel, step: Step) -> StepResult:
        return kernel.run(step, self._allow(self.limits.cell_seconds), self._stand_ins)

    def _allow(self, seconds: float) -> float:
        return seconds if self.time_used < 1 else min(seconds, OVERTIME_SECONDS)


def _stopped(stopped: Stopped) -> StepResult:
    failure = Failure("Stopped", f"This cell {stopped}.")
    return StepResult([error_output(failure.kind, failure.message)], failure, was_stopped=True)
