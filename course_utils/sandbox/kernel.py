"""Running cells and calling functions in a kernel. Nothing that it sends back is trusted."""

from base64 import b64decode
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from course_utils.lab.calls import Failure, Outcome
from course_utils.lab.diagnosis import Diagnosis
from course_utils.lab.keys import Key
from course_utils.lab.samples import as_seed
from course_utils.lab.values import Json
from course_utils.sandbox.interface import Sandbox
from course_utils.sandbox.outputs import Output, notebook_outputs, picture_of
from course_utils.sandbox.watched import DIED, Stopped, Watched, out_of_memory

# Passing calls between kernels is slow work, and not the student's, so the limit is stretched.
RELAY_ALLOWANCE = 3
BROKEN_POOLS = ("BrokenProcessPool", "TerminatedWorkerError")


@dataclass(frozen=True)
class Scratch:
    """A kernel's files, and the subfolder among them that the notebook is in."""

    files: Mapping[str, bytes]
    subfolder: str = "."


@dataclass(frozen=True, eq=False)
class Step:
    """One run of some code. It `is_own` if the student wrote it.

    It defines the `stubs` only as placeholders. If its first error is of a `tolerated` kind, its
    other statements still run.
    """

    source: str
    is_own: bool = False
    stubs: tuple[str, ...] = ()
    tolerated: tuple[str, ...] = ()


@dataclass(frozen=True)
class StepResult:
    """`complaint` was written to stderr. `defined` names the exercises that got a new function."""

    outputs: list[Output]
    failure: Failure | None
    was_stopped: bool = False
    was_cut: bool = False
    complaint: str = ""
    defined: tuple[str, ...] = ()


@dataclass(frozen=True)
class Calls:
    outcomes: list[Outcome]
    picture: str


class StandIns(Protocol):
    """Answers the calls of some functions, which have these `parameters`, in their place."""

    parameters: dict[str, list[str]]

    @property
    def seconds_used(self) -> float: ...

    def answer(self, name: str, inputs: list[Any]) -> str: ...


class Kernel:
    """A fresh process for a notebook whose exercises are these `functions`."""

    def __init__(self, sandbox: Sandbox, scratch: Scratch, functions: list[str]) -> None:
        self._process = Watched(sandbox, scratch.files)
        self._beginning: dict[str, Any] | None = {
            "begin": {"subfolder": scratch.subfolder, "functions": functions}
        }
        self.close = self._process.close

    @property
    def seconds_used(self) -> float:
        return self._process.seconds_used

    def run(self, step: Step, seconds: float, stand_ins: StandIns | None = None) -> StepResult:
        match self._ask_with(stand_ins, "run", vars(step), seconds):
            case {
                "outputs": list(items),
                "error": error,
                "cut": bool(was_cut),
                "complaint": str(complaint),
                "defined": list(defined),
            }:
                failure = None if error is None else self._outcome({"failure": error}).failure
                return StepResult(
                    notebook_outputs(items, failure),
                    failure,
                    was_cut=was_cut,
                    complaint=complaint[:400],
                    defined=tuple(map(str, defined)),
                )
        raise Stopped(DIED)

    def call(
        self, key: Key, seconds: float, picture: bool, stand_ins: StandIns | None
    ) -> Calls | None:
        """Call a function on all of its key's inputs. None means that there is no function."""
        inputs = [case.inputs for case in key.cases]
        request = {"name": key.name, "inputs": inputs, "picture": picture}
        match self._ask_with(stand_ins, "call", request, seconds):
            case {"outcomes": None}:
                return None
            case {"outcomes": [dict(first), *_] as replies} if len(replies) == len(inputs):
                outcomes = [self._outcome(reply) for reply in replies]
                return Calls(outcomes, picture_of(first.get("picture")))
        raise Stopped(DIED)

    def diagnose(self, key: Json, seconds: float) -> Diagnosis | None:
        """Why the latest call, which was on the inputs of this practice key, went wrong."""
        match self._ask({"diagnose": {"stored": key}}, seconds):
            case {"message": str(message), "place": str(place)}:
                return Diagnosis(message[:400], place[:400])
        return None

    def read(self, variable: str, seconds: float) -> tuple[Outcome, str]:
        """A variable's value, and the id by which the notebook has drawn its own data."""
        reply = self._ask({"read": {"variable": variable}}, seconds)
        return self._outcome(reply.get("outcome")), as_seed(reply.get("seed"))

    def answer(self, name: str, inputs: list[Any], seconds: float) -> str:
        """Call a function for another kernel. The result is a pickle, to pass on unopened."""
        return str(self._ask({"answer": {"name": name, "inputs": inputs}}, seconds).get("pickle"))

    def written(self, seconds: float) -> dict[str, bytes]:
        """The files that the code has made or changed, by their paths in the scratch folder."""
        reply = self._ask({"written": {}}, seconds)
        try:
            return {name: b64decode(data) for name, data in reply.items() if _is_inside(name)}
        except (ValueError, TypeError):
            raise Stopped(DIED) from None

    def _ask_with(
        self, stand_ins: StandIns | None, verb: str, request: dict[str, Any], seconds: float
    ) -> dict[str, Any]:
        """Answer the kernel's calls of stand-ins until it says something else."""
        replaced = stand_ins.parameters if stand_ins else {}
        reply = self._ask({verb: {**request, "replaced": replaced}}, seconds)
        if not stand_ins:
            return reply
        most = self.seconds_used + stand_ins.seconds_used + RELAY_ALLOWANCE * seconds
        while self.seconds_used + stand_ins.seconds_used <= most:
            match reply:
                case {"ask": str(name), "inputs": list(inputs)} if name in stand_ins.parameters:
                    reply = self._ask({"pickle": stand_ins.answer(name, inputs)}, seconds)
                case _:
                    return reply
        raise Stopped(f"ran past the time limit of {seconds:g} s")

    def _ask(self, request: dict[str, Any], seconds: float) -> dict[str, Any]:
        if beginning := self._beginning:
            self._beginning = None
            self._process.ask(beginning, seconds)
        return self._process.ask(request, seconds)

    def _outcome(self, reply: Any) -> Outcome:
        try:
            outcome = Outcome.from_json(reply)
        except ValueError:
            return Outcome(failure=Failure("ValueError", "the result is not plain data"))
        # Either may be the machine's doing, so they count as stops, which must repeat.
        if outcome.failure and outcome.failure.kind.endswith("MemoryError"):
            raise out_of_memory(self._process.limits)
        if outcome.failure and outcome.failure.kind in BROKEN_POOLS:
            raise Stopped("ended one of its worker processes")
        return outcome


def _is_inside(name: str) -> bool:
    """Whether a path that a kernel gave is safe to write in another scratch folder."""
    parts = name.split("/")
    return all(part.strip(". ") and part.isprintable() for part in parts) and not {*":\\"} & {*name}
