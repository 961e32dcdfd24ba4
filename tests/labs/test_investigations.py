"""Each investigation gives every student the right mark, and nobody else's findings fit."""

import contextlib
import io

import matplotlib.pyplot as plt
import nbformat
import pytest

from course_utils.exercises import Investigation
from course_utils.exercises.hidden import read_test
from course_utils.lab.values import decode, encode
from tests.labs.conftest import LABS

INVESTIGATED = [lab for lab in LABS if (lab / "private" / "investigation.py").exists()]
pytestmark = pytest.mark.parametrize("lab", INVESTIGATED, ids=lambda lab: lab.name)


@pytest.fixture
def cells(inside_lab):
    [path] = inside_lab.glob("*.ipynb")
    return {cell.id: cell.source for cell in nbformat.read(path, 4).cells}


@pytest.fixture
def investigation(cells):
    declared = read_test(cells["findings-test"], "findings")
    assert isinstance(declared, Investigation)
    return declared


def test_it_is_complete(investigation):
    assert len(investigation.hints) == 3
    assert len(investigation.other_ways) >= 2
    assert len(investigation.mistakes) >= 3
    assert 2 <= len(investigation.key("findings").parts) <= 4


@pytest.mark.slow
def test_right_ways_pass_mistakes_lose_and_a_copy_earns_little(investigation):
    assert investigation.rehearse(investigation.key("findings"), students=200) < 1 / 3


@pytest.mark.slow
def test_the_notebooks_own_analysis_is_right_for_every_student(investigation, cells):
    """It is written apart from the reference, with statsmodels or scikit-learn."""
    key, namespace = investigation.key("findings"), {}
    with plt.rc_context(), contextlib.redirect_stdout(io.StringIO()):
        exec(cells["setup"], namespace)
        for number in range(200):
            data = key.populations.sample(f"student {number}")
            namespace["my_data"] = lambda student_id, data=data: data.copy()
            exec(cells["student-id"] + "\n" + cells["findings"], namespace)
            plt.close("all")
            reading = key.read(decode(encode(namespace["findings"])))
            verdict = key.verdict(reading, investigation.solution(key, f"student {number}"))
            assert verdict.status == "right", (number, verdict)
