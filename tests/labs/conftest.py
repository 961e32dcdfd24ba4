"""These tests find the labs in source/ and name none. One lab's own tests are in its private/."""

import pytest

from course_utils.exercises.private import inside
from tests.support import ROOT

LABS = [path.parents[1] for path in sorted(ROOT.glob("source/*/private/exercises.py"))]


@pytest.fixture(params=LABS, ids=lambda lab: lab.name)
def lab(request):
    """Each lab's folder in source/."""
    return request.param


@pytest.fixture
def inside_lab(lab):
    with inside(lab):
        yield lab
