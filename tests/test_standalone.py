"""A lab as one notebook: what it holds, how it sets itself up, and that grading ignores that."""

import base64
import copy
import dataclasses
import json
import os
import random
import re
import shutil
import subprocess
import sys
import textwrap
import zlib

import pytest
from typer.testing import CliRunner

from course_utils.building.cache import load_lab
from course_utils.cli import app
from course_utils.course.errors import CourseError
from course_utils.notebooks.cells import MAX_CODE, parse
from course_utils.notebooks.packing import pack_pictures, pack_program, unpacked
from course_utils.notebooks.repair import repair
from course_utils.study import standalone
from course_utils.study.handout import student_package
from tests import support
from tests.edits import new_cell, strip
from tests.support import AUTOMATIC_POINTS, LAB, OTHER_LAB, RIGHT_BIAS, contents

pytestmark = pytest.mark.usefixtures("shared_sandbox")

FILES = {
    "data/rates.csv": b"rate\r\n0.5\r\n",
    "my plot.png": b"\x89PNG of a plot",
    # It cannot be compressed, so the set-up cell is past the limit on code.
    "noise.bin": random.Random(0).randbytes(MAX_CODE),
}
HELPER = "from statistics import fmean\n\ndef average(values):\n    return fmean(values)"
USES_HELPER = "def bias(y, y_hat):\n    return average(y_hat - y)"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = support.make_course(tmp_path_factory.mktemp("course"))
    for name, data in (FILES | {"private/withheld.csv": b"a withheld row"}).items():
        (course.source / LAB / name).parent.mkdir(exist_ok=True)
        (course.source / LAB / name).write_bytes(data)

    def illustrate(notebook):
        notebook["cells"][2]["source"] += '\n\n![A plot](my%20plot.png) Try `load("longley")`.'

    support.edit_source(course, illustrate)
    standalone.write_standalone(course, [LAB])
    return course


@pytest.fixture
def notebook(course):
    """The standalone lab, solved. Its set-up cell is the second."""
    return opened(course.exports / f"{LAB}.ipynb", support.solved(course))


def opened(path, answers=None):
    notebook = json.loads(path.read_bytes())
    given = {cell["id"]: cell["source"] for cell in answers["cells"]} if answers else {}
    for cell in notebook["cells"]:
        is_answer = cell["metadata"].get("nbgrader", {}).get("solution")
        cell["source"] = given[cell["id"]] if given and is_answer else "".join(cell["source"])
    return notebook


def run(folder, *sources):
    """What the sources print, in a Python where the full package is installed."""
    done = subprocess.run(
        [*support.warm_python(), "-"],
        input="\n".join(sources),
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout


def test_it_holds_the_student_package_and_the_lab_s_files_and_nothing_else(course, notebook):
    data = re.search(r'b64decode\("(.*?)"', notebook["cells"][1]["source"])[1]
    program = zlib.decompress(base64.b64decode(data)).decode()
    call = program.splitlines()[-1]
    package, files = eval(call, {"set_up": lambda *arguments: arguments})

    assert files == FILES
    checks = package.pop("course_utils/lab/checks.json")
    assert checks == load_lab(course, LAB).files["checks.json"]
    assert package.items() <= student_package().items()
    assert [name for name in package if name.endswith(".csv")] == [
        "course_utils/lab/data/longley.csv"
    ]
    text = program + (course.exports / f"{LAB}.ipynb").read_text("utf-8")
    hidden = load_lab(course, LAB).hidden["bias"]["cases"][0]["inputs"]
    secrets = ["errors = y_hat - y", "**Rubric**", "HIDDEN TESTS", "def sign_reversed"]
    for secret in [*secrets, "a withheld row", json.dumps(hidden, separators=(",", ":"))]:
        assert secret not in text


def test_setting_up_twice_wins_over_what_is_installed_and_spares_the_student_s_files(
    notebook, tmp_path
):
    mine = {"checks.json": b"another lab's", "data/rates.csv": b"mine"}
    (tmp_path / "data").mkdir()
    for name, data in mine.items():
        (tmp_path / name).write_bytes(data)
    set_up = notebook["cells"][1]["source"]
    use = "lab.check(bias); lab.hint(bias); print(len(lab.load('longley')), 'rows')"
    imports = "import numpy as np, course_utils.lab as lab"
    printed = run(tmp_path, imports, RIGHT_BIAS, set_up, imports, set_up, use, imports, use)

    for expected in ["`bias` is right", "a nudge", "16 rows", "own data/rates.csv was kept"]:
        assert printed.count(expected) == 2
    assert contents(tmp_path) == FILES | mine


def test_a_file_in_the_way_is_named_without_a_traceback(notebook, tmp_path):
    (tmp_path / "data").write_text("mine")
    printed = run(tmp_path, notebook["cells"][1]["source"])
    assert re.fullmatch(r"Set-up failed: .*data.*\n", printed)


def test_a_missing_library_is_named(notebook, tmp_path):
    hide = "import sys; sys.modules['ipywidgets'] = None"
    printed = run(tmp_path, hide, notebook["cells"][1]["source"])
    assert printed.endswith("%pip install ipywidgets\n")


def formatted(source):
    """With a line for each argument, as a formatter that ignores `fmt: skip` leaves it."""
    opened_up = re.sub(r"(exec|decompress|b64decode)\(", r"\g<0>\n    ", source)
    return opened_up.replace('")), {})', '"\n        )\n    ),\n    {},\n)')


# From the set-up cell's source to the cells that the student has in its place.
EDITS = {
    "kept": lambda source: [source],
    "deleted": lambda source: [],
    "duplicated": lambda source: [source, source],
    "pasted twice": lambda source: [f"{source}\n{source}"],
    "split by line": lambda source: source.split("\n"),
    "split in the data": lambda source: [source[:5000], source[5000:9001], source[9001:]],
    "cut short": lambda source: [source[:5000]],
    "typed over": lambda source: [f"{source[:5000]} oops {source[5100:]}"],
    "commented out": lambda source: [textwrap.indent(source, "# ")],
    "with Windows' line ends": lambda source: [source.replace("\n", "\r\n")],
    "formatted": lambda source: [formatted(source)],
    "from another edition": lambda source: [pack_program(f"print({list(range(99))})", "Due soon")],
}


@pytest.mark.parametrize("edit", EDITS)
def test_the_set_up_cell_is_never_the_student_s_work(course, notebook, edit):
    [skeleton] = load_lab(course, LAB).notebooks

    def as_graded(notebook):
        return repair(skeleton, parse(json.dumps(notebook).encode()))

    sources = EDITS[edit](notebook["cells"].pop(1)["source"])
    for position, kind in [(1, "code"), (0, "markdown"), (11, "code")]:
        edited, ordinary = copy.deepcopy(notebook), support.solved(course)
        edited["cells"][position:position] = [new_cell(source, kind) for source in sources]
        assert as_graded(edited) == as_graded(ordinary)
        assert as_graded(strip(edited, ids=True)) == as_graded(strip(ordinary, ids=True))


def test_what_a_student_types_around_the_set_up_is_kept():
    set_up = pack_program(f"print({list(range(99))})")
    own_data = f'data = "{base64.b64encode(FILES["noise.bin"][:3000]).decode()}"  # ~4 kB'
    assert unpacked(f"import math\n{set_up}\n{own_data}") == f"import math\n\n{own_data}"
    guarded = f"if on_colab:\n{textwrap.indent(set_up, '    ')}\nimport math"
    assert unpacked(guarded).split() == ["if", "on_colab:", "pass", "import", "math"]


def test_it_is_graded_like_any_other(course, notebook):
    set_up = notebook["cells"][1]["source"]
    support.submit(course, "kept", notebook, name=f"{LAB}.ipynb")
    [bias] = (cell for cell in notebook["cells"] if cell["id"] == "bias")
    bias["source"] = USES_HELPER
    notebook["cells"][1]["source"] = f"{set_up}\n{HELPER}"
    support.submit(course, "typed", strip(notebook, ids=True), name=f"Copy of {LAB}.ipynb")
    # If it set up in the grader, it would replace the grader's own package.
    borrowed = f"{set_up}\nimport sys\nassert 'course_utils.sandbox' in sys.modules\n{HELPER}"
    support.submit(course, "borrowed", borrowed, name="earlier_lab.py")
    notebook["cells"][1]["source"] = "from earlier_lab import average"
    support.submit(course, "borrowed", notebook)

    results = support.grade(course)
    assert [result.earned for result in results.values()] == [AUTOMATIC_POINTS] * 3
    assert results["kept"].notes == []
    for name, data in contents(course.autograded).items():
        assert not (name.endswith(".ipynb") and re.search(rb"Set-up|b64decode|;was=", data))


@pytest.mark.parametrize(
    "link",
    [
        "![A plot](my%20plot.png)",
        '![A plot](<./my plot.png> "Title")',
        '<img alt="my plot.png" src="my plot.png" width=300>',
        "![A plot][1]\n\n[1]: my%20plot.png",
        "![Pasted](attachment:image.png)",
    ],
)
def test_a_picture_is_written_into_the_prose_and_taken_out_again(link):
    data = base64.b64encode(FILES["my plot.png"]).decode()
    text = f"See my plot.png, [the rates](data/rates.csv) and ![](lost.png):\n\n{link}\n"
    packed = pack_pictures(text, FILES, {"image.png": {"image/png": f"{data}\n"}})
    assert re.findall(r"data:(.*?);.*?base64,([\w+/=]+)", packed) == [("image/png", data)]
    assert unpacked(packed) == text


def test_an_ordinary_assignment_of_two_notebooks_with_a_due_date(tmp_path, monkeypatch):
    course = support.make_course(tmp_path, [OTHER_LAB])
    folder = course.source / OTHER_LAB
    second = (folder / "other.ipynb").read_text("utf-8").replace("cube", "third_power")
    (folder / "second.ipynb").write_text(second, "utf-8")
    monkeypatch.chdir(course.root)
    for arguments in (
        ["due", "7", "2031-03-03 17:00 Asia/Tokyo"],
        ["handout", "7", "--standalone"],
    ):
        done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.output.count("For your students") == 2

    for skeleton in load_lab(course, OTHER_LAB).notebooks:
        name = f"{skeleton.name}.ipynb"
        answers = {"cells": map(dataclasses.asdict, skeleton.solved())}
        notebook = opened(course.exports / OTHER_LAB / name, answers)
        assert "Due Monday 3 March 2031, 17:00 UTC+09:00" in notebook["cells"][1]["source"]
        support.submit(course, "ada", notebook, name, OTHER_LAB)
    assert support.lost(support.grade(course, OTHER_LAB)["ada"]) == set()


def test_a_lab_too_large_to_hand_in_is_refused(course, tmp_path):
    shutil.copytree(course.source, tmp_path / "source")
    small = support.make_course(tmp_path, [], "c.Limits.upload_mb = 2")
    with pytest.raises(CourseError, match="over half of the 2 MB"):
        standalone.write_standalone(small, [LAB])
    assert not small.exports.exists()


COLAB = """
    ipykernel==6.17.1 ipython==7.34.0 ipywidgets==7.7.1 matplotlib==3.10.0 numpy==2.1.3
    pandas==2.2.3 scipy==1.16.3 seaborn==0.13.2 statsmodels==0.14.6
"""
PATIENCE = {"startup_timeout": 300, "iopub_timeout": 300}
MOVE_SLIDERS = """
import gc, importlib.metadata, ipywidgets
assert not list(importlib.metadata.distributions(name="regression-course"))
for box in [each for each in gc.get_objects() if type(each) is ipywidgets.VBox]:
    slider, *_, picture = box.children
    before = picture.value
    slider.index = 0 if slider.index else 1
    print(box.model_id, "was redrawn" if picture.value != before else "is stuck")
"""


def run_alone(python, notebook, folder):
    """Run All in an empty folder, with a kernel of another Python's. An error raises."""
    import nbformat
    from jupyter_client import AsyncKernelManager
    from nbclient import NotebookClient

    folder.mkdir()
    manager = AsyncKernelManager()
    manager.kernel_spec.argv = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    environment = {k: v for k, v in os.environ.items() if k not in ("MPLBACKEND", "PYTHONPATH")}
    client = NotebookClient(nbformat.from_dict(notebook), manager, **PATIENCE)
    return client.execute(cwd=str(folder), env=environment, cleanup_kc=True)


def check_on_colab(python, course, lab, folder):
    path = course.exports / f"{lab}.ipynb"
    keys = load_lab(course, lab).practice.values()
    core = sum(key["is_core"] for key in keys)
    further = len(keys) - core
    unsolved = run_alone(python, opened(path), folder / "unsolved")
    assert f"0 of {core} core exercises are right" in json.dumps(unsolved)

    notebook = opened(path, support.solved(course, lab))
    notebook["cells"].append(new_cell(MOVE_SLIDERS) | {"id": "move"})
    solved = run_alone(python, notebook, folder / "solved")
    # An investigation's check sees only the form of the findings, so the core is "done".
    assert f"{core} of {core} core exercises are done" in json.dumps(solved)
    assert f"{further} of {further} more are right" in json.dumps(solved)
    moved = "".join(output.get("text", "") for output in solved.cells.pop().outputs)
    outputs = [output for cell in solved.cells for output in cell.get("outputs", [])]
    shown = [o.get("data", {}).get("application/vnd.jupyter.widget-view+json") for o in outputs]
    [slider] = filter(None, shown)
    assert f"{slider.model_id} was redrawn" in moved

    support.submit(course, "ada", dict(solved), path.name, lab)
    assert support.lost(support.grade(course, lab)["ada"]) == set()
    return outputs


@pytest.mark.install
def test_a_lab_runs_alone_with_colab_s_libraries_and_then_earns_full_marks(tmp_path):
    lab = "01-least-squares"
    course = support.make_course(tmp_path / "course", [lab])
    standalone.write_standalone(course, [lab])
    uv, environment = [sys.executable, "-m", "uv"], tmp_path / "colab"
    subprocess.run([*uv, "venv", "--python", sys.executable, environment], check=True)
    subprocess.run([*uv, "pip", "install", "--python", environment, *COLAB.split()], check=True)
    check_on_colab(environment / "bin" / "python", course, lab, tmp_path)
