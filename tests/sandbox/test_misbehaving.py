"""Code that misbehaves costs only its own exercise, and the student is told why."""

import psutil
import pytest

from tests.edits import add, append
from tests.support import (
    LAB,
    NOTEBOOK,
    RIGHT_BIAS,
    grade,
    lost,
    make_course,
    solved,
    submit,
    told,
)

LIMITS = """
c.Limits.call_seconds = 0.5
c.Limits.cell_seconds = 1
c.Limits.memory_mb = 500
c.Limits.files_mb = 5
c.Limits.processes = 4
"""
SWALLOW = "while True:\n    try:\n        time.sleep(1)\n    except BaseException:\n        pass"
SLEEPER = "subprocess.Popen(['sleep', '987'])"
WITH_A_LIBRARY = RIGHT_BIAS.replace("np.", "only_on_my_laptop.")

# Code, and what the student is told when it is the body of their function.
TROUBLE = {
    "loop": ("while True: pass", "time limit of 0.5 s"),
    "swallows-interrupts": (SWALLOW, "time limit"),
    "prints-forever": ("while True: print('x' * 100); time.sleep(0.0001)", "time limit"),
    "memory": ("hog = [np.empty(10**7) for _ in range(100)]", "memory limit of 500 MB"),
    "one-big-file": ("open('big', 'wb').write(bytes(10**7))", "limit of 5 MB"),
    "many-files": ("[open(f'f{i}', 'wb').write(bytes(10**6)) for i in range(8)]", "limit of 5 MB"),
    "many-processes": (f"[{SLEEPER} for _ in range(6)]; time.sleep(9)", "limit of 4 processes"),
    "exit": ("exit()", "no `return`"),
    "sys-exit": ("sys.exit(0)", "SystemExit"),
    "os-exit": ("os._exit(0)", "ended the Python process"),
    "crash": ("ctypes.string_at(0)", "ended the Python process"),
    "input": ("input('Name?')", "EOFError"),
    "recursion": ("bias(0, 0)", "calls itself"),
    "huge-result": ("return np.zeros(10**6)", "too large"),
    "endless-result": ("return iter(int, 1)", "too large"),
}
HARMLESS = {
    "one-50-mb-line": "print('x' * 50_000_000)",
    "pip": "%pip install no-such-package",
    "chdir": "os.chdir('/usr')",
    "leftover-child": SLEEPER,
    "forks": "os.fork()",
    "syntax-error": "def f(:",
    "rebinds-builtins": "abs = round = isinstance = None",
    "changes-the-data": "films.drop(columns='gross', inplace=True)",
    "closes-stdout": "sys.stdout.close(); os.close(1)",
}


def with_imports(notebook):
    return add(notebook, "import ctypes, os, subprocess, sys, time, warnings")


@pytest.fixture(scope="module")
def course(tmp_path_factory, way):
    return make_course(tmp_path_factory.mktemp("course"), settings=LIMITS)


@pytest.fixture(scope="module")
def results(course):
    notebooks = {"classmate": solved(course)}
    for name, (code, _) in TROUBLE.items():
        body = code.replace("\n", "\n    ")
        notebooks[name] = solved(course, bias=f"def bias(y, y_hat):\n    {body}")
    for name, code in ({name: code for name, (code, _) in TROUBLE.items()} | HARMLESS).items():
        notebooks[f"cell-{name}"] = add(solved(course), code)
    noisy = "print(y); print(y, file=sys.stderr); warnings.warn('!'); return"
    notebooks |= {
        "noisy": solved(course, bias=RIGHT_BIAS.replace("return", noisy)),
        "bad-syntax": solved(course, bias="def bias(y, y_hat)\n    return 0"),
        "dies-after-defining": solved(course, bias=f"{RIGHT_BIAS}\nos._exit(1)"),
        "local-import-first": solved(course, bias=f"import only_on_my_laptop\n{RIGHT_BIAS}"),
        "name-reused-later": append(solved(course), "bias = 4.0\nnp = None"),
        "name-reused-at-once": solved(course, bias=f"{RIGHT_BIAS}\nbias = bias(np.ones(1), 2)"),
        "name-imported": add(solved(course), "from statistics import variance", "variance"),
        "constant-after-a-failure": solved(
            course, bias=f"import google.colab\nONE = np.sqrt(1)\n{RIGHT_BIAS} * ONE"
        ),
        "needs-latex": add(solved(course), "plt.rcParams['text.usetex'] = True"),
        "needs-a-pdf-renderer": add(solved(course), "plt.switch_backend('pgf')"),
        "missing-library": add(solved(course, bias=WITH_A_LIBRARY), "import only_on_my_laptop"),
        "many-commands": add(solved(course), "if False:\n" + "    !echo hi\n" * 600),
        "renamed-function": solved(course, bias=RIGHT_BIAS.replace("bias", "my_bias")),
    }
    for student, notebook in notebooks.items():
        submit(course, student, with_imports(notebook))
    return grade(course, jobs=4)


@pytest.mark.parametrize("student", TROUBLE)
def test_trouble_in_a_function_costs_only_that_function(results, student):
    assert lost(results[student]) == {"bias"}
    assert TROUBLE[student][1] in told(results[student])


@pytest.mark.parametrize("name", [*TROUBLE, *HARMLESS])
def test_trouble_in_a_cell_of_its_own_costs_nothing(results, name):
    assert lost(results[f"cell-{name}"]) == set()


@pytest.mark.parametrize(
    "student",
    [
        "classmate",
        "noisy",
        "dies-after-defining",
        "local-import-first",
        "name-reused-later",
        "name-reused-at-once",
        "name-imported",
        "constant-after-a-failure",
        "needs-latex",
        "needs-a-pdf-renderer",
        "many-commands",
    ],
)
def test_a_right_function_keeps_its_points(results, student):
    assert lost(results[student]) == set()


@pytest.mark.parametrize(
    ("student", "reason"),
    [
        ("bad-syntax", "SyntaxError"),
        ("renamed-function", "not a function"),
        ("missing-library", "`only_on_my_laptop` was not handed in"),
    ],
)
def test_a_missing_function_is_explained(results, student, reason):
    assert lost(results[student]) == {"bias"}
    assert reason in told(results[student])


def test_a_missing_library_that_costs_nothing_is_not_mentioned(results):
    assert results["local-import-first"].notes == []


def test_a_limit_met_outside_the_exercises_is_named(results):
    assert "time limit of 1 s" in told(results["cell-loop"])
    assert "Output past the limit" in told(results["cell-one-50-mb-line"])


def test_output_is_cut_off(course, results):
    assert (course.autograded / "cell-one-50-mb-line" / LAB / NOTEBOOK).stat().st_size < 3e6


def test_no_process_outlives_the_run(results):
    commands = [process.info["cmdline"] for process in psutil.process_iter(["cmdline"])]
    assert ["sleep", "987"] not in commands


def test_the_exercises_still_run_when_the_notebook_is_out_of_time(tmp_path, way):
    course = make_course(tmp_path, settings="c.Limits.notebook_seconds = 1")
    notebook = solved(course)
    for number in range(200):
        add(notebook, f"import time; time.sleep(2); n = {number}")
    submit(course, "slow", notebook)
    result = grade(course)["slow"]
    assert lost(result) == set()
    assert "time limit of 1 s" in told(result)
