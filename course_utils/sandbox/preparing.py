"""The inside of a kernel before any student's code runs: warm up, move in and lock the door."""

import json
import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import course_utils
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


def settle_in(
    requests: BinaryIO, replies: BinaryIO, limits: Limits, rules: "Confinement | None"
) -> bool:
    """Move into the scratch folder that the first line names, and say whether that worked."""
    scratch = Path(json.loads(requests.readline()))
    reply = {}
    try:
        _move_into(scratch)
        if rules:
            rules.apply(scratch, limits)
    except Exception as error:
        reply = {"refused": f"{type(error).__name__}: {error}"}
    replies.write(json.dumps(reply).encode() + b"\n")
    replies.flush()
    return not reply


def _move_into(scratch: Path) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    os.chdir(scratch)
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
