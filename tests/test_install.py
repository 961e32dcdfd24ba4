"""The package works when installed, away from the checkout. These tests download packages."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from course_utils.course.folder import Course
from tests.support import AUTOMATIC_POINTS, FIXTURES, LAB, NOTEBOOK, ROOT, grade, solved, submit

pytestmark = pytest.mark.install

UV = [sys.executable, "-m", "uv"]


def run(*command, cwd):
    """With no environment activated, and nothing of the checkout importable."""
    kept = {
        k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "VIRTUAL_ENV", "MPLBACKEND")
    }
    done = subprocess.run(
        command, cwd=cwd, env=kept | {"PATH": os.defpath}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    run(*UV, "build", "--wheel", "--out-dir", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """Of a new repository, so that it has the checkout as it is now."""
    run("git", "init", "--bare", repository := folder / "course.git", cwd=folder)
    git = ["git", f"--git-dir={repository}", f"--work-tree={ROOT}"]
    run(*git, "add", "--all", cwd=ROOT)
    run(
        *git,
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.com",
        "commit",
        "-mAll",
        cwd=ROOT,
    )
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installation_runs_the_demo_self_study_and_a_new_course(tmp_path, package):
    home = tmp_path / "Mes cours d'été"
    home.mkdir()
    run(*UV, "venv", "--python", sys.executable, "env", cwd=home)
    run(*UV, "pip", "install", "--compile-bytecode", "--python", "env", package(tmp_path), cwd=home)
    program = home / "env" / "bin" / "course"

    assert "A fictional class" in run(program, "demo", cwd=home)
    run(program, "study", "--", "--version", cwd=home)
    assert "Next: start 0" in run(program, "progress", cwd=home / "work")
    assert not (home / "work" / ".cache").exists(), "the labs were compiled"

    run(program, "init", "mine", "1", cwd=home)
    course = Course(home / "mine")
    # The installed package holds the solutions too, and must be just as unreadable.
    thief = (
        "import sysconfig\n"
        "open(sysconfig.get_path('purelib') + '/course_utils/template/nbgrader_config.py')"
    )
    shutil.copytree(FIXTURES / LAB, course.source / LAB)
    answer = f"def bias(y, p):\n    exec({thief!r})\n    return (p - y).mean()"
    submit(course, "ada", solved(course, bias=answer))
    assert "1 awaiting manual marks" in run(program, "grade", cwd=course.root)
    run(program, "feedback", cwd=course.root)
    page = (course.feedback / "ada" / LAB / "tiny.html").read_text("utf-8")
    assert "6 / 14" in page
    assert "PermissionError" in page


def test_a_lab_solved_from_the_handout_earns_full_marks(course, tmp_path):
    run(sys.executable, "-m", "course_utils", "handout", cwd=course.root)
    zipfile.ZipFile(course.root / "exports" / "handout.zip").extractall(tmp_path)
    folder = tmp_path / "regression-course"
    run(sys.executable, "start.py", "--version", cwd=folder)

    path = folder / "work" / LAB / NOTEBOOK
    path.write_text(json.dumps(solved(course)))
    run(folder / ".venv" / "bin" / "jupyter-execute", "--inplace", path, cwd=path.parent)
    assert "4 of 4 exercises are right" in path.read_text("utf-8")
    submit(course, "ada", path.read_bytes())
    assert grade(course)["ada"].earned == AUTOMATIC_POINTS
