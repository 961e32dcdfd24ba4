import dataclasses
import sys
import tempfile
from pathlib import Path

import pytest

from course_utils.grading import assessing
from course_utils.grading.confining import SAFE_WAYS
from tests.sandbox.ways import case, only


@pytest.fixture(scope="module", autouse=True)
def students_cells_run():
    """These tests misbehave in cells of their own, on which no mark depends."""

    def all_but_the_lesson_s_displays(skeleton, repaired, *others):
        cells = [cell for cell in repaired.running_order if not cell.is_display_only]
        return assessing.everything(dataclasses.replace(repaired, running_order=cells))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(assessing, "what_marks_need", all_but_the_lesson_s_displays)
        yield


@pytest.fixture(scope="module", params=[case(way) for way in SAFE_WAYS])
def way(request):
    with only(request.param):
        yield request.param


@pytest.fixture(scope="module")
def open_paths():
    """Makes folders that, unlike pytest's, any user can read. So no refusal is by luck."""
    with tempfile.TemporaryDirectory() as parent:
        Path(parent).chmod(0o755)

        def make():
            (folder := Path(tempfile.mkdtemp(dir=parent))).chmod(0o755)
            return folder

        yield make


@pytest.fixture
def pretend(tmp_path, monkeypatch):
    """Run some code as each kernel's Python starts, to imitate another machine."""

    def install(code):
        (folder := tmp_path / "machine").mkdir()
        (folder / "sitecustomize.py").write_text(code)
        monkeypatch.setattr(sys, "path", [sys.path[0], str(folder), *sys.path[1:]])

    return install
