"""Running a submission's code, in a kernel that is replaced whenever the code brings it down."""

import time
from collections.abc import Mapping
from typing import Self

from course_utils.lab.calls import Failure
from course_utils.lab.keys import Key
from course_utils.notebooks.syntax import Statement
from course_utils.sandbox.interface import Sandbox
from course_utils.sandbox.kernel import Calls, CellResult, Kernel
from course_utils.sandbox.outputs import error_output
from course_utils.sandbox.watched import Stopped

# The most that a cell or a call gets once the notebook's own time is used up.
OVERTIME_SECONDS = 3
STOPPED = "Stopped"


class Runner:
    """After a limit or a crash, it starts afresh and replays every cell but the one to blame."""

    def __init__(self, launcher: Sandbox, files: Mapping[str, bytes]) -> None:
        self.launcher, self.files, self.limits = launcher, files, launcher.limits
        self.history: list[str] = []
        self.kernel: Kernel | None = Kernel(launcher, files)
        self.started = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._discard()

    @property
    def time_used(self) -> float:
        """The time taken so far, as a share of the notebook's limit."""
        return (time.monotonic() - self.started) / self.limits.notebook_seconds

    def run(self, source: str) -> CellResult:
        kernel = self._live()
        try:
            result = kernel.run(source, self._allow(self.limits.cell_seconds))
        except Stopped as stopped:
            self._discard()
            failure = Failure(STOPPED, f"This cell {stopped}.")
            return CellResult([error_output(failure.kind, failure.message)], failure)
        self.history.append(source)
        return result

    def attempt(self, statements: list[Statement]) -> None:
        """Run each statement, whether or not the others fail."""
        if statements:
            self.run(
                "\n".join(f"try: exec({s.source!r})\nexcept Exception: pass" for s in statements)
            )

    def call(self, key: Key) -> Calls | None:
        """Call a function on all of a key's inputs, in one trip. May raise Stopped."""
        kernel = self._live()
        inputs = [case.inputs for case in key.cases]
        try:
            return kernel.call(key.name, inputs, self._allow(self.limits.call_seconds))
        except Stopped:
            self._discard()
            raise

    def _allow(self, seconds: float) -> float:
        return seconds if self.time_used < 1 else min(seconds, OVERTIME_SECONDS)

    def _live(self) -> Kernel:
        while self.kernel is None:
            self.kernel = Kernel(self.launcher, self.files)
            for position, source in enumerate(self.history):
                try:
                    self.kernel.run(source, self._allow(self.limits.cell_seconds))
                except Stopped:
                    del self.history[position]
                    self._discard()
                    break
        return self.kernel

    def _discard(self) -> None:
        kernel, self.kernel = self.kernel, None
        if kernel:
            kernel.close()
