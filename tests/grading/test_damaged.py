"""Damaged submissions get the score that the work deserves, with the repair noted."""

import json
from functools import partial
from textwrap import indent

import nbformat
import pytest
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.utils import determine_grade

from tests.edits import add, add_before, append, cell_of, change, delete, duplicate, new_cell, strip
from tests.support import (
    AUTOMATIC_POINTS,
    LAB,
    NOTEBOOK,
    RIGHT_BIAS,
    STUB_BIAS,
    WRONG_BIAS,
    grade,
    lost,
    make_course,
    mark_of,
    released,
    solved,
    submit,
    told,
)

pytestmark = pytest.mark.usefixtures("shared_sandbox")

USES_HELPER = "def bias(y, y_hat):\n    return average(y_hat - y)"
HELPER = "from statistics import fmean as average"
DEFAULTS_TO_HELPER = "def bias(y, y_hat, mean=average):\n    return mean(y_hat - y)"
COLAB = "from google.colab import drive"
COLAB_IMPORTS = {
    "try": f"{COLAB}\ntry:\n    from fast import average\nexcept ImportError:\n    {HELPER}",
    "with": f"{COLAB}\nimport warnings\nwith warnings.catch_warnings():\n    {HELPER}",
    "same-block": f"if True:\n    {COLAB}\n    drive.mount('/content')\n    {HELPER}",
    "timed": f"%%time\n{COLAB}\n{HELPER}",
    "filled-in": f"{COLAB}\ntools = []\ntools.append(np.mean)\naverage = tools.pop()",
}
WITH_SCIKIT_LEARN = """
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error

def variance(y_hat):
    nothing = np.zeros((len(y_hat), 1))
    return mean_squared_error(y_hat, LinearRegression().fit(nothing, y_hat).predict(nothing))
"""


def old_schema(notebook):
    for cell in notebook["cells"]:
        if "nbgrader" in cell["metadata"]:
            cell["metadata"]["nbgrader"]["schema_version"] = 1
            del cell["metadata"]["nbgrader"]["task"]
    return notebook


def ungraded_test(notebook):
    cell_of(notebook, "bias-test")["metadata"]["nbgrader"].update(grade=False, points=99)
    return notebook


def version_3(notebook):
    old = nbformat.convert(nbformat.reads(json.dumps(notebook), 4), 3)
    return nbformat.writes(old, 3)


def earlier_release(notebook):
    delete(delete(notebook, "variance"), "variance-test")
    cell_of(notebook, "setup").update(source="from course_utils.lab import gone")
    cell_of(notebook, "setup")["metadata"]["released"] = "older"
    return notebook


def append_to(notebook, grade_id, text):
    return change(notebook, grade_id, source=f"{cell_of(notebook, grade_id)['source']}\n{text}")


def stub(notebook):
    return change(notebook, "bias", source=STUB_BIAS)


def second_try(code):
    """`code` under another name, which then takes the place of `bias`."""
    return f"{code.replace('bias', 'second_try')}\nbias = second_try"


def wrong(notebook):
    return change(notebook, "bias", source=WRONG_BIAS)


def with_imports(notebook, code):
    return add(change(notebook, "bias", source=USES_HELPER), code)


# What was done to a solved notebook, the functions that lose points, and a part of the note.
CASES = {
    "untouched": (lambda n: n, set(), ""),
    "copy-is-right": (
        lambda n: duplicate(wrong(n), "bias", source=RIGHT_BIAS),
        set(),
        "last definition",
    ),
    "copy-is-wrong": (
        lambda n: duplicate(n, "bias", source=WRONG_BIAS),
        {"bias"},
        "last definition",
    ),
    "copy-is-a-stub": (lambda n: duplicate(n, "bias", source=STUB_BIAS), set(), "more than once"),
    "answer-split": (
        lambda n: duplicate(change(n, "bias", source=HELPER), "bias", source=USES_HELPER),
        set(),
        "more than once",
    ),
    "test-copied": (lambda n: duplicate(n, "bias-test"), set(), "more than once"),
    "old-schema": (old_schema, set(), ""),
    "test-deleted": (lambda n: delete(n, "bias-test"), set(), "put back"),
    "test-edited": (lambda n: change(n, "bias-test", source="assert False"), set(), "restored"),
    "test-ungraded": (ungraded_test, set(), "test cell again"),
    "setup-deleted": (lambda n: delete(n, "setup"), set(), ""),
    "reversed": (lambda n: n | {"cells": n["cells"][::-1]}, set(), "back in order"),
    "answer-as-markdown": (lambda n: change(n, "bias", cell_type="markdown"), set(), "into a code"),
    "writing-as-code": (
        lambda n: change(n, "what-changed", cell_type="code"),
        set(),
        "into a markdown",
    ),
    "no-metadata": (strip, set(), "lost its metadata"),
    "no-metadata-or-ids": (lambda n: strip(n, ids=True), set(), "lost its metadata"),
    "below-the-stub": (lambda n: add(stub(n), RIGHT_BIAS, after="bias"), set(), "another cell"),
    "above-the-stub": (lambda n: add_before(stub(n), RIGHT_BIAS, "bias"), set(), "another cell"),
    "at-the-end": (lambda n: append(stub(n), RIGHT_BIAS), set(), "another cell"),
    "in-the-test": (lambda n: append_to(stub(n), "bias-test", RIGHT_BIAS), set(), "another cell"),
    "two-in-one-cell": (lambda n: append_to(delete(n, "bias"), "variance", RIGHT_BIAS), set(), ""),
    "as-a-lambda": (
        lambda n: change(n, "bias", source="bias = lambda y, p: (p - y).mean()"),
        set(),
        "",
    ),
    "as-an-alias": (lambda n: change(n, "variance", source="variance = np.var"), set(), ""),
    "alias-at-the-end": (
        lambda n: append(
            change(n, "variance", source=STUB_BIAS.replace("bias", "variance")), "variance = np.var"
        ),
        set(),
        "another cell",
    ),
    "second-try-is-right": (
        lambda n: append_to(wrong(n), "bias", second_try(RIGHT_BIAS)),
        set(),
        "",
    ),
    "second-try-is-wrong": (lambda n: append_to(n, "bias", second_try(WRONG_BIAS)), {"bias"}, ""),
    "second-try-below": (lambda n: append(wrong(n), second_try(RIGHT_BIAS)), set(), "later cell"),
    "second-try-below-is-wrong": (lambda n: append(n, second_try(WRONG_BIAS)), {"bias"}, "later"),
    "wrong-one-imported-as": (
        lambda n: append(n, "from numpy import std as variance"),
        {"variance"},
        "later cell",
    ),
    "second-try-then-a-third": (
        lambda n: append(append(n, second_try(WRONG_BIAS)), RIGHT_BIAS),
        set(),
        "last definition",
    ),
    "second-try-then-broken": (
        lambda n: append(append(wrong(n), second_try(RIGHT_BIAS)), "np = None"),
        set(),
        "judged before",
    ),
    "edited-stub-at-the-end": (lambda n: append(n, f"{STUB_BIAS}  # To do"), set(), ""),
    "name-reused-at-once": (
        lambda n: append_to(n, "bias", "bias = bias(np.ones(1), 2)"),
        set(),
        "",
    ),
    "name-deleted": (lambda n: append(n, "del bias"), set(), ""),
    "namesakes": (lambda n: append(n, "from statsmodels.tools.eval_measures import *"), set(), ""),
    "all-names-reset": (
        lambda n: append(change(n, "bias", source=RIGHT_BIAS), "%reset -f"),
        set(),
        "judged before",
    ),
    "helper-clobbered": (
        lambda n: append(add(change(n, "bias", source=USES_HELPER), HELPER), "average = 3"),
        set(),
        "judged before",
    ),
    "slip-then-broken": (
        lambda n: append(change(n, "bias", source=f"{RIGHT_BIAS}\nprint(typo)"), "np = None"),
        set(),
        "judged before",
    ),
    "library-patched": (
        lambda n: append(change(n, "bias", source=RIGHT_BIAS), "np.mean = np.median"),
        set(),
        "judged before",
    ),
    "default-from-below": (
        lambda n: append(change(n, "bias", source=DEFAULTS_TO_HELPER), HELPER),
        set(),
        "",
    ),
    "moved-above-its-default": (
        lambda n: append(append(stub(n), HELPER), DEFAULTS_TO_HELPER),
        set(),
        "another cell",
    ),
    **{
        f"colab-{name}": (partial(with_imports, code=code), set(), "")
        for name, code in COLAB_IMPORTS.items()
    },
    "inside-a-block": (
        lambda n: append(stub(n), f"if True:\n{indent(RIGHT_BIAS, '    ')}"),
        set(),
        "later cell",
    ),
    "pasted-indented": (lambda n: append(stub(n), indent(RIGHT_BIAS, "  ")), set(), "another cell"),
    "pasted-with-prompts": (
        lambda n: append(stub(n), ">>> " + RIGHT_BIAS.replace("\n", "\n... ")),
        set(),
        "another cell",
    ),
    "scikit-learn": (lambda n: change(n, "variance", source=WITH_SCIKIT_LEARN), set(), ""),
    "helper-above": (lambda n: add(change(n, "bias", source=USES_HELPER), HELPER), set(), ""),
    "helper-below": (lambda n: append(change(n, "bias", source=USES_HELPER), HELPER), set(), ""),
    "helper-in-setup": (
        lambda n: append_to(change(n, "bias", source=USES_HELPER), "setup", HELPER),
        set(),
        "restored",
    ),
    "helper-in-test": (
        lambda n: append_to(change(n, "bias", source=USES_HELPER), "mse-test", HELPER),
        set(),
        "restored",
    ),
    "uses-a-lesson-variable": (
        lambda n: change(
            n,
            "mse",
            source="def mse(y, p):\n    return np.mean((y - p) ** 2) * 2 * sigma",
        ),
        set(),
        "",
    ),
    "written-beside": (
        lambda n: add(
            change(n, "what-changed", source="YOUR ANSWER HERE"),
            "Overfitting.",
            "what-changed",
            "markdown",
        ),
        set(),
        "neighbouring cell",
    ),
    "byte-order-mark": (lambda n: b"\xef\xbb\xbf" + json.dumps(n).encode(), set(), ""),
    "utf-16": (lambda n: json.dumps(n).encode("utf-16"), set(), ""),
    "windows-line-ends": (lambda n: json.dumps(n).replace("\\n", "\\r\\n"), set(), ""),
    "nbformat-3": (version_3, set(), ""),
    "foreign-kernel": (
        lambda n: n | {"metadata": {"kernelspec": {"name": "conda-env-x"}}},
        set(),
        "",
    ),
    "earlier-release": (earlier_release, {"variance"}, "another release"),
    "José de la Peña [2]": (lambda n: n, set(), ""),
}
NAMES = [
    "bias-variance (1).ipynb",
    "bias-variance-1.ipynb",
    "Wu_homework.ipynb",
    "bias-variance.ipynb.txt",
    "week 6/final/bias-variance.ipynb",
]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def results(course):
    for student, (damage, _, _) in CASES.items():
        submit(course, student, damage(solved(course)))
    for number, name in enumerate(NAMES):
        submit(course, f"renamed{number}", solved(course), name)
    submit(course, "with-spares", solved(course), "mine.ipynb")
    submit(course, "with-spares", solved(course), "mine copy.ipynb")
    submit(course, "with-spares", released(course))
    submit(course, "with-spares", solved(course, bias=WRONG_BIAS), f".ipynb_checkpoints/{NOTEBOOK}")
    submit(course, "with-spares", {"cells": [new_cell(WRONG_BIAS)]}, "Untitled.ipynb")
    submit(course, "with-earlier", solved(course))
    submit(course, "with-earlier", solved(course, bias=WRONG_BIAS), f"earlier/1-{NOTEBOOK}")
    submit(course, "with-earlier", solved(course, bias="bias = 1"), f"Backup/{NOTEBOOK}")
    essay = new_cell("My answers: it overfits.", "markdown")
    submit(
        course,
        "essay-at-the-end",
        released(course) | {"cells": [*released(course)["cells"], essay]},
    )
    submit(course, "blank-without-metadata", strip(released(course), ids=True))

    before = {path: path.read_bytes() for path in course.submitted.rglob("*") if path.is_file()}
    results = grade(course)
    assert {path: path.read_bytes() for path in before} == before
    return results


@pytest.mark.parametrize("student", CASES)
def test_the_work_gets_its_score(results, student):
    _, losses, note = CASES[student]
    assert lost(results[student]) == losses
    assert note in told(results[student])
    written = [score.mark for score in results[student].scores if score.item.kind == "manual"]
    assert all(mark.answer and mark.score is None for mark in written)


def test_a_sound_notebook_has_no_notes(results):
    assert (results["untouched"].notes, results["untouched"].earned) == ([], AUTOMATIC_POINTS)


@pytest.mark.parametrize("number", range(len(NAMES)))
def test_a_renamed_file_is_recognised(results, number):
    assert lost(results[f"renamed{number}"]) == set()
    assert NAMES[number] in told(results[f"renamed{number}"])


def test_blank_and_identical_copies_do_not_confuse(results):
    assert lost(results["with-spares"]) == set()


def test_earlier_copies_give_way_to_the_current_one(results):
    assert lost(results["with-earlier"]) == set()


def test_a_blank_notebook_is_zero_even_without_metadata(results):
    assert results["blank-without-metadata"].total == 0


def test_a_written_answer_is_found_beside_its_stub(results):
    assert mark_of(results["written-beside"], "what-changed").answer == "Overfitting."


def test_nbgrader_reads_the_same_scores_from_the_graded_notebooks(course, results):
    for student in CASES:
        result = results[student]
        notebook = nbformat.read(course.autograded / student / LAB / NOTEBOOK, 4)
        MetadataValidator().validate_nb(notebook)
        graded = [c for c in notebook.cells if c.metadata.get("nbgrader", {}).get("grade")]
        assert [determine_grade(c)[0] for c in graded] == [s.mark.score for s in result.scores]


def test_stray_text_sends_empty_answers_to_the_marker(results):
    assert results["essay-at-the-end"].total is None
    assert "other text may be the answer" in told(results["essay-at-the-end"])
