"""What a plot shows, as data, whichever matplotlib or seaborn calls drew it."""

from dataclasses import dataclass, field

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, PolyQuadMesh, QuadMesh
from matplotlib.container import ErrorbarContainer
from matplotlib.contour import ContourSet
from matplotlib.patches import Wedge
from matplotlib.transforms import Transform
from numpy.typing import ArrayLike

from course_utils.lab.bars import Bar, as_error_bars, has_shading, read_bars

# A line with more vertices is a curve, and not an error bar with its caps.
FEW_VERTICES = 8


class BlankAxes:
    """Stands in an exercise's inputs for the empty Axes that each call receives."""

    def __repr__(self) -> str:
        return "empty axes"


@dataclass(frozen=True, eq=False)
class Drawing:
    """One panel. Points and lines on a logarithmic axis are given as natural logs.

    `stretches` are the parts of other lines that could serve as error bars. `unread` names
    anything that was drawn and cannot be compared.
    """

    points: np.ndarray
    lines: list[np.ndarray]
    grid: np.ndarray | None
    colour_limits: tuple[float, float] | None
    tick_labels: tuple[list[str], list[str]] | None
    axis_labels: tuple[str, str]
    bars: list[Bar] = field(default_factory=list)
    error_bars: list[Bar] = field(default_factory=list)
    stretches: list[Bar] = field(default_factory=list)
    unread: str = ""
    logged: tuple[bool, ...] = (False, False)

    def __post_init__(self) -> None:
        for bars in (self.bars, self.error_bars, self.stretches):
            bars[:] = [Bar(*bar) for bar in bars]  # They are decoded as plain tuples.


def read_axes(ax: Axes) -> Drawing:
    """The points, lines, bars, heat map and labels on `ax`."""
    logged = np.array([ax.get_xscale() == "log", ax.get_yscale() == "log"])
    ax.autoscale_view()

    def placed(vertices: ArrayLike, transform: Transform) -> np.ndarray:
        xy = _unmasked(vertices).reshape(-1, 2)
        if transform is not ax.transData:
            xy = ax.transData.inverted().transform(transform.transform(xy))
        xy = np.where(logged, np.log(np.where(logged, xy, 1)), xy)
        return xy[np.isfinite(xy).all(axis=1)]

    groups = [group.lines for group in ax.containers if isinstance(group, ErrorbarContainer)]
    caps = [cap for _, caps, _ in groups for cap in caps]
    stems = [stem for _, _, stems in groups for stem in stems]

    points, lines = [np.empty((0, 2))], []
    for line in (line for line in ax.lines if line not in caps):
        xy = placed(line.get_xydata(), line.get_transform())
        if line.get_linestyle() != "None" and line.get_linewidth() > 0:
            lines.append(xy)
        if line.get_marker() not in ("None", "none", "", " ", None):
            points.append(xy)
    for artist in ax.collections:
        if isinstance(artist, PathCollection):
            points.append(placed(artist.get_offsets(), artist.get_offset_transform()))
        elif isinstance(artist, LineCollection) and artist not in stems:
            lines += [placed(part, artist.get_transform()) for part in artist.get_segments()]

    meshes = [artist for artist in ax.collections if isinstance(artist, QuadMesh | PolyQuadMesh)]
    grid = colour_limits = tick_labels = None
    if heat_map := next(iter([*ax.images, *meshes]), None):
        grid = _unmasked(heat_map.get_array())
        colour_limits = heat_map.get_clim()
        tick_labels = (
            [label.get_text() for label in ax.get_xticklabels()],
            [label.get_text() for label in ax.get_yticklabels()],
        )
    labels = (ax.get_xlabel(), ax.get_ylabel())
    unlogged = (_unlogged(line, logged) for line in lines)
    return Drawing(
        np.concatenate(points),
        lines,
        grid,
        colour_limits,
        tick_labels,
        labels,
        read_bars(ax),
        as_error_bars(ax, [part for stem in stems for part in stem.get_segments()]),
        as_error_bars(ax, [line for line in unlogged if len(line) <= FEW_VERTICES]),
        _unread(ax),
        tuple(logged.tolist()),
    )


def _unlogged(xy: np.ndarray, logged: ArrayLike) -> np.ndarray:
    return np.where(logged, np.exp(xy * logged), xy)


def _unread(ax: Axes) -> str:
    if any(isinstance(patch, Wedge) for patch in ax.patches):
        return "a pie chart"
    if any(isinstance(artist, ContourSet) for artist in ax.collections):
        return "contours"
    return "a shaded area" if has_shading(ax) else ""


def redraw(drawing: Drawing, ax: Axes) -> None:
    """Draw on `ax` what was read from other Axes."""
    if drawing.grid is not None:
        ax.imshow(drawing.grid).set_clim(*drawing.colour_limits or ())
    for axis, labels in zip((ax.xaxis, ax.yaxis), drawing.tick_labels or (), strict=False):
        axis.set_ticks(range(len(labels)), labels)
    if len(drawing.points):
        ax.scatter(*_unlogged(drawing.points, drawing.logged).T)
    for line in drawing.lines:
        ax.plot(*_unlogged(line, drawing.logged).T)
    for set_scale, is_logged in zip((ax.set_xscale, ax.set_yscale), drawing.logged, strict=True):
        if is_logged:
            set_scale("log")
    for bar in drawing.bars:
        draw = ax.bar if bar.is_upright else ax.barh
        draw((bar.low + bar.high) / 2, bar.end - bar.start, bar.high - bar.low, bar.start)
    for bar in drawing.error_bars:
        (ax.vlines if bar.is_upright else ax.hlines)(bar.low, bar.start, bar.end)
    if bars := drawing.bars or drawing.error_bars:
        places = {(bar.low + bar.high) / 2: bar.place for bar in bars}
        (ax.xaxis if bars[0].is_upright else ax.yaxis).set_ticks(list(places), places.values())
    ax.set(xlabel=drawing.axis_labels[0], ylabel=drawing.axis_labels[1])


def _unmasked(values: object) -> np.ndarray:
    return np.ma.filled(np.ma.array(values, dtype=float), np.nan)
