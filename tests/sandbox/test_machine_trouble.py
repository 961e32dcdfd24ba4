"""A pause, a kill from outside or a full disk never costs a student points."""

import contextlib
import errno
import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from course_utils.course.errors import CourseError
from course_utils.grading.confining import open_sandbox
from course_utils.sandbox import watched
from tests.sandbox.kernels import bias_that
from tests.support import (
    grade,
    lost,
    make_course,
    needs_confinement,
    publish_unverified,
    results,
    solved,
    submit,
)

pytestmark = needs_confinement

# The answer tells the test who it is and that it is running, then waits to be let go.
WAITS = """
import os, time
if not os.path.exists("go"):
    open("waiting-{student}", "w").close()
while not os.path.exists("go"):
    time.sleep(0.01)
"""
# What is done to each student's first kernels, in turn.
BLOWS = {
    "killed": [psutil.Process.kill] * 3,
    "terminated": [psutil.Process.terminate] * 3,
    "orphaned": [lambda kernel: kernel.parent().kill()] * 2,
    "always-killed": [psutil.Process.kill] * 100,
}
KILLS_ITSELF = {
    "kills-itself": "import os; os.kill(os.getpid(), 9)",
    "kills-its-group": "import os; os.killpg(0, 15)",
    "signals-itself": "import signal; signal.raise_signal(15)",
    "aborts": "import os; os.abort()",
}
# Linux itself does the killing, as it would for want of memory.
HAS_ITSELF_KILLED = """
import resource
resource.setrlimit(resource.RLIMIT_CPU, (0, 0))
while True: pass
"""


@pytest.fixture(scope="module", autouse=True)
def short_pauses():
    """This machine needs no time to recover."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(watched, "PAUSES", [pause / 10 for pause in watched.PAUSES])
        yield


def waiting_kernels(grader, seen):
    """Each kernel below `grader` that has begun to wait, with its folder and its student."""
    for process in grader.children(recursive=True):
        with contextlib.suppress(psutil.Error, OSError):
            for note in set(Path(process.cwd()).glob("waiting-*")) - seen:
                seen.add(note)
                yield process, note.parent, note.name.removeprefix("waiting-")


@pytest.fixture(scope="module")
def battered(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("course"))
    answers = {student: WAITS.format(student=student) for student in BLOWS}
    answers |= KILLS_ITSELF | {"has-itself-killed": HAS_ITSELF_KILLED, "z-last": "pass"}
    for student, code in answers.items():
        submit(course, student, solved(course, bias=bias_that(code)))
    blows, seen, is_over = {s: list(each) for s, each in BLOWS.items()}, set(), threading.Event()

    def batter():
        while not is_over.wait(0.02):
            for kernel, folder, student in waiting_kernels(psutil.Process(), seen):
                if blows[student]:
                    blows[student].pop()(kernel)
                else:
                    (folder / "go").touch()

    (thread := threading.Thread(target=batter)).start()
    try:
        graded = grade(course, jobs=1)
    finally:
        is_over.set()
        thread.join()
    assert [student for student, left in blows.items() if left] == ["always-killed"]
    return graded


@pytest.mark.parametrize("student", ["killed", "terminated", "orphaned", "z-last"])
def test_kills_from_outside_cost_nothing(battered, student):
    assert lost(battered[student]) == set()
    assert battered[student].notes == []


@pytest.mark.parametrize("student", KILLS_ITSELF)
def test_code_that_kills_its_kernel_costs_only_its_exercise(battered, student):
    assert lost(battered[student]) == {"bias"}


@pytest.mark.parametrize("student", ["always-killed", "has-itself-killed"])
def test_work_that_is_killed_every_time_gets_no_score(battered, student):
    assert not battered[student].scores
    assert "killed from outside" in battered[student].problem


def test_a_paused_run_gives_full_marks(tmp_path):
    course = make_course(tmp_path, settings="c.Limits.call_seconds = 1")
    submit(course, "ada", solved(course, bias=bias_that(WAITS.format(student="ada"))))
    publish_unverified(course)
    seen = set()
    with psutil.Popen(
        [sys.executable, "-m", "course_utils", "grade"], cwd=course.root, stdout=subprocess.DEVNULL
    ) as grader:
        while grader.poll() is None:
            time.sleep(0.02)
            for kernel, folder, _ in waiting_kernels(grader, seen):
                grader.suspend()
                time.sleep(3.3)  # More than the code is allowed even to sleep.
                kernel.suspend()
                (folder / "go").touch()
                grader.resume()
                time.sleep(0.2)
                with contextlib.suppress(psutil.NoSuchProcess):
                    kernel.resume()
    assert seen
    assert lost(results(course)["ada"]) == set()


def test_a_disk_that_fills_stops_the_run_and_records_nothing(course, monkeypatch):
    submit(course, "ada", solved(course, bias=bias_that("open('filler', 'w').close()")))
    real = shutil.disk_usage

    def disk_usage(folder):
        return real(folder)._replace(free=0) if any(Path(folder).glob("*/filler")) else real(folder)

    monkeypatch.setattr(shutil, "disk_usage", disk_usage)
    with pytest.raises(CourseError, match=r"^Grading stopped, because the disk .* is full\.$"):
        grade(course)
    assert not results(course)["ada"].scores


def test_a_disk_with_no_room_for_a_kernel_s_files_stops_the_run(course, monkeypatch):
    def refuse(path, content):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))

    monkeypatch.setattr(Path, "write_bytes", refuse)
    with pytest.raises(CourseError, match="No space left"), open_sandbox(course) as sandbox:
        sandbox.start({"data.csv": b"x"})
