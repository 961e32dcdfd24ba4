"""These tests find the labs in source/ and name none. One lab's own tests are in its private/."""

import os
import shutil

import pytest
from filelock import FileLock

from course_utils.building.build import build
from course_utils.course.folder import Course
from course_utils.exercises.private import inside
from tests.support import ROOT, make_course

LABS = [path.parents[1] for path in sorted(ROOT.glob("source/*/private/exercises.py"))]


@pytest.fixture(params=LABS, ids=lambda lab: lab.name)
def lab(request):
    """Each lab's folder in source/."""
    return request.param


@pytest.fixture
def inside_lab(lab):
    with inside(lab):
        yield lab


@pytest.fixture(scope="module")
def built(tmp_path_factory, shared_sandbox):
    """A copy of a course with every lab, which is built once, by the first worker to want it."""
    own = tmp_path_factory.getbasetemp()
    common = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    with FileLock(common / "built.lock"):
        if not (common / "built").exists():
            course = make_course(tmp_path_factory.mktemp("building"), [lab.name for lab in LABS])
            shutil.copy(ROOT / "source" / "glossary.md", course.source)
            for lab in LABS:
                shutil.copytree(ROOT / "release" / lab.name, course.release / lab.name)
            build(course, course.lab_names())
            course.root.rename(common / "built")
    return Course(shutil.copytree(common / "built", tmp_path_factory.mktemp("copy") / "course"))
