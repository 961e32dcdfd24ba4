"""Grading a class, beside stock nbgrader."""

import contextlib
import io
import shutil
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

import matplotlib.pyplot as plt
from classes import hand_in
from students import Original
from timing import Row, built, stock_seconds, timed

from course_utils.course.settings import CONFIG_FILE
from course_utils.lab.keys import Key
from course_utils.notebooks.planning import Planner

CLASS = 100
ASSIGNMENTS = Path(__file__).parent / "assignments"
SCORES = """
    SELECT student_id, cell.name, auto_score FROM grade
    JOIN base_cell AS cell ON cell.id = cell_id
    JOIN submitted_notebook AS copy ON copy.id = grade.notebook_id
    JOIN submitted_assignment AS work ON work.id = copy.assignment_id
    WHERE auto_score > 0
"""


def labs(scratch: Path, sources: list[Path], size: int = CLASS, sample: int = 4) -> Iterator[Row]:
    yield [
        "Lab",
        f"Stock, {size}",
        f"`course grade`, {size}",
        "Ratio",
        "Rerun",
        "CPU, each",
        "Own code, each",
        "Scores as with every cell",
    ]
    for source in sources:
        original = built(folder := scratch / source.name, source)
        baseline = stock_seconds(scratch / f"stock-{source.name}", original, sample, size)
        in_full = Path(shutil.copytree(folder, scratch / f"full-{source.name}"))
        hand_in(folder, original, range(size))
        first, rerun = timed(folder, "course grade"), timed(folder, "course grade")

        with (in_full / CONFIG_FILE).open("a", encoding="utf-8") as config:
            config.write("c.Grading.skip_display_cells = False\n")
        hand_in(in_full, original, range(sample))
        timed(in_full, "course grade")
        yield [
            source.name,
            f"{baseline:.0f} s",
            f"{first.clock:.1f} s",
            f"{baseline / first.clock:.1f}×",
            f"{rerun.clock:.2f} s",
            f"{first.cpu / size * 1000:.0f} ms",
            f"{_own_seconds(original, folder) * 1000:.0f} ms",
            agreement(folder, in_full, sample),
        ]


def ordinary(scratch: Path, size: int = CLASS, sample: int = 10) -> Iterator[Row]:
    yield ["Assignment", f"Stock, {size}", f"`course grade`, {size}", "Ratio", "Scores as stock's"]
    for source in sorted(ASSIGNMENTS.iterdir()):
        original = built(folder := scratch / source.name, source)
        baseline = stock_seconds(stock := scratch / f"stock-{source.name}", original, sample, size)
        hand_in(folder, original, range(size))
        seconds = timed(folder, "course grade").clock
        yield [
            source.name,
            f"{baseline:.0f} s",
            f"{seconds:.1f} s",
            f"{baseline / seconds:.1f}×",
            agreement(folder, stock, sample),
        ]


def agreement(one: Path, other: Path, sample: int) -> str:
    """For how many of the first students every automatic score is the same in both courses."""
    scores = []
    for folder in (one, other):
        with contextlib.closing(sqlite3.connect(folder / "gradebook.db")) as gradebook:
            scores.append(set(gradebook.execute(SCORES)))
    differing = {student for student, _, _ in scores[0] ^ scores[1]}
    return f"{sum(f's{number}' not in differing for number in range(sample))} of {sample}"


def _own_seconds(original: Original, course: Path) -> float:
    """What no grader could save: the model answers' code, and their calls on the hidden inputs."""
    lab = original.lab
    [notebook] = lab.notebooks
    cells = notebook.solved()
    ids = {cell.grade_id: cell.id for cell in cells}
    judged = {ids[item.grade_id]: item.name for item in lab.items if item.name}
    keys = [Key.from_json(lab.hidden[item.function]) for item in lab.items if item.function]
    answers = {cell.id for cell in cells if cell.is_answer}
    code = Planner(cells, answers, judged, [key.name for key in keys]).code_for(judged.values())

    def run() -> float:
        """A kernel has one thread. Here, BLAS has others that spin while they wait."""
        began, namespace = time.thread_time(), {}
        exec("\n".join(code.values()), namespace)
        for key in keys:
            key.run(namespace[key.name])
        return time.thread_time() - began

    plt.switch_backend("agg")
    with contextlib.chdir(course / "release" / lab.name), contextlib.redirect_stdout(io.StringIO()):
        return min(run() for _ in range(5))
