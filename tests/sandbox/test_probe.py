"""Before any student's code runs, a kernel proves what it can and cannot open."""

import dataclasses
import sys
import tempfile

import pytest

from course_utils.building.build import build
from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.grading.confining import open_sandbox
from course_utils.sandbox.interface import KernelFault
from course_utils.sandbox.settings import Way
from tests.sandbox.kernels import error_of, fresh_kernel
from tests.sandbox.ways import only
from tests.support import (
    LAB,
    ROOT,
    cold_starts,
    grade,
    make_course,
    needs_confinement,
    solved,
    submit,
)

pytestmark = needs_confinement

# While the test leaves a file named `ignored` or `granted`, the path in it gets no rule, or all.
UNRELIABLE_LANDLOCK = """
import os, pathlib
from py_landlock import AccessFs, landlock
ignored, granted = (pathlib.Path(__file__).with_name(name) for name in ("ignored", "granted"))
real_add_rule, real_apply = landlock.add_rule, landlock.Landlock.apply

def add_rule(ruleset, rule):
    path = pathlib.Path(os.readlink(f"/proc/self/fd/{rule.parent_fd}"))
    if not (ignored.exists() and path.is_relative_to(ignored.read_text())):
        real_add_rule(ruleset, rule)

def apply(rules):
    if granted.exists():
        path = pathlib.Path(granted.read_text())
        rules.add_path_rule(path, access=AccessFs.READ_DIR if path.is_dir() else AccessFs.READ_FILE)
    real_apply(rules)

landlock.add_rule, landlock.Landlock.apply = add_rule, apply
"""
HONEST = """
import decimal, sqlite3, sklearn.datasets, sklearn.ensemble
from course_utils.lab import load
load("penguins"); sklearn.datasets.load_iris()
"""


@pytest.fixture(autouse=True)
def landlock_alone():
    with only(Way.LANDLOCK):
        yield


def secrets_of(course):
    course.secret  # noqa: B018
    course.gradebook.touch()
    course.cache.mkdir(exist_ok=True)
    private = course.source / LAB / "private"
    secret = course.root / ".course_secret"
    return [private, private / "exercises.py", secret, course.cache, course.gradebook]


def test_rules_with_no_effect_stop_the_run_and_the_build(course, pretend, tmp_path):
    submit(course, "ada", solved(course))
    pretend(UNRELIABLE_LANDLOCK)
    (tmp_path / "machine" / "ignored").write_text(sys.prefix)
    for step in (lambda: grade(course), lambda: build(course, [LAB])):
        with pytest.raises(CourseError, match=r"cannot open .*sklearn.*/mnt/c"):
            step()
    assert not course.autograded.exists()


def test_each_place_is_probed(course, pretend, tmp_path):
    pretend(UNRELIABLE_LANDLOCK)
    ignored, granted = tmp_path / "machine" / "ignored", tmp_path / "machine" / "granted"
    secrets = secrets_of(course)
    with open_sandbox(course) as sandbox:
        with fresh_kernel(sandbox):
            pass  # The way is settled now, and each later kernel is still probed.
        for place in (sys.base_prefix, ROOT / "course_utils" / "lab", sandbox.chosen.folder):
            ignored.write_text(str(place))
            with pytest.raises(KernelFault, match="cannot open"):
                fresh_kernel(sandbox)
        ignored.unlink()
        for secret in secrets:
            granted.write_text(str(secret))
            with pytest.raises(KernelFault, match=f"could still open {secret}$"):
                fresh_kernel(sandbox)


def test_a_library_that_does_not_load_stops_the_run(course, pretend):
    pretend("import sys; sys.modules['seaborn'] = None")
    with pytest.raises(CourseError, match=r"did not load.*seaborn"), open_sandbox(course) as box:
        fresh_kernel(box)


@cold_starts()
def test_python_may_lie_inside_the_course_and_shared_data_beside_it(course, pretend, tmp_path):
    library = course.root / ".venv" / "lib" / "site-packages"
    library.mkdir(parents=True)
    (library / "installed.py").touch()
    other_copy = course.root / ".venv/lib/python3.99/site-packages/course_utils"
    other_copy.mkdir(parents=True)
    (other_copy / "solutions.py").touch()
    (data := course.root / "data").mkdir()
    (data / "prices.csv").write_text("1")
    (data / "link").symlink_to(course.gradebook)
    course.options = dataclasses.replace(course.options, shared_folders=(str(data),))
    pretend(f"import sys; sys.prefix = {str(course.root / '.venv')!r}")
    sys.path += map(str, [library, course.root, course.source / LAB])
    secrets = secrets_of(course)
    with open_sandbox(course) as sandbox, fresh_kernel(sandbox) as kernel:
        assert error_of(kernel, f"import installed; open('{data}/prices.csv'){HONEST}") is None
        assert error_of(kernel, f"open('{data}/prices.csv', 'a')") == "PermissionError"
        assert error_of(kernel, f"open('{data}/new.csv', 'w')") == "PermissionError"
        for path in [*secrets, data / "link", other_copy / "solutions.py"]:
            assert error_of(kernel, f"import os; os.open('{path}', 0)") == "PermissionError"


@cold_starts()
def test_the_checkout_may_be_the_course():
    with open_sandbox(Course(ROOT)) as sandbox, fresh_kernel(sandbox) as kernel:
        assert error_of(kernel, HONEST) is None
        for path in ROOT.glob("source/*/private/*.py"):
            assert error_of(kernel, f"open('{path}')") == "PermissionError"


@pytest.mark.parametrize(
    "folder",
    [
        ".",
        "..",
        "~",
        "/",
        "/proc",
        "/dev/shm",
        tempfile.gettempdir(),
        "source",
        f"source/{LAB}/private",
        "submitted/ada",
        "exports",
        ".git",
        "link-to-source",
        "../withheld",
        "../exchange/inbound",
        ROOT / "source",
    ],
)
def test_a_shared_folder_that_would_expose_something_is_refused(tmp_path, folder):
    settings = f"c.Grading.shared_folders = ['{folder}']\nc.Exchange.root = '{tmp_path}/exchange'"
    course = make_course(tmp_path / "course", settings=settings)
    for name in ("submitted/ada", "exports", ".git", "../withheld", "../exchange/inbound"):
        (course.root / name).mkdir(parents=True, exist_ok=True)
    (course.root / "link-to-source").symlink_to(course.source)
    (course.source / LAB / "private" / "sales.csv").symlink_to(tmp_path / "withheld" / "sales.csv")
    with pytest.raises(CourseError, match="would let students' code read"), open_sandbox(course):
        pass


def test_a_shared_folder_that_is_missing_is_named(tmp_path):
    course = make_course(tmp_path, settings="c.Grading.shared_folders = ['dta']")
    with pytest.raises(CourseError, match="dta, which is not a folder"), open_sandbox(course):
        pass
