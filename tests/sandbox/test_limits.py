"""What a kernel is charged for: its own work and its children's, but never the machine's."""

import contextlib
import errno
import os
import shutil
import subprocess

import psutil
import pytest

from course_utils.grading.confining import open_sandbox
from course_utils.sandbox.interface import KernelFault, Killed
from course_utils.sandbox.settings import Way
from course_utils.sandbox.watched import Stopped
from tests.sandbox.kernels import error_of, fresh_kernel
from tests.support import make_course

LIMITS = "c.Limits.memory_mb = 500; c.Limits.files_mb = 5; c.Limits.processes = 12"
HELPERS = """
import multiprocessing as mp, os, signal, tempfile, threading, time

def work(seconds):
    until = time.process_time() + seconds
    while time.process_time() < until:
        pass

def hold(megabytes):
    held = b"x" * megabytes * 10**6
    time.sleep(600)
"""


@pytest.fixture(scope="module")
def sandbox(tmp_path_factory, way):
    with open_sandbox(make_course(tmp_path_factory.mktemp("course"), settings=LIMITS)) as opened:
        yield opened


@pytest.fixture
def kernel(sandbox):
    with fresh_kernel(sandbox) as fresh:
        assert error_of(fresh, HELPERS) is None
        yield fresh


@pytest.mark.parametrize("code", ["work(0.4)", "with mp.Pool(2) as p: p.map(work, [0.2, 0.2])"])
def test_the_work_of_a_kernel_and_its_children_is_counted(kernel, code):
    assert error_of(kernel, code + "\ntime.sleep(0.2)") is None
    assert kernel.seconds_used > 0.35


def test_a_request_is_not_charged_for_earlier_ones(kernel):
    assert error_of(kernel, "work(0.8)") is None
    assert error_of(kernel, "work(0.2)", seconds=0.6) is None


def test_code_may_sleep_for_longer_than_it_may_work(kernel):
    assert error_of(kernel, "time.sleep(0.9)", seconds=0.6) is None


@pytest.mark.parametrize(
    "code",
    [
        "threading.Event().wait()",
        "while True: time.sleep(0.001)",
        "thread = threading.Thread(target=work, args=[600]); thread.start(); thread.join()",
        "mp.Pool(2).map(work, [600, 600])",
        "os.closerange(3, 100); time.sleep(600)",
    ],
)
def test_endless_code_meets_the_time_limit(kernel, code):
    with pytest.raises(Stopped, match=r"time limit of 0\.2 s"):
        error_of(kernel, code, seconds=0.2)


def test_a_kernel_that_suspends_itself_cannot_hold_up_the_run(kernel):
    with contextlib.suppress(Stopped):
        code = "os.kill(os.getpid(), signal.SIGSTOP)"
        assert error_of(kernel, code, seconds=0.2) == "PermissionError"


def test_waiting_for_a_core_is_not_charged(kernel):
    core = min(os.sched_getaffinity(0))
    spin = "until = time.time() + 1.5\nwhile time.time() < until: pass"
    with contextlib.ExitStack() as stack:
        for _ in range(9):
            hog = subprocess.Popen(["sh", "-c", "while :; do :; done"], start_new_session=True)
            stack.callback(hog.wait)
            stack.callback(hog.kill)
            psutil.Process(hog.pid).cpu_affinity([core])
        assert error_of(kernel, f"os.sched_setaffinity(0, [{core}])\n{spin}", seconds=0.4) is None


@pytest.mark.parametrize(
    ("code", "limit"),
    [
        ("mp.Pool(3).map(hold, [200] * 3)", "memory limit of 500 MB"),
        ("pool = mp.Pool(20); hold(0)", "limit of 12 processes"),
        (
            "files = [tempfile.TemporaryFile() for _ in range(3)]\n"
            "[file.write(bytes(3 * 10**6)) for file in files]; hold(0)",
            "limit of 5 MB",
        ),
    ],
)
def test_children_and_deleted_files_count_towards_the_limits(kernel, code, limit):
    with pytest.raises(Stopped, match=limit):
        error_of(kernel, code)


def test_memory_that_workers_share_is_counted_once(kernel):
    code = "held = b'x' * 100 * 10**6\nwith mp.Pool(8) as p: p.map(time.sleep, [0.3] * 8)"
    assert error_of(kernel, code) is None


def test_a_crash_is_noticed_while_workers_hold_the_line_open(kernel):
    with pytest.raises(Stopped, match="ended the Python process"):
        error_of(kernel, "pool = mp.Pool(2); os._exit(1)")


def test_a_refused_write_is_blamed_on_the_disk_only_if_it_is_short(kernel, monkeypatch, way):
    if way is Way.CONTAINER:
        pytest.skip("the container's disk cannot be made to look full from here")
    refused = f"raise OSError({errno.ENOSPC}, {os.strerror(errno.ENOSPC)!r})"
    assert error_of(kernel, refused) == "OSError"
    nearly_full = shutil.disk_usage(".")._replace(free=2 * 10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: nearly_full)
    assert error_of(kernel, "pass") is None
    with pytest.raises(KernelFault, match="is full"):
        error_of(kernel, refused)


@pytest.mark.parametrize("pool", ["mp.Pool(1)", "ProcessPoolExecutor(1)"])
def test_a_worker_that_is_killed_from_outside_is_not_the_code_s_fault(kernel, pool):
    code = f"""
from concurrent.futures import ProcessPoolExecutor
def doomed(_):
    import resource
    resource.setrlimit(resource.RLIMIT_CPU, (0, 0))
    work(600)
with {pool} as pool:
    list(pool.map(doomed, [0]))
"""
    with pytest.raises(Killed):
        error_of(kernel, code)


def test_code_may_end_its_own_workers(kernel):
    code = "it = mp.Process(target=hold, args=[0]); it.start(); it.kill(); it.join()"
    assert error_of(kernel, code) is None
