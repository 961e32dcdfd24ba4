"""`course init`, from the package or from last term's course."""

import shutil

import pytest

from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.course.settings import CONFIG_FILE
from tests.updating.fakes import add_lab, replace, snapshot


def configure(root, line):
    with (root / CONFIG_FILE).open("a") as file:
        file.write(f"{line}\n")


@pytest.mark.parametrize(
    ("chosen", "labs"),
    [("", ["01-sums", "02-means", "03-spread"]), ("3 sums 1", ["01-sums", "03-spread"])],
)
def test_only_the_chosen_labs_are_copied(run, shipped, tmp_path, chosen, labs):
    for lab in shipped.iterdir():
        shutil.copytree(lab, shipped.with_name("release") / lab.name)
    run(["init", str(tmp_path / "new"), *chosen.split()])
    for folder in ("source", "release"):
        assert sorted(path.name for path in (tmp_path / "new" / folder).iterdir()) == labs


def test_next_term_has_the_edits_and_settings_but_no_students(run, mine, shipped, monkeypatch):
    old, new = mine.parent, mine.parent.with_name("next")
    replace(mine / "01-sums/private/exercises.py", "Look.", "Look closely.")
    add_lab(old, "20-own")
    shutil.copyfile(mine / "20-own/lesson.ipynb", old / "header.ipynb")
    configure(old, "c.IncludeHeaderFooter.header = 'header.ipynb'")
    expected = snapshot(old)
    secret = Course(old).secret
    for name in ("gradebook.db", "roster.csv", "submitted/ada/a.py", "exports/a.csv", "ada.ipynb"):
        (old / name).parent.mkdir(parents=True, exist_ok=True)
        (old / name).write_text("ada")

    run("init ../next --from .")

    assert snapshot(new) == expected
    assert Course(new).secret != secret
    monkeypatch.chdir(new)
    replace(shipped / "01-sums/private/exercises.py", "Add.", "Add them.")
    run("update")
    hints = (new / "source/01-sums/private/exercises.py").read_text()
    assert "Look closely." in hints and "Add them." in hints
    assert Course(new).lab_names() == ["01-sums", "02-means", "20-own"]


@pytest.mark.parametrize(
    ("arguments", "setting", "cause"),
    [
        ("1 9", "", "There is no lab '9'"),
        ("--from source", "", "not a course folder"),
        ("--from .", "c.CourseDirectory.db_url = 'sqlite:///{old}/gradebook.db'", "share it"),
        ("--from .", "c.CourseDirectory.submitted_directory = '{old}/submitted'", "share it"),
        ("--from .", "c.CourseDirectory.root = '{old}'", "share it"),
    ],
)
def test_a_refusal_makes_no_folder(run, mine, arguments, setting, cause):
    configure(mine.parent, setting.format(old=mine.parent.as_posix()))
    with pytest.raises(CourseError, match=cause):
        run(f"init ../next {arguments}")
    assert not mine.parent.with_name("next").exists()
