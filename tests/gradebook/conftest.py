import shutil

import pytest

from course_utils.building.build import build
from course_utils.course.folder import Course
from tests.support import (
    LAB,
    LATE_POLICY,
    WRITTEN,
    WRONG_BIAS,
    grade,
    make_course,
    mark_by_hand,
    nbgrader_records,
    solved,
    submit,
)


@pytest.fixture(scope="module")
def marked_once(tmp_path_factory, shared_sandbox):
    course = make_course(tmp_path_factory.mktemp("course"), settings=LATE_POLICY)
    build(course, [LAB])
    submit(course, "ada", solved(course))
    submit(course, "bo", solved(course, bias=WRONG_BIAS))
    grade(course)
    for grade_id in WRITTEN:
        mark_by_hand(course, "ada", grade_id, 2, comment="Well put.")
        mark_by_hand(course, "bo", grade_id, 2)
    with nbgrader_records(course) as records:
        records.update_or_create_assignment(LAB, duedate="2030-03-01 12:00:00 UTC")
    return course


@pytest.fixture
def course(marked_once, tmp_path):
    """Ada has 12 of 14, with comments. Bo, whose `bias` is wrong, has 10."""
    return Course(shutil.copytree(marked_once.root, tmp_path / "course"))
