"""The inside of a kernel: get ready, then answer one line of JSON with another."""

import importlib
import json
import os
import random
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

import course_utils
from course_utils.lab import folder
from course_utils.lab.calls import call
from course_utils.lab.values import Json
from course_utils.sandbox.limits import MEGABYTE, Limits
from course_utils.sandbox.shell import Shell

if TYPE_CHECKING:
    from course_utils.sandbox.confine import Confinement

# Pays once for the imports, fonts and lazy caches that every lab needs.
WARM_UP = """
import matplotlib.pyplot as plt, pandas as pd, seaborn as sns, statsmodels.api as sm
import statsmodels.formula.api as smf, statsmodels.stats.outliers_influence
from course_utils.lab import load

table = load("anscombe").dropna()
smf.ols("y ~ x", table).fit().pvalues
plt.figure(layout="constrained")
sns.scatterplot(table, x="x", y="y")
"""


def warm_shell() -> Shell:
    """A shell with the course's libraries loaded, and only the student's part of ours."""
    shell = Shell.start()
    if error := shell.execute(WARM_UP, MEGABYTE)["error"]:
        raise RuntimeError(f"a kernel could not load the course's libraries: {error}")
    shell.reset(new_session=False)
    course_utils.__path__.clear()
    return shell


def serve(
    shell: Shell, requests: BinaryIO, replies: BinaryIO, limits: Limits, rules: "Confinement | None"
) -> None:
    """Move into the scratch folder that the first line names, then answer until input ends."""

    def send(message: Json) -> None:
        replies.write(json.dumps(message).encode() + b"\n")
        replies.flush()

    scratch = Path(json.loads(requests.readline()))
    try:
        _move_into(scratch)
        if rules:
            rules.apply(scratch, limits)
    except Exception as error:
        send({"refused": f"{type(error).__name__}: {error}"})
        return
    kernel = os.getpid()
    send({})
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


def _move_into(scratch: Path) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    os.chdir(scratch)
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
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
