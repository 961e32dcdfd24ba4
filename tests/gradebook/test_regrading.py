"""Regrading: what changed and nothing else, through kills and corrections, with marks kept."""

import copy
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest

from course_utils.building.build import build
from course_utils.cli.summary import summarise
from course_utils.course.errors import CourseError
from course_utils.gradebook import database
from course_utils.gradebook.records import State
from course_utils.gradebook.standings import final_results
from course_utils.grading.assessing import Assessor
from course_utils.pages.feedback import write_feedback
from tests.edits import add, cell_of, delete, find
from tests.support import (
    AUTOMATIC_POINTS,
    LAB,
    NOTEBOOK,
    WRONG_BIAS,
    edit_source,
    grade,
    lost,
    nbgrader_records,
    needs_confinement,
    results,
    run_batch,
    solved,
    submit,
    warm_python,
)


def regraded(course, **options):
    return run_batch(course, **options).fresh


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
    assert (ada.total, comments(ada)) == (AUTOMATIC_POINTS + 4, ["Well put."] * 2)


def test_a_worse_resubmission_replaces_the_score_and_flags_changed_answers(course):
    notebook = solved(course, bias=WRONG_BIAS, **{"what-changed": "Nothing did."})
    submit(course, "ada", delete(notebook, "bias-test"))
    ada = grade(course)["ada"]
    assert (lost(ada), ada.total) == ({"bias"}, None)
    assert [item.grade_id for item in ada.to_remark] == ["what-changed"]
    assert comments(ada) == ["Well put."]


def test_a_broken_resubmission_withdraws_the_grade_but_not_the_marks(course):
    submit(course, "ada", "")
    assert grade(course)["ada"].state is State.NOT_GRADABLE
    with nbgrader_records(course) as records:
        assert records.find_submission(LAB, "ada").code_score == 0
    submit(course, "ada", solved(course))
    assert grade(course)["ada"].total == AUTOMATIC_POINTS + 4


def test_grades_stand_when_the_submissions_are_archived(course):
    shutil.rmtree(course.submitted)
    assert results(course)["ada"].total == AUTOMATIC_POINTS + 4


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
    [built] = build(course, [LAB])
    assert results(course)["ada"].state is State.OUT_OF_DATE
    ada = grade(course)["ada"]
    assert (lost(ada), comments(ada)) == ({"drift"}, ["Well put."] * 2)
    assert ada.total == AUTOMATIC_POINTS + 4 + 3 - 2
    with nbgrader_records(course) as records:
        submission = records.find_submission(LAB, "ada")
        assert (submission.score, submission.max_score) == (ada.total, built.lab.points)


def test_a_fault_of_ours_is_no_zero_and_is_tried_again(course, monkeypatch):
    submit(course, "cy", solved(course))
    with monkeypatch.context() as patch:
        patch.setattr(Assessor, "assess", lambda *arguments: 1 / 0)
        cy = grade(course)["cy"]
        assert list(run_batch(course, force=True, student="ada").failures) == ["ada"]
    assert results(course)["ada"].total == AUTOMATIC_POINTS + 4
    assert (cy.state, cy.total) == (State.NOT_GRADABLE, None)
    assert lost(grade(course)["cy"]) == set()


def test_a_regrade_says_that_it_removed_feedback_pages(course, capsys):
    write_feedback(course, *final_results(course, LAB))
    summarise(run_batch(course))
    assert "course feedback" not in capsys.readouterr().out
    summarise(run_batch(course, force=True))
    assert "removed: 2. Run `course feedback`" in " ".join(capsys.readouterr().out.split())


def test_many_renamed_files_do_not_bury_another_note(course, capsys):
    for number in range(11):
        submit(course, f"s{number}", solved(course), f"my work {number}.ipynb")
    submit(course, "zed", delete(solved(course), "bias-test"))
    summarise(run_batch(course))
    said = " ".join(capsys.readouterr().out.split())
    assert "11 students A file was graded as tiny.ipynb." in said
    assert "zed `bias-test`" in said and "my work" not in said


def test_recording_is_all_or_nothing(course):
    submit(course, "bo", solved(course))
    with closing(sqlite3.connect(course.gradebook)) as db:
        db.execute(
            "CREATE TRIGGER fault BEFORE INSERT ON "
            "course_entry BEGIN SELECT RAISE(FAIL, 'disk'); END"
        )
        before = list(db.iterdump())
        with pytest.raises(CourseError, match="disk"):
            regraded(course)
        assert list(db.iterdump()) == before


def test_a_full_disk_is_one_line_and_loses_nothing(course, monkeypatch):
    connect = sqlite3.connect

    def with_no_room(*arguments, **options):
        db = connect(*arguments, **options)
        db.execute("PRAGMA max_page_count = 1")
        return db

    submit(course, "cy", solved(course, **{"what-changed": "Much. " * 50_000}))
    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", with_no_room)
        with pytest.raises(CourseError, match=r"^gradebook.db: .* full\. Make room"):
            regraded(course)
    assert regraded(course) == ["cy"]


def test_a_locked_gradebook_is_named(course, monkeypatch):
    monkeypatch.setattr(database, "LOCK_SECONDS", 0.1)
    with closing(sqlite3.connect(course.gradebook)) as db:
        db.execute("BEGIN EXCLUSIVE")
        with pytest.raises(CourseError, match=r"locked\. Close the program"):
            regraded(course)


def start_grading(course, *python):
    arguments = [*python, "-m", "course_utils", "grade", "--jobs=1"]
    return subprocess.Popen(arguments, cwd=course.root, stdout=subprocess.PIPE, text=True)


@needs_confinement
def test_a_killed_run_leaves_no_process_and_is_finished_by_the_next(course):
    for number in range(4):
        submit(course, f"s{number}", add(solved(course), "import time; time.sleep(0.5)"))
    with start_grading(course, sys.executable) as run:
        while not (course.autograded / "s0").exists():
            assert run.poll() is None
            time.sleep(0.01)
        descendants = psutil.Process(run.pid).children(recursive=True)
        run.kill()
    _, alive = psutil.wait_procs(descendants, timeout=30)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
    assert results(course)["s3"].state is State.OUT_OF_DATE
    assert [grade(course)[f"s{number}"].earned for number in range(4)] == [AUTOMATIC_POINTS] * 4


@needs_confinement
def test_of_two_runs_at_once_one_waits(course):
    submit(course, "cy", solved(course))
    runs = [start_grading(course, *warm_python()) for _ in range(2)]
    summaries = sorted(run.communicate()[0].partition(",")[0] for run in runs)
    assert summaries == [f"{LAB}: 0 run", f"{LAB}: 1 run"]


def test_a_marked_question_is_removed_only_on_request(course):
    path = course.source / LAB / NOTEBOOK
    path.rename(renamed := path.with_name("renamed.ipynb"))
    with pytest.raises(CourseError, match="has manual marks"):
        build(course, [LAB])
    assert results(course)["ada"].total == AUTOMATIC_POINTS + 4
    renamed.rename(path)

    edit_source(course, lambda notebook: delete(notebook, "two-biases"))
    build(course, [LAB], discard_marks=True)
    assert grade(course)["ada"].total == AUTOMATIC_POINTS + 2


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_folder_whose_name_is_not_text_stops_nobody(course):
    submit(course, "Jos\udce9", solved(course))
    graded = run_batch(course)
    assert [result.student.id for result in graded.results if result.problem] == ["Jos?"]
