"""Running commands in course folders, and timing them."""

import compileall
import os
import resource
import shlex
import subprocess
import sys
import sysconfig
import time
from dataclasses import dataclass
from pathlib import Path

from classes import hand_in, new_course
from students import Original

from course_utils.files import PACKAGE

Row = list[str]


@dataclass(frozen=True)
class Time:
    """Seconds on the clock, and of CPU time in the command and all that it started."""

    clock: float
    cpu: float


def compile_bytecode() -> None:
    """Without it, nbgrader takes twice as long."""
    for folder in (PACKAGE, sysconfig.get_path("purelib")):
        compileall.compile_dir(folder, quiet=2)


def start(folder: Path, command: str) -> subprocess.Popen[bytes]:
    scripts = sysconfig.get_path("scripts")
    environment = os.environ | {"PATH": scripts + os.pathsep + os.environ["PATH"]}
    with (folder / "log.txt").open("wb") as log:
        return subprocess.Popen(
            shlex.split(command), cwd=folder, env=environment, stdout=log, stderr=log
        )


def timed(folder: Path, command: str, statuses: tuple[int, ...] = (0,)) -> Time:
    clock, cpu = time.perf_counter(), _cpu_seconds()
    if start(folder, command).wait() not in statuses:
        sys.exit(f"{command} failed:\n{(folder / 'log.txt').read_text()[-2000:]}")
    return Time(time.perf_counter() - clock, _cpu_seconds() - cpu)


def built(folder: Path, source: Path) -> Original:
    timed(new_course(folder, source), "course build")
    return Original(folder, source.name)


def stock(folder: Path, original: Original, size: int) -> Path:
    name = original.lab.name
    timed(new_course(folder, original.source, None), f"nbgrader generate_assignment {name}")
    hand_in(folder, original, range(size))
    return folder


def stock_seconds(folder: Path, original: Original, sample: int, size: int) -> float:
    """`nbgrader autograde` on a sample, scaled to a class, with its start-up counted once."""
    command = f"nbgrader autograde {original.lab.name}"
    stock(folder, original, sample)
    start_up = timed(folder, f"{command} --student=nobody", statuses=(1,)).clock
    return start_up + size * (timed(folder, command).clock - start_up) / sample


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
