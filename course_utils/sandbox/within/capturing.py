"""Collecting what a cell prints and displays, in bounded memory."""

import base64
import io
import sys
import traceback
from collections import deque
from collections.abc import Collection
from typing import Any

from course_utils.lab.values import Json
from course_utils.sandbox.outputs import OVERHEAD

# The end of a flood is kept as well as its start, since that is where a test runner sums up.
LAST_WRITES, LAST_LENGTH = 40, 200


class Outputs(io.TextIOBase):
    """One cell's outputs, cut off at a size limit. It also stands in for stdout."""

    encoding = "utf-8"

    def __init__(self, room: int) -> None:
        self.items: list[Json] = []
        self.room = room
        self._last: deque[str] = deque(maxlen=LAST_WRITES)

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if self.room > 0 and text:
            if not self.items or self.items[-1][0] != "text":
                self.items.append(["text", io.StringIO()])
            self.items[-1][1].write(text[: self.room])
        self.room -= len(text)
        if self.room < 0:
            self._last.append(text[-LAST_LENGTH:])
        return len(text)

    def add(self, kind: str, bundle: dict[str, Any]) -> None:
        data = {
            mime: base64.b64encode(value).decode() if isinstance(value, bytes) else value
            for mime, value in bundle.items()
            if isinstance(value, str | bytes)
        }
        self.room -= OVERHEAD + sum(map(len, data.values()))
        if self.room >= 0:
            self.items.append([kind, data])

    def to_json(self) -> list[Json]:
        items = [[kind, data.getvalue() if kind == "text" else data] for kind, data in self.items]
        if self._last:
            items.append(["text", "\n...\n" + "".join(self._last)])
        return items


class Errors(io.TextIOBase):
    """Stands in for stderr, and keeps the start of any complaint that is written to it.

    Text is no complaint if it is written from within one of the `excused` files.
    """

    encoding = "utf-8"

    def __init__(self, outputs: Outputs, excused: Collection[str]) -> None:
        self.complaint = ""
        self._outputs, self._excused = outputs, excused

    def write(self, text: str) -> int:
        length = self._outputs.write(text)
        if len(self.complaint) < LAST_LENGTH:
            callers = traceback.walk_stack(sys._getframe())
            if not any(frame.f_code.co_filename in self._excused for frame, _ in callers):
                self.complaint += text[:LAST_LENGTH]
        return length
