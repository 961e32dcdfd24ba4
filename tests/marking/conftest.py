import shutil

import pytest

from course_utils.course.folder import Course
from tests.marking.support import graded_class


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    return graded_class(tmp_path_factory.mktemp("marking") / "course")


@pytest.fixture
def course(original, tmp_path):
    return Course(shutil.copytree(original.root, tmp_path / "course"))
