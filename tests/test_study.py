"""Self-study and the handout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest

from course_utils.building.cache import load_lab
from course_utils.building.release import write_release
from course_utils.building.released import is_release_current
from course_utils.study.handout import write_handout
from course_utils.study.progress import measure, next_step
from course_utils.study.start_page import write_start_page
from course_utils.study.workspace import Workspace
from tests.edits import append, cell_of, change, go_further
from tests.support import (
    LAB,
    NOTEBOOK,
    OTHER_LAB,
    RIGHT_BIAS,
    WRONG_BIAS,
    command,
    contents,
    edit_source,
    grade,
    make_course,
    released,
    solved,
    submit,
    told,
    warm_python,
)

pytestmark = pytest.mark.usefixtures("shared_sandbox")


def opened(course):
    workspace = Workspace(course, course.root / "work")
    workspace.copy_labs()
    return workspace


def save(workspace, notebook, name=NOTEBOOK):
    path = workspace.folder / LAB / name
    path.write_text(json.dumps(notebook))
    return path


def test_progress_scores_saved_work_and_says_what_is_next(tmp_path):
    course = make_course(tmp_path, [LAB, OTHER_LAB])
    workspace = opened(course)
    assert next_step(measure(workspace)) == f"Next: start {LAB}."

    save(workspace, solved(course, bias=WRONG_BIAS))
    save(workspace, solved(course), "tiny-Copy1.ipynb")
    run = command(workspace.folder / LAB, "progress")
    assert "3 of 4 exercises right (6 of 8 points)" in run.stdout
    assert "The sign is reversed" in run.stdout
    assert "answered, but not marked" in run.stdout
    assert f"Next: in {LAB}, do Exercise 1" in run.stdout
    assert not course.gradebook.exists()
    other = command(workspace.folder, "progress", OTHER_LAB).stdout
    assert "sign is reversed" not in other and f"Next: start {OTHER_LAB}." in other

    write_start_page(Workspace(course, workspace.folder))
    page = (
        nbformat.read(workspace.folder / "start.ipynb", 4).cells[1].outputs[0].data["text/markdown"]
    )
    for part in [f"({LAB}/{NOTEBOOK})", "minutes · **3 of 4", "- measure how"]:
        assert part in page


def test_the_start_page_has_the_order_of_study_and_the_core_apart(tmp_path):
    course = make_course(tmp_path, [LAB, OTHER_LAB])

    def reshape(notebook):
        title = notebook["cells"][0]
        times = "about 1.5 hours for the core, and 40 minutes more to go further. A guess."
        title["source"] = title["source"].replace("5 minutes.", times)
        title["source"] += "\n\n**Order:** take this lab after lab 7."
        go_further(notebook)

    edit_source(course, reshape)
    workspace = opened(course)
    save(workspace, solved(course, plot_predictions="")).rename(workspace.folder / LAB / "me.ipynb")
    write_start_page(opened(course))
    start = nbformat.read(workspace.folder / "start.ipynb", 4)
    page = start.cells[1].outputs[0].data["text/markdown"]
    assert page.index(f"({OTHER_LAB}/") < page.index(f"({LAB}/me.ipynb)")
    assert "1.5 hours for the core, and 40 minutes more to go further · " in page
    assert "core: 3 of 3 exercises right (6 of 6 points); going further: 0 of 1" in page
    assert f"Next: start {OTHER_LAB}." in page


def test_a_current_release_is_studied_without_compiling_and_gives_the_same_files(tmp_path):
    course = make_course(tmp_path, [LAB, "08-kinds"])
    compiled = contents(opened(course).folder)
    for name in course.lab_names():
        write_release(course, load_lab(course, name))
    for folder in (course.cache, course.root / "work"):
        shutil.rmtree(folder)

    workspace = opened(course)
    assert contents(workspace.folder) == compiled
    assert next_step(measure(workspace)) == f"Next: start {LAB}."
    assert not course.cache.exists()


@pytest.mark.parametrize(
    "edited",
    [f"source/{LAB}/private/exercises.py", "nbgrader_config.py", f"release/{LAB}/{NOTEBOOK}"],
)
def test_a_release_is_not_trusted_after_an_edit(course, edited):
    write_release(course, load_lab(course, LAB))
    assert is_release_current(course, LAB)
    with (course.root / edited).open("a") as file:
        file.write("\n")
    assert not is_release_current(course, LAB)


def test_a_blank_notebook_that_is_handed_in_is_pointed_out(course):
    submit(course, "ada", released(course))
    submit(course, "bo", change(released(course), "two-biases", source="No."))
    ada, bo = grade(course).values()
    assert ("blank copy" in told(ada), bo.notes) == (True, [])


def test_self_study_has_solutions_and_model_answers(course):
    code = (
        "import course_utils.lab as lab, course_utils.lab.hints "
        "as h; h.display = lambda m: print(m.data)"
    )
    code += "; lab.solution('bias'); lab.model_answer('two-biases')"
    folder = opened(course).folder / LAB
    printed = subprocess.check_output([*warm_python(), "-c", code], cwd=folder).decode()
    assert "errors = y_hat - y" in printed
    assert "**Rubric**" in printed


@pytest.fixture(scope="module")
def handout(tmp_path_factory, shared_sandbox):
    course = make_course(tmp_path_factory.mktemp("course"))
    folder = tmp_path_factory.mktemp("student")
    zipfile.ZipFile(write_handout(course, [LAB])).extractall(folder)
    return folder / "regression-course", load_lab(course, LAB)


def test_the_handout_holds_nothing_private(handout):
    handout, lab = handout
    packages = {path.name for path in (handout / "course_utils").glob("*/")} - {"__pycache__"}
    assert packages == {"lab", "notebooks", "study"}
    text = "".join(path.read_text("utf-8") for path in handout.rglob("*") if path.is_file())
    for secret in ["errors = y_hat - y", "**Rubric**", "HIDDEN TESTS", "def sign_reversed"]:
        assert secret not in text
    assert json.dumps(lab.hidden["bias"]["cases"][0]["inputs"], separators=(",", ":")) not in text


def test_the_handout_s_checks_work_on_their_own_and_keep_earlier_work(handout):
    handout, _ = handout
    mine = handout / "work" / LAB / NOTEBOOK
    mine.parent.mkdir(parents=True)
    mine.write_text("my work")
    code = (
        "import start; start.copy_labs()\nimport numpy as np, course_utils.lab as lab\n"
        f"{RIGHT_BIAS}\nlab.check(bias); print(lab.__file__)"
    )
    environment = os.environ | {"PYTHONPATH": str(handout), "PYTHONUTF8": "1"}
    printed = subprocess.check_output(
        [*warm_python(), "-c", code], cwd=mine.parent, env=environment
    ).decode()
    assert "`bias` is right" in printed
    assert str(handout) in printed
    assert mine.read_text() == "my work"


def test_a_newer_handout_brings_its_corrections_and_keeps_the_notes(course, tmp_path):
    folder = tmp_path / "regression-course"

    def unpack_and_start():
        zipfile.ZipFile(write_handout(course, [LAB])).extractall(tmp_path)
        # With -S, nothing that is installed can be imported.
        start = [sys.executable, "-S", "start.py", "--copy-only"]
        return subprocess.check_output(start, cwd=folder, text=True)

    assert unpack_and_start() == "Your copies of the labs are in the folder `work`.\n"
    page, mine = folder / "work" / "start.ipynb", folder / "work" / LAB / NOTEBOOK
    notes = json.loads(page.read_bytes())
    notes["cells"][0]["source"].append("\n\nTyped into the list.")
    page.write_text(json.dumps(append(notes, "# A cell of my own")))
    mine.write_text(json.dumps(solved(course)))

    def correct(notebook):
        notebook["cells"][0]["source"] = "# Corrected"
        stub = cell_of(notebook, "bias")
        stub["source"] = stub["source"].replace("Return the mean", "Give the average")

    edit_source(course, correct)
    assert "Changed: bias\n" in unpack_and_start()
    assert unpack_and_start() == "Your copies of the labs are in the folder `work`.\n"
    assert "Give the average" in mine.read_text("utf-8")
    for text in ["[Corrected]", "Typed into the list.", "# A cell of my own"]:
        assert page.read_text("utf-8").count(text) == 1
    assert "To hand a lab in" in nbformat.read(page, 4).cells[0].source
