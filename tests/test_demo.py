"""The demo, on the first of the shipped labs that have a script for it."""

import shutil
import tomllib
from collections import Counter
from unittest import mock

import pytest

from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.demo import SCRIPT_FILE
from course_utils.demo.run import run_demo
from course_utils.gradebook.records import State
from course_utils.notebooks.cells import parse
from course_utils.pages.analysis import Analysis
from tests.support import ROOT, SECRET, contents, mark_by_hand, submit

SCRIPTS = {
    path.parent.parent: tomllib.loads(path.read_text("utf-8"))
    for path in sorted(ROOT.glob(f"source/*/{SCRIPT_FILE}"))
}
FOLDER, *_ = SCRIPTS
LAB, [NOTEBOOK] = FOLDER.name, [path.name for path in FOLDER.glob("*.ipynb")]


def demo(folder):
    return run_demo(folder, lambda lab, done, total: None)


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    with mock.patch("secrets.token_hex", return_value=SECRET):
        return folder, demo(folder)


@pytest.fixture
def earlier(first_run, tmp_path):
    return Course(shutil.copytree(first_run[0], tmp_path / "demo"))


def test_the_class_has_one_of_each_mishap(first_run):
    [(_, results)] = first_run[1].standings
    states = Counter(result.state for result in results)
    assert (states[State.NOT_GRADABLE], states[State.MISSING]) == (1, 1)
    assert sum(bool(result.scores) for result in results) == 18
    assert sum(result.is_late for result in results) == 1
    assert [note for result in results for note in result.notes] == [
        f"{NOTEBOOK.replace('.', ' (1).')} was graded as {NOTEBOOK}."
    ]
    assert all("fictional" in r.student.id and "fictional" in r.student.name for r in results)


def test_the_report_has_something_of_every_kind_to_show(first_run):
    [(lab, results)] = first_run[1].standings
    analysis = Analysis(lab, results)
    assert max(analysis.totals) == analysis.out_of > 2 * min(analysis.totals)
    assert len(analysis.mistakes[0].students) >= 3
    assert any(answers.credits["blank"] for answers in analysis.answers)
    [shared] = analysis.unexplained
    assert shared.example.answer in SCRIPTS[FOLDER]["undeclared"].values()
    assert len(shared.students) >= 3


def test_it_points_at_the_report_and_at_a_page_that_names_a_mistake(first_run):
    folder, found = first_run
    report, feedback = found.report, found.feedback
    assert report == folder / "reports" / f"{LAB}.html"
    assert "Class report for fictional-class" in report.read_text("utf-8")
    page = feedback.read_text("utf-8")
    assert "A common mistake." in page and "A fictional answer." in page


def test_some_answers_are_marked_and_the_rest_wait_on_the_marking_page(first_run):
    [(_, results)] = first_run[1].standings
    written = [s for r in results for s in r.scores if s.item.kind == "manual" and s.mark.answer]
    assert {None, 0} < {score.points for score in written}
    assert "A fictional answer." in first_run[1].marking.read_text("utf-8")


@pytest.mark.parametrize("folder", SCRIPTS, ids=lambda folder: folder.name)
def test_every_written_question_of_a_demo_lab_has_fictional_answers(folder):
    cells = [cell for path in folder.glob("*.ipynb") for cell in parse(path.read_bytes())]
    written = {cell.grade_id for cell in cells if cell.is_answer and cell.has_points}
    assert written == set(SCRIPTS[folder]["written"])


def test_a_second_run_hands_in_the_same_work_and_keeps_what_was_added(earlier):
    (notes := earlier.root / "notes.txt").write_text("mine")
    *_, question = SCRIPTS[FOLDER]["written"]
    mark_by_hand(earlier, "fictional-01", question, 2, lab=LAB)
    before = contents(earlier.submitted)
    [(_, results)] = demo(earlier.root).standings
    assert contents(earlier.submitted) == before
    assert [score.points for score in results[0].scores if score.item.grade_id == question] == [2]
    assert notes.read_text() == "mine"


@pytest.mark.parametrize("student", ["fictional-01", "someone-else"])
def test_other_work_in_its_folder_is_neither_replaced_nor_run(earlier, student):
    submit(earlier, student, "my own work", NOTEBOOK, LAB)
    before = contents(earlier.root)
    with pytest.raises(CourseError, match=f"{NOTEBOOK} is not the demo's own work"):
        demo(earlier.root)
    assert contents(earlier.root) == before


def test_a_real_course_is_left_alone(course):
    before = contents(course.root)
    with pytest.raises(CourseError, match="is not empty"):
        demo(course.root)
    assert contents(course.root) == before
