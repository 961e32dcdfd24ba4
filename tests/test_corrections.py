"""Corrections to a lab reach work that has been begun, and cost none of it."""

import json
import subprocess

import nbformat
import pytest

from course_utils.building.cache import load_lab
from course_utils.building.release import release_files
from course_utils.files import write_whole
from course_utils.notebooks.cells import parse
from course_utils.notebooks.repair import repair
from course_utils.study.corrections import LabFolder, move_my_work
from course_utils.study.standalone import standalone_notebooks
from tests.edits import add, cell_of, find
from tests.support import LAB, NOTEBOOK, RIGHT_BIAS, contents, edit_source, make_course, warm_python

STUB = "    # YOUR CODE HERE\n    raise NotImplementedError()"
OUTPUT = {"output_type": "stream", "name": "stdout", "text": "42\n"}
VERDICT = {"output_type": "display_data", "metadata": {}, "data": {"text/html": "course-card"}}


def by_id(notebook, cell_id):
    [cell] = (cell for cell in notebook["cells"] if cell.get("id") == cell_id)
    return cell


def replace(notebook, cell_id, old, new):
    cell = by_id(notebook, cell_id)
    assert old in "".join(cell["source"])
    cell["source"] = "".join(cell["source"]).replace(old, new)


def correct(notebook):
    """Reword, cut a lesson cell and a question, rename an exercise's cell, and move another."""
    replace(notebook, "bias", "Return the mean", "Give the average")
    replace(notebook, "variance", "(y_hat):", "(y_hat, ddof=0):")
    replace(notebook, "noise", "sigma = 0.5", "sigma = 0.7")
    replace(notebook, "setup", "40]", "50]")
    replace(notebook, "change-question", "grows", "shrinks")
    replace(notebook, "mse-text", "Exercise 3", "Exercise 1")
    cells = notebook["cells"]
    cells.remove(by_id(notebook, "errors"))
    by_id(notebook, "bias-question")["source"] = "### Question 2: something else"
    renamed = by_id(notebook, "two-biases")
    renamed["id"] = renamed["metadata"]["nbgrader"]["grade_id"] = "other"
    start = find(notebook, "mse") - 1
    cells[2:2] = [cells.pop(start) for _ in range(3)]


@pytest.fixture(scope="module")
def labs(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("course"))
    (course.source / LAB / "data.csv").write_text("old")
    old = load_lab(course, LAB)
    (course.source / LAB / "data.csv").write_text("new")
    edit_source(course, correct)
    return old, load_lab(course, LAB)


class Student:
    """With the old lab open in a tab."""

    def __init__(self, folder, labs):
        old, new = (LabFolder(folder / LAB, release_files(lab)) for lab in labs)
        old.add_missing()
        self.lab, self.path = new, folder / LAB / NOTEBOOK
        self.tab = json.loads(self.path.read_bytes())

    def save(self):
        self.path.write_text(json.dumps(self.tab))

    def update(self):
        self.save()
        said = "\n".join(self.lab.update())
        self.lab.add_missing()
        self.updated = nbformat.reads(self.path.read_text("utf-8"), 4)
        nbformat.validate(json.loads(self.path.read_bytes()))
        self.sources = [cell.source for cell in self.updated.cells]
        return said


@pytest.fixture
def student(tmp_path, labs):
    return Student(tmp_path, labs)


def test_a_begun_exercise_gets_its_new_docstring_and_is_named(student, labs):
    replace(student.tab, "bias", STUB, "    return np.mean(y_hat - y)  # mine")
    replace(student.tab, "mse", STUB, "    return 0")
    said = student.update()

    assert "Changed: bias, variance, what-changed\n  New: other\n  Removed: two-biases\n" in said
    assert by_id(student.updated, "bias").source == (
        'def bias(y, y_hat):\n    """Give the average of y_hat − y."""\n'
        "    return np.mean(y_hat - y)  # mine"
    )
    [notice] = (n for n, source in enumerate(student.sources) if "has changed" in source)
    assert student.updated.cells[notice + 1].id == "bias"
    [skeleton] = labs[1].notebooks
    graded = repair(skeleton, parse(student.path.read_bytes()))
    assert (graded.own, graded.notes, graded.has_stray_text) == ({"bias", "mse"}, [], False)


def test_a_correction_of_prose_alone_is_named(course, tmp_path):
    def reword(notebook):
        by_id(notebook, "errors")["source"] = "## A clearer account"

    old = load_lab(course, LAB)
    edit_source(course, reword)
    student = Student(tmp_path, [old, load_lab(course, LAB)])
    replace(student.tab, "bias", STUB, "    return 0")
    assert "in it.\n  The lesson changed in: A clearer account\n  Run" in student.update()


def test_new_populations_wait_for_an_update_which_says_so(tmp_path):
    course = make_course(tmp_path, [name := "08-kinds"])
    folder, old = tmp_path / "work" / name, load_lab(course, name)
    declarations = course.source / name / "private" / "exercises.py"
    text = declarations.read_text("utf-8")
    declarations.write_text(text.replace("uniform(2, 9)", "uniform(3, 9)"), "utf-8")
    new = load_lab(course, name)

    LabFolder(folder, release_files(old)).add_missing()
    [path] = folder.glob("*.ipynb")
    notebook = json.loads(path.read_bytes())
    cell_of(notebook, "findings")["source"] = "findings = {}"
    path.write_text(json.dumps(notebook))
    [note] = repair(new.notebooks[0], parse(path.read_bytes())).notes
    assert "a release with other data" in note

    corrected = LabFolder(folder, release_files(new))
    corrected.add_missing()
    assert (folder / "checks.json").read_bytes() == old.files["checks.json"]
    assert "data have changed" in "".join(corrected.update())
    assert "Your data have changed" in path.read_text("utf-8")
    assert repair(new.notebooks[0], parse(path.read_bytes())).notes == []


def test_notes_in_a_docstring_stay_and_a_new_signature_is_shown(student):
    replace(student.tab, "bias", 'y."""', 'y. Ask about the sign."""')
    replace(student.tab, "variance", STUB, "    return y_hat.var()")
    student.update()
    assert "Give the average" in by_id(student.updated, "bias").source
    assert '# """Return the mean of y_hat − y. Ask about' in by_id(student.updated, "bias").source
    assert "(y_hat):" in by_id(student.updated, "variance").source
    assert any("starts like this" in text and "ddof=0" in text for text in student.sources)


@pytest.mark.parametrize("answer", ["def bias(y, p:", "bias = lambda y, p: 0", "def bias(): pass"])
def test_an_answer_with_no_place_for_a_docstring_is_shown_the_new_stub(student, answer):
    by_id(student.tab, "bias")["source"] = answer
    student.update()
    assert "Give the average" in student.sources[student.sources.index(answer) - 1]


def test_own_cells_outputs_and_answers_to_removed_questions_stay(student):
    add(student.tab, "print(42)", after="mse")
    student.tab["cells"][find(student.tab, "mse") + 1]["outputs"] = [OUTPUT]
    by_id(student.tab, "bias-test")["outputs"] = [VERDICT]
    by_id(student.tab, "two-biases")["source"] = "Errors cancel."
    student.update()

    own = student.sources.index("print(42)")
    assert student.updated.cells[own - 1].id == "mse"
    assert student.updated.cells[own].outputs == [OUTPUT]
    assert by_id(student.updated, "bias-test").outputs == []
    assert "no longer in the lab" in student.sources[student.sources.index("Errors cancel.") - 1]
    assert by_id(student.updated, "other").source == "YOUR ANSWER HERE"
    assert not any("can miss in a direction" in source for source in student.sources)


def test_a_helper_stays_above_the_answer_that_needs_it(student):
    add(student.tab, helper := "def square(x):\n    return x * x", after="bias")
    replace(student.tab, "mse", STUB, "    return square(y - y_hat).mean()")
    student.update()
    assert student.updated.cells[student.sources.index(helper) + 1].id == "mse"


def test_an_edited_lesson_cell_gives_way_but_what_the_answers_need_still_runs(student):
    replace(student.tab, "noise", "sigma = 0.5", "sigma = 9")
    replace(student.tab, "setup", "import numpy", "from statistics import fmean\nimport numpy")
    replace(student.tab, "bias", STUB, "    return fmean(y_hat - y)")
    replace(student.tab, "errors", "amount.", "amount. My note.")
    replace(student.tab, "bias-text", "below.", "below. This cell was not corrected.")
    assert "kept as text: 3" in student.update()

    code = [cell.source for cell in student.updated.cells if cell.cell_type == "code"]
    assert "from statistics import fmean" in code
    assert not any("sigma = 9" in source or "40]" in source for source in code)
    for typed in ["sigma = 9", "My note.", "This cell was not corrected."]:
        assert sum(typed in source for source in student.sources) == 1


def test_it_is_done_once_and_again_if_an_open_tab_undoes_it(student):
    by_id(student.tab, "bias")["source"] = RIGHT_BIAS
    old_checks = (student.path.parent / "checks.json").read_bytes()
    student.lab.add_missing()
    assert (student.path.parent / "checks.json").read_bytes() == old_checks
    assert "data.csv was replaced" in student.update()
    after = contents(student.path.parent)
    assert (after["data.csv"], after["earlier/1-data.csv"]) == (b"new", b"old")
    assert json.loads(after[f"earlier/1-{NOTEBOOK}"]) == student.tab
    assert student.lab.update() == []
    assert contents(student.path.parent) == after

    add(student.tab, "typed_later = 1")
    assert f"earlier/2-{NOTEBOOK}" in student.update()
    assert student.sources.count("typed_later = 1") == 1


def test_a_second_correction_repeats_nothing(student):
    replace(student.tab, "bias", STUB, "    return 0")
    replace(student.tab, "noise", "0.5", "9")
    student.update()
    first, student.tab = student.sources, json.loads(student.path.read_bytes())
    student.lab.stamp = "a later release"
    assert "Changed" not in student.update()
    assert student.sources == first


def test_a_renamed_notebook_is_updated_where_it_is_and_others_are_left(student):
    student.path = student.path.rename(student.path.with_name("my lab.ipynb"))
    others = {"scratch.ipynb": '{"cells": []}', "broken.ipynb": "{"}
    for name, text in others.items():
        student.path.with_name(name).write_text(text)
    by_id(student.tab, "bias")["source"] = RIGHT_BIAS
    assert "my lab.ipynb was updated, with your work" in student.update()
    assert not student.path.with_name(NOTEBOOK).exists()
    assert {name: student.path.with_name(name).read_text() for name in others} == others


def test_check_says_when_the_saved_notebook_is_older_than_its_checks(student):
    def checked():
        code = "from course_utils.lab import check_all; check_all()"
        command = [*warm_python(), "-c", code]
        return subprocess.check_output(command, cwd=student.path.parent, encoding="utf-8")

    student.update()
    assert "differ from those of its checks" not in checked()
    student.save()
    assert "differ from those of its checks" in checked()


def test_work_moves_from_one_standalone_notebook_to_the_next(labs, tmp_path, monkeypatch, capsys):
    old, new = (json.loads(standalone_notebooks(lab)[f"{LAB}.ipynb"]) for lab in labs)
    replace(old, "bias", STUB, "    return 0")
    for cell in old["cells"]:  # As Colab saves it.
        cell["metadata"]["id"] = cell.pop("id")
    monkeypatch.chdir(tmp_path)
    for name, notebook in {"mine": old, "new": new, "empty": {"cells": []}}.items():
        write_whole(tmp_path / f"{name}.ipynb", json.dumps(notebook))
    for name in ("lost", "empty", "mine"):
        move_my_work(old=f"{name}.ipynb", new="new.ipynb")
    assert capsys.readouterr().out.count("Nothing was written") == 2

    updated = json.loads((tmp_path / "new-updated-1.ipynb").read_bytes())
    assert by_id(updated, "standalone-set-up") == by_id(new, "standalone-set-up")
    assert len(updated["cells"]) == len(new["cells"]) + 1
    assert cell_of(updated, "bias")["source"].endswith('average of y_hat − y."""\n    return 0')
