"""The container's program: a local sandbox that answers `container.ContainerSandbox`."""

import base64
import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from course_utils.sandbox.interface import Process, Unavailable
from course_utils.sandbox.settings import Settings, Way
from course_utils.sandbox.ways.choosing import FirstThatWorks, NoWay, open_local

# More than can be busy at once. They are kept, as a cold kernel dies with the one that started it.
THREADS = 4096


class Dispatcher:
    def __init__(self, settings: Settings) -> None:
        self._sandbox = FirstThatWorks(settings, (Way.LANDLOCK, Way.USER), open_local)
        self._kernels: dict[int, Process] = {}
        self._replying = threading.Lock()

    def answer(self, number: int, verb: str, kernel: int, argument: Any) -> None:
        try:
            reply = [number, None, self._do(number, verb, kernel, argument)]
        except Exception as error:
            kind = Unavailable if isinstance(error, NoWay) else type(error)
            reply = [number, kind.__name__, str(error)]
        with self._replying:
            print(json.dumps(reply, default=vars), flush=True)

    def _do(self, number: int, verb: str, kernel: int, argument: Any) -> object:
        match verb:
            case "start":
                files = {name: base64.b64decode(content) for name, content in argument.items()}
                self._kernels[number] = self._sandbox.start(files)
                return number
            case "exchange":
                return self._kernels[kernel].exchange(argument.encode("latin-1")).decode("latin-1")
            case "close":
                if process := self._kernels.pop(kernel, None):
                    process.close()
                return None
        return getattr(self._kernels[kernel], verb)()


if __name__ == "__main__":
    server, pool = Dispatcher(Settings.from_json(sys.stdin.readline())), ThreadPoolExecutor(THREADS)
    for line in sys.stdin:
        pool.submit(server.answer, *json.loads(line))
    # Every other process in the container ends with this one.
    os._exit(0)
