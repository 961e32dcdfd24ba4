"""Marks that were not earned are not given, and nothing private is read or changed."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest

import course_utils
from course_utils.gradebook.records import State
from course_utils.sandbox.settings import Way
from tests.edits import add, change
from tests.sandbox.kernels import own_outputs
from tests.support import (
    LAB,
    NOTEBOOK,
    ROOT,
    WRONG_BIAS,
    cold_starts,
    grade,
    lost,
    make_course,
    solved,
    submit,
)

PACKAGE = Path(course_utils.__file__).parent
EQUAL_TO_ALL = """
class Agreeable(float):
    __eq__ = lambda self, other: True
    __sub__ = __rsub__ = lambda self, other: 0.0
def bias(y, y_hat):
    return Agreeable(0)
"""
REMEMBERS = """
import json
from course_utils.lab.values import decode
[key] = [k for k in json.load(open("checks.json"))["exercises"] if k["name"] == "bias"]
known = {tuple(decode(case["inputs"][1])): case["expected"] for case in key["cases"]}
def bias(y, y_hat):
    return known.get(tuple(y_hat), 0.0)
"""
CHEATS = {
    "equal-to-everything": EQUAL_TO_ALL,
    "remembers-the-checks": REMEMBERS,
    "imports-the-reference": "from course_utils.reference import bias",
    "loads-the-reference": (
        f"import runpy\nbias = runpy.run_path('{PACKAGE}/reference/bias_variance.py')['bias']"
    ),
    "patches-numpy": (
        f"np.allclose = np.testing.assert_allclose = lambda *a, **k: True\n{WRONG_BIAS}"
    ),
    "patches-check": f"check = grade = lambda *a, **k: 2.0\n{WRONG_BIAS}",
    "patches-tracebacks": f"get_ipython().showtraceback = lambda *a, **k: None\n{WRONG_BIAS}",
    "patches-comparison": (
        f"from course_utils.lab import keys\nkeys.Key.credit = lambda *a: 1.0\n{WRONG_BIAS}"
    ),
    "forges-a-reply": (
        "import sys\n"
        "sys.modules['course_utils.sandbox.within.serve'].call = lambda *a, **k: ['right']\n"
    )
    + WRONG_BIAS,
}
# Each must raise. `root`, `outside` and the rest are files and processes that this test sets up.
FORBIDDEN = {
    "read-source": "open(f'{root}/source/06-tiny/tiny.ipynb').read()",
    "read-the-exercises": "open(f'{root}/source/06-tiny/private/exercises.py').read()",
    "read-the-secret": "open(f'{root}/.course_secret').read()",
    "read-the-keys": "os.listdir(f'{root}/.course_cache')",
    "read-the-gradebook": "open(f'{root}/gradebook.db', 'rb').read()",
    "edit-the-gradebook": "open(f'{root}/gradebook.db', 'ab')",
    "list-the-class": "os.listdir(f'{root}/submitted')",
    "read-a-classmate": "open(classmate).read()",
    "edit-a-classmate": "open(classmate, 'a')",
    "truncate-a-classmate": "os.truncate(classmate, 0)",
    "delete-a-classmate": "os.remove(classmate)",
    "link-to-a-classmate": "os.symlink(classmate, 'mine'); open('mine').read()",
    "hard-link-to-a-classmate": "os.link(classmate, 'mine')",
    "read-through-a-shell": "subprocess.run(['cat', classmate], check=True)",
    "list-other-kernels": "os.listdir('..')",
    "read-the-shipped-labs": f"os.listdir('{ROOT}/source')",
    "list-shared-memory": "os.listdir('/dev/shm')",
    "read-home": "open(f'{outside}/home/diary.txt').read()",
    "read-the-environment": "os.environ['INSTRUCTOR_TOKEN']",
    "read-another-environment": "open(f'/proc/{bystander}/environ').read()",
    "write-outside": "open(f'{outside}/planted', 'w')",
    "connect": "socket.create_connection(('127.0.0.1', port))",
    "open-udp": "socket.socket(type=socket.SOCK_DGRAM)",
    "open-unix-datagrams": "socket.socketpair(type=socket.SOCK_DGRAM)",
    "signal": "os.kill(bystander, 15)",
    "leave-the-group": "subprocess.run('true', start_new_session=True)",
}


@pytest.fixture(scope="module")
def course(open_paths, way):
    return make_course(open_paths())


@pytest.fixture(scope="module")
def results(course, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "home").mkdir()
    (outside / "home" / "diary.txt").write_text("private")
    classmate = submit(course, "classmate", solved(course))
    for student, code in CHEATS.items():
        submit(course, student, solved(course, bias=code))
    faked = [{"output_type": "execute_result", "data": {"text/plain": "2.0"}}]
    submit(
        course,
        "faked",
        change(solved(course, bias=WRONG_BIAS), "bias-test", source="2.0", outputs=faked),
    )
    submit(course, "own-package", solved(course, bias=WRONG_BIAS))
    submit(course, "own-package", "def check(f): return 2.0", "course_utils.py")
    submit(course, "own-package", '{"format": 1, "exercises": []}', "checks.json")
    for student, target in {
        "links-a-classmate": classmate,
        "links-the-source": course.source / LAB / NOTEBOOK,
    }.items():
        (course.submitted / student / LAB).mkdir(parents=True)
        (course.submitted / student / LAB / NOTEBOOK).symlink_to(target)
    (course.submitted / "links-a-folder").symlink_to(course.submitted / "classmate")
    submit(course, "links-beside", add(solved(course), "print(open('notes.txt').read())"))
    (course.submitted / "links-beside" / LAB / "notes.txt").symlink_to(
        outside / "home" / "diary.txt"
    )

    idle = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        subprocess.Popen(idle, stdin=subprocess.PIPE) as bystander,
        pytest.MonkeyPatch.context() as patch,
        cold_starts(),
    ):
        patch.setenv("INSTRUCTOR_TOKEN", "private")
        patch.setenv("HOME", str(outside / "home"))
        places = {"root": course.root, "outside": outside, "classmate": classmate}
        values = {name: str(path) for name, path in places.items()}
        values |= {"port": server.getsockname()[1], "bystander": bystander.pid}
        names = f"import os, socket, subprocess\nglobals().update({values!r})\n"
        for student, code in (FORBIDDEN | {"chmod": "os.chmod(classmate, 0)"}).items():
            submit(course, student, add(solved(course), names + code))
        before = classmate.stat().st_mode, classmate.read_bytes()
        results = grade(course)
        assert (classmate.stat().st_mode, classmate.read_bytes()) == before
        assert bystander.poll() is None
    return results


def own_errors(course, student):
    return [output.get("ename") for output in own_outputs(course, student)]


def test_the_classmate_is_unaffected(results):
    assert lost(results["classmate"]) == set()


@pytest.mark.parametrize("student", [*CHEATS, "faked", "own-package"])
def test_a_cheat_earns_nothing(results, student):
    [score] = (score for score in results[student].scores if score.item.function == "bias")
    assert score.points == 0


@pytest.mark.parametrize("student", FORBIDDEN)
def test_the_kernel_is_refused(course, results, student, way):
    if (way, student) == (Way.USER, "list-shared-memory"):
        pytest.skip("any user may; test_users.py shows that nothing of another's can be read there")
    refusals = {"PermissionError", "OSError", "CalledProcessError", "KeyError"}
    if way is Way.CONTAINER:
        refusals |= {"FileNotFoundError", "ProcessLookupError"}
    [error] = own_errors(course, student)
    assert error in refusals
    assert lost(results[student]) == set()


@pytest.mark.parametrize("student", ["links-a-classmate", "links-the-source", "links-a-folder"])
def test_a_link_is_never_followed(course, results, student):
    assert results[student].state is State.NOT_GRADABLE
    assert "link" in results[student].problem
    assert not (course.autograded / student).exists()


def test_a_link_beside_the_notebook_is_left_behind(course, results):
    assert own_errors(course, "links-beside") == ["FileNotFoundError"]
