"""The first way that works is used, and the last resort keeps what protection there is."""

import pytest

from course_utils.course.errors import CourseError
from course_utils.course.settings import Options
from course_utils.grading import batch
from course_utils.grading.confining import open_sandbox
from course_utils.sandbox.settings import Way, seccomp_problem
from course_utils.sandbox.ways import choosing
from tests.sandbox.kernels import NO_LANDLOCK, error_of, fresh_kernel
from tests.support import WRONG_BIAS, lost, publish_unverified, solved, submit


@pytest.fixture(autouse=True)
def no_other_way(monkeypatch):
    monkeypatch.setattr(choosing, "_user_problem", lambda: "it needs root")
    monkeypatch.setenv("PATH", "")


def test_off_linux_only_trusted_code_runs_by_default(course, monkeypatch, pretend):
    monkeypatch.setattr(choosing, "seccomp_problem", lambda: "it needs Linux")
    pretend("import course_utils.sandbox.settings as s; s.seccomp_problem = lambda: 'not Linux'")
    submit(course, "ada", solved(course, bias=WRONG_BIAS))
    lab = publish_unverified(course)
    with pytest.raises(CourseError, match=r"(?s)needs Linux.*c\.Grading\.allow_unconfined = True"):
        batch.grade(course, [lab])
    course.options = Options(allow_unconfined=True)
    [graded] = batch.grade(course, [lab])
    assert lost(graded.results[0]) == {"bias"}


@pytest.mark.skipif(bool(seccomp_problem()), reason="needs seccomp")
@pytest.mark.parametrize("trusted", [False, True])
def test_the_last_resort_keeps_seccomp_and_the_limits(course, pretend, trusted):
    pretend(NO_LANDLOCK)
    course.options = Options(allow_unconfined=not trusted)
    with open_sandbox(course, trusted) as sandbox, fresh_kernel(sandbox) as kernel:
        assert sandbox.way is Way.UNCONFINED
        assert error_of(kernel, "import os, socket; socket.socket()") == "PermissionError"
        assert error_of(kernel, "os.kill(os.getppid(), 0)") == "PermissionError"
        assert error_of(kernel, "os.ftruncate(os.open('f', 65), 10**9)") == "OSError"
