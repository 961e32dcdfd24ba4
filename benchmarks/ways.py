"""`course grade` in each way of confinement, beside stock nbgrader.

The separate user needs root, and a Python that any user can read. Building the image is not timed.
"""

import shutil
from collections.abc import Iterator
from pathlib import Path

from classes import hand_in
from grading import CLASS, agreement
from timing import Row, built, stock_seconds, timed

from course_utils.grading.confining import SAFE_WAYS
from course_utils.sandbox.settings import Way
from course_utils.sandbox.ways.choosing import local_problem
from course_utils.sandbox.ways.image import ENGINES

# No setting chooses a way, so this is the command with the others taken away.
COURSE_IN_ONE_WAY = """
from course_utils import cli
from course_utils.grading import confining
confining.SAFE_WAYS = (confining.Way.{name},)
cli.main()
"""


def ways(scratch: Path, sources: list[Path], size: int = CLASS, sample: int = 4) -> Iterator[Row]:
    yield ["Way", f"{size} submissions", "Ratio", "Scores as with Landlock"]
    original = built(scratch / "built", sources[0])
    baseline = stock_seconds(scratch / "stock", original, sample, size)
    yield ["Stock nbgrader", f"{baseline:.0f} s", "", ""]

    def seconds(way: Way, name: str, size: int) -> float:
        folder = Path(shutil.copytree(scratch / "built", scratch / name))
        hand_in(folder, original, range(size))
        (folder / "one_way.py").write_text(COURSE_IN_ONE_WAY.format(name=way.name))
        return timed(folder, "python one_way.py grade").clock

    for way in SAFE_WAYS:
        if problem := _problem_with(way):
            yield [f"With {way}", f"Not run: {problem}", "", ""]
            continue
        if way is Way.CONTAINER:
            seconds(way, "image", 1)
        taken = seconds(way, way.name, size)
        same = agreement(scratch / way.name, scratch / Way.LANDLOCK.name, size)
        ratio = f"{baseline / taken:.1f}×"
        yield [f"With {way}", f"{taken:.1f} s", ratio, "" if way is Way.LANDLOCK else same]


def _problem_with(way: Way) -> str | None:
    if way is Way.CONTAINER:
        return None if any(map(shutil.which, ENGINES)) else "it needs Docker or Podman"
    return local_problem(way)
