"""What a person's ticks are worth, under a rubric that may have changed since they gave them."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from course_utils.course.rubrics import RubricLine

# Words that any line may have, and so do not show that two lines ask for the same thing.
FILLER = """
    also answer because correctly describes does explains from gives identifies mentions names
    notes says states than that their there they this what when which with
"""
STEM_LETTERS = 5


class Judged(NamedTuple):
    """A rubric line in the words that the marker read."""

    text: str
    is_ticked: bool


@dataclass(frozen=True)
class Tick:
    """A rubric line as it now counts. To tick a line with negative points is to deduct them."""

    line: RubricLine
    is_ticked: bool

    @property
    def is_met(self) -> bool:
        return self.is_ticked == (self.line.points >= 0)


def carry_over(judged: Sequence[Judged], rubric: Sequence[RubricLine]) -> list[Tick]:
    """The ticks on today's lines. A line that the marker never read is left out."""
    origins = line_origins(tuple(old.text for old in judged), tuple(new.text for new in rubric))
    return [Tick(rubric[new], judged[old].is_ticked) for new, old in sorted(origins.items())]


def unjudged(judged: Sequence[Judged], rubric: Sequence[RubricLine]) -> list[RubricLine]:
    """Lines with points that were added after the mark, and that only a person can decide."""
    read = {tick.line.id for tick in carry_over(judged, rubric)}
    return [line for line in rubric if line.points and line.id not in read]


def worth(judged: Sequence[Judged], rubric: Sequence[RubricLine], out_of: float) -> float:
    """The ticked points, kept between 0 and `out_of`."""
    ticked = sum(tick.line.points for tick in carry_over(judged, rubric) if tick.is_ticked)
    return round(min(max(starting_points(rubric, out_of) + ticked, 0.0), out_of), 4)


def starting_points(rubric: Sequence[RubricLine], out_of: float) -> float:
    """A rubric that has only deductions counts down from full points."""
    points = [line.points for line in rubric]
    return out_of if points and min(points) < 0 and max(points) <= 0 else 0


def best_points(rubric: Sequence[RubricLine], out_of: float) -> float:
    return starting_points(rubric, out_of) + sum(max(line.points, 0) for line in rubric)


def adds_up(rubric: Sequence[RubricLine], out_of: float) -> bool:
    return bool(rubric) and round(best_points(rubric, out_of) - out_of, 4) == 0


@functools.lru_cache(maxsize=256)
def line_origins(old: tuple[str, ...], new: tuple[str, ...]) -> dict[int, int]:
    """For each new line's position, that of the old line which it repeats or rewords."""
    candidates = [
        (before == after, _overlap(before, after), -abs(i - j), i, j)
        for i, before in enumerate(old)
        for j, after in enumerate(new)
    ]
    origins: dict[int, int] = {}
    for is_same, overlap, _, i, j in sorted(candidates, reverse=True):
        if (is_same or overlap >= 0.5) and j not in origins and i not in origins.values():
            origins[j] = i
    return origins


def _overlap(first: str, second: str) -> float:
    """The share of the shorter line's telling words that the other line has too."""
    fewer, more = sorted([_stems(first), _stems(second)], key=len)
    return len(fewer & more) / len(fewer) if fewer else 0


def _stems(text: str) -> set[str]:
    words = set(re.findall(r"\w{4,}|\d+", text.lower())).difference(FILLER.split())
    return {word[:STEM_LETTERS] for word in words}
