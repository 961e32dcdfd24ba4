import pytest
from typer.testing import CliRunner

from course_utils.cli import app, setup
from course_utils.updating import init
from tests.updating.fakes import make_template


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    """The source/ of a fake package, which `course init` and `course update` now read."""
    root = make_template(tmp_path / "template")
    for module in (init, setup):
        monkeypatch.setattr(module, "template", lambda: root)
    return root / "source"


@pytest.fixture
def mine(shipped, tmp_path, monkeypatch):
    """The source/ of a course with labs 1 and 2, which is the working folder."""
    init.init_course(tmp_path / "course", ["1", "2"])
    monkeypatch.chdir(tmp_path / "course")
    return tmp_path / "course" / "source"


@pytest.fixture
def run():
    """Run `course` in this process, and return what it printed."""

    def run(arguments, status=0):
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run
