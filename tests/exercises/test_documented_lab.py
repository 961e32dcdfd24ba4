"""The example in docs/writing-exercises.md is built and graded just as it is printed."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from course_utils.building.build import build
from course_utils.exercises.private import declared, inside
from course_utils.exercises.student_code import student_code
from course_utils.files import files_in
from tests.support import ROOT, grade, lost, make_course, mark_of, solved, submit

pytestmark = pytest.mark.usefixtures("shared_sandbox")

LAB = "11-robust"
PAGE = (ROOT / "docs" / "writing-exercises.md").read_text("utf-8")
BLOCK = r"^```\w+\n(.*?)^```"
SETUP, ANSWER, TEST = re.findall(BLOCK, PAGE, re.MULTILINE | re.DOTALL)[:3]
FILES = dict(re.findall(rf"^### (private/\S+).*?{BLOCK}", PAGE, re.MULTILINE | re.DOTALL))

DECLARED_IN_THE_CELL = """\
check(mae)
### BEGIN HIDDEN TESTS
import numpy as np

from course_utils.exercises import Exercise, grade


def reference_mae(y, y_hat):
    return np.mean(np.abs(y - y_hat))


exercise = Exercise(
    reference_mae,
    example=(np.array([1.0, 2, 3]), np.array([2.0, 2, 1])),
    cases={"ordinary": lambda rng: (rng.normal(50, 10, 12), rng.normal(50, 10, 12))},
    hints=["A nudge.", "The idea.", "The outline."],
)


@exercise.mistake("Errors of opposite sign cancel in your mean. Measure their size.")
def keeps_the_signs(y, y_hat):
    return np.mean(y - y_hat)


grade(mae, against=exercise)
### END HIDDEN TESTS
"""


def cell(source, grade_id, **kind):
    fields = {"grade": False, "solution": False, "locked": False, "task": False} | kind
    metadata = {"nbgrader": {"grade_id": grade_id, "schema_version": 3, **fields}}
    return new_code_cell(source, metadata=metadata)


def question(name, answer, test):
    graded = cell(test, f"{name}-test", grade=True, locked=True, points=2)
    return [cell(answer, name, solution=True), graded]


def built_course(root, files, cells):
    course = make_course(root, labs=[])
    folder = course.source / LAB
    folder.mkdir(parents=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    notebook = new_notebook(cells=[cell(SETUP, "setup", locked=True), *cells])
    nbformat.write(notebook, folder / "robust.ipynb")
    build(course, [LAB])
    return course


@pytest.mark.parametrize(
    ("test", "files"), [(TEST, FILES), (DECLARED_IN_THE_CELL, {})], ids=["private", "in the cell"]
)
def test_the_example_lab_is_built_and_graded(tmp_path, test, files):
    course = built_course(tmp_path, files, question("mae", ANSWER, test))
    released = {path.name: path.read_text("utf-8") for path in files_in(course.release / LAB)}
    assert set(released) == {"checks.json", "robust.ipynb"}
    assert not re.search(r"\b(24\.25|47\.75|52\.25)\b", released["checks.json"])

    signed = "def mae(y, y_hat):\n    return (y - y_hat).mean()"
    submit(course, "right", solved(course, LAB), "robust.ipynb", LAB)
    submit(course, "wrong", solved(course, LAB, mae=signed), "robust.ipynb", LAB)
    results = grade(course, LAB)
    assert lost(results["right"]) == set()
    assert lost(results["wrong"]) == {"mae"}
    assert "opposite sign cancel" in mark_of(results["wrong"], "mae").message


def test_the_example_of_each_other_kind_is_built_and_graded(tmp_path):
    section = PAGE.partition("## Other kinds of question\n")[2].partition("\n## ")[0]
    imports, *kinds = (
        re.findall(BLOCK, part, re.MULTILINE | re.DOTALL)
        for part in re.split(r"^### (?!BEGIN|END)", section, flags=re.MULTILINE)
    )
    cells, declarations = [], [FILES["private/exercises.py"], *imports]
    for *own_id, answer, test, declaration in kinds:
        cells += [cell(source, "student-id", solution=True) for source in own_id]
        cells += question(re.match(r'check\("?(\w+)', test)[1], answer, test)
        declarations.append(declaration)
    files = FILES | {"private/exercises.py": "\n".join(declarations)}
    course = built_course(tmp_path, files, cells)

    with inside(course.source / LAB):
        wrong = {
            name: student_code(mistake.function, name)
            for name, exercise in declared().items()
            for mistake in exercise.mistakes.values()
        }
    wrong["MedianModel"] = wrong.pop("median_model").replace("median_model", "MedianModel")
    pooled = kinds[-1][1].replace("medians.max()", "data['minutes'].median()")
    wrong |= {"gap": "gap = -152", "resists": "resists = 'a'", "findings": pooled}
    submit(course, "right", solved(course, LAB), "robust.ipynb", LAB)
    submit(course, "wrong", solved(course, LAB, **wrong), "robust.ipynb", LAB)
    results = grade(course, LAB)
    assert lost(results["right"]) == set()
    assert [score.mark.status for score in results["wrong"].scores] == ["mistake"] * 6
