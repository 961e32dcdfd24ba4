"""The IPython shell that runs a student's cells, collecting outputs as a notebook stores them."""

import contextlib
import subprocess
import sys
import unittest.runner
import warnings
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from course_utils.lab.calls import describe
from course_utils.lab.values import Json
from course_utils.sandbox.within.capturing import Errors, Outputs
from course_utils.sandbox.within.definitions import Definitions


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


@dataclass
class Running:
    """The cell that is running, as `kernel.Step` describes it, and its first error."""

    is_own: bool = False
    stubs: Collection[str] = ()
    tolerated: Collection[str] = ()
    error: BaseException | None = field(default=None, init=False)

    def carries_on(self) -> bool:
        return any(kind.__name__ in self.tolerated for kind in type(self.error).__mro__)


class Shell(InteractiveShell):
    """The shell that ipykernel wraps, without ipykernel's sockets and threads."""

    outputs = Outputs(0)
    running = Running()
    definitions = Definitions((), Path())
    # Warnings, unittest's reports and the student's own cells use stderr when nothing is wrong.
    excused: set[str]

    @classmethod
    def start(cls) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        # Otherwise each error's traceback is coloured for a history that nobody reads.
        config.InteractiveShell.xmode = "Minimal"
        shell = cls.instance(
            config=config, displayhook_class=ResultHook, display_pub_class=Publisher
        )
        shell.excused = {warnings.formatwarning.__code__.co_filename, unittest.runner.__file__}
        shell.enable_matplotlib("inline")
        return shell

    def execute(self, source: str, room: int, **manner: Any) -> Json:
        """Run a cell. Failure is read from the result, so silencing tracebacks hides nothing."""
        self.running = running = Running(**manner)
        self.outputs = sys.stdout = outputs = Outputs(room)
        sys.stderr = errors = Errors(outputs, self.excused)
        if running.is_own:
            self.definitions.lend_results(self.user_ns, source)
        result = InteractiveShell.run_cell(self, source, store_history=True)
        error = running.error or result.error_before_exec or result.error_in_exec
        return {
            "outputs": outputs.to_json(),
            "cut": outputs.room < 0,
            "error": None if error is None else describe(error),
            "complaint": errors.complaint,
            "defined": self.definitions.restore(self.user_ns),
        }

    async def run_code(self, code_obj: CodeType, result: Any = None, **options: Any) -> bool:
        """Run one top-level statement, and say whether the cell ends here."""
        if self.running.is_own:
            self.excused.add(code_obj.co_filename)
        has_failed = await super().run_code(code_obj, result, **options)
        self.definitions.note(self.user_ns, self.running.stubs)
        if has_failed and result and self.running.error is None:
            self.running.error = result.error_in_exec
        return has_failed and not self.running.carries_on()

    def system(self, cmd: str) -> None:
        # IPython's own `!command` needs a terminal and a new session, which a kernel may not have.
        command = self.var_expand(cmd, depth=1)
        pipe = subprocess.PIPE
        with subprocess.Popen(command, shell=True, stdout=pipe, stderr=subprocess.STDOUT) as child:
            assert child.stdout is not None
            while chunk := child.stdout.read(65536):
                sys.stdout.write(chunk.decode(errors="replace"))

    def _tee(self, channel: str) -> Any:
        """IPython 9 would keep its own copy of all that is printed, without limit."""
        return contextlib.nullcontext()

    def _ignore(self, *args: Any, **kwargs: Any) -> None:
        """There is no screen to draw on or to leave, and errors go back in the reply."""

    enable_gui = ask_exit = showtraceback = showsyntaxerror = showindentationerror = _ignore
