"""Reading the bars, histograms and error bars on a plot."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyCollection, PolyQuadMesh
from matplotlib.container import BarContainer
from matplotlib.patches import Polygon, StepPatch
from matplotlib.ticker import LogFormatter, ScalarFormatter


class Bar(NamedTuple):
    """It stands from `low` to `high` on one axis, and runs from `start` to `end` on the other.

    `place` is its category, or else its middle. An error bar has no width.
    """

    is_upright: bool
    place: str
    low: float
    high: float
    start: float
    end: float


def read_bars(ax: Axes) -> list[Bar]:
    bars = []
    for group in (group for group in ax.containers if isinstance(group, BarContainer)):
        is_upright = group.orientation != "horizontal"
        for patch in group.patches:
            across, up = patch.get_bbox().get_points().T
            bars.append(_bar(ax, is_upright, *((across, up) if is_upright else (up, across))))
    for outline in filter(_is_stepped, _outlines(ax)):
        tops = ((a, b) for a, b in pairwise(outline) if a[1] == b[1] != 0 and a[0] != b[0])
        bars += [_bar(ax, True, (a[0], b[0]), (0, a[1])) for a, b in tops]
    return list(dict.fromkeys(bars))


def as_error_bars(ax: Axes, lines: list[Any]) -> list[Bar]:
    """Each stretch of these lines that is upright or level."""
    stretches = (np.transpose(pair) for line in lines for pair in pairwise(line))
    bars = []
    for across, up in stretches:
        if across[0] == across[1]:
            bars.append(_bar(ax, True, across, up))
        elif up[0] == up[1]:
            bars.append(_bar(ax, False, up, across))
    return bars


def has_shading(ax: Axes) -> bool:
    return not all(map(_is_stepped, _outlines(ax)))


def _bar(ax: Axes, is_upright: bool, along: Any, length: Any) -> Bar:
    (low, high), (start, end) = (sorted(map(float, ends)) for ends in (along, length))
    place = _place(ax.xaxis if is_upright else ax.yaxis, (low + high) / 2)
    return Bar(is_upright, place, low, high, start, end)


def _place(axis: Axis, middle: float) -> str:
    """A number reads the same whether it is a position or a category's label."""
    if not isinstance(axis.get_major_formatter(), ScalarFormatter | LogFormatter):
        ticks = np.asarray(axis.get_majorticklocs())
        labels = axis.get_major_formatter().format_ticks(list(ticks))
        label = labels[int(np.abs(ticks - middle).argmin())] if labels else ""
        try:
            middle = float(label)
        except ValueError:
            return label
    return f"{round(middle, 9):z.6g}"


def _outlines(ax: Axes) -> Iterator[np.ndarray]:
    for patch in ax.patches:
        if isinstance(patch, Polygon | StepPatch):
            yield np.asarray(patch.get_path().vertices)
    for shapes in ax.collections:
        if isinstance(shapes, PolyCollection) and not isinstance(shapes, PolyQuadMesh):
            yield from (np.asarray(path.vertices) for path in shapes.get_paths())


def _is_stepped(outline: np.ndarray) -> bool:
    """Whether it is a histogram's outline, as `stairs` and `histtype="step"` draw."""
    return bool((np.diff(outline, axis=0) == 0).any(axis=1).all() and outline[:, 1].min() == 0)
