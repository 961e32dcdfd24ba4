"""The sandbox whose kernels are in one container. `container_main` is what runs there.

No course file is shared with it. After the settings, each line sent is `[number, verb, kernel,
argument]`, and each that comes back, in any order, is `[number, kind of error, result]`.
"""

import base64
import contextlib
import dataclasses
import itertools
import json
import subprocess
import sys
import threading
from collections.abc import Iterable, Mapping
from concurrent.futures import Future
from typing import Any

from course_utils.sandbox.interface import Disk, KernelFault, Killed, Unavailable, Usage
from course_utils.sandbox.settings import Access, Settings
from course_utils.sandbox.ways.image import ensure_image, find_engine

# The capabilities are those that root needs to give each kernel a user, and to end it.
OPTIONS = """
    --rm --interactive --pull=never --log-driver=none --network=none --user=0
    --security-opt=no-new-privileges --cap-drop=ALL --cap-add=CHOWN --cap-add=DAC_OVERRIDE
    --cap-add=FOWNER --cap-add=KILL --cap-add=SETGID --cap-add=SETUID
"""
ERRORS = {kind.__name__: kind for kind in (Unavailable, KernelFault, Killed)}


class ContainerSandbox:
    def __init__(self, settings: Settings, libraries: Iterable[str]) -> None:
        self.limits, shared = settings.limits, settings.access.shared
        if shared and sys.platform == "win32":
            raise Unavailable("it cannot have c.Grading.shared_folders at their Windows paths")
        engine = find_engine()
        volumes = [f"--volume={folder}:{folder}:ro" for folder in shared]
        command = [engine, "run", *OPTIONS.split(), *volumes, ensure_image(engine, libraries)]
        pipe = subprocess.PIPE
        self._engine = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)
        self._numbers = itertools.count()
        self._waiting: dict[int, Future[Any]] = {}
        self._complaint = b""
        self._has_stopped = False
        self._sending = threading.Lock()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        self._send(dataclasses.replace(settings, access=Access(shared=shared)).to_json())

    def start(self, files: Mapping[str, bytes]) -> "ContainerProcess":
        encoded = {name: base64.b64encode(content).decode() for name, content in files.items()}
        return ContainerProcess(self, self.call("start", None, encoded))

    def close(self) -> None:
        """The container ends with its input, as it does if the grader is killed."""
        assert self._engine.stdin
        with self._sending, contextlib.suppress(OSError):
            self._engine.stdin.close()
        self._listener.join()

    def call(self, verb: str, kernel: int | None, argument: object = None) -> Any:
        number, reply = next(self._numbers), Future[Any]()
        self._waiting[number] = reply
        if self._has_stopped:
            raise self._stopped()
        self._send(json.dumps([number, verb, kernel, argument]))
        return reply.result()

    def _send(self, line: str) -> None:
        assert self._engine.stdin
        # If the container has gone, the listener tells all who wait.
        with self._sending, contextlib.suppress(OSError, ValueError):
            self._engine.stdin.write(line.encode() + b"\n")
            self._engine.stdin.flush()

    def _listen(self) -> None:
        assert self._engine.stdout
        (complaints := threading.Thread(target=self._keep_last_complaint, daemon=True)).start()
        with contextlib.suppress(ValueError):
            for line in self._engine.stdout:
                number, error, result = json.loads(line)
                if error:
                    self._waiting.pop(number).set_exception(ERRORS.get(error, RuntimeError)(result))
                else:
                    self._waiting.pop(number).set_result(result)
        self._engine.stdout.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._engine.wait(30)
        complaints.join(1)
        self._has_stopped = True
        for reply in list(self._waiting.values()):
            reply.set_exception(self._stopped())

    def _keep_last_complaint(self) -> None:
        assert self._engine.stderr
        with self._engine.stderr as lines:
            for line in lines:
                self._complaint = line.strip() or self._complaint

    def _stopped(self) -> Unavailable:
        cause = self._complaint.decode(errors="replace") or f"status {self._engine.returncode}"
        return Unavailable(f"the container stopped ({cause})")


class ContainerProcess:
    def __init__(self, sandbox: ContainerSandbox, kernel: int) -> None:
        self._sandbox, self._kernel = sandbox, kernel

    def exchange(self, request: bytes) -> bytes:
        line = self._sandbox.call("exchange", self._kernel, request.decode("latin-1"))
        return line.encode("latin-1")

    def usage(self) -> Usage:
        return Usage(**self._sandbox.call("usage", self._kernel))

    def disk(self) -> Disk:
        return Disk(**self._sandbox.call("disk", self._kernel))

    def exit_status(self) -> int | None:
        return self._sandbox.call("exit_status", self._kernel)

    def close(self) -> None:
        with contextlib.suppress(KernelFault):
            self._sandbox.call("close", self._kernel)
