"""Running cells and calling functions in a kernel. Nothing that it sends back is trusted."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from course_utils.lab.calls import Failure, Outcome
from course_utils.sandbox.interface import Sandbox
from course_utils.sandbox.outputs import Output, notebook_outputs, picture_of
from course_utils.sandbox.watched import DIED, Stopped, Watched


class CellResult(NamedTuple):
    outputs: list[Output]
    failure: Failure | None
    was_cut: bool = False


class Calls(NamedTuple):
    outcomes: list[Outcome]
    picture: str


class Kernel:
    def __init__(self, launcher: Sandbox, files: Mapping[str, bytes]) -> None:
        self._process = Watched(launcher, files)
        self.close = self._process.close

    def run(self, source: str, seconds: float) -> CellResult:
        """Run a cell."""
        match self._process.ask({"source": source}, seconds):
            case {"outputs": list(outputs), "error": error, "cut": bool(was_cut)}:
                failure = None if error is None else self._outcome({"failure": error}).failure
                return CellResult(notebook_outputs(outputs, failure), failure, was_cut)
        raise Stopped(DIED)

    def call(self, function: str, inputs: list[Any], seconds: float) -> Calls | None:
        """Call a function on each list of encoded inputs. None means that there is no function."""
        match self._process.ask({"function": function, "inputs": inputs}, seconds):
            case {"outcomes": None}:
                return None
            case {"outcomes": [dict(first), *_] as replies} if len(replies) == len(inputs):
                outcomes = [self._outcome(reply) for reply in replies]
                return Calls(outcomes, picture_of(first.get("picture")))
        raise Stopped(DIED)

    def _outcome(self, reply: Any) -> Outcome:
        try:
            outcome = Outcome.from_json(reply)
        except ValueError:
            return Outcome(failure=Failure("ValueError", "the result is not plain data"))
        if outcome.failure and outcome.failure.kind.endswith("MemoryError"):
            raise self._process.out_of_memory()
        return outcome
