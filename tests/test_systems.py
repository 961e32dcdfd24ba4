"""What differs on Windows and macOS, as far as any system can show it."""

import errno
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import matplotlib
import psutil
import pytest

from course_utils import cli
from course_utils.building.cache import load_lab
from course_utils.gradebook.database import open_gradebook, read_gradebook
from course_utils.sandbox.ways import usage
from course_utils.study.handout_files import start
from tests.support import LAB, command, make_course

AWKWARD = "José's cours d'été #1 100%"


def test_a_lab_compiles_without_the_desktop_s_backend(course):
    matplotlib.rcParams["backend"] = "module://needs_a_display"
    (course.source / LAB / "private" / "__init__.py").write_text(
        "import matplotlib.pyplot as plt\nplt.switch_backend(plt.get_backend())"
    )
    assert load_lab(course, LAB).hidden


def test_windows_line_ends_and_folder_files_do_not_change_a_lab(course):
    before = load_lab(course, LAB).stamp
    for path in [*course.root.rglob("*.py"), *course.root.rglob("*.ipynb")]:
        text = path.read_text("utf-8")
        path.write_text(text, "utf-8", newline="\n" if b"\r\n" in path.read_bytes() else "\r\n")
    for name in ("desktop.ini", "Thumbs.db"):
        (course.source / LAB / name).touch()
    assert load_lab(course, LAB).stamp == before


def test_the_gradebook_opens_in_a_folder_of_any_name(tmp_path):
    course = make_course(tmp_path / AWKWARD)
    with open_gradebook(course) as gradebook:
        gradebook.save_student("ada")
    with read_gradebook(course) as gradebook:
        assert [student.id for student in gradebook.students()] == ["ada"]


def test_a_file_that_is_open_in_excel_is_named(tmp_path, monkeypatch, capsys):
    def refuse(**options):
        raise PermissionError(errno.EACCES, "Access is denied", "grades.csv")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli, "app", refuse)
    with pytest.raises(SystemExit):
        cli.main()
    assert capsys.readouterr().err.startswith("grades.csv: Access is denied. Close it")


def test_names_survive_a_windows_code_page(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "Made 李明" in command(tmp_path, "init", "李明", "1", cold=True).stdout
    assert "李明 is not empty" in command(tmp_path, "init", "李明", cold=True).stderr


def test_memory_is_measured_where_the_system_will_not_say_what_is_shared(monkeypatch):
    def refuse(process):
        raise OSError(errno.EINVAL, "Invalid parameter")

    monkeypatch.setattr(psutil.Process, "memory_full_info", refuse)
    assert usage.measure(os.getpid(), memory_limit=1).memory > 1


@pytest.fixture
def handout(tmp_path, monkeypatch):
    folder = tmp_path / AWKWARD
    (folder / "work").mkdir(parents=True)
    for name in ("PROJECT", "VENV", "PYTHON", "HERE"):
        monkeypatch.setattr(start, name, folder / getattr(start, name).relative_to(start.HERE))
    return folder


def test_the_handout_s_environment_finds_its_package_in_any_encoding(handout):
    (handout / "course_utils.py").write_text("print('found')")
    venv.create(start.VENV, symlinks=os.name != "nt")
    start.link_course_utils()
    assert all(path.read_bytes().isascii() for path in start.VENV.rglob("*.pth"))
    printed = subprocess.check_output([start.PYTHON, "-I", "-c", "import course_utils"], text=True)
    assert printed == "found\n"


def test_a_path_that_is_too_long_is_refused_before_anything_is_installed(handout, monkeypatch):
    start.PROJECT.touch()
    monkeypatch.setattr(start, "DEEPEST_FILE", 300)
    with pytest.raises(SystemExit, match="path is too long"):
        start.install()
    assert not start.PYTHON.exists()


@pytest.mark.parametrize("arguments", [[], ["--allow-root"]])
def test_start_py_lets_root_in_once(handout, monkeypatch, capfd, arguments):
    (handout / "work" / "jupyterlab.py").write_text("import sys; print(*sys.argv)")
    monkeypatch.setattr(start, "PYTHON", sys.executable)
    monkeypatch.setattr(start.signal, "signal", lambda number, handler: None)
    assert start.open_jupyterlab(arguments) == 0
    assert capfd.readouterr().out.count("--allow-root") == 1


def test_start_py_run_from_inside_the_zip_says_to_unpack_it(tmp_path):
    alone = shutil.copy(Path(start.__file__), tmp_path)
    run = subprocess.run([sys.executable, alone], capture_output=True, text=True)
    assert run.stderr.startswith("Unpack the whole zip")
