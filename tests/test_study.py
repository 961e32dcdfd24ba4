"""Self-study and the handout."""

import json
import os
import subprocess
import sys
import zipfile

import nbformat
import pytest

from course_utils.building.cache import load_lab
from course_utils.study.handout import write_handout
from course_utils.study.progress import measure, next_step
from course_utils.study.start_page import write_start_page
from course_utils.study.workspace import Workspace
from tests.edits import add, cell_of
from tests.support import (
    LAB,
    NOTEBOOK,
    OTHER_LAB,
    RIGHT_BIAS,
    WRONG_BIAS,
    command,
    edit_source,
    make_course,
    released,
    solved,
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
    assert f"Next: in {LAB}, do Exercise 1" in run.stdout
    assert not course.gradebook.exists()

    write_start_page(Workspace(course, workspace.folder))
    page = (
        nbformat.read(workspace.folder / "start.ipynb", 4).cells[1].outputs[0].data["text/markdown"]
    )
    for part in [f"({LAB}/{NOTEBOOK})", "minutes · **3 of 4", "- measure how"]:
        assert part in page


def test_a_correction_never_costs_the_learner_s_work(course):
    notebook = add(released(course), "mine = 1")
    cell_of(notebook, "bias")["source"] = RIGHT_BIAS
    path = save(opened(course), notebook)
    before = path.read_bytes()
    edit_source(course, lambda source: source["cells"][0].update(source="# Corrected"))

    workspace = opened(course)
    [lab] = workspace.labs
    assert (path.read_bytes(), workspace.is_outdated(lab)) == (before, True)
    kept = workspace.update(lab) + workspace.update(lab)
    assert kept[0].read_bytes() == before
    sources = [cell.source for cell in nbformat.read(path, 4).cells]
    assert (sources[0], sources.count("mine = 1"), sources.count(RIGHT_BIAS)) == (
        "# Corrected",
        1,
        1,
    )
    assert not opened(course).is_outdated(lab)


def test_self_study_has_solutions_and_model_answers(course):
    code = (
        "import course_utils.lab as lab, course_utils.lab.hints "
        "as h; h.display = lambda m: print(m.data)"
    )
    code += "; lab.solution('bias'); lab.model_answer('two-biases')"
    folder = opened(course).folder / LAB
    printed = subprocess.check_output(
        [sys.executable, "-X", "utf8", "-c", code], cwd=folder
    ).decode()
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
    assert {path.name for path in (handout / "course_utils").iterdir()} == {"__init__.py", "lab"}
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
        [sys.executable, "-c", code], cwd=mine.parent, env=environment
    ).decode()
    assert "`bias` is right" in printed
    assert str(handout) in printed
    assert mine.read_text() == "my work"
