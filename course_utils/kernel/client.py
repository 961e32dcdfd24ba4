"""One kernel, as the grader sees it. Nothing that it sends back is trusted."""

import contextlib
import json
import tempfile
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, NamedTuple

from course_utils.kernel.launcher import KernelFault, Launcher
from course_utils.kernel.limits import MEGABYTE
from course_utils.kernel.outputs import Output, notebook_outputs, picture_of
from course_utils.kernel.usage import disk_bytes, processes_and_memory
from course_utils.lab.calls import Failure, Outcome

MAX_REPLY = 32 * MEGABYTE
START_SECONDS = 300
DIED = "ended the Python process"


class Stopped(Exception):
    """The student's code hit a limit or killed the kernel, which must now be replaced."""


class CellResult(NamedTuple):
    outputs: list[Output]
    failure: Failure | None
    was_cut: bool = False


class Calls(NamedTuple):
    outcomes: list[Outcome]
    picture: str


class Kernel:
    """A fresh process in a fresh scratch folder that holds `files`."""

    def __init__(self, launcher: Launcher, files: Mapping[str, bytes]) -> None:
        self.limits = launcher.limits
        with contextlib.ExitStack() as stack:
            scratch = tempfile.TemporaryDirectory(dir=launcher.folder, ignore_cleanup_errors=True)
            self._scratch = Path(stack.enter_context(scratch))
            for name, content in files.items():
                (self._scratch / name).parent.mkdir(parents=True, exist_ok=True)
                (self._scratch / name).write_bytes(content)
            self._disk_allowed = disk_bytes(self._scratch, 2**62) + self.limits.files_mb * MEGABYTE

            self._process = launcher.start()
            stack.callback(self._close_pipes)
            # Pipes can block, so another thread uses them while this one watches the limits.
            self._messenger = stack.enter_context(ThreadPoolExecutor(1))
            stack.callback(self._process.stop)
            try:
                refusal = self._ask(str(self._scratch), START_SECONDS).get("refused")
            except Stopped as stopped:
                refusal = f"it {stopped}"
            if refusal:
                raise KernelFault(f"a kernel could not start: {refusal}")
            self.close = stack.pop_all().close

    def run(self, source: str, seconds: float) -> CellResult:
        """Run a cell."""
        match self._ask({"source": source}, seconds):
            case {"outputs": list(outputs), "error": error, "cut": bool(was_cut)}:
                failure = None if error is None else self._outcome({"failure": error}).failure
                return CellResult(notebook_outputs(outputs, failure), failure, was_cut)
        raise Stopped(DIED)

    def call(self, function: str, inputs: list[Any], seconds: float) -> Calls | None:
        """Call a function on each list of encoded inputs. None means that there is no function."""
        match self._ask({"function": function, "inputs": inputs}, seconds):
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
            raise self._out_of_memory()
        return outcome

    def _ask(self, request: object, seconds: float) -> dict[str, Any]:
        deadline = time.monotonic() + seconds
        reply = self._messenger.submit(self._exchange, json.dumps(request).encode() + b"\n")
        while wait([reply], timeout=0.1).not_done:
            self._check_disk()
            self._check_processes()
            if time.monotonic() > deadline:
                raise Stopped(f"ran past the time limit of {seconds:g} s")
        self._check_disk()
        try:
            if len(line := reply.result()) == MAX_REPLY:
                raise Stopped(f"returned more than the limit of {MAX_REPLY // MEGABYTE} MB")
            return dict(json.loads(line))
        except (OSError, ValueError, TypeError, RecursionError):
            raise Stopped(DIED) from None

    def _exchange(self, request: bytes) -> bytes:
        self._process.requests.write(request)
        self._process.requests.flush()
        return self._process.replies.readline(MAX_REPLY)

    def _check_disk(self) -> None:
        if disk_bytes(self._scratch, self._disk_allowed) > self._disk_allowed:
            raise Stopped(f"wrote more than the limit of {self.limits.files_mb} MB of files")

    def _check_processes(self) -> None:
        count, memory = processes_and_memory(self._process.pid)
        if count > self.limits.processes:
            raise Stopped(f"started more than the limit of {self.limits.processes} processes")
        if memory > self.limits.memory_mb * MEGABYTE:
            raise self._out_of_memory()

    def _out_of_memory(self) -> Stopped:
        return Stopped(f"needed more than the memory limit of {self.limits.memory_mb} MB")

    def _close_pipes(self) -> None:
        self._process.replies.close()
        with contextlib.suppress(OSError):
            self._process.requests.close()
