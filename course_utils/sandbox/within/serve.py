"""The inside of a kernel: answer one line of JSON with another."""

import contextlib
import json
import os
import random
from base64 import b64encode
from pathlib import Path
from typing import BinaryIO

import numpy as np

from course_utils.files import files_in
from course_utils.lab import folder
from course_utils.lab.calls import Outcome, call
from course_utils.lab.diagnosis import diagnose
from course_utils.lab.keys import Key
from course_utils.lab.samples import seed_in
from course_utils.lab.values import Json
from course_utils.sandbox.limits import MEGABYTE, Limits
from course_utils.sandbox.within import stand_ins
from course_utils.sandbox.within.definitions import Definitions
from course_utils.sandbox.within.local_modules import prefer_modules_in
from course_utils.sandbox.within.shell import Shell


def serve(shell: Shell, requests: BinaryIO, replies: BinaryIO, limits: Limits) -> None:
    """Answer until input ends. The working folder is the kernel's scratch folder."""
    server = Server(shell, requests, replies, limits)
    kernel = os.getpid()
    for line in requests:
        [(verb, arguments)] = json.loads(line).items()
        reply = getattr(server, verb)(**arguments)
        if os.getpid() != kernel:
            return  # The student's code forked, and this is the copy.
        server.stay_in_scratch()
        server.send(reply)


class Server:
    """Each request is a method here, which `kernel.Kernel` describes."""

    def __init__(self, shell: Shell, requests: BinaryIO, replies: BinaryIO, limits: Limits) -> None:
        self.shell, self.requests, self.replies, self.limits = shell, requests, replies, limits
        self.scratch = self.home = Path.cwd()
        self.given = self._modified_times()
        self.outcomes: list[Json] = []

    def begin(self, subfolder: str, functions: list[str]) -> Json:
        folder.START = self.home = self.scratch / subfolder
        os.chdir(self.home)
        prefer_modules_in(self.home)
        self.shell.definitions = Definitions(functions, self.scratch)
        _seed()
        return {}

    def run(self, source: str, replaced: dict[str, list[str]], **manner: Json) -> Json:
        with self._standing_in(replaced):
            return self.shell.execute(source, self.limits.output_mb * MEGABYTE, **manner)

    def call(
        self, name: str, inputs: list[Json], picture: bool, replaced: dict[str, list[str]]
    ) -> Json:
        if not callable(function := self.shell.user_ns.get(name)):
            return {"outcomes": None}
        _seed()
        with self._standing_in(replaced):
            self.outcomes = [
                call(function, each, picture=picture and position == 0)
                for position, each in enumerate(inputs)
            ]
        return {"outcomes": self.outcomes}

    def diagnose(self, stored: Json) -> Json:
        key, outcomes = Key.from_json(stored), list(map(Outcome.from_json, self.outcomes))
        found = diagnose(key, outcomes, self.shell.user_ns[key.name])
        return vars(found) if found else {}

    def read(self, variable: str) -> Json:
        namespace = self.shell.user_ns
        outcome = call(lambda: namespace.get(variable, ...), [])
        return {"outcome": outcome, "seed": seed_in(namespace)}

    def answer(self, name: str, inputs: list[Json]) -> Json:
        return {"pickle": stand_ins.answer(self.shell.user_ns[name], inputs)}

    def written(self) -> Json:
        changed = dict(self._modified_times().items() - self.given.items())
        return {name: b64encode((self.scratch / name).read_bytes()).decode() for name in changed}

    def send(self, message: Json) -> None:
        self.replies.write(json.dumps(message).encode() + b"\n")
        self.replies.flush()

    def stay_in_scratch(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            if Path.cwd().is_relative_to(self.scratch):
                return
        os.chdir(self.home)

    def _modified_times(self) -> dict[str, int]:
        """Libraries keep their own files in hidden folders, since this is also their home."""
        return {
            name: path.stat().st_mtime_ns
            for path in files_in(self.scratch)
            if path.is_file() and (name := path.relative_to(self.scratch).as_posix())[0] != "."
        }

    def _standing_in(self, replaced: dict[str, list[str]]) -> contextlib.ExitStack:
        stack, namespace = contextlib.ExitStack(), self.shell.user_ns
        for name, parameters in replaced.items():
            stack.enter_context(stand_ins.standing_in(namespace, name, parameters, self._ask))
        return stack

    def _ask(self, name: str, inputs: list[Json]) -> str:
        self.send({"ask": name, "inputs": inputs})
        return json.loads(self.requests.readline())["pickle"]


def _seed() -> None:
    """So that a regrade repeats, even one that calls only some of the functions."""
    random.seed(0)
    np.random.seed(0)
