"""Random damage that keeps the answers keeps the score."""

import copy
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils.grading.assessing import Assessor
from course_utils.grading.labs import load_lab
from course_utils.grading.notebooks import Cell, parse
from course_utils.grading.planning import idle_cells
from course_utils.grading.repair import repair
from course_utils.grading.submissions import Upload
from tests.edits import add, append, cell_of, change, find, new_cell, strip
from tests.support import LAB, NOTEBOOK, RIGHT_BIAS, WRONG_BIAS, make_course, released, solved


def is_answer(cell):
    return cell["metadata"].get("nbgrader", {}).get("solution")


def delete_a_given_cell(cells, rng):
    cells.remove(rng.choice([c for c in cells if c["cell_type"] == "code" and not is_answer(c)]))


def paste_a_copy(cells, rng):
    cells.insert(rng.randrange(len(cells)), copy.deepcopy(rng.choice(cells)) | {"id": "pasted"})


def move_a_code_cell(cells, rng):
    cells.remove(cell := rng.choice([cell for cell in cells if cell["cell_type"] == "code"]))
    cells.insert(rng.randrange(len(cells)), cell)


def add_a_cell(cells, rng):
    source = rng.choice(["1 / 0", "def broken(:", "films.head()", "", "# a note", "%time 1"])
    cells.insert(rng.randrange(len(cells)), new_cell(source))


def add_a_comment(cells, rng):
    rng.choice([cell for cell in cells if cell["cell_type"] == "code"])["source"] += "\n# mine"


def change_a_type(cells, rng):
    rng.choice([cell for cell in cells if is_answer(cell)])["cell_type"] = rng.choice(
        ["raw", "markdown"]
    )


EDITS = [
    delete_a_given_cell,
    paste_a_copy,
    move_a_code_cell,
    add_a_cell,
    add_a_comment,
    change_a_type,
]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def assessor(course):
    with course.launcher(trusted=True) as launcher:
        yield Assessor(course, load_lab(course, LAB), launcher)


@pytest.fixture(scope="module")
def rebuild(course):
    [skeleton] = load_lab(course, LAB).notebooks
    return lambda notebook: repair(skeleton, parse(json.dumps(notebook).encode()))


@given(
    edits=st.lists(st.sampled_from(EDITS), min_size=1, max_size=12),
    editor=st.sampled_from(["keeps all", "drops metadata", "drops ids too"]),
    seed=st.integers(0, 10**6),
)
def test_random_edits_keep_the_score(course, assessor, edits, editor, seed):
    notebook, rng = solved(course, bias=WRONG_BIAS), random.Random(seed)
    for edit in edits:
        edit(notebook["cells"], rng)
    if editor != "keeps all":
        strip(notebook, ids=editor == "drops ids too")
    marks = assessor.assess(Upload({NOTEBOOK: json.dumps(notebook).encode()})).marks
    expected = {
        item.key: None if item.kind == "manual" else 0 if item.function == "bias" else item.points
        for item in assessor.lab.items
    }
    assert {key: mark.score for key, mark in marks.items()} == expected


def source_of(repaired, grade_id):
    [source] = (cell.source for cell in repaired.cells if cell.grade_id == grade_id)
    return source


def test_own_cells_stay_where_the_student_put_them(course, rebuild):
    notebook = add(
        add(solved(course), "second = 2", "bias-test"), "My note", "bias-test", "markdown"
    )
    notebook["cells"].insert(0, new_cell("first = 1"))
    sources = [cell.source for cell in rebuild(notebook).cells]
    assert sources == [cell["source"] for cell in notebook["cells"]]


def test_repair_of_a_released_notebook_changes_nothing(course, rebuild):
    assert rebuild(released(course)) == (load_lab(course, LAB).notebooks[0].cells, set(), [])


def test_an_answer_typed_into_the_question_reaches_the_marker(course, rebuild):
    notebook = strip(released(course), ids=True)
    notebook["cells"][find(released(course), "what-changed") - 1]["source"] += "\n\nIt overfitted."
    assert source_of(rebuild(notebook), "what-changed").endswith("It overfitted.")


def test_a_question_beside_an_answer_is_not_taken_for_one(course, rebuild):
    notebook = add(released(course), 'model_answer("what-changed")', "what-changed")
    assert source_of(rebuild(notebook), "what-changed") == "YOUR ANSWER HERE"


def test_a_later_cell_that_does_not_parse_is_not_the_last_definition(course, rebuild):
    notebook = append(solved(course, bias=RIGHT_BIAS), "def bias(y, y_hat:")
    assert source_of(rebuild(notebook), "bias") == RIGHT_BIAS


def test_a_broken_answer_without_metadata_is_still_shown_as_the_answer(course, rebuild):
    notebook = strip(solved(course, bias="def bias(y, y_hat:"), ids=True)
    assert source_of(rebuild(notebook), "bias") == "def bias(y, y_hat:"


def test_an_edited_stub_cannot_undo_the_answer_above_it(course, rebuild):
    notebook = released(course)
    change(notebook, "bias", source="import math\n" + cell_of(notebook, "bias")["source"])
    notebook["cells"].insert(find(notebook, "bias"), new_cell(RIGHT_BIAS))
    definitions = [cell.source for cell in rebuild(notebook).cells if "def bias(" in cell.source]
    assert definitions[0].startswith("import math")
    assert definitions[1:] == [RIGHT_BIAS]


def test_an_edit_to_a_cell_that_was_since_corrected_is_kept_beside_the_correction(course, rebuild):
    notebook = released(course)
    title = notebook["cells"][0]
    corrected = title["source"]
    title["source"], title["metadata"]["released"] = "The old text, with my notes", "older"
    assert [cell.source for cell in rebuild(notebook).cells[:2]] == [corrected, title["source"]]


@pytest.mark.parametrize(
    ("own", "idle"),
    [
        ("def f(a, b): return a + b", {"a", "b", "c"}),
        ("a = 5\nprint(a)", {"a", "b", "c"}),
        ("for a in []: print(a)", {"a", "b", "c"}),
        ("def f(): return a", {"b", "c"}),
        ("a = a + 1", {"b", "c"}),
        ("%matplotlib inline\nb", {"c"}),
        ("table", {"a", "b"}),
    ],
)
def test_a_display_cell_runs_only_if_other_code_needs_it(own, idle):
    lesson = {"a": "a = 1", "b": "b = a + 1", "c": "table['new'] = 0"}
    cells = [Cell(name, "code", code, {"tags": ["display-only"]}) for name, code in lesson.items()]
    cells = [Cell("setup", "code", "table = {}"), *cells, Cell("own", "code", own)]
    assert idle_cells(cells, own={"own"}) == idle
