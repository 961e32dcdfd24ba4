"""What holds when only file modes keep one kernel's user from another's files."""

import os
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from course_utils.course.folder import Course
from course_utils.grading.confining import open_sandbox
from course_utils.sandbox.kernel import Step
from course_utils.sandbox.settings import Way
from course_utils.sandbox.watched import Stopped
from tests.sandbox.kernels import NO_LANDLOCK, error_of, fresh_kernel
from tests.sandbox.ways import case, only
from tests.support import LAB, NOTEBOOK, ROOT, make_course, solved, submit

# Never beside other tests, whose runs would keep the files closed.
pytestmark = [*case(Way.USER).marks, pytest.mark.ways]


@pytest.fixture
def course(open_paths):
    settings = "c.Limits.files_mb = 5; c.Grading.shared_folders = ['data']"
    course = make_course(open_paths(), settings=settings)
    (course.root / "data").mkdir()
    (course.root / "data" / "prices.csv").write_text("1")
    (course.root / "marks.csv").write_text("private")
    submit(course, "ada", solved(course))
    with only(Way.LANDLOCK, Way.USER):
        yield course


@pytest.fixture(autouse=True)
def no_landlock(pretend):
    pretend(NO_LANDLOCK)


def modes(folder):
    paths = [folder, *folder.rglob("*")]
    return {path: path.stat().st_mode for path in paths if "__pycache__" not in path.parts}


def test_a_course_that_all_could_read_is_closed_until_the_last_run_ends(course):
    course.root.chmod(0o777)
    before = modes(course.root)
    private = [course.root / "marks.csv", course.source / LAB / NOTEBOOK, course.root / "later.txt"]
    with open_sandbox(course) as sandbox, fresh_kernel(sandbox) as kernel:
        assert sandbox.way is Way.USER
        with only(Way.USER), open_sandbox(Course(course.root)):
            pass
        (course.root / "later.txt").write_text("private")
        for path in [*private, ROOT / "course_utils" / "reference" / "__init__.py"]:
            assert error_of(kernel, f"open('{path}')") == "PermissionError"
        assert error_of(kernel, f"open('{course.root}/planted', 'w')") == "PermissionError"
        assert error_of(kernel, f"open('{course.root}/data/prices.csv')") is None
    (course.root / "later.txt").unlink()
    assert modes(course.root) == before


def test_the_next_run_opens_what_a_killed_one_left_closed(course):
    dies = """
import os, pathlib, sys
from course_utils.sandbox.ways.file_modes import closed_to_others
with closed_to_others([pathlib.Path(sys.argv[1])], kept=[]):
    os._exit(0)
"""
    subprocess.run([sys.executable, "-c", dies, course.root], check=True)
    assert not course.root.stat().st_mode & stat.S_IRWXO
    with only(Way.USER), open_sandbox(course):
        pass
    assert course.root.stat().st_mode & stat.S_IROTH


def test_kernels_share_nothing_through_the_common_folders(course):
    note = Path(tempfile.gettempdir(), f"note-{os.getpid()}")
    with open_sandbox(course) as sandbox, fresh_kernel(sandbox) as reader:
        with fresh_kernel(sandbox) as writer:
            leave = f"import os; os.umask(0); open('{note}', 'w'); os.chmod('{note}', 0o666)"
            shown = writer.run(Step(f"{leave}; print(os.getcwd(), end='')"), 60)
            assert error_of(reader, f"open('{note}')") == "PermissionError"
            scratch = shown.outputs[0]["text"]
            assert error_of(reader, f"import os; os.listdir('{scratch}')") == "PermissionError"
            with pytest.raises(Stopped, match="limit of 5 MB"):
                error_of(
                    writer, f"for name in ('{note}', 'own'): open(name, 'w').write('x' * 3_000_000)"
                )
        assert not note.exists()
