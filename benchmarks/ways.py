"""Time `course grade` in each way of confinement beside stock nbgrader, and print a table.

python benchmarks/ways.py [--lab LAB] [--size 100]

The separate user needs root, and a Python that any user can read. Building the image is not timed.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from classes import hand_in
from grading import CLASS
from run import TYPICAL
from timing import built, compile_bytecode, stock_seconds, timed

from course_utils.course.folder import Course, template
from course_utils.gradebook.standings import final_results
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


def problem_with(way: Way) -> str | None:
    if way is Way.CONTAINER:
        return None if any(map(shutil.which, ENGINES)) else "it needs Docker or Podman"
    return local_problem(way)


def grade_in(way: Way, folder: Path) -> float:
    (folder / "one_way.py").write_text(COURSE_IN_ONE_WAY.format(name=way.name))
    return timed(folder, "python one_way.py grade").clock


def points(folder: Path, lab: str) -> list[list[float | None]]:
    results = final_results(Course(folder), lab).results
    return [[score.points for score in result.scores] for result in results]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lab", default=TYPICAL)
    parser.add_argument("--size", type=int, default=CLASS)
    arguments = parser.parse_args()
    lab, size = arguments.lab, arguments.size
    compile_bytecode()

    with tempfile.TemporaryDirectory() as name:
        scratch, first_points = Path(name), None
        original = built(scratch / "built", template() / "source" / lab)
        baseline = stock_seconds(scratch / "stock", original, min(size, 4), size)

        def course(name: str, size: int) -> Path:
            folder = Path(shutil.copytree(scratch / "built", scratch / name))
            hand_in(folder, original, range(size))
            return folder

        print(f"| Way | {size} submissions | Ratio |\n|---|---|---|")
        print(f"| Stock nbgrader | {baseline:.0f} s | |", flush=True)
        for way in SAFE_WAYS:
            if problem := problem_with(way):
                print(f"| With {way} | Not run: {problem} | |")
                continue
            if way is Way.CONTAINER:
                grade_in(way, course("image", 1))
            seconds = grade_in(way, folder := course(way.name, size))
            first_points = first_points or points(folder, lab)
            assert all(first_points) and points(folder, lab) == first_points
            print(f"| With {way} | {seconds:.1f} s | {baseline / seconds:.1f}× |", flush=True)


if __name__ == "__main__":
    main()
