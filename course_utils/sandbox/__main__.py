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
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from course_utils.sandbox.locks.confine import PR_SET_PDEATHSIG

if TYPE_CHECKING:
    from course_utils.sandbox.within.preparing import Template

PR_SET_CHILD_SUBREAPER = 36


def main(folder: Path, scratch: Path | None = None) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    gc.disable()  # Nearly all that the libraries make as they load is there to stay.
    from course_utils.sandbox.within.preparing import Template

    template = Template(folder, will_fork=scratch is None)
    gc.enable()
    if scratch:
        die_with_parent()
        template.become_kernel(scratch, requests, replies)
    else:
        replies.close()
        fork_on_request(socket.socket(fileno=requests.fileno()), template)
        shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def die_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    else:
        # In a virtual environment on Windows, the parent is only a launcher that waits for us.
        grader = psutil.Process(int(os.environ["COURSE_GRADER"]))
        threading.Thread(target=exit_with, args=[grader], daemon=True).start()


def exit_with(grader: psutil.Process) -> None:
    grader.wait()
    os._exit(1)


def fork_on_request(control: socket.socket, template: "Template") -> None:
    """Fork, poll and stop kernels, until the grader is gone."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    kernels: set[int] = set()
    try:
        while (received := socket.recv_fds(control, 65536, 1))[0]:
            message, descriptors, *_ = received
            reply = None
            match json.loads(message):
                case {"fork": scratch}:
                    with contextlib.suppress(OSError):
                        reply = fork(template, Path(scratch), descriptors[0], control)
                        kernels.add(reply)
                    os.close(descriptors[0])
                case {"poll": kernel}:
                    reply = exit_status(kernel)
                case {"stop": kernel}:
                    kernels.remove(kernel)
                    stop(kernel)
            control.send(json.dumps(reply).encode())
    except ConnectionError:
        pass  # The grader was killed in the middle of a request.
    finally:
        for kernel in kernels:
            stop(kernel)


def fork(template: "Template", scratch: Path, line: int, control: socket.socket) -> int:
    if kernel := os.fork():
        return kernel
    try:
        os.setsid()
        die_with_parent()
        control.close()
        template.become_kernel(scratch, os.fdopen(line, "rb"), os.fdopen(line, "wb"))
    finally:
        os._exit(0)


def exit_status(kernel: int) -> int | None:
    """The kernel is left unreaped, so that no other process can take its id before `stop`."""
    ended = os.waitid(os.P_PID, kernel, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    if ended is None:
        return None
    return ended.si_status if ended.si_code == os.CLD_EXITED else -ended.si_status


def stop(kernel: int) -> None:
    """Kill a kernel and all that it started, and wait until they are gone."""
    os.kill(kernel, signal.SIGKILL)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(kernel, signal.SIGKILL)
    os.waitpid(kernel, 0)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-kernel, 0)


main(*map(Path, sys.argv[1:]))
