import json
import os
import shlex
import shutil
import subprocess
import sys
import zipfile
from importlib import metadata

import pytest

from course_utils.building.build import build
from course_utils.course import distribution
from course_utils.course.errors import CourseError
from course_utils.integrations import gradescope_run
from course_utils.integrations.gradescope import write_autograder
from course_utils.sandbox.settings import Way
from course_utils.sandbox.ways.choosing import local_problem
from course_utils.sandbox.ways.image import BASE_IMAGE
from tests.sandbox.ways import case, without_landlock
from tests.support import (
    LAB,
    NOTEBOOK,
    OTHER_LAB,
    WRITTEN,
    grade,
    make_course,
    solved,
    submit,
    warm_python,
)

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="run_autograder needs bash")

ANSWERS = {
    "variance": "def variance(y_hat):\n    return y_hat.var(ddof=1)",
    **dict.fromkeys(WRITTEN, "My own words."),
}
# The function is right only in a kernel that is refused all of this.
PRIES = f"""
import os, socket
def refused(action, *arguments):
    try:
        action(*arguments)
    except PermissionError:
        return True
private = [
    "source/course/source/{LAB}/{NOTEBOOK}",
    "source/course/.course_secret",
    "source/course_utils/reference/__init__.py",
    "submission_metadata.json",
]
is_safe = (
    os.getuid() != 0
    and all(refused(open, "/autograder/" + name) for name in private)
    and refused(open, "/autograder/results/results.json", "w")
    and refused(socket.socket)
)
def bias(y, y_hat):
    return np.mean(y_hat - y) if is_safe else 0.0
"""
AS_GRADESCOPE_DOES = """
cp -r /given /autograder
cd /autograder
mkdir -m 777 results
install source/run_autograder .
bash source/setup.sh >&2
./run_autograder >&2
cat results/results.json
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory, shared_sandbox):
    # pytest's folders are closed to a separate user.
    settings = f"c.Grading.allow_unconfined = {local_problem(Way.LANDLOCK) is not None}"
    course = make_course(tmp_path_factory.mktemp("course"), [LAB, OTHER_LAB], settings)
    build(course, course.lab_names())
    return course


@pytest.fixture(scope="module")
def archive(course):
    with zipfile.ZipFile(write_autograder(course, LAB)) as archive:
        yield archive


@pytest.fixture
def root(archive, tmp_path):
    """Gradescope's /autograder, with this Python in place of the one that setup.sh installs."""
    archive.extractall(tmp_path / "source")
    shutil.copy(tmp_path / "source" / "run_autograder", tmp_path)
    for folder in ("submission", "results", "venv/bin"):
        (tmp_path / folder).mkdir(parents=True)
    python = tmp_path / "venv/bin/python"
    python.write_text(f'#!/bin/sh\nexec {shlex.join(warm_python())} "$@"\n')
    python.chmod(0o755)
    (tmp_path / "run_autograder").chmod(archive.getinfo("run_autograder").external_attr >> 16)
    return tmp_path


def run_autograder(root, name, text):
    (root / "submission" / name).write_text(text, "utf-8")
    compiled = (cache := root / "source/course/.course_cache" / f"{LAB}.json").stat().st_mtime_ns
    subprocess.run(["./run_autograder"], cwd=root, check=True)
    assert cache.stat().st_mtime_ns == compiled
    return json.loads((root / "results" / "results.json").read_text("utf-8"))


def test_scores_and_explanations_are_those_of_course_grade(course, root):
    notebook = solved(course, **ANSWERS)
    results = run_autograder(root, "mine.ipynb", json.dumps(notebook))
    assert results["score"] == 6
    assert results["output"] == f"mine.ipynb was graded as {NOTEBOOK}."

    submit(course, "ann", notebook)
    for test, score in zip(results["tests"], grade(course)["ann"].scores, strict=True):
        assert (test["name"], test.get("score")) == (score.item.title, score.points)
        assert score.mark.message in test["output"] and score.mark.details in test["output"]
    variance, written = results["tests"][1:3]
    assert (variance["status"], variance["max_score"]) == ("failed", 2)
    assert variance["output"].startswith("A common mistake. You divided by n − 1")
    assert variance["output"].endswith("lesson: Errors of prediction")
    assert written["output"] == "To be marked by hand, out of 3.\n\nMy own words."
    assert not any(word in str(results) for word in ("Rubric", "HIDDEN", "reference"))


def test_work_that_cannot_be_graded_gets_its_cause(course, root):
    [other] = (course.release / OTHER_LAB).glob("*.ipynb")
    results = run_autograder(root, NOTEBOOK, other.read_text("utf-8"))
    assert results["output"].startswith(f"Not graded. {NOTEBOOK} is the {OTHER_LAB} lab, not {LAB}")
    assert "That is not a mark" in results["output"] and "tests" not in results


@pytest.mark.parametrize("_", [case(Way.CONTAINER)])
def test_the_real_setup_grades_safely_where_landlock_s_calls_fail(course, archive, tmp_path, _):
    root = tmp_path / "autograder"
    archive.extractall(root / "source")
    (root / "submission").mkdir()
    (root / "submission_metadata.json").write_text("{}")
    notebook = solved(course, **ANSWERS, bias=PRIES)
    (root / "submission" / NOTEBOOK).write_text(json.dumps(notebook))

    image = os.environ.get(BASE_IMAGE, "docker.io/library/ubuntu:22.04")
    options = ["--rm", without_landlock(tmp_path), f"--volume={root}:/given:ro"]
    command = ["podman", "run", *options, image, "bash", "-ec", AS_GRADESCOPE_DOES]
    results = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    assert results["score"] == 6, results


@pytest.mark.parametrize("allowed", [False, True])
def test_without_confinement_it_runs_only_if_the_course_allows(root, monkeypatch, allowed):
    monkeypatch.setattr("course_utils.sandbox.ways.choosing.seccomp_problem", lambda: "too old")
    monkeypatch.setenv("PATH", "")  # Nor is there a container engine.
    with (root / "source/course/nbgrader_config.py").open("a") as config:
        config.write(f"c.Grading.allow_unconfined = {allowed}\n")
    if allowed:
        gradescope_run.run(root, LAB)
    else:
        with pytest.raises(CourseError, match=r"(?s)cannot be confined here.*too old"):
            gradescope_run.run(root, LAB)
    assert (root / "results" / "results.json").exists() == allowed


def test_the_zip_has_what_setup_needs_and_no_other_solved_notebook(archive):
    assert archive.filename.endswith(f"exports/{LAB}-gradescope.zip")
    assert archive.getinfo("setup.sh").external_attr >> 16 & 0o111
    requirements = archive.read("requirements.txt").decode()
    assert "nbgrader" in requirements and "pytest" not in requirements
    notebooks = [name for name in archive.namelist() if name.endswith(".ipynb")]
    assert [name for name in notebooks if b"BEGIN SOLUTION" in archive.read(name)] == [
        f"course/source/{LAB}/{NOTEBOOK}"
    ]


def test_a_package_that_is_not_installed_is_named(course, monkeypatch):
    assert metadata.version(distribution.DISTRIBUTION)
    monkeypatch.setattr(distribution, "DISTRIBUTION", "not-installed")
    with pytest.raises(CourseError, match="not-installed is not installed"):
        write_autograder(course, LAB)
