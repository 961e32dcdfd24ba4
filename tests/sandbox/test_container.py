"""What goes into the container, and what is said when there can be none."""

import dataclasses
import sys

import pytest

from course_utils.course.errors import CourseError
from course_utils.grading.confining import open_sandbox
from course_utils.grading.libraries import libraries
from course_utils.sandbox.interface import Unavailable
from course_utils.sandbox.settings import Way
from course_utils.sandbox.watched import Stopped
from course_utils.sandbox.ways import container
from course_utils.sandbox.ways.image import image_files
from tests.sandbox.kernels import error_of, fresh_kernel
from tests.sandbox.ways import case, only, without_landlock
from tests.support import LAB

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the engine is a shell script")


@pytest.fixture(autouse=True)
def container_alone():
    with only(Way.CONTAINER):
        yield


def test_the_image_holds_no_solution():
    folders = {name.split("/")[1] for name in image_files([]) if "/" in name}
    assert folders == {"__init__.py", "files.py", "lab", "sandbox"}


def test_the_image_has_the_libraries_that_the_labs_import(course):
    assert not any(line.startswith("pytest") for line in libraries(course))
    (course.source / LAB / "more.ipynb").write_text(r'{"source": "x = 1\nfrom pytest import mark"}')
    assert f"pytest=={pytest.__version__}" in libraries(course)


def test_a_library_of_one_s_own_is_not_fetched_by_its_name(course, tmp_path, monkeypatch):
    (record := tmp_path / "homemade-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: homemade\nVersion: 1")
    (record / "top_level.txt").write_text("homemade")
    (record / "direct_url.json").write_text("{}")
    monkeypatch.syspath_prepend(tmp_path)
    (course.source / LAB / "helper.py").write_text("import homemade")
    with pytest.raises(Unavailable, match="import homemade"):
        libraries(course)


@pytest.mark.parametrize(
    ("docker", "cause"),
    [
        (None, "neither Docker nor Podman is installed"),
        ("exit 1", "docker is installed, but is not running"),
        ('[ "$1" = version ]', "image could not be built"),
        ('[ "$1" != run ] || { echo "no space" >&2; exit 125; }', r"stopped \(no space\)"),
    ],
)
def test_an_engine_that_fails_is_named(course, tmp_path, monkeypatch, docker, cause):
    monkeypatch.setenv("PATH", str(tmp_path))
    if docker:
        (tmp_path / "docker").write_text(f"#!/bin/sh\n{docker}\n")
        (tmp_path / "docker").chmod(0o755)
    with (
        pytest.raises(CourseError, match=f"{cause}.*Install Docker Desktop or Podman"),
        open_sandbox(course) as sandbox,
    ):
        fresh_kernel(sandbox)


@pytest.mark.parametrize("_", [case(Way.CONTAINER)])
def test_only_shared_data_is_in_the_container_and_its_image_is_built_once(course, capsys, _):
    (data := course.root / "data").mkdir()
    (data / "prices.csv").write_text("1")
    course.options = dataclasses.replace(course.options, shared_folders=("data",))
    with open_sandbox(course):
        capsys.readouterr()
    with open_sandbox(course) as sandbox, fresh_kernel(sandbox) as kernel:
        assert error_of(kernel, f"open('{data}/prices.csv')") is None
        assert error_of(kernel, f"open('{data}/new.csv', 'w')") in ("OSError", "PermissionError")
        assert error_of(kernel, f"import os; os.stat('{course.source}')") == "FileNotFoundError"
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("_", [case(Way.CONTAINER)])
def test_without_landlock_each_kernel_in_it_is_a_user(course, tmp_path, monkeypatch, _):
    monkeypatch.setattr(container, "OPTIONS", container.OPTIONS + without_landlock(tmp_path))
    course.limits = dataclasses.replace(course.limits, files_mb=5)
    hoards = """
import tempfile, time
files = [tempfile.TemporaryFile() for _ in range(3)]
[file.write(bytes(3 * 10**6)) for file in files]
time.sleep(600)
"""
    with open_sandbox(course) as sandbox, fresh_kernel(sandbox) as kernel:
        assert error_of(kernel, "import os, sklearn.ensemble; assert os.getuid() != 0") is None
        for place in ("/tmp", "/dev/shm", "/opt/course", ".."):
            assert error_of(kernel, f"open('{place}/note', 'w')") == "PermissionError"
        with pytest.raises(Stopped, match="limit of 5 MB"):
            error_of(kernel, hoards)
