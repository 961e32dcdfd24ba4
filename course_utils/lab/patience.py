"""Stopping a function that never ends, without signals, which Windows lacks."""

import ctypes
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any, TypeVar

CPU_SECONDS = 3
# What a second of sleeping, or of waiting for a busy machine, costs beside a second of work.
PRICE_OF_WAITING = 0.2
TICK = 0.05

Result = TypeVar("Result")


class Endless(BaseException):
    """Not an Exception, so that the student's own `except Exception` lets it through."""


def within_time(action: Callable[..., Result], *arguments: Any, **options: Any) -> Result:
    """Call `action`. Once it has had its time, raise Endless in it as Interrupt Kernel would."""
    done = threading.Event()
    worker, here = threading.get_ident(), sys._getframe()

    def watch() -> None:
        used, before = 0.0, time.process_time()
        while not done.wait(TICK):
            stack = [frame for frame, _ in traceback.walk_stack(sys._current_frames()[worker])]
            if here not in stack:
                return
            now = time.process_time()
            # A first import can take seconds, and one that is interrupted stays broken.
            if not any(frame.f_code.co_name == "_find_and_load" for frame in stack):
                used += max(now - before, TICK * PRICE_OF_WAITING)
            before = now
            if used > CPU_SECONDS:
                interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
                interrupt(ctypes.c_ulong(worker), ctypes.py_object(Endless))
                # A bare `except` may swallow it, so it is sent again after a pause.
                used -= 2 * TICK

    threading.Thread(target=watch, daemon=True).start()
    try:
        return action(*arguments, **options)
    finally:
        done.set()
