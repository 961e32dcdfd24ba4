"""Each command, for a small class and a large one."""

import contextlib
import csv
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
from classes import canvas_zip, hand_in, new_course
from students import Original
from timing import Row, built, start, stock, timed

SMALL = 10
BLACKBOARD = ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"]
# Appended to a lab's declarations, it gives the first exercise other hidden inputs.
CORRECTION = "\nnext(v for v in list(vars().values()) if isinstance(v, Exercise)).draws += 1\n"


def commands(scratch: Path, sources: list[Path], large: int) -> Iterator[Row]:
    sizes = sorted({SMALL, large})
    yield ["Command", *(f"{size:,} students" for size in sizes)]
    original = built(scratch / "original", sources[0])
    columns = [dict(_week(scratch / str(size), original, size)) for size in sizes]
    for name in columns[0]:
        yield [name, *(column[name] for column in columns)]


def single(scratch: Path, sources: list[Path]) -> Iterator[Row]:
    yield ["One submission", "Stock", "This course"]
    original, lab = built(scratch / "ours", sources[0]), sources[0].name
    hand_in(scratch / "ours", original, range(1))
    folders = stock(scratch / "stock", original, 1), scratch / "ours"
    plain = [f"{timed(folder, f'nbgrader autograde {lab}').clock:.1f} s" for folder in folders]
    yield ["`course grade`", plain[0], f"{timed(folders[1], 'course grade --force').clock:.1f} s"]
    yield ["`nbgrader autograde`", *plain]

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


def _week(folder: Path, original: Original, size: int) -> Iterator[tuple[str, str]]:
    lab = original.lab.name
    new_course(folder, original.source)
    (folder / "class.zip").write_bytes(canvas_zip(original, size))

    def course(arguments: str, when: str = "", inside: str = ".") -> tuple[str, str]:
        # An export exits with 1 because the written answers have no marks.
        statuses = (0, int("export" in arguments))
        seconds = timed(folder / inside, f"course {arguments}", statuses).clock
        return f"`course {arguments.replace(lab, 'LAB')}`{when}", f"{seconds:.1f} s"

    yield from map(course, ["--help", "build", f"due {lab} 2030-01-01", f"collect {lab} class.zip"])
    yield from _watched_grading(folder)
    yield course("grade", ", with nothing new")
    _write_roster(folder)
    yield from map(course, [f"mark {lab} --share 3", "feedback", f"feedback {lab} --canvas"])
    yield from map(
        course, ["report", "export", f"export {lab} --to blackboard --roster roster.csv"]
    )
    yield from map(course, ["handout", "handout --standalone", f"gradescope {lab}"])
    hand_in(folder, original, range(size, size + 1))
    yield course("grade", ", with one more handed in")
    with (folder / "source" / lab / "private" / "exercises.py").open("a") as declarations:
        declarations.write(CORRECTION)
    yield course("grade", ", after one test is corrected")
    yield course("init next-term")
    yield course("update", inside="next-term")
    yield course("demo")
    shutil.rmtree(folder)


def _watched_grading(folder: Path) -> Iterator[tuple[str, str]]:
    began, peak = time.perf_counter(), 0
    run = start(folder, "course grade")
    while run.poll() is None:
        with contextlib.suppress(psutil.Error, subprocess.TimeoutExpired):
            family = [grader := psutil.Process(run.pid), *grader.children(recursive=True)]
            peak = max(peak, sum(process.memory_full_info().pss for process in family))
            run.wait(1)
    assert run.returncode == 0
    yield "`course grade`", f"{time.perf_counter() - began:.1f} s"
    yield "Its peak memory", f"{peak / 1e6:.0f} MB"


def _write_roster(folder: Path) -> None:
    students = sorted(path.name for path in (folder / "submitted").iterdir() if path.is_dir())
    with (folder / "roster.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [["Fictional", name, name, "", "", "Yes"] for name in students]
        csv.writer(file).writerows([BLACKBOARD, *rows])
