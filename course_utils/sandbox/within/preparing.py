"""The inside of a kernel before any student's code runs: warm up, move in and lock the door."""

import gc
import json
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import joblib
import psutil

import course_utils
from course_utils.sandbox.limits import MEGABYTE
from course_utils.sandbox.locks.confine import Confinement
from course_utils.sandbox.settings import Settings
from course_utils.sandbox.within.serve import serve
from course_utils.sandbox.within.shell import Shell

CORES = 4
# No student is charged for these, and a machine that cannot load them stops the run.
LIBRARIES = """
import matplotlib.pyplot as plt, pandas as pd, seaborn as sns, statsmodels.api as sm
import statsmodels.formula.api as smf
"""
# Pays once, for all forked kernels, for the fonts and lazy caches that every lab needs.
WARM_UP = """
import contextlib, importlib, inspect, sys
from course_utils.lab import load

for module in {modules}:
    with contextlib.suppress(ImportError):
        importlib.import_module(module)
table = load("anscombe").dropna()
smf.ols("y ~ x + C(x > 9)", table).fit().get_prediction(table).summary_frame()
if learning := sys.modules.get("sklearn.linear_model"):
    learning.Ridge().fit(table[["x"]], table["y"])
inspect.getmodule(inspect.currentframe())
plt.figure(layout="constrained")
sns.scatterplot(table, x="x", y="y")
display(table)
"""


class Template:
    """A process with the course's libraries loaded, and only the student's part of ours."""

    def __init__(self, folder: Path, will_fork: bool) -> None:
        self._will_fork = will_fork
        self._settings = Settings.from_json((folder / "settings.json").read_bytes())
        self._refusal = _attempt(self._plan, "unconfined") or _attempt(self._warm_up, "broken")

    def become_kernel(self, scratch: Path, requests: BinaryIO, replies: BinaryIO) -> None:
        """Greet the grader, then serve it until it hangs up."""
        refusal = self._refusal or _attempt(lambda: self._settle_in(scratch), "unconfined")
        replies.write(json.dumps(refusal).encode() + b"\n")
        replies.flush()
        if refusal:
            requests.read()  # An exit could be noticed before the reason for it.
        else:
            serve(self._shell, requests, replies, self._settings.limits)

    def _plan(self) -> None:
        self._confinement = Confinement(self._settings)

    def _warm_up(self) -> None:
        _report_few_cores()
        self._shell = Shell.start()
        code = LIBRARIES
        if self._will_fork:
            code += WARM_UP.format(modules=self._settings.preload)
        if error := self._shell.execute(code, MEGABYTE)["error"]:
            kind, message, *_ = error
            raise RuntimeError(f"the course's libraries did not load ({kind}: {message})")
        # No collection need look through the libraries, which would copy them into a fork.
        gc.freeze()
        self._shell.reset(new_session=False)
        course_utils.__path__.clear()

    def _settle_in(self, scratch: Path) -> None:
        _move_into(scratch)
        self._confinement.apply(scratch)


def _attempt(step: Callable[[], None], fault: str) -> dict[str, str]:
    """The greeting that reports the step's failure, which is empty if it worked."""
    try:
        step()
    except ImportError as error:
        return {"broken": str(error)}
    except Exception as error:
        return {fault: str(error) or repr(error)}
    return {}


def _report_few_cores() -> None:
    """So that a worker for each core meets the limits alike on every machine."""
    counts = [(os, "cpu_count"), (os, "process_cpu_count"), (psutil, "cpu_count")]
    for module, name in counts:
        setattr(module, name, lambda logical=True: CORES)
    vars(os)["sched_getaffinity"] = lambda pid: set(range(CORES))
    # This backend stands in for the others, and is given their options.
    joblib.parallel.ThreadingBackend.supports_inner_max_num_threads = True


def _move_into(scratch: Path) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    os.chdir(scratch)
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
