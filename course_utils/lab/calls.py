"""Calling a function on one input, and recording as plain data what it did."""

import base64
import contextlib
import io
import json
import re
import sysconfig
import traceback
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TextIO
from unittest import mock

import matplotlib.pyplot as plt
from matplotlib.ticker import AutoLocator

from course_utils.lab.drawings import BlankAxes, read_axes
from course_utils.lab.figures import png
from course_utils.lab.values import Json, Methods, decode, encode

LIBRARIES = (
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    str(Path(__file__).parent),
)
# Fixed, since a layout engine draws the whole figure once more to measure it.
MARGINS = {"left": 0.16, "right": 0.96, "bottom": 0.16, "top": 0.9, "wspace": 0.3}


@dataclass(frozen=True)
class Failure:
    """An exception, with the line of the student's own code that led to it."""

    kind: str
    message: str
    function: str = ""
    line: str = ""

    @property
    def gist(self) -> str:
        """How the message begins, without the names and lists that differ between students."""
        return re.split(r"[\[\n]|0x", re.sub(r"\w+\(\)", "()", self.message))[0][:80]

    def is_like(self, known: Self) -> bool:
        """Many slips raise the same kind of exception. An older key holds only that kind."""
        return self.kind == known.kind and known.gist in ("", self.gist)


@dataclass(frozen=True, eq=False)
class Outcome:
    """What one call returned or raised, and the position of any input that it changed.

    A plot `has_strayed` if it would not all land on the Axes of a figure with several.
    """

    value: Any = None
    failure: Failure | None = None
    changed: int | None = None
    has_strayed: bool = False

    @classmethod
    def from_json(cls, data: Json) -> Self:
        match data:
            case {"failure": [str(), str(), str(), str()] as parts}:
                return cls(failure=Failure(*(part[:400] for part in parts)))
            case {"value": value, "changed": None | int() as changed}:
                return cls(decode(value), changed=changed, has_strayed="strayed" in data)
        raise ValueError("not an outcome")


class Nowhere(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


@contextlib.contextmanager
def silenced(out: TextIO | None = None) -> Iterator[None]:
    """Hide warnings, and hide prints or send them to `out`."""
    with (
        contextlib.redirect_stdout(out or Nowhere()),
        contextlib.redirect_stderr(Nowhere()),
        warnings.catch_warnings(action="ignore"),
    ):
        yield


def call(
    function: Callable[..., object],
    inputs: list[Json],
    picture: bool = False,
    out: TextIO | None = None,
    figures: list[Any] | None = None,
) -> Json:
    """Call `function` on a fresh copy of the encoded `inputs`. Only `out` gets its prints.

    A function that takes Axes is judged by what it draws. `picture` adds that as a PNG, and
    `figures` gets the figure itself.
    """
    figures = [] if figures is None else figures
    arguments = [decode(value) for value in inputs]
    data = {i: value for i, value in enumerate(arguments) if not isinstance(value, BlankAxes)}
    try:
        with silenced(out):
            if len(data) < len(arguments):
                # The machine that grades may have no LaTeX.
                with plt.rc_context({"text.usetex": False}):
                    outcome = _draw(function, arguments, figures)
                    if picture and figures:
                        outcome["picture"] = as_picture(figures[-1])
            else:
                outcome = {"value": encode(invoke(function, arguments))}
        changed = (i for i, value in data.items() if _has_changed(value, inputs[i]))
        return {**outcome, "changed": next(changed, None)}
    except (Exception, SystemExit) as error:
        return {"failure": describe(error)}


def _has_changed(value: Any, given: Json) -> bool:
    now = encode(value)
    # The slow comparison allows for NaN, and for a key that another version of pandas wrote.
    return now != given and json.dumps(now) != json.dumps(encode(decode(given)))


def invoke(function: Callable[..., object], arguments: list[Any]) -> object:
    """A model, or an instance of a class, is judged by what the last of its methods gives."""
    if not (arguments and isinstance(arguments[-1], Methods)):
        return function(*arguments)
    model = result = function(*arguments[:-1])
    if model is not None:
        for method, inputs in arguments[-1].inputs.items():
            result = getattr(model, method)
            result = result(*inputs) if inputs or callable(result) else result
    return result


def _draw(function: Callable[..., object], arguments: list[Any], kept: list[Any]) -> Json:
    earlier = set(plt.get_fignums())
    count = sum(isinstance(value, BlankAxes) for value in arguments)
    # Made through pyplot, so that `plt.scatter` and seaborn's defaults land on them too.
    figure, panels = plt.subplots(
        1, count, squeeze=False, figsize=(4.5 * count, 3.4), layout="none", gridspec_kw=MARGINS
    )
    # seaborn would render it, only to see whether labels overlap.
    figure.set_visible(False)
    blank = iter(panels.flat)
    try:
        with (
            mock.patch.object(plt, "show") as show,
            mock.patch.object(plt, "gca", wraps=plt.gca) as guess_axes,
            mock.patch.object(plt, "sca", wraps=plt.sca) as choose_axes,
        ):
            function(*(next(blank) if isinstance(a, BlankAxes) else a for a in arguments))
        opened = [plt.figure(number) for number in plt.get_fignums() if number not in earlier]
        figures = dict.fromkeys([figure, *opened])
        drawn = [
            ax
            for each in figures
            for ax in each.axes
            if ax.has_data() and not hasattr(ax, "_colorbar")
        ]
        outcome = {"value": encode([read_axes(ax) for ax in drawn])}
        has_guessed = guess_axes.called and not choose_axes.called
        if has_guessed or show.called or any(ax not in panels for ax in drawn):
            outcome["strayed"] = True
        if drawn:
            kept.append(drawn[0].figure)
        return outcome
    finally:
        for number in set(plt.get_fignums()) - earlier:
            plt.close(number)


def as_picture(figure: Any) -> str:
    """A PNG in base 64. Ticks take most of the time to render, so it has few."""
    # A label or a backend that cannot be rendered here costs the picture, not the mark.
    with contextlib.suppress(Exception), silenced():
        figure.set_visible(True)
        for ax in figure.axes:
            ax.minorticks_off()
            for axis in (ax.xaxis, ax.yaxis):
                if axis.get_scale() == "log":
                    axis.set_major_formatter("{x:g}")
                elif isinstance(ticks := axis.get_major_locator(), AutoLocator):
                    ticks.set_params(nbins=4)
        return base64.b64encode(png(figure, dpi=80)).decode()
    return ""


def _is_library(filename: str) -> bool:
    return filename.startswith(LIBRARIES) or filename.endswith(".pyx")


def describe(error: BaseException) -> list[str]:
    """The fields of a Failure."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.line and not _is_library(frame.filename)]
    function, line = (own[-1].name, own[-1].line or "") if own else ("", "")
    if isinstance(error, SyntaxError) and error.text:
        return [type(error).__name__, f"{error.msg} (line {error.lineno})", "", error.text.strip()]
    return [type(error).__name__, str(error)[:400], function, line]
