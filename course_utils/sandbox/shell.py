"""The IPython shell that runs a student's cells, collecting outputs as a notebook stores them."""

import base64
import io
import subprocess
import sys
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from course_utils.lab.calls import describe
from course_utils.lab.values import Json


class Outputs(io.TextIOBase):
    """One cell's outputs, cut off at a size limit. It also stands in for stdout and stderr."""

    encoding = "utf-8"

    def __init__(self, room: int) -> None:
        self.items: list[Json] = []
        self.room = room

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if self.room > 0:
            if not self.items or self.items[-1][0] != "text":
                self.items.append(["text"])
            self.items[-1].append(text[: self.room])
        self.room -= len(text)
        return len(text)

    def add(self, kind: str, bundle: dict[str, Any]) -> None:
        data = {
            mime: base64.b64encode(value).decode() if isinstance(value, bytes) else value
            for mime, value in bundle.items()
            if isinstance(value, str | bytes)
        }
        self.room -= sum(map(len, data.values()))
        if self.room >= 0:
            self.items.append([kind, data])


class ResultHook(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        Shell.instance().outputs.add("result", format_dict)

    def finish_displayhook(self) -> None:
        self._is_active = False


class Publisher(DisplayPublisher):
    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        Shell.instance().outputs.add("display", data)

    def clear_output(self, wait: bool = False) -> None:
        Shell.instance().outputs.items.clear()


class Shell(InteractiveShell):
    """The shell that ipykernel wraps, without ipykernel's sockets and threads."""

    outputs = Outputs(0)

    @classmethod
    def start(cls) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        shell = cls.instance(
            config=config, displayhook_class=ResultHook, display_pub_class=Publisher
        )
        shell.enable_matplotlib("inline")
        return shell

    def execute(self, source: str, room: int) -> Json:
        """Run a cell. Failure is read from the result, so silencing tracebacks hides nothing."""
        self.outputs = sys.stdout = sys.stderr = outputs = Outputs(room)
        result = InteractiveShell.run_cell(self, source, store_history=True)
        error = result.error_before_exec or result.error_in_exec
        return {
            "outputs": outputs.items,
            "cut": outputs.room < 0,
            "error": None if error is None else describe(error),
        }

    def system(self, cmd: str) -> None:
        # IPython's own `!command` needs a terminal and a new session, which a kernel may not have.
        command = self.var_expand(cmd, depth=1)
        pipe = subprocess.PIPE
        with subprocess.Popen(command, shell=True, stdout=pipe, stderr=subprocess.STDOUT) as child:
            assert child.stdout is not None
            while chunk := child.stdout.read(65536):
                sys.stdout.write(chunk.decode(errors="replace"))

    def _ignore(self, *args: Any, **kwargs: Any) -> None:
        """There is no screen to draw on or to leave, and errors go back in the reply."""

    enable_gui = ask_exit = showtraceback = showsyntaxerror = showindentationerror = _ignore
