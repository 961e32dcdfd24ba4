"""Whether a plot shows what it should. Colours, styles, wording and extra lines are free."""

from itertools import pairwise
from typing import Any

import numpy as np

from course_utils.lab.bars import Bar
from course_utils.lab.drawings import Drawing

# How far the vertices of a straight line may be from it.
STRAIGHT = 1e-6
SIDES = ("horizontal", "vertical")
# A diagnosis can say more about these two.
WRONG_POINTS = "The points are not in the expected places."
WRONG_LINE = "A line is missing or in the wrong place."


def drawings_difference(expected: list[Drawing], actual: Any, close: float) -> str | None:
    """A sentence on the first thing missing from the `actual` panels, or None.

    `close` is the relative error that is allowed.
    """
    if not isinstance(actual, list) or not actual:
        return "Nothing was drawn."
    if len(actual) != len(expected):
        return f"It drew on {len(actual)} axes where {len(expected)} were expected."
    for number, (wanted, drawn) in enumerate(zip(expected, actual, strict=True), start=1):
        if problem := _panel_difference(wanted, drawn, close):
            return problem if len(expected) == 1 else f"Panel {number}: {problem}"
    return None


def _panel_difference(expected: Drawing, actual: Drawing, close: float) -> str | None:
    if len(expected.points) and not _same_points(expected.points, actual.points, close):
        if not len(actual.points):
            return "No points were drawn. Use markers, as `scatter` does, and not a joined line."
        if _same_points(expected.points[:, ::-1], actual.points, close):
            return "The horizontal and vertical axes are the wrong way round."
        return WRONG_POINTS
    if expected.bars and (problem := _bars_difference(expected.bars, actual.bars, close)):
        return problem
    if not _are_among(expected.error_bars, actual.error_bars + actual.stretches, close):
        return "The error bars are missing, or do not end in the expected places."
    lines = [line for line in actual.lines if _reaches(line, expected.points)]
    if not all(any(_same_line(line, drawn, close) for drawn in lines) for line in expected.lines):
        return WRONG_LINE
    if expected.grid is not None and (problem := _heat_map_difference(expected, actual, close)):
        return problem
    for side, must_be_logged, is_logged in zip(SIDES, expected.logged, actual.logged, strict=True):
        if must_be_logged and not is_logged:
            return f"The {side} axis should have a logarithmic scale."
    sides = zip(SIDES, expected.axis_labels, actual.axis_labels, strict=True)
    for side, wanted, label in sides:
        if wanted and not label.strip():
            return f"The {side} axis has no label."
    return None


def _same_points(expected: np.ndarray, actual: np.ndarray, close: float) -> bool:
    """The same places, in any order, however many times each is drawn."""
    if not len(actual) or len(actual) > 10 * len(expected):
        return False
    scale = np.abs(expected).max(axis=0) + 1e-6
    near = (np.abs(expected[:, None] - actual[None]) <= close * scale).all(axis=2)
    return bool(near.any(axis=0).all() and near.any(axis=1).all())


def _reaches(line: np.ndarray, points: np.ndarray) -> bool:
    """Whether a line runs through a fair part of the points' range, across or up."""
    if not len(points) or not len(line):
        return True
    low = np.maximum(line.min(axis=0), points.min(axis=0))
    high = np.minimum(line.max(axis=0), points.max(axis=0))
    return bool((high - low >= np.ptp(points, axis=0) / 5).any())


def _same_line(expected: np.ndarray, actual: np.ndarray, close: float) -> bool:
    """A straight line may have any length; a curve must have the same vertices, in order."""
    if len(actual) < 2 or not np.ptp(actual, axis=0).any():
        return False
    if _along(expected, expected, STRAIGHT):
        return _along(expected, actual, close)
    return expected.shape == actual.shape and any(
        np.allclose(expected, vertices, rtol=close) for vertices in (actual, actual[::-1])
    )


def _along(line: np.ndarray, points: np.ndarray, close: float) -> bool:
    axis = int(np.ptp(line, axis=0).argmax())
    start, end = line[line[:, axis].argmin()], line[line[:, axis].argmax()]
    steps = (points[:, axis] - start[axis]) / (end[axis] - start[axis])
    on_line = start + np.outer(steps, end - start)
    leeway = close * np.abs(on_line).max(axis=0) + 1e-9 * np.abs(points).max()
    return bool((np.abs(points - on_line) <= leeway).all())


def _bars_difference(expected: list[Bar], actual: list[Bar], close: float) -> str | None:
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
    if not (_are_among(wanted, drawn, close) and _are_among(drawn, wanted, close)):
        return "The bars do not have the expected heights."
    return None


def _are_among(wanted: list[Bar], drawn: list[Bar], close: float) -> bool:
    def is_same(one: Bar, other: Bar) -> bool:
        ends = (one.start, one.end), (other.start, other.end)
        is_in_place = one.is_upright == other.is_upright and one.place == other.place
        return is_in_place and bool(np.allclose(*ends, rtol=close, atol=1e-12))

    return all(any(is_same(bar, other) for other in drawn) for bar in wanted)


def _heat_map_difference(expected: Drawing, actual: Drawing, close: float) -> str | None:
    assert expected.grid is not None and expected.colour_limits is not None
    if actual.grid is None or actual.colour_limits is None:
        return "No heat map was drawn."
    if actual.grid.size != expected.grid.size:
        return f"The heat map has shape {actual.grid.shape}, not {expected.grid.shape}."
    grid = actual.grid.reshape(expected.grid.shape)
    shown = ~np.isnan(grid)
    # Half of a symmetric matrix says it all, so a masked triangle is fine.
    enough = 2 * shown.sum() >= grid.size - len(grid)
    if not enough or not np.allclose(grid[shown], expected.grid[shown], atol=close):
        return "The heat map's values are not the expected ones."
    if not np.allclose(actual.colour_limits, expected.colour_limits):
        low, high = expected.colour_limits
        return f"The colour scale should run from {low:g} to {high:g}."
    if actual.tick_labels != expected.tick_labels:
        return "The rows and columns should be labelled with their names."
    return None
