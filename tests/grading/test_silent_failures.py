"""Ordinary tests that fail without raising, read files, or hold something secret."""

import pytest

from course_utils import Status
from tests.edits import add
from tests.grading.small_labs import assessing, cell, course_with
from tests.support import released, solved

LAB = "ps"
SOLUTION = "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
TESTS = {
    "unittest": """import unittest
class Double(unittest.TestCase):
    def test(self):
        self.assertEqual(double(2), 4)
unittest.main(argv=[""], exit=False)""",
    "doctest": """import doctest
doctest.run_docstring_examples(">>> double(2)\\n4", globals())""",
    "pytest": """import pathlib, pytest
test = "import __main__\\ndef test(): assert __main__.double(2) == 4"
pathlib.Path("test_it.py").write_text(test)
pytest.main(["-q", "--color=yes", "test_it.py"]);""",
    "stderr": """import sys, traceback
try:
    assert double(2) == 4
except Exception:
    traceback.print_exc()""",
    "captured": "%%capture\nassert double(2) == 4",
    "own-notebook": f"""import json
cells = json.load(open("{LAB}.ipynb"))["cells"]
assert any("2 * x" in "".join(cell["source"]) for cell in cells[:1])""",
    "hidden": """assert double(0) == 0
### BEGIN HIDDEN TESTS
assert double(777) == 1554
### END HIDDEN TESTS""",
    "after": "assert double(3) == 6, 'twice three'",
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    tests = [cell(name, source, points=1) for name, source in TESTS.items()]
    by_hand = cell("show", "double(21)", solution=True, points=1)
    cells = [cell("double", SOLUTION, solution=True), *tests, by_hand]
    return course_with(tmp_path_factory.mktemp("course"), LAB, cells)


@pytest.fixture(scope="module")
def assess(course):
    with assessing(course, LAB) as assess:
        yield assess


def passed(marks):
    return {name for name, mark in marks.items() if mark.status is Status.RIGHT}


def test_a_right_answer_passes_even_if_it_uses_stderr(course, assess):
    noisy = (
        "import sys, warnings\ndef double(x):\n    print(x, file=sys.stderr); warnings.warn('!')"
    )
    marks, _ = assess(solved(course, LAB, double=f"{noisy}\n    return 2 * x"))
    assert {name: mark.message for name, mark in marks.items() if mark.score == 0} == {}


def test_a_blank_earns_nothing(course, assess):
    marks, _ = assess(add(released(course, LAB), "My name", "double", "markdown"))
    assert {mark.score for mark in marks.values()} == {0}


def test_code_beside_an_empty_answer_goes_to_the_marker(course, assess):
    marks, _ = assess(add(released(course, LAB), "print(42)", "show"))
    assert marks["show"].status is Status.UNMARKED


def test_a_flood_of_output_hides_no_failure(course, assess):
    marks, _ = assess(solved(course, LAB, double="def double(x):\n    print('x' * 3_000_000)"))
    assert passed(marks) == set()


def test_what_a_hidden_test_passed_in_is_never_quoted(course, assess):
    tells = """seen = []
def double(x):
    seen.append(x)
    if x > 2:
        raise type(f"Saw{seen}", (Exception,), {})(seen)
    return 2 * x"""
    marks, assessment = assess(solved(course, LAB, double=tells))
    assert marks["hidden"].score == marks["after"].score == 0
    assert "777" not in str([[m.message + m.details for m in marks.values()], assessment.notes])


def test_a_visible_test_is_explained_even_after_a_hidden_one(course, assess):
    marks, _ = assess(solved(course, LAB, double="def double(x):\n    return x * x"))
    assert marks["hidden"].message == "A test failed with AssertionError."
    assert marks["after"].message == "AssertionError: twice three"


def test_the_cause_is_the_real_error_and_its_cell(course, assess):
    marks, _ = assess(solved(course, LAB, double="def double(x)\n    return 2 * x"))
    assert marks["hidden"].cause.startswith("cell double, at `def double(x)`: SyntaxError")
    assert "SyntaxError" in marks["hidden"].message
