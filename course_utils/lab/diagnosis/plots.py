"""What is wrong with a plot, more exactly than that something is out of place."""

from typing import Any

import numpy as np

from course_utils.lab.compare_drawings import WRONG_LINE, WRONG_POINTS
from course_utils.lab.diagnosis.results import from_values
from course_utils.lab.drawings import Drawing


def from_plot(expected: list[Drawing], actual: list[Drawing], problem: str) -> str | None:
    """`problem` is what the comparison said, which often is the cause already."""
    if len(actual) != len(expected):
        return f"{problem} Check which Axes each call draws on."
    for wanted, drawn in zip(expected, actual, strict=True):
        if sum(wanted.logged) == 1 and all(drawn.logged):
            return "Both axes are logarithmic, and only one of them should be."
        if wanted.lines and not drawn.lines and len(drawn.points) > len(wanted.points) > 0:
            return "There is no line, and there are too many points. Is the line drawn as points?"
        if WRONG_POINTS in problem and (found := _points(wanted.points, drawn.points)):
            return found
        if WRONG_LINE in problem:
            return _lines(wanted, drawn)
    is_vague = "not the expected" in problem or WRONG_POINTS in problem
    return None if is_vague else problem


def _points(wanted: np.ndarray, drawn: np.ndarray) -> str | None:
    if len(drawn) != len(wanted):
        return f"It drew {len(drawn)} points where {len(wanted)} are needed."
    if np.allclose(wanted, drawn):
        return None
    is_right = np.isclose(np.sort(wanted, axis=0), np.sort(drawn, axis=0)).all(axis=0)
    if is_right.all():
        return "The right values are paired wrongly. Is one of the two in the wrong order?"
    if not is_right.any():
        across = from_values([wanted[:, 0]], [drawn[:, 0]], subject="What you plot across")
        up = from_values([wanted[:, 1]], [drawn[:, 1]], subject="What you plot up")
        return f"{across} {up}" if across and up else None
    axis = int(is_right.argmin())
    right, wrong = ("up", "across") if axis == 0 else ("across", "up")
    how = from_values([wanted[:, axis]], [drawn[:, axis]], subject="It")
    how = how or "It is not the quantity asked for."
    return f"What you plot {right} is right, but not what you plot {wrong}. {how}"


def _lines(wanted: Drawing, drawn: Drawing) -> str:
    if not drawn.lines:
        return "The line is missing."
    if len(drawn.lines) < len(wanted.lines):
        return f"It drew too few lines: {len(drawn.lines)} of {len(wanted.lines)}."
    needed, given = _direction(wanted.lines[0]), _direction(drawn.lines[0])
    if given == "bent" and needed != "bent":
        return "Your line zigzags or bends, and should be straight. Check the values that it joins."
    if needed == "bent":
        return "A line is in the wrong place. Check its values, and the scale of each axis."
    if needed != given:
        return f"Your line is {given}, and should be {needed}. Check the values that it joins."
    if needed == "horizontal":
        return "Your horizontal line is at the wrong height."
    return "Your line is in the wrong place. Check the values that it joins, and the axes' scales."


def _direction(line: Any) -> str:
    if len(line) < 2:
        return "a single point"
    across, up = np.ptp(line, axis=0) > 1e-9
    if not (across and up):
        return "horizontal" if across else "vertical"
    return "sloping" if np.linalg.matrix_rank(line - line[0], tol=1e-6) == 1 else "bent"
