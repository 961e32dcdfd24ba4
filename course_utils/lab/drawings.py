"""What a plot shows, as data, whichever matplotlib or seaborn calls drew it."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, PolyQuadMesh, QuadMesh
from matplotlib.transforms import Transform
from numpy.typing import ArrayLike


class BlankAxes:
    """Stands in an exercise's inputs for the empty Axes that each call receives."""

    def __repr__(self) -> str:
        return "empty axes"


@dataclass(frozen=True, eq=False)
class Drawing:
    """One panel. Positions on a logarithmic axis are given as natural logs."""

    points: np.ndarray
    lines: list[np.ndarray]
    grid: np.ndarray | None
    colour_limits: tuple[float, float] | None
    tick_labels: tuple[list[str], list[str]] | None
    axis_labels: tuple[str, str]


def read_axes(ax: Axes) -> Drawing:
    """The points, lines, heat map and labels on `ax`."""
    logged = np.array([ax.get_xscale() == "log", ax.get_yscale() == "log"])
    ax.autoscale_view()

    def placed(vertices: ArrayLike, transform: Transform) -> np.ndarray:
        xy = _unmasked(vertices).reshape(-1, 2)
        if transform is not ax.transData:
            xy = ax.transData.inverted().transform(transform.transform(xy))
        xy = np.where(logged, np.log(np.where(logged, xy, 1)), xy)
        return xy[np.isfinite(xy).all(axis=1)]

    points, lines = [np.empty((0, 2))], []
    for line in ax.lines:
        xy = placed(line.get_xydata(), line.get_transform())
        if line.get_linestyle() != "None" and line.get_linewidth() > 0:
            lines.append(xy)
        if line.get_marker() not in ("None", "none", "", " ", None):
            points.append(xy)
    for artist in ax.collections:
        if isinstance(artist, PathCollection):
            points.append(placed(artist.get_offsets(), artist.get_offset_transform()))
        elif isinstance(artist, LineCollection):
            lines += [placed(part, artist.get_transform()) for part in artist.get_segments()]

    meshes = [artist for artist in ax.collections if isinstance(artist, QuadMesh | PolyQuadMesh)]
    grid = colour_limits = tick_labels = None
    for heat_map in [*ax.images, *meshes][:1]:
        grid = _unmasked(heat_map.get_array())
        colour_limits = heat_map.get_clim()
        tick_labels = (
            [label.get_text() for label in ax.get_xticklabels()],
            [label.get_text() for label in ax.get_yticklabels()],
        )
    labels = (ax.get_xlabel(), ax.get_ylabel())
    return Drawing(np.concatenate(points), lines, grid, colour_limits, tick_labels, labels)


def redraw(drawing: Drawing, ax: Axes) -> None:
    """Draw on `ax` what was read from other Axes."""
    if drawing.grid is not None:
        ax.imshow(drawing.grid).set_clim(*drawing.colour_limits or ())
    for axis, labels in zip((ax.xaxis, ax.yaxis), drawing.tick_labels or (), strict=False):
        axis.set_ticks(range(len(labels)), labels)
    if len(drawing.points):
        ax.scatter(*drawing.points.T)
    for line in drawing.lines:
        ax.plot(*line.T)
    ax.set(xlabel=drawing.axis_labels[0], ylabel=drawing.axis_labels[1])


def _unmasked(values: object) -> np.ndarray:
    return np.ma.filled(np.ma.array(values, dtype=float), np.nan)
