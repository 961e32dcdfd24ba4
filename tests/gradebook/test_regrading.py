"""Regrading: what changed and nothing else, through kills and corrections, with marks kept."""

import copy
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, nullcontext

import psutil
import pytest
from nbgrader.api import Gradebook

from course_utils.building.build import build
from course_utils.course.folder import Course, CourseError
from course_utils.gradebook.records import State
from course_utils.grading import batch, gradebook
from course_utils.grading.assessing import Assessor
from tests.edits import add, cell_of, delete, find
from tests.support import (
    AUTOMATIC_POINTS,
    LAB,
    NOTEBOOK,
    ROOT,
    WRONG_BIAS,
    command,
    edit_source,
    grade,
    lost,
    make_course,
    mark_by_hand,
    needs_confinement,
    results,
    solved,
    submit,
)

WRITTEN = ["read-the-table", "what-changed", "two-biases"]


@pytest.fixture(scope="module")
def marked_once(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("course"))
    submit(course, "ada", solved(course))
    submit(course, "bo", solved(course, bias=WRONG_BIAS))
    assert grade(course)["ada"].state is State.AWAITING_MARKS
    for grade_id in WRITTEN:
        mark_by_hand(course, "ada", grade_id, 2, comment="Well put.")
    return course


@pytest.fixture(scope="module")
def launcher(marked_once):
    with marked_once.launcher(trusted=True) as launcher:
        yield launcher


@pytest.fixture
def course(marked_once, launcher, tmp_path):
    """A copy that shares one warmed launcher, which saves seconds on every run."""
    course = Course(shutil.copytree(marked_once.root, tmp_path / "course"))
    course.launcher = lambda trusted: nullcontext(launcher)
    return course


def regraded(course, **options):
    return batch.grade(course, [LAB], trusted=True, **options)[0].fresh


def comments(result):
    return [score.comment for score in result.scores if score.comment]


def test_only_what_is_new_or_changed_runs(course):
    assert regraded(course) == []
    submit(course, "cy", solved(course))
    submit(course, "bo", solved(course))
    assert (results(course)["bo"].state, results(course)["bo"].total) == (State.OUT_OF_DATE, None)
    assert regraded(course) == ["bo", "cy"]


def test_a_forced_regrade_keeps_marks_and_comments(course):
    assert regraded(course, force=True, student="ada") == ["ada"]
    ada = results(course)["ada"]
    assert (ada.total, comments(ada)) == (AUTOMATIC_POINTS + 6, ["Well put."] * 3)


def test_a_worse_resubmission_replaces_the_score_and_flags_changed_answers(course):
    notebook = solved(course, bias=WRONG_BIAS, **{"what-changed": "Nothing did."})
    submit(course, "ada", delete(notebook, "bias-test"))
    ada = grade(course)["ada"]
    assert (lost(ada), ada.total) == ({"bias"}, None)
    assert [score.item.grade_id for score in ada.scores if score.needs_remark] == ["what-changed"]
    assert comments(ada) == ["Well put."] * 3


def test_a_broken_resubmission_withdraws_the_grade_but_not_the_marks(course):
    submit(course, "ada", "")
    assert grade(course)["ada"].state is State.NOT_GRADABLE
    with Gradebook(f"sqlite:///{course.gradebook}", course.id) as records:
        assert records.find_submission(LAB, "ada").code_score == 0
    submit(course, "ada", solved(course))
    assert grade(course)["ada"].total == AUTOMATIC_POINTS + 6


def test_grades_stand_when_the_submissions_are_archived(course):
    shutil.rmtree(course.submitted)
    assert results(course)["ada"].total == AUTOMATIC_POINTS + 6


def test_a_lab_can_be_corrected_after_marking(course):
    def correct(notebook):
        cell_of(notebook, "bias-test")["metadata"]["nbgrader"]["points"] = 5
        delete(notebook, "variance-test")
        for grade_id in ("bias", "bias-test"):
            cell = copy.deepcopy(cell_of(notebook, grade_id))
            cell["id"] = cell["metadata"]["nbgrader"]["grade_id"] = grade_id.replace(
                "bias", "drift"
            )
            cell["source"] = cell["source"].replace(" bias(", " drift(").replace("(bias", "(drift")
            notebook["cells"].insert(find(notebook, "two-biases") + 1 + ("test" in grade_id), cell)

    edit_source(course, correct)
    [lab] = build(course, [LAB])
    assert results(course)["ada"].state is State.OUT_OF_DATE
    ada = grade(course)["ada"]
    assert (lost(ada), comments(ada)) == ({"drift"}, ["Well put."] * 3)
    assert ada.total == AUTOMATIC_POINTS + 6 + 3 - 2
    with Gradebook(f"sqlite:///{course.gradebook}", course.id) as records:
        submission = records.find_submission(LAB, "ada")
        assert (submission.score, submission.max_score) == (ada.total, lab.points)


@needs_confinement
def test_a_change_to_the_reference_regrades_only_the_labs_that_it_affects(course):
    package = course.root / "course_utils"
    shutil.copytree(ROOT / "course_utils", package)
    reference = package / "reference"
    with (reference / "transforms.py").open("a") as file:
        file.write("\nUNUSED = 1\n")
    assert "0 run" in command(course.root, "grade").stdout

    path = reference / "bias_variance.py"
    path.write_text(path.read_text("utf-8").replace("(y_hat - y)", "(y - y_hat)"), "utf-8")
    assert "2 run" in command(course.root, "grade").stdout
    with Gradebook(f"sqlite:///{course.gradebook}", course.id) as records:
        assert records.find_submission(LAB, "bo").score == AUTOMATIC_POINTS


def test_a_fault_of_ours_is_no_zero_and_is_tried_again(course, monkeypatch):
    submit(course, "cy", solved(course))
    with monkeypatch.context() as patch:
        patch.setattr(Assessor, "assess", lambda *arguments: 1 / 0)
        cy = grade(course)["cy"]
    assert (cy.state, cy.total) == (State.NOT_GRADABLE, None)
    assert lost(grade(course)["cy"]) == set()


def test_recording_is_all_or_nothing(course):
    submit(course, "bo", solved(course))
    with closing(sqlite3.connect(course.gradebook)) as db:
        db.execute(
            "CREATE TRIGGER fault BEFORE INSERT ON "
            "course_state BEGIN SELECT RAISE(FAIL, 'disk'); END"
        )
        before = list(db.iterdump())
        with pytest.raises(CourseError, match="disk"):
            regraded(course)
        assert list(db.iterdump()) == before


def test_a_locked_gradebook_is_named(course, monkeypatch):
    monkeypatch.setattr(gradebook, "LOCK_SECONDS", 0.1)
    with closing(sqlite3.connect(course.gradebook)) as db:
        db.execute("BEGIN EXCLUSIVE")
        with pytest.raises(CourseError, match=r"locked\. Close the program"):
            regraded(course)


def start_grading(course):
    arguments = [sys.executable, "-m", "course_utils", "grade", "--jobs=1"]
    return subprocess.Popen(arguments, cwd=course.root, stdout=subprocess.PIPE, text=True)


@needs_confinement
def test_a_killed_run_leaves_no_process_and_is_finished_by_the_next(course):
    for number in range(4):
        submit(course, f"s{number}", add(solved(course), "import time; time.sleep(0.5)"))
    with start_grading(course) as run:
        while not (course.autograded / "s0").exists():
            assert run.poll() is None
            time.sleep(0.01)
        descendants = psutil.Process(run.pid).children(recursive=True)
        run.kill()
    _, alive = psutil.wait_procs(descendants, timeout=5)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
    assert results(course)["s3"].state is State.OUT_OF_DATE
    assert [grade(course)[f"s{number}"].earned for number in range(4)] == [AUTOMATIC_POINTS] * 4


@needs_confinement
def test_of_two_runs_at_once_one_waits(course):
    submit(course, "cy", solved(course))
    runs = [start_grading(course), start_grading(course)]
    summaries = sorted(run.communicate()[0].partition(",")[0] for run in runs)
    assert summaries == [f"{LAB}: 0 run", f"{LAB}: 1 run"]


def test_a_marked_question_is_removed_only_on_request(course):
    path = course.source / LAB / NOTEBOOK
    path.rename(renamed := path.with_name("renamed.ipynb"))
    with pytest.raises(CourseError, match="has manual marks"):
        results(course)
    renamed.rename(path)
    assert results(course)["ada"].total == AUTOMATIC_POINTS + 6

    edit_source(course, lambda notebook: delete(notebook, "two-biases"))
    build(course, [LAB], discard_marks=True)
    assert grade(course)["ada"].total == AUTOMATIC_POINTS + 4


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_folder_whose_name_is_not_text_stops_nobody(course):
    submit(course, "Jos\udce9", solved(course))
    [graded] = batch.grade(course, [LAB], trusted=True)
    assert [result.student.id for result in graded.results if result.problem] == ["Jos?"]
