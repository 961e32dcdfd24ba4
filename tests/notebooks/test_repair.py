"""Random damage that keeps the answers keeps the score."""

import copy
import json
import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils.building.cache import load_lab
from course_utils.course.submissions import Upload
from course_utils.grading.assessing import Assessor
from course_utils.notebooks.cells import Cell, parse
from course_utils.notebooks.likeness import match_even_if_damaged
from course_utils.notebooks.repair import Repaired, repair
from course_utils.notebooks.skeleton import Skeleton
from tests.edits import add, append, cell_of, change, delete, duplicate, find, new_cell, strip
from tests.support import (
    LAB,
    NOTEBOOK,
    RIGHT_BIAS,
    STUB_BIAS,
    WRONG_BIAS,
    make_course,
    released,
    solved,
)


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
def assessor(course, warm_sandbox):
    return Assessor(course, load_lab(course, LAB), warm_sandbox)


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
    cells = load_lab(course, LAB).notebooks[0].cells
    assert rebuild(released(course)) == Repaired(cells, cells, set(), [])


def test_an_answer_typed_into_the_question_reaches_the_marker(course, rebuild):
    notebook = strip(released(course), ids=True)
    notebook["cells"][find(released(course), "what-changed") - 1]["source"] += "\n\nIt overfitted."
    assert source_of(rebuild(notebook), "what-changed").endswith("It overfitted.")


def test_a_question_beside_an_answer_is_not_taken_for_one(course, rebuild):
    notebook = add(released(course), 'model_answer("what-changed")', "what-changed")
    assert source_of(rebuild(notebook), "what-changed") == "YOUR ANSWER HERE"


def test_the_last_definition_is_the_one_shown_as_the_answer(course, rebuild):
    notebook = append(solved(course, bias=WRONG_BIAS), RIGHT_BIAS)
    assert source_of(rebuild(notebook), "bias") == RIGHT_BIAS


@pytest.mark.parametrize("later", ["def bias(y, y_hat:", f"%%writefile old.py\n{WRONG_BIAS}"])
def test_a_later_cell_that_defines_nothing_is_not_the_last_definition(course, rebuild, later):
    notebook = append(solved(course, bias=RIGHT_BIAS), later)
    assert source_of(rebuild(notebook), "bias") == RIGHT_BIAS


def test_code_quoted_in_a_note_is_not_the_last_definition(course, rebuild):
    notebook = add(solved(course, bias=RIGHT_BIAS), WRONG_BIAS, "bias-test", "markdown")
    assert source_of(rebuild(notebook), "bias") == RIGHT_BIAS


def test_an_alias_in_the_answer_cell_replaces_an_earlier_definition(course, rebuild):
    notebook = add(solved(course, variance="variance = np.var"), "def variance(y): return 0")
    assert source_of(rebuild(notebook), "variance") == "variance = np.var"


def test_a_written_answer_in_two_copies_reaches_the_marker_whole(course, rebuild):
    notebook = change(released(course), "what-changed", source="First.")
    repaired = rebuild(duplicate(notebook, "what-changed", source="Second."))
    assert source_of(repaired, "what-changed") == "First.\n\nSecond."
    assert repaired.has_stray_text


def test_a_cell_left_as_an_earlier_release_had_it_is_not_the_student_s():
    old = Cell("data", "code", "x = 1", {"released": Cell("", "code", "x = 1").fingerprint})
    assert repaired_sources([Cell("data", "code", "x = 2")], [old]) == ["x = 2"]


def test_unrelated_code_is_not_taken_for_a_deleted_answer(course, rebuild):
    notebook = delete(add(released(course), "films.head(3)", "bias"), "bias")
    assert source_of(rebuild(notebook), "bias") == cell_of(released(course), "bias")["source"]


def test_a_shortened_question_is_not_taken_for_its_answer(course, rebuild):
    notebook = released(course)
    notebook["cells"][find(notebook, "what-changed") - 1]["source"] = "To do."
    assert source_of(rebuild(notebook), "what-changed") == "YOUR ANSWER HERE"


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


def given_cell(name, source, kind="code", **nbgrader):
    return Cell(name, kind, source, {"nbgrader": {"grade_id": name, **nbgrader}})


def repaired_sources(lesson, submitted):
    """Repair against an ordinary assignment, in which no function has an answer key."""
    return [cell.source for cell in repair(Skeleton("", {}, lesson, {}, []), submitted).cells]


def test_an_ordinary_assignment_may_redefine_a_function_later():
    lesson = [given_cell("bias", STUB_BIAS, solution=True), given_cell("test", "bias(1, 1)")]
    answer = given_cell("bias", RIGHT_BIAS, solution=True)
    submitted = [answer, lesson[1], Cell("experiment", "code", WRONG_BIAS)]
    assert repaired_sources(lesson, submitted) == [RIGHT_BIAS, "bias(1, 1)", WRONG_BIAS]


def test_two_exercises_on_one_function_do_not_share_an_answer():
    first, second = (given_cell(name, STUB_BIAS, solution=True) for name in ("first", "second"))
    submitted = [first, given_cell("second", RIGHT_BIAS, solution=True)]
    assert repaired_sources([first, second], submitted) == [STUB_BIAS, RIGHT_BIAS]


def test_an_edit_to_a_locked_cell_cannot_undo_its_work():
    lesson = [given_cell("setup", "limit = 10", locked=True)]
    submitted = [given_cell("setup", "limit = 2", locked=True)]
    assert repaired_sources(lesson, submitted)[-1] == "limit = 10"


@pytest.mark.parametrize(
    ("flag", "kept"), [("locked", "import math\nn = int('2')"), ("grade", "import math")]
)
def test_additions_to_a_locked_cell_are_kept_but_only_definitions_from_a_test(flag, kept):
    lesson = [given_cell("given", "limit = 10", **{flag: True})]
    submitted = [given_cell("given", "limit = 10\nimport math\nn = int('2')", **{flag: True})]
    assert repaired_sources(lesson, submitted) == ["limit = 10", kept]


def test_notes_typed_into_locked_prose_are_kept():
    lesson = [given_cell("intro", "Read this.", "markdown", locked=True)]
    submitted = [given_cell("intro", "My notes.", "markdown", locked=True)]
    assert repaired_sources(lesson, submitted) == ["Read this.", "My notes."]


def test_every_edited_copy_of_a_lesson_cell_is_kept():
    submitted = [given_cell("data", "x = 2"), given_cell("data", "x = 3")]
    assert repaired_sources([given_cell("data", "x = 1")], submitted) == ["x = 2", "x = 3"]


def test_a_helper_above_a_moved_answer_stays_above_it():
    stub = given_cell("bias", STUB_BIAS, solution=True)
    submitted = [stub, Cell("", "code", "import numpy as np"), Cell("", "code", RIGHT_BIAS)]
    assert repaired_sources([stub], submitted) == ["import numpy as np", RIGHT_BIAS]


def test_a_lesson_cell_turned_into_prose_is_kept_beside_the_code():
    lesson, submitted = [Cell("data", "code", "x = 1")], [Cell("data", "markdown", "My notes")]
    assert repaired_sources(lesson, submitted) == ["x = 1", "My notes"]


def test_a_picture_in_a_written_answer_reaches_the_marker(course, rebuild):
    pictures = {"sketch.png": {"image/png": "AAAA"}}
    notebook = change(
        released(course), "what-changed", source="![](attachment:sketch.png)", attachments=pictures
    )
    [answer] = (cell for cell in rebuild(notebook).cells if cell.grade_id == "what-changed")
    assert answer.attachments == pictures


def test_an_id_that_is_only_a_position_does_not_identify_a_cell():
    lesson = [Cell("cell-0", "code", "x = 1"), Cell("cell-1", "code", "y = 2")]
    assert match_even_if_damaged(lesson, [Cell("cell-0", "code", "y = 2")]) == {0: 1}


def test_a_cell_without_metadata_is_known_by_the_function_it_defines():
    lesson = [Cell("setup", "code", "x = 1"), given_cell("bias", STUB_BIAS, solution=True)]
    assert match_even_if_damaged(lesson, [Cell("", "code", RIGHT_BIAS)]) == {0: 1}


def test_text_that_two_released_cells_share_identifies_neither():
    lesson = [given_cell(name, "YOUR ANSWER HERE", "markdown", solution=True) for name in "ab"]
    assert match_even_if_damaged(lesson, [Cell("", "markdown", "YOUR ANSWER HERE")]) == {}


@pytest.mark.parametrize(
    ("source", "matches"),
    [
        ('features = films[["budget", "year"]].to_numpy(float)', {0: 0}),
        ('response = films["gross"].to_numpy()', {}),
    ],
)
def test_only_a_close_likeness_identifies_a_cell(source, matches):
    lesson = [Cell("features", "code", 'features = films[["budget", "year"]].to_numpy()')]
    assert match_even_if_damaged(lesson, [Cell("", "code", source)]) == matches


@pytest.mark.parametrize("has_metadata", [True, False])
@pytest.mark.parametrize("order", [1, -1])
def test_an_answer_that_equals_a_lesson_cell_is_kept(has_metadata, order):
    answer = given_cell("answer", "raise NotImplementedError()", solution=True)
    lesson = [Cell("shown", "code", "x = 1"), Cell("text", "markdown", "Now you."), answer][::order]
    submitted = [replace(cell, source="x = 1") if cell is answer else cell for cell in lesson]
    if not has_metadata:
        submitted = [Cell("", cell.kind, cell.source) for cell in submitted]
    assert repaired_sources(lesson, submitted) == ["x = 1", "Now you.", "x = 1"]


def test_a_copy_of_a_lesson_cell_runs_where_it_was_pasted():
    data = Cell("data", "code", "x = 1", {"released": Cell("", "code", "x = 1").fingerprint})
    submitted = [data, Cell("", "code", "x = 2"), replace(data, id="pasted")]
    assert repaired_sources([data], submitted) == ["x = 1", "x = 2", "x = 1"]
