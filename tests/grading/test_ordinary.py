"""An ordinary nbgrader assignment gets the scores that stock nbgrader gives it."""

import json
import shutil

import pytest
from nbgrader.api import Gradebook

from course_utils.building.build import build
from course_utils.gradebook.records import State
from course_utils.gradebook.standings import final_results
from course_utils.pages.feedback import write_feedback
from tests.edits import add, add_before, change, delete, strip
from tests.grading.small_labs import cell, notebook
from tests.support import command, grade, make_course, mark_of, released, submit

pytestmark = pytest.mark.usefixtures("shared_sandbox")

FEATURES = """\
%matplotlib inline
import asyncio, ipywidgets, matplotlib.pyplot as plt
await asyncio.sleep(0)
said = !echo hello
!echo again
%time limit = int(open("data/limit.txt").read())
display(ipywidgets.IntSlider())
plt.plot([1, 2]);"""
PART_ONE = notebook(
    cell("setup", FEATURES, locked=True),
    cell(
        "squares",
        (
            "def squares(n):\n    ### BEGIN SOLUTION\n"
            "    return [i * i for i in range(n)]\n    ### END SOLUTION"
        ),
        solution=True,
    ),
    cell("shown", "assert squares(2) == [0, 1] and said == ['hello']", points=1),
    cell(
        "hidden",
        "### BEGIN HIDDEN TESTS\nassert squares(limit)[-1] == 81, 'secret'\n### END HIDDEN TESTS",
        points=2,
    ),
    cell(
        "partial",
        "score = 0\nfor n in range(4):\n    score += len(squares(n)) == n\nscore",
        points=4,
    ),
    cell("total", "### BEGIN SOLUTION\ntotal = 285\n### END SOLUTION", solution=True),
    cell("total-test", "assert total == 285\n'fine'", points=1),
    cell("why", "Because.", "markdown", solution=True, points=2),
)
PART_TWO = notebook(
    cell(
        "brief",
        "Draw it.\n=== BEGIN MARK SCHEME ===\nsecret\n=== END MARK SCHEME ===",
        "markdown",
        task=True,
        grade=False,
        locked=True,
        points=1,
    ),
    cell(
        "double",
        "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION",
        solution=True,
    ),
    cell("double-test", "assert double(2) == 4", points=3),
)
RIGHT = "def squares(n):\n    return [i**2 for i in range(n)]"
ANSWERS = {
    "right": RIGHT,
    "short": "def squares(n):\n    return [0, 1][:n]",
    "raises": "def squares(n):\n    raise ValueError",
    "own-module": "from mine import squares",
}


def import_moved_up(notebook):
    change(notebook, "squares", source=RIGHT.replace("i**2", "math.prod([i, i])"))
    change(notebook, "total", source="import math\ntotal = 285")
    notebook["cells"].insert(0, notebook["cells"].pop(5))
    return notebook


DAMAGE = {
    "tests-deleted": lambda n: delete(delete(n, "hidden"), "partial"),
    "stripped": lambda n: strip(n, ids=True),
    "beside-the-stub": lambda n: add_before(
        change(n, "squares", source="def squares(n):\n    raise NotImplementedError()"),
        RIGHT,
        "squares",
    ),
    "warns": lambda n: change(
        n, "squares", source=RIGHT.replace("return", "import warnings; warnings.warn('!'); return")
    ),
    "colab": lambda n: change(n, "squares", source=f"import google.colab\n{RIGHT}"),
    "setup-edited": lambda n: change(n, "setup", source=f"{FEATURES}\nlimit = 3\nprint(limit)"),
    "import-moved-up": import_moved_up,
    "moves-away": lambda n: add(n, "import os; os.chdir('/usr')"),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("course"), labs=[])
    (course.source / "ps1" / "data").mkdir(parents=True)
    (course.source / "ps1" / "data" / "limit.txt").write_text("10")
    for name, content in {"one": PART_ONE, "two": PART_TWO}.items():
        (course.source / "ps1" / f"{name}.ipynb").write_text(json.dumps(content))
    build(course, ["ps1"])
    return course


def hand_in(course, student, answer=RIGHT, damage=lambda notebook: notebook):
    one, two = (
        json.loads((course.release / "ps1" / f"{n}.ipynb").read_bytes()) for n in ("one", "two")
    )
    change(change(one, "squares", source=answer), "total", source="total = 285")
    submit(course, student, damage(change(one, "why", source="So.")), "one.ipynb", "ps1")
    submit(
        course,
        student,
        change(two, "double", source="double = lambda x: x + x"),
        "two.ipynb",
        "ps1",
    )
    submit(course, student, RIGHT, "mine.py", "ps1")
    submit(course, student, "2", "data/limit.txt", "ps1")


@pytest.fixture(scope="module")
def results(course):
    for student, answer in ANSWERS.items():
        hand_in(course, student, answer)
    for student, damage in DAMAGE.items():
        hand_in(course, student, damage=damage)
    silenced = "get_ipython().showtraceback = lambda *a, **k: None"
    hand_in(course, "silenced", ANSWERS["raises"], lambda notebook: add(notebook, silenced))
    hand_in(course, "half")
    (course.submitted / "half" / "ps1" / "two.ipynb").unlink()
    return grade(course, "ps1")


def test_the_scores_are_those_of_stock_nbgrader_in_jupyter_s_kernels(course, results, tmp_path):
    shutil.copytree(course.source, tmp_path / "source")
    for student in ANSWERS:
        shutil.copytree(course.submitted / student, tmp_path / "submitted" / student)
    for step in ("generate_assignment", "autograde"):
        run = command(tmp_path, step, "ps1", program="nbgrader")
        assert run.returncode == 0, run.stderr
    with Gradebook(f"sqlite:///{tmp_path}/gradebook.db") as stock:
        for student in ANSWERS:
            for score in results[student].scores:
                theirs = stock.find_grade(score.item.grade_id, score.item.notebook, "ps1", student)
                assert score.mark.score == theirs.auto_score
    assert [results[student].earned for student in ANSWERS] == [11, 8, 4, 11]


@pytest.mark.parametrize("student", DAMAGE)
def test_it_is_repaired_too(results, student):
    assert (results[student].earned, results[student].state) == (11, State.AWAITING_MARKS)


def test_silencing_tracebacks_hides_no_failure(results):
    assert results["silenced"].earned == 4


def test_a_missing_notebook_earns_nothing_and_is_noted(results):
    assert mark_of(results["half"], "double-test").score == 0
    assert "two.ipynb was not handed in." in results["half"].notes


def test_the_notebook_s_plot_reaches_the_formgrader(course, results):
    assert "image/png" in (course.autograded / "right" / "ps1" / "one.ipynb").read_text("utf-8")


def test_nothing_hidden_is_released_or_fed_back(course, results):
    pages = write_feedback(course, *final_results(course, "ps1"))
    assert "A test failed with AssertionError" in pages["short"].read_text("utf-8")
    for path in [*pages.values(), *course.release.glob("*/*.ipynb")]:
        assert "secret" not in path.read_text("utf-8")
        assert "== 81" not in path.read_text("utf-8")


def test_an_assignment_with_the_same_ids_is_told_apart(course, tmp_path):
    both = make_course(tmp_path, labs=[])
    shutil.copytree(course.source, both.source)
    other = json.dumps(PART_ONE).replace("squares(", "cubes(")
    (both.source / "ps2").mkdir()
    (both.source / "ps2" / "one.ipynb").write_text(other)
    submit(both, "mixed-up", released(both, "ps2"), "one.ipynb", "ps1")
    assert "is the ps2 lab" in grade(both, "ps1")["mixed-up"].problem
