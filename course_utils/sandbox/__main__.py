"""A clean process that either becomes one kernel, or forks a kernel whenever it is asked."""

import contextlib
import ctypes
import gc
import json
import os
import shutil
import signal
import socket
import sys
import threading
from collections.abc import Callable
from typing import BinaryIO

import psutil

from course_utils.sandbox.limits import Limits
from course_utils.sandbox.preparing import settle_in, warm_shell
from course_utils.sandbox.serve import serve

PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36


def main() -> None:
    settings = json.loads(os.environ.pop("KERNEL_SETTINGS"))
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    rules = None
    if settings["confine"]:
        from course_utils.sandbox.confine import Confinement

        rules = Confinement(settings["private"], settings["must_not_open"])
    shell = warm_shell()
    sys.stderr = sys.__stderr__

    def become_kernel(requests: BinaryIO, replies: BinaryIO) -> None:
        limits = Limits(**settings["limits"])
        if settle_in(requests, replies, limits, rules):
            serve(shell, requests, replies, limits)

    if settings["fork"]:
        replies.close()
        try:
            fork_on_request(socket.socket(fileno=requests.fileno()), become_kernel)
        finally:
            shutil.rmtree(settings["folder"], ignore_errors=True)
    else:
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        else:
            threading.Thread(
                target=exit_with, args=[psutil.Process().parent()], daemon=True
            ).start()
        become_kernel(requests, replies)
    os._exit(0)


def exit_with(grader: psutil.Process) -> None:
    grader.wait()
    os._exit(1)


def fork_on_request(control: socket.socket, become_kernel: Callable[..., None]) -> None:
    """Fork for each socket received and stop each pid received, until the grader is gone."""
    libc = ctypes.CDLL(None)
    libc.prctl(PR_SET_CHILD_SUBREAPER, 1)
    # Otherwise each child's first collection would copy all of our memory.
    gc.collect()
    gc.freeze()
    kernels: set[int] = set()
    try:
        while (request := socket.recv_fds(control, 32, 1))[0]:
            message, descriptors, *_ = request
            if not descriptors:
                kernels.remove(pid := int(message))
                stop(pid)
            elif pid := os.fork():
                kernels.add(pid)
                os.close(descriptors[0])
            else:
                try:
                    os.setsid()
                    libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
                    control.close()
                    become_kernel(os.fdopen(descriptors[0], "rb"), os.fdopen(descriptors[0], "wb"))
                finally:
                    os._exit(0)
            control.send(str(pid).encode())
    except ConnectionError:
        pass  # The grader was killed in the middle of a request.
    finally:
        for pid in kernels:
            stop(pid)


def stop(kernel: int) -> None:
    """Kill a kernel and all that it started, and wait until they are gone."""
    os.kill(kernel, signal.SIGKILL)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(kernel, signal.SIGKILL)
    os.waitpid(kernel, 0)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-kernel, 0)


main()
