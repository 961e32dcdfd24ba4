import shutil
from collections import Counter

import pytest

from course_utils.course.folder import Course, CourseError
from course_utils.demo.fictional_class import SCRIPT
from course_utils.demo.run import CORE_LABS, run_demo
from course_utils.gradebook.records import State
from course_utils.notebooks.cells import parse
from course_utils.pages.analysis import Analysis
from tests.support import LAB, NOTEBOOK, ROOT, mark_by_hand, submit


def demo(folder):
    return run_demo(folder, lambda lab, done, total: None, [LAB])


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    return folder, *demo(folder)


@pytest.fixture
def earlier(first_run, tmp_path):
    return Course(shutil.copytree(first_run[0], tmp_path / "demo"))


def test_the_class_has_one_of_each_mishap(first_run):
    _, [(_, results, fresh)], _, _ = first_run
    assert len(fresh) == 19
    assert Counter(result.state for result in results) == {
        State.AWAITING_MARKS: 18,
        State.NOT_GRADABLE: 1,
        State.MISSING: 1,
    }
    assert sum(result.is_late for result in results) == 1
    assert [note for result in results for note in result.notes] == [
        "bias-variance (1).ipynb was graded as bias-variance.ipynb."
    ]
    assert all("fictional" in r.student.id and "fictional" in r.student.name for r in results)


def test_the_report_has_something_of_every_kind_to_show(first_run):
    _, [(lab, results, _)], _, _ = first_run
    analysis = Analysis(lab, results)
    assert max(analysis.totals) == 18 and min(analysis.totals) < 9
    assert len(analysis.mistakes[0].students) >= 3
    assert any(answers.outcomes["blank"] for answers in analysis.answers)
    [shared] = analysis.unexplained
    assert shared.example.answer == SCRIPT["undeclared"]["bias_squared"]
    assert len(shared.students) >= 3


def test_it_points_at_the_report_and_at_a_page_that_names_a_mistake(first_run):
    folder, _, report, feedback = first_run
    assert report == folder / "reports" / f"{LAB}.html"
    assert "Class report for fictional-class" in report.read_text("utf-8")
    page = feedback.read_text("utf-8")
    assert "A common mistake." in page and "A fictional answer." in page
    assert "From your marker" not in page


def test_every_written_question_of_the_core_labs_has_fictional_answers():
    notebooks = [path for lab in CORE_LABS for path in (ROOT / "source" / lab).glob("*.ipynb")]
    cells = [cell for path in notebooks for cell in parse(path.read_bytes())]
    assert {c.grade_id for c in cells if c.is_answer and c.has_points} == set(SCRIPT["written"])


def test_a_second_run_hands_in_the_same_work_and_keeps_what_was_added(earlier):
    (notes := earlier.root / "notes.txt").write_text("mine")
    mark_by_hand(earlier, "fictional-01", "two-biases", 2)
    [(_, results, fresh)], _, _ = demo(earlier.root)
    assert fresh == []
    assert results[0].scores[-1].points == 2
    assert notes.read_text() == "mine"


@pytest.mark.parametrize("student", ["fictional-01", "someone-else"])
def test_other_work_in_its_folder_is_neither_replaced_nor_run(earlier, student):
    submit(earlier, student, "my own work")
    before = contents(earlier.root)
    with pytest.raises(CourseError, match=f"{NOTEBOOK} is not the demo's own work"):
        demo(earlier.root)
    assert contents(earlier.root) == before


def test_a_real_course_is_left_alone(course):
    before = contents(course.root)
    with pytest.raises(CourseError, match="is not empty"):
        demo(course.root)
    assert contents(course.root) == before
