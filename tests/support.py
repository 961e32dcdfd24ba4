"""Small courses and submissions for tests."""

import atexit
import contextlib
import functools
import inspect
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from course_utils.building.cache import load_lab
from course_utils.course.folder import SECRET_FILE, Course
from course_utils.files import files_in
from course_utils.gradebook.database import open_gradebook
from course_utils.gradebook.editions import publish
from course_utils.gradebook.standings import final_results
from course_utils.grading import batch
from course_utils.notebooks.cells import serialise
from course_utils.sandbox.settings import Way
from course_utils.sandbox.ways.choosing import local_problem
from course_utils.sandbox.ways.environment import clean_environment
from tests import warm
from tests.edits import cell_of

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "tests" / "fixtures"
LAB = "06-tiny"
NOTEBOOK = "tiny.ipynb"
OTHER_LAB = "07-other"
SECRET = "the same on every run"
AUTOMATIC_POINTS = 8
WRITTEN = ("what-changed", "two-biases")  # Worth 3 points each.


def make_course(folder, labs=(LAB,), settings=""):
    """A course with labs from fixtures/ or source/, and `settings` added to its configuration."""
    for lab in labs:
        shelf = FIXTURES if (FIXTURES / lab).is_dir() else ROOT / "source"
        shutil.copytree(shelf / lab, folder / "source" / lab)
    folder.mkdir(exist_ok=True)
    config = (ROOT / "nbgrader_config.py").read_text("utf-8")
    (folder / "nbgrader_config.py").write_text(f"{config}\n{settings}\n", "utf-8")
    fix_secret(folder)
    return Course(folder)


def fix_secret(folder):
    """So that a course's hidden inputs do not depend on luck."""
    (folder / SECRET_FILE).write_text(SECRET)


def solved(course, lab=LAB, **answers):
    """A solved notebook as a dict, with some answers replaced by grade_id."""
    [skeleton] = load_lab(course, lab).notebooks
    model = {c.grade_id: skeleton.model_answer(c.grade_id) for c in skeleton.cells if c.is_answer}
    return _as_dict(skeleton.answered(model | answers), skeleton)


def released(course, lab=LAB):
    [skeleton] = load_lab(course, lab).notebooks
    return _as_dict(skeleton.cells, skeleton)


def _as_dict(cells, skeleton):
    notebook = json.loads(serialise(cells, skeleton.metadata))
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    return notebook


def submit(course, student, content, name=NOTEBOOK, lab=LAB):
    """Hand in a notebook dict, text or bytes."""
    path = course.submitted / student / lab / name
    path.parent.mkdir(parents=True, exist_ok=True)
    content = json.dumps(content, indent=1) if isinstance(content, dict) else content
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def grade(course, lab=LAB, **options):
    """Grade, and return each student's result."""
    run_batch(course, lab, **options)
    return results(course, lab)


def run_batch(course, lab=LAB, **options):
    """What `course grade` does, less the seconds that it takes to verify the lab."""
    [graded] = batch.grade(course, [publish_unverified(course, lab)], trusted=True, **options)
    return graded


def publish_unverified(course, lab=LAB):
    compiled = load_lab(course, lab)
    with open_gradebook(course) as gradebook:
        publish(course, gradebook, compiled)
    return compiled


def results(course, lab=LAB):
    return {result.student.id: result for result in final_results(course, lab)[1]}


@contextlib.contextmanager
def nbgrader_records(course):
    """The gradebook through nbgrader's own API, with any changes saved."""
    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{course.gradebook}", course.id) as gradebook:
        yield gradebook
        gradebook.db.commit()


def mark_by_hand(course, student, grade_id, points, comment=None, lab=LAB, extra=None):
    """What the formgrader does when a score is saved, and a comment beside it."""
    with nbgrader_records(course) as records:
        [notebook] = records.find_assignment(lab).notebooks
        found = records.find_grade(grade_id, notebook.name, lab, student)
        found.manual_score, found.extra_credit = points, extra
        found.needs_manual_grade = points is None and found.auto_score is None
        if comment:
            answer_id = grade_id.removesuffix("-test")
            records.find_comment(answer_id, notebook.name, lab, student).manual_comment = comment


def configure(course, settings):
    """The course again, with more settings."""
    with (course.root / "nbgrader_config.py").open("a", encoding="utf-8") as file:
        file.write(f"{settings}\n")
    return Course(course.root)


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files_in(folder)}


@functools.cache
def warm_python():
    """The command for a Python that need not import the slow libraries. See warm.py."""
    if sys.platform != "linux":
        return [sys.executable, "-X", "utf8"]
    home = Path(tempfile.mkdtemp())
    environment = clean_environment(home) | {"PYTHONPATH": ""}
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(address := str(home / "socket"))
        listener.listen()
        server = subprocess.Popen(
            [sys.executable, warm.__file__, str(listener.fileno())],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=environment,
            cwd=home,
        )
    atexit.register(shutil.rmtree, home)
    atexit.register(server.communicate)
    return warm.client(address)


@contextlib.contextmanager
def cold_starts():
    """Each sandbox starts a Python of its own, as it does outside the tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subprocess.Popen, "__init__", inspect.unwrap(subprocess.Popen.__init__))
        yield


def command(folder, *arguments, program="course_utils", path=None, cold=False, **options):
    """Run `course`, or another module's command line, in `folder`."""
    path = path or os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"COLUMNS": "200", "PYTHONUTF8": "1", "PATH": path}
    environment.pop("MPLBACKEND", None)
    return subprocess.run(
        [*([sys.executable] if cold else warm_python()), "-m", program, *map(str, arguments)],
        cwd=folder,
        env=environment,
        capture_output=True,
        encoding="utf-8",
        **options,
    )


def lost(result):
    """The functions and tests on which a graded student lost points."""
    assert result.scores, result.problem
    return {
        score.item.name or score.item.grade_id
        for score in result.scores
        if score.item.kind != "manual" and score.points < score.item.points
    }


def mark_of(result, name):
    [mark] = (s.mark for s in result.scores if name in (s.item.name, s.item.grade_id))
    return mark


def told(result):
    """All that a student is told about what went wrong."""
    return " ".join([*result.notes, *(score.mark.message for score in result.scores)])


def edit_source(course, change, lab=LAB):
    """Apply `change` to the instructor's notebook, as a dict."""
    [path] = (course.source / lab).glob("*.ipynb")
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    change(notebook)
    path.write_text(json.dumps(notebook), "utf-8")


def set_points(course, grade_id, points, lab=LAB):
    def change(notebook):
        cell_of(notebook, grade_id)["metadata"]["nbgrader"]["points"] = points

    edit_source(course, change, lab)


LATE_POLICY = (
    'c.AssignLatePenalties.plugin_class = "course_utils.grading.late_policy.PercentPerDay"'
)
RIGHT_BIAS = "def bias(y, y_hat):\n    return np.mean(y_hat - y)"
WRONG_BIAS = "def bias(y, y_hat):\n    return np.mean(y - y_hat)"
STUB_BIAS = "def bias(y, y_hat):\n    raise NotImplementedError()"

needs_confinement = pytest.mark.skipif(bool(local_problem(Way.LANDLOCK)), reason="needs Landlock")
