"""The bars, histograms and error bars on a plot: reading them, and comparing them."""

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


def bars_difference(expected: list[Bar], actual: list[Bar]) -> str | None:
    """Bars may have any width and their categories any order, but a histogram's bins are fixed."""
    edges = sorted((bar.low, bar.high) for bar in expected)
    touch = all(np.isclose(left[1], right[0]) for left, right in pairwise(edges))
    is_histogram = len(edges) > 1 and touch
    wanted, drawn = ([bar for bar in bars if bar.start != bar.end] for bars in (expected, actual))
    if not wanted:
        return "No bar should have any height." if drawn else None
    if not drawn:
        return "No histogram was drawn." if is_histogram else "No bars were drawn."
    if drawn[0].is_upright != wanted[0].is_upright:
        return f"The bars should {'stand upright' if wanted[0].is_upright else 'lie level'}."
    places = {bar.place for bar in drawn}
    if is_histogram and not places <= {bar.place for bar in expected}:
        return "The histogram's bins are not the expected ones."
    if not is_histogram and (missing := sorted({bar.place for bar in wanted} - places)):
        return f"There is no bar for {missing[0]}."
    if not is_histogram and len(drawn) != len(wanted):
        return f"It drew {len(drawn)} bars where {len(wanted)} were expected."
    if not (are_among(wanted, drawn) and are_among(drawn, wanted)):
        return "The bars do not have the expected heights."
    return None


def are_among(wanted: list[Bar], drawn: list[Bar]) -> bool:
    def is_same(one: Bar, other: Bar) -> bool:
        ends = (one.start, one.end), (other.start, other.end)
        return one[:2] == other[:2] and bool(np.allclose(*ends, rtol=1e-6, atol=1e-12))

    return all(any(is_same(bar, other) for other in drawn) for bar in wanted)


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
