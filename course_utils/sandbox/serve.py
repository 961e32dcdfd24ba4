"""The inside of a kernel: answer one line of JSON with another."""

import importlib
import json
import os
import random
import sys
from pathlib import Path
from typing import BinaryIO

import numpy as np

from course_utils.lab import folder
from course_utils.lab.calls import call
from course_utils.lab.values import Json
from course_utils.sandbox.limits import MEGABYTE, Limits
from course_utils.sandbox.shell import Shell


def serve(shell: Shell, requests: BinaryIO, replies: BinaryIO, limits: Limits) -> None:
    """Answer until input ends. The working folder is the kernel's scratch folder."""

    def send(message: Json) -> None:
        replies.write(json.dumps(message).encode() + b"\n")
        replies.flush()

    scratch = Path.cwd()
    _start_notebook_in(scratch)
    kernel = os.getpid()
    for line in requests:
        reply = _answer(shell, json.loads(line), limits)
        if os.getpid() != kernel:
            return  # The student's code forked, and this is the copy.
        try:
            if not Path.cwd().is_relative_to(scratch):
                os.chdir(scratch)
        except FileNotFoundError:
            os.chdir(scratch)
        send(reply)


def _start_notebook_in(scratch: Path) -> None:
    folder.START = scratch
    sys.path.append(str(scratch))
    importlib.invalidate_caches()
    # So that a regrade repeats.
    random.seed(0)
    np.random.seed(0)


def _answer(shell: Shell, request: Json, limits: Limits) -> Json:
    if "source" in request:
        return shell.execute(request["source"], limits.output_mb * MEGABYTE)
    function = shell.user_ns.get(request["function"])
    if not callable(function):
        return {"outcomes": None}
    return {
        "outcomes": [
            call(function, inputs, picture=position == 0)
            for position, inputs in enumerate(request["inputs"])
        ]
    }
