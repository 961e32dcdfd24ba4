"""`course update`, in a course made by `course init` from a fake package."""

import itertools
import os
import shutil

import pytest

from course_utils.course.errors import CourseError
from course_utils.files import BASE_FILE
from course_utils.updating.bases import read_base
from course_utils.updating.labs import read_lab_files
from tests.updating.fakes import add_lab, cell, cells_of, editing, replace, snapshot

LESSON = "01-sums/lesson.ipynb"
HINTS = "01-sums/private/exercises.py"


def labs(source):
    return sorted(path.name for path in source.iterdir())


def test_corrections_arrive_and_edits_stay(run, mine, shipped):
    replace(mine / LESSON, "First", "My")
    replace(mine / HINTS, "Look.", "Look closely.")
    (mine / "01-sums/notes.txt").write_text("mine")
    replace(shipped / LESSON, "Second", "Corrected")
    replace(shipped / HINTS, "Add.", "Add them.")
    (shipped / "01-sums/data.csv").write_text("x\n1\n")
    (shipped / "01-sums/picture.png").unlink()
    before = snapshot(mine / "01-sums")

    said = run("update")

    title = cells_of(mine / LESSON)["title"]["source"]
    assert title == "# Sums\n\nMy paragraph.\n\nCorrected paragraph."
    hints = (mine / HINTS).read_text()
    assert "Look closely." in hints and "Add them." in hints
    assert labs(mine / "01-sums") == ["data.csv", "lesson.ipynb", "notes.txt", "private"]
    for line in ("changed lesson.ipynb, cell title", "added data.csv", "removed picture.png"):
        assert line in said
    assert "02-means" not in said
    assert "`course build`" in said
    [backup] = (mine.parent / "before-update").iterdir()
    assert snapshot(backup / "01-sums") == before
    assert "-Second paragraph.\n+Corrected paragraph." in (backup / "changes.diff").read_text()

    after = snapshot(mine.parent)
    assert run("update") == "Nothing to update.\n"
    assert snapshot(mine.parent) == after


def test_each_update_keeps_its_own_old_files(run, mine, shipped):
    for old, new in itertools.pairwise(["Look.", "See.", "Watch."]):
        replace(shipped / HINTS, old, new)
        run("update")
    first, second = sorted((mine.parent / "before-update").iterdir())
    assert "Look." in (first / HINTS).read_text()
    assert "See." in (second / HINTS).read_text()


@pytest.mark.parametrize(("side", "word"), [("mine", "total"), ("shipped", "sum")])
def test_a_conflict_leaves_that_lab_alone_until_a_side_is_kept(run, mine, shipped, side, word):
    replace(mine / LESSON, "We add", "We total")
    replace(mine / LESSON, "First", "My")
    replace(shipped / LESSON, "We add", "We sum")
    replace(shipped / HINTS, "Add.", "Add them.")
    replace(shipped / "02-means/lesson.ipynb", "First", "Corrected")
    before = snapshot(mine / "01-sums")

    for _ in range(2):
        said = run("update", status=1)
        assert snapshot(mine / "01-sums") == before
    assert "lesson.ipynb, cell prose" in said
    assert "-We total" in said and "+We sum" in said
    assert "`course update 01-sums --keep mine`" in said
    assert "Corrected" in (mine / "02-means/lesson.ipynb").read_text()

    run(f"update 1 --keep {side}")
    for text in (f"We {word} the", "My paragraph"):
        assert text in (mine / LESSON).read_text()
    assert "Add them." in (mine / HINTS).read_text()
    assert run("update") == "Nothing to update.\n"


def test_the_choice_of_labs_is_kept(run, mine, shipped):
    own = snapshot(add_lab(mine.parent, "20-own"))
    shutil.rmtree(mine / "02-means")
    add_lab(shipped.parent, "04-new")

    run("update 1")
    assert labs(mine) == ["01-sums", "20-own"]
    assert "04-new: added" in run("update")
    assert labs(mine) == ["01-sums", "04-new", "20-own"]

    shutil.rmtree(mine / "04-new")
    shutil.rmtree(shipped / "01-sums")
    run("update")
    run("update 3")
    assert labs(mine) == ["01-sums", "03-spread", "20-own"]
    assert read_lab_files(mine / "03-spread") == read_lab_files(shipped / "03-spread")
    assert snapshot(mine / "20-own") == own


def test_an_unknown_lab_is_refused_with_the_choices(run, mine):
    with pytest.raises(CourseError, match=r"no lab '9'.*03-spread"):
        run("update 9")


@pytest.mark.parametrize("command", ["update", "update 3", "update sums", "update 1"])
def test_a_renamed_lab_is_followed(run, mine, shipped, command):
    (mine / "01-sums").rename(mine / "03-week-three")
    replace(shipped / HINTS, "Add.", "Add them.")
    run(command)
    assert labs(mine) == ["02-means", "03-week-three"]
    assert "Add them." in (mine / "03-week-three/private/exercises.py").read_text()


def test_a_copy_beside_the_original_is_the_instructors_own(run, mine, shipped):
    copy = shutil.copytree(mine / "01-sums", mine / "20-own")
    before = snapshot(copy)
    replace(shipped / HINTS, "Add.", "Add them.")
    run("update")
    assert snapshot(copy) == before


def test_a_new_lab_never_lands_on_an_own_lab_of_that_name(run, mine, shipped):
    own = add_lab(mine.parent, "04-new")
    (own / "lesson.ipynb").rename(own / "own.ipynb")
    before = snapshot(own)
    add_lab(shipped.parent, "04-new")
    assert "rename yours" in run("update --keep shipped", status=1)
    assert snapshot(own) == before
    assert run("update") == "Nothing to update.\n"


def test_a_checkout_with_windows_line_ends_has_no_edits(run, mine, shipped):
    for path in (mine / LESSON, mine / HINTS, mine.parent / ".labs_offered"):
        replace(path, "\n", "\r\n")
    assert run("update") == "Nothing to update.\n"
    replace(shipped / LESSON, "Second", "Corrected")
    run("update")
    content = (mine / LESSON).read_bytes()
    assert b"Corrected" in content
    assert content.count(b"\n") == content.count(b"\r\n")


def test_a_lab_that_lost_its_base_loses_no_edit(run, mine, shipped):
    (mine / "01-sums" / BASE_FILE).write_bytes(b"not a zip")
    with pytest.raises(CourseError, match="is damaged"):
        run("update")
    (mine / "01-sums" / BASE_FILE).unlink()
    replace(mine / HINTS, "Look.", "Look closely.")
    assert "Look closely." in run("update", status=1)
    run("update --keep mine")
    replace(shipped / HINTS, "Add.", "Add them.")
    run("update")
    hints = (mine / HINTS).read_text()
    assert "Look closely." in hints and "Add them." in hints


def test_an_update_stopped_at_any_write_is_finished_by_the_next(run, mine, shipped, monkeypatch):
    replace(mine / LESSON, "First", "My")
    with editing(shipped / LESSON) as cells:
        cells["title"]["source"] += "\n\nA third paragraph."
        cells["more"] = cells["end"] | {"id": "more"}
    replace(shipped / HINTS, "Add.", "Add them.")
    add_lab(shipped.parent, "04-new")

    def finished(stop_at):
        root = shutil.copytree(mine.parent, mine.parent.with_name(f"stopped-at-{stop_at}"))
        monkeypatch.chdir(root)
        writes, rename = itertools.count(1), os.replace

        def stopping(*paths):
            if next(writes) == stop_at:
                raise KeyboardInterrupt
            rename(*paths)

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", stopping)
            run("update", status=130 if stop_at else 0)
        run("update")
        names = list(snapshot(root / "source"))
        contents = [
            (read_lab_files(lab), read_base(lab)) for lab in sorted((root / "source").iterdir())
        ]
        return next(writes) - 1, (names, contents, (root / ".labs_offered").read_text())

    writes, expected = finished(stop_at=0)
    assert writes > 5
    for stop_at in range(1, writes + 1):
        assert finished(stop_at)[1] == expected


def test_the_packages_own_checkout_is_left_to_git(run, shipped, monkeypatch):
    monkeypatch.chdir(shipped.parent)
    before = snapshot(shipped.parent)
    assert "`git pull`" in run("update")
    assert snapshot(shipped.parent) == before


def test_a_new_question_has_no_points_until_next_term_where_work_is_in(
    run, mine, shipped, monkeypatch
):
    def points(source, lab):
        return cells_of(source / lab / "lesson.ipynb")["new"]["metadata"]["nbgrader"]["points"]

    for lab in ("01-sums", "02-means"):
        with editing(shipped / lab / "lesson.ipynb") as cells:
            settings = {"grade": True, "grade_id": "new-test", "points": 5}
            cells["new"] = cell("new", "assert mean([2]) == 2", "code", nbgrader=settings)
    (mine.parent / "submitted" / "ada" / "01-sums").mkdir(parents=True)

    assert "0 points: new-test" in run("update")
    assert run("update") == "Nothing to update.\n"
    assert (points(mine, "01-sums"), points(mine, "02-means")) == (0, 5)

    run("init ../spring --from .")
    monkeypatch.chdir(mine.parent.with_name("spring"))
    run("update")
    assert points(mine.parent.with_name("spring") / "source", "01-sums") == 5
