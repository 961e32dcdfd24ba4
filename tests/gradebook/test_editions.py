"""A result stands until something that decides it changes, and reading it changes nothing."""

import shutil

import pytest

from course_utils.building.build import build, current_labs
from course_utils.building.corrections import waiting_corrections
from course_utils.course.errors import CourseError
from course_utils.course.folder import SECRET_FILE, Course
from course_utils.gradebook.database import open_gradebook
from course_utils.gradebook.records import State
from course_utils.gradebook.standings import submitted_results
from course_utils.grading import batch
from course_utils.pages.feedback import write_feedback
from tests.edits import add, cell_of, change, delete
from tests.support import (
    FIXTURES,
    LAB,
    OTHER_LAB,
    command,
    contents,
    edit_source,
    grade,
    results,
    run_batch,
    set_points,
    solved,
    submit,
)


def totals(course):
    return {student: result.total for student, result in results(course).items()}


def waiting(course):
    return waiting_corrections(course, submitted_results(course, LAB))


def edit_declarations(course, old, new):
    path = course.source / LAB / "private" / "exercises.py"
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def upgrade(monkeypatch):
    for module in ("building.cache", "grading.grader"):
        monkeypatch.setattr(f"course_utils.{module}.digest_package", lambda name: "newer")


def test_a_broken_source_stops_grading_and_the_grades_stand(course):
    def reverse(notebook):
        test = cell_of(notebook, "bias-test")
        test["source"] = test["source"].replace("reference.bias", "reference.mse")

    edit_source(course, reverse)
    run = command(course.root, "grade")
    assert run.returncode == 1 and "your own solution fails bias-test" in run.stderr
    assert totals(course) == {"ada": 12, "bo": 10}
    assert "Wrote exports" in command(course.root, "export").stdout


def test_a_correction_that_waits_is_named_and_nothing_is_made_for_upload(course):
    set_points(course, "bias-test", 5)
    (course.root / "roster.csv").write_text(
        "Last Name,First Name,Username,Lab 6 [Total Pts: 14 Score] |1\nAda,,ada,\n"
    )
    uploads = ["export --to blackboard --roster roster.csv", "feedback --canvas"]
    for arguments in [*uploads, "feedback", "report", "export"]:
        assert not course.exports.exists()
        run = command(course.root, *arguments.split())
        assert run.returncode == 1 and f"{LAB} has changed in source/" in run.stderr
        assert bool(run.stdout) == (arguments not in uploads)
    shutil.rmtree(course.submitted)
    assert not waiting(course)


@pytest.mark.parametrize(("old", "new"), [("- 2 points: ", "- 1 point: "), ("{", "<<<<<<< {")])
def test_a_changed_rubric_or_a_source_that_cannot_be_read_waits_too(course, old, new):
    path = course.source / LAB / "tiny.ipynb"
    text = path.read_text("utf-8")
    path.write_text(text.replace(old, new, 1), "utf-8")
    assert waiting(course)


HARMLESS = {
    "prose": lambda c: edit_source(c, lambda n: n["cells"][0].update(source="# Lab six")),
    "model answer": lambda c: edit_source(c, lambda n: change(n, "two-biases", source="No.")),
    "hint": lambda c: edit_declarations(c, "Start with one film.", "Begin with one film."),
    "mistake": lambda c: edit_declarations(c, "The sign is reversed.", "Mind the sign."),
    "lost secret": lambda c: (c.root / SECRET_FILE).unlink(),
    "lost cache": lambda c: shutil.rmtree(c.cache),
}
DECIDING = {
    "code": lambda c: edit_source(c, lambda n: add(n, "limit = 3")),
    "points": lambda c: set_points(c, "bias-test", 5),
    "inputs": lambda c: edit_declarations(c, "rng.normal(50, 10, 6)", "rng.normal(60, 10, 6)"),
    "data": lambda c: (c.source / LAB / "films.csv").write_text("gross\n1\n"),
}


@pytest.mark.parametrize("what", HARMLESS)
def test_grades_and_pages_outlast_a_change_that_decides_nothing(course, monkeypatch, what):
    write_feedback(course, *submitted_results(course, LAB)[0])
    pages = contents(course.feedback)
    HARMLESS[what](course)
    if what == "prose":
        upgrade(monkeypatch)
    assert totals(course) == {"ada": 12, "bo": 10}

    course = Course(course.root)
    assert not waiting(course)
    [graded] = batch.grade(course, current_labs(course, [LAB]), trusted=True)
    assert graded.fresh == [] and not any(result.rescored for result in graded.results)
    assert totals(course) == {"ada": 12, "bo": 10}
    assert contents(course.feedback) == pages


@pytest.mark.parametrize("what", DECIDING)
def test_a_correction_counts_once_it_is_built(course, what):
    DECIDING[what](course)
    assert totals(course) == {"ada": 12, "bo": 10}
    assert waiting(course)
    build(course, [LAB])
    with pytest.raises(CourseError, match=r"has been corrected .* Nothing was written"):
        submitted_results(course, LAB)
    assert run_batch(course).fresh == ["ada", "bo"]
    assert totals(course)["bo"] == 10 and not waiting(course)


def test_a_grader_that_would_score_differently_says_so_and_force_applies_it(course, monkeypatch):
    from course_utils.cli.summary import _rescorings
    from course_utils.lab.keys import Key

    [lab] = current_labs(course, [LAB])
    upgrade(monkeypatch)
    monkeypatch.setattr(Key, "problem", lambda *arguments: None)
    for _ in range(2):
        ada, bo = batch.grade(course, [lab], trusted=True)[0].results
        assert (ada.rescored, bo.total) == ({}, 10)
        assert list(_rescorings(bo)) == ["Exercise 1: bias: 2 in place of 0"]
    ada, bo = batch.grade(course, [lab], force=True, trusted=True)[0].results
    assert (bo.rescored, bo.total) == ({}, 12)


def test_work_is_compared_again_when_a_function_s_solution_changes(course):
    def reword(notebook):
        cell = cell_of(notebook, "bias")
        cell["source"] = cell["source"].replace("errors = y_hat - y", "errors = -(y - y_hat)")

    edit_source(course, reword)
    [lab] = current_labs(course, [LAB])
    with open_gradebook(course) as gradebook:
        work = batch.LabBatch(course, gradebook, lab, {"ada", "bo"}, force=False)
    assert (work.to_record, work.to_compare) == ([], ["ada", "bo"])


@pytest.mark.parametrize("points", [1, 5])
def test_archived_work_is_scored_against_the_edition_that_graded_it(course, points):
    shutil.rmtree(course.submitted / "ada")
    set_points(course, "bias-test", points)
    edit_source(course, lambda notebook: delete(notebook, "variance-test"))
    ada, bo = grade(course).values()
    assert (ada.total, ada.out_of, bo.out_of) == (12, 14, 10 + points)
    page = write_feedback(course, *submitted_results(course, LAB)[0])["ada"]
    assert "12 / 14" in page.read_text("utf-8")


def test_a_question_with_no_points_is_dropped_and_undoing_restores_it(course):
    submit(course, "cy", solved(course, **{"two-biases": "No."}))
    set_points(course, "what-changed", 0)
    ada, bo, cy = grade(course).values()
    assert (ada.total, ada.out_of, bo.total, ada.to_remark) == (10, 11, 8, [])
    assert [score.item.grade_id for score in cy.scores if score.points is None] == ["two-biases"]

    set_points(course, "what-changed", 3)
    grade(course)
    assert totals(course) == {"ada": 12, "bo": 10, "cy": None}


def test_the_grades_of_a_removed_lab_stay(course):
    shutil.rmtree(course.source / LAB)
    shutil.copytree(FIXTURES / OTHER_LAB, course.source / OTHER_LAB)
    build(course, course.lab_names())
    [(lab, found)] = submitted_results(course, "6")
    assert (lab.name, [result.total for result in found]) == (LAB, [12, 10])


def test_reading_changes_no_record_and_keeps_the_page_of_work_that_waits(course):
    assert command(course.root, "feedback").returncode == 0
    submit(course, "bo", solved(course))
    submit(course, "ada", "2030-03-02 08:00:00 UTC", "timestamp.txt")
    before = course.gradebook.read_bytes(), contents(course.feedback), contents(course.autograded)
    for name in ("feedback", "report", "export"):
        assert "Traceback" not in command(course.root, name).stderr
    after = course.gradebook.read_bytes(), contents(course.feedback), contents(course.autograded)
    assert after == before
    assert results(course)["bo"].state is State.OUT_OF_DATE


def test_a_note_that_a_correction_gives_the_whole_class_is_listed_once():
    from course_utils.cli.summary import _brief

    notes = [(f"student-{number}", "Updated.") for number in range(30)] + [("ada", "Renamed.")]
    assert _brief(notes) == [("ada", "Renamed."), ("30 students", "Updated.")]
