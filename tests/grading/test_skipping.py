"""Code that no mark depends on is not run, and the marks are those of running it all."""

import json

import pytest

from course_utils.course.settings import Options
from course_utils.sandbox.kernel import Kernel
from course_utils.sandbox.outputs import SAVED
from tests.edits import add, append, cell_of
from tests.grading.small_labs import assessing, cell, course_with
from tests.support import LAB, WRONG_BIAS, grade, make_course, mark_of, solved, submit

NEVER_ENDS = "while True: pass"
HOSTILE = {
    "output_type": "display_data",
    "data": {"text/html": ["<b>mine</b>", "<script>1</script>"], "image/png": '"><', "x/y": "z"},
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def assess(course):
    with assessing(course, LAB) as assess:
        yield assess


def shown(assessment, source):
    [notebook] = assessment.notebooks.values()
    cells = json.loads(notebook)["cells"]
    [outputs] = (cell["outputs"] for cell in cells if "".join(cell["source"]) == source)
    return outputs


def test_a_marker_sees_the_saved_output_of_what_is_not_run(course, assess):
    notebook = append(solved(course), NEVER_ENDS)
    notebook["cells"][-1]["outputs"] = [None, {"data": 1}, HOSTILE, {"text": "x" * 10**7}]
    _, assessment = assess(notebook, name="tiny.ipynb")
    label, output = shown(assessment, NEVER_ENDS)
    assert (label["text"], assessment.notes) == (SAVED, [])
    assert output["data"] == {"text/plain": "", "text/html": "<b>mine</b>"}


@pytest.mark.parametrize(
    ("before", "bias"),
    [
        (["k = [0]", "j = k", "j[0] = 1"], "k[0] * np.mean(y_hat - y)"),
        (["%%writefile one.txt\n1"], "np.loadtxt('one.txt') * np.mean(y_hat - y)"),
        (["np.mean = np.sum"], "np.mean(y_hat - y)"),
        (["np.seterr(all='raise')"], "np.mean(y_hat - y) + 1 / (1 / np.float64(0))"),
        ([], "2 * sigma * np.mean(y_hat - y)"),
        # The plan misses these two, which only the second run puts right.
        (["k = 1", "k = 1 / 0"], "k * np.mean(y_hat - y)"),
        (["k = 1"], "pd.eval('k', level=0) * np.mean(y_hat - y)"),
    ],
)
def test_the_marks_are_those_of_running_everything(course, assess, monkeypatch, before, bias):
    notebook = solved(course, bias=f"def bias(y, y_hat):\n    return {bias}")
    for source in reversed(before):
        add(notebook, source)
    planned, _ = assess(notebook)
    monkeypatch.setattr(course, "options", Options(skip_display_cells=False))
    in_full, _ = assess(notebook)
    assert planned == in_full


def test_code_that_a_person_marks_shows_what_it_really_does(tmp_path):
    answer = "### BEGIN SOLUTION\n1\n### END SOLUTION"
    course = course_with(tmp_path, "plots", [cell("show", answer, solution=True, points=1)])
    notebook = solved(course, "plots", show="print(k)")
    cell_of(notebook, "show")["outputs"] = [{"output_type": "stream", "text": "43"}]
    notebook["cells"][:0] = append(append({"cells": []}, "k = 42"), NEVER_ENDS)["cells"]
    with assessing(course, "plots") as assess:
        _, assessment = assess(notebook, name="plots.ipynb")
    assert [output["text"] for output in shown(assessment, "print(k)")] == ["42\n"]
    assert assessment.notes == []


def test_a_correction_judges_again_only_what_it_could_change(tmp_path, shared_sandbox, monkeypatch):
    course = make_course(tmp_path)
    mse = "def mse(y, y_hat):\n    return variance(y_hat - y) + np.mean(y_hat - y) ** 2"
    submit(course, "ada", solved(course, bias=WRONG_BIAS, mse=mse))
    before = mark_of(grade(course)["ada"], "bias")
    with (course.source / LAB / "private" / "exercises.py").open("a") as declarations:
        declarations.write("\nvariance.draws += 1\n")

    called, call = set(), Kernel.call

    def noting(kernel, key, *arguments, **options):
        called.add(key.name)
        return call(kernel, key, *arguments, **options)

    monkeypatch.setattr(Kernel, "call", noting)
    assert mark_of(grade(course)["ada"], "bias") == before
    assert called == {"variance", "mse"}
    grade(course, force=True)
    assert "bias" in called
