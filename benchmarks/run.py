"""Time the course beside stock nbgrader, and print the tables of docs/performance.md.

python benchmarks/run.py [grading] [single] [scale] [commands] [learning] [--lab LAB]
"""

import argparse
import compileall
import contextlib
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import nbformat
import psutil
from classes import canvas_zip, hand_in, new_course, saved_solution
from nbclient import NotebookClient

from course_utils.course.folder import Course, template
from course_utils.files import PACKAGE
from course_utils.sandbox.settings import Way
from course_utils.sandbox.ways.choosing import local_problem

CLASS, SAMPLE = 100, 10
TYPICAL = "06-bias-variance"
Row = list[str]

# Runs as a lab's last cell, where the student's functions and the sliders exist.
TIME_INTERACTIONS = """
import gc, json, statistics, timeit, ipywidgets
from IPython.utils.capture import capture_output
from course_utils.lab.folder import keys

def median_time(action):
    return statistics.median(timeit.repeat(action, number=1, repeat=5))

def move(slider):
    slider.index = (slider.index + 1) % len(slider.options)

sliders = [o for o in gc.get_objects() if type(o) is ipywidgets.SelectionSlider]
with capture_output():
    checks = {name: median_time(lambda: check(globals()[name])) for name in keys()}
    redraw = max(median_time(lambda: move(slider)) for slider in sliders)
print(json.dumps([checks, redraw]))
"""


def start(folder: Path, command: str) -> subprocess.Popen[bytes]:
    scripts = sysconfig.get_path("scripts")
    environment = os.environ | {"PATH": scripts + os.pathsep + os.environ["PATH"]}
    with (folder / "log.txt").open("wb") as log:
        return subprocess.Popen(
            command.split(), cwd=folder, env=environment, stdout=log, stderr=log
        )


def timed(folder: Path, command: str, statuses: tuple[int, ...] = (0,)) -> float:
    began = time.perf_counter()
    if start(folder, command).wait() not in statuses:
        sys.exit(f"{command} failed:\n{(folder / 'log.txt').read_text()[-2000:]}")
    return time.perf_counter() - began


def typical(labs: list[str]) -> str:
    return TYPICAL if TYPICAL in labs else labs[0]


def ours(folder: Path, lab: str, size: int, settings: str = "") -> Path:
    timed(new_course(folder, lab, settings), f"course build {lab}")
    hand_in(folder, lab, range(size))
    return folder


def stock(folder: Path, lab: str, size: int) -> Path:
    timed(new_course(folder, lab, settings=None), f"nbgrader generate_assignment {lab}")
    hand_in(folder, lab, range(size))
    return folder


def grading(scratch: Path, labs: list[str]) -> Iterator[Row]:
    yield [
        "Lab",
        "Stock, each",
        f"Stock, {CLASS}",
        f"`course grade`, {CLASS}",
        "Ratio",
        "Rerun",
        "Ratio without skipping",
    ]
    for lab in labs:
        folder = stock(scratch / f"stock{lab}", lab, SAMPLE)
        start_up = timed(folder, f"nbgrader autograde {lab} --student=nobody", statuses=(1,))
        each = (timed(folder, f"nbgrader autograde {lab}") - start_up) / SAMPLE
        baseline = start_up + CLASS * each

        first = timed(folder := ours(scratch / lab, lab, CLASS), "course grade")
        rerun = timed(folder, "course grade")

        folder = ours(scratch / f"all{lab}", lab, SAMPLE, "c.Grading.skip_display_cells = False")
        hand_in(folder, lab, range(SAMPLE, SAMPLE + 1))
        one = timed(folder, f"course grade --student=s{SAMPLE}")
        unskipped = one + (CLASS - 1) * (timed(folder, "course grade") - one) / (SAMPLE - 1)
        yield [
            lab,
            f"{each:.1f} s",
            f"{baseline:.0f} s",
            f"{first:.1f} s",
            f"{baseline / first:.1f}×",
            f"{rerun:.2f} s ({rerun / first:.1%})",
            f"{baseline / unskipped:.1f}×",
        ]


def single(scratch: Path, labs: list[str]) -> Iterator[Row]:
    yield ["One submission", "Stock", "This course"]
    lab = typical(labs)
    folders = stock(scratch / "stock", lab, 1), ours(scratch / "ours", lab, 1)
    plain = [timed(folder, f"nbgrader autograde {lab}") for folder in folders]
    yield [
        "`course grade`",
        f"{plain[0]:.1f} s",
        f"{timed(folders[1], 'course grade --force'):.1f} s",
    ]
    yield ["`nbgrader autograde`", *(f"{seconds:.1f} s" for seconds in plain)]

    button = f"""
import time, nbgrader.apps as apps
app = apps.NbGraderApp(); app.load_config_file()
api = apps.NbGraderAPI(config=app.config); began = time.perf_counter()
assert api.autograde({lab!r}, "s0")["success"]; print(time.perf_counter() - began)
"""
    for folder in folders:
        (folder / "button.py").write_text(button)
        timed(folder, "python button.py")
    times = (float((folder / "log.txt").read_text().split()[-1]) for folder in folders)
    yield ["The call behind the formgrader's button", *(f"{seconds:.1f} s" for seconds in times)]


def scale(scratch: Path, labs: list[str]) -> Iterator[Row]:
    yield ["Submissions", "Time", "Each", "Peak memory", "With one more handed in"]
    lab = typical(labs)
    for size in (100, 1000):
        folder = ours(scratch / str(size), lab, size)
        began, peak = time.perf_counter(), 0
        run = start(folder, "course grade")
        while run.poll() is None:
            with contextlib.suppress(psutil.Error, subprocess.TimeoutExpired):
                family = [grader := psutil.Process(run.pid), *grader.children(recursive=True)]
                peak = max(peak, sum(process.memory_full_info().pss for process in family))
                run.wait(0.5)
        seconds = time.perf_counter() - began
        assert run.returncode == 0
        hand_in(folder, lab, range(size, size + 1))
        yield [
            f"{size:,}",
            f"{seconds:.0f} s",
            f"{seconds / size:.3f} s",
            f"{peak / 1e6:.0f} MB",
            f"{timed(folder, 'course grade'):.1f} s",
        ]


def commands(scratch: Path, labs: list[str]) -> Iterator[Row]:
    yield ["Command", "10 students", "500 students"]
    lab = typical(labs)
    steps = [
        "--help",
        "build",
        f"collect {lab} class.zip",
        "grade",
        "feedback",
        "report",
        "export",
        "handout",
        f"gradescope {lab}",
    ]
    columns = []
    for size in (10, 500):
        folder = new_course(scratch / str(size), lab)
        (folder / "class.zip").write_bytes(canvas_zip(lab, size))
        # Export exits with 1 because the written answers have no marks.
        times = [timed(folder, f"course {step}", (int(step == "export"),)) for step in steps]
        (folder / "nbgrader_config.py").unlink()
        shutil.rmtree(folder / "feedback")
        start_up = timed(folder, f"nbgrader generate_feedback {lab} --student=nobody", (1,))
        for graded in sorted((folder / "autograded").iterdir())[2 * SAMPLE :]:
            shutil.rmtree(graded)
        each = (timed(folder, f"nbgrader generate_feedback {lab}") - start_up) / min(
            size, 2 * SAMPLE
        )
        columns.append([*times, start_up + size * each])
    names = [
        *(f"`course {step.split()[0]}`" for step in steps),
        "Stock `nbgrader generate_feedback`",
    ]
    for name, *times in zip(names, *columns, strict=True):
        yield [name, *(f"{seconds:.1f} s" for seconds in times)]


def learning(scratch: Path, labs: list[str]) -> Iterator[Row]:
    yield ["Lab", "`nbgrader validate`", "Slowest `check`", "Ratio", "Run All", "Slider"]
    for lab in labs:
        folder = Path(shutil.copytree(template() / "release" / lab, scratch / lab))
        name, notebook = saved_solution(lab)
        nbformat.write(notebook, folder / name)
        validate = timed(folder, f"nbgrader validate {name}")
        run_all = timed(folder, f"jupyter execute {name}")

        notebook = nbformat.read(folder / name, 4)
        notebook.cells.append(last := nbformat.v4.new_code_cell(TIME_INTERACTIONS))
        NotebookClient(
            notebook,
            resources={"metadata": {"path": folder}},
            extra_arguments=["--log-level=ERROR"],
        ).execute()
        checks, redraw = json.loads(last.outputs[-1].text)
        slowest = max(checks, key=checks.get)
        yield [
            lab,
            f"{validate:.1f} s",
            f"{checks[slowest] * 1000:.0f} ms (`{slowest}`)",
            f"{validate / checks[slowest]:.0f}×",
            f"{run_all:.1f} s",
            f"{redraw:.2f} s",
        ]


def main() -> None:
    parts = {part.__name__: part for part in (grading, single, scale, commands, learning)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; default: all")
    parser.add_argument("--lab")
    arguments = parser.parse_args()
    if problem := local_problem(Way.LANDLOCK):
        sys.exit(f"The comparison is made under Landlock, and {problem}.")
    for folder in (PACKAGE, sysconfig.get_path("purelib")):
        compileall.compile_dir(folder, quiet=2)

    for name in arguments.parts or parts:
        with tempfile.TemporaryDirectory() as scratch:
            rows = parts[name](Path(scratch), Course(template()).lab_names(arguments.lab))
            headings = next(rows)
            print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
            for row in rows:
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
