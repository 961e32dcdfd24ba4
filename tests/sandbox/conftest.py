import sys

import pytest


@pytest.fixture
def pretend(tmp_path, monkeypatch):
    """Run some code as each kernel's Python starts, to imitate another machine."""

    def install(code):
        (folder := tmp_path / "machine").mkdir()
        (folder / "sitecustomize.py").write_text(code)
        monkeypatch.setattr(sys, "path", [sys.path[0], str(folder), *sys.path[1:]])

    return install
