import shutil

import pytest

from course_utils.course.folder import Course
from tests.support import LAB, OTHER_LAB, make_course, publish_unverified


@pytest.fixture(scope="session")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lms") / "course"
    course = make_course(folder, (LAB, OTHER_LAB), "c.Limits.upload_mb = 1")
    for lab in (LAB, OTHER_LAB):
        publish_unverified(course, lab)
    return course


@pytest.fixture
def course(prepared, tmp_path):
    return Course(shutil.copytree(prepared.root, tmp_path / "course"))
