"""`course update` in a folder made by version 1.0.0, and in a plain nbgrader course."""

import csv
import shutil
from pathlib import Path

import nbgrader
import pytest

from course_utils.building.build import build
from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.course.settings import CONFIG_FILE
from course_utils.exercises.private import declared, inside
from course_utils.updating.declarations import missing_declarations
from course_utils.updating.first_release import first_base, first_labs
from course_utils.updating.lab_files import differences
from course_utils.updating.labs import read_lab_files, write_files
from course_utils.updating.origins import shipped_labs
from course_utils.updating.settings import plugged_config
from tests.support import FIXTURES, LAB, ROOT, command, fix_secret
from tests.updating.fakes import add_lab, cells_of, editing, judged_lab, replace, snapshot

SIX = "06-bias-variance"
NOTEBOOK = f"{SIX}/bias-variance.ipynb"


@pytest.fixture
def old(tmp_path, monkeypatch):
    """The source/ of a graded course of version 1.0.0, which is the working folder."""
    shutil.unpack_archive(FIXTURES / "format-1.zip", tmp_path / "old")
    fix_secret(tmp_path / "old")
    monkeypatch.chdir(tmp_path / "old")
    return tmp_path / "old" / "source"


@pytest.fixture
def corrected(shipped, old):
    """A fake package with a corrected lab 6, another lab of 1.0.0, and one new lab."""
    shutil.rmtree(shipped)
    shutil.copytree(old / SIX, shipped / SIX)
    shutil.copytree(FIXTURES / LAB / "private", shipped / SIX / "private")
    replace(shipped / NOTEBOOK, "about 80 minutes", "about 85 minutes")
    replace(shipped / NOTEBOOK, "This is not a random sample", "This is no random sample")
    with editing(shipped / NOTEBOOK) as cells:
        del cells["data-head"]
    add_lab(shipped.parent, "02-model-fit")
    add_lab(shipped.parent, "11-new")
    return shipped


def scores(root):
    with (root / "exports" / "grades.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    return {(row["lab"], row["student_id"]): _filled(row) for row in rows}


def _filled(row):
    """Version 1.0.0 kept no time for work that it could not grade."""
    return {name: value for name, value in row.items() if value and name != "submitted_utc"}


def own_lab(test, imports="from course_utils import reference"):
    return judged_lab(f"{imports}\n{test}")


def test_recorded_scores_export_before_the_update_after_it_and_after_grading(old):
    root = old.parent
    recorded = scores(root)

    def exported():
        shutil.rmtree(root / "exports")
        command(root, "export")
        rows = scores(root)
        # The lab has gained an investigation, which is worth nothing to work that is already in.
        assert {row.pop("findings", "0") for row in rows.values()} == {"0"}
        return {key: value for key, value in rows.items() if key in recorded}

    assert exported() == recorded
    refused = command(root, "grade")
    assert refused.returncode == 1
    assert "`course update`" in refused.stderr

    updated = command(root, "update")
    assert updated.returncode == 0, updated.stderr
    assert exported() == recorded

    with (root / CONFIG_FILE).open("a") as config:
        config.write("c.Grading.allow_unconfined = True\n")
    graded = command(root, "grade")
    assert "dev-raman" in graded.stdout + graded.stderr
    assert exported() == recorded


def test_the_instructors_edits_are_told_from_later_corrections(run, old, corrected):
    replace(old / NOTEBOOK, "50 million dollars on a film", "60 million dollars on a film")
    with editing(old / NOTEBOOK) as cells:
        cells["bias-test"]["metadata"]["nbgrader"]["points"] = 7
    replace(old / NOTEBOOK, "\n", "\r\n")
    (old / SIX).rename(old / "week-6")
    own = snapshot(old / "sums")

    run("update")

    assert Course.find().lab_names() == ["11-new", "sums", "week-6"]
    assert snapshot(old / "sums") == own
    changes = differences(read_lab_files(corrected / SIX), read_lab_files(old / "week-6"))
    assert [change.place.split()[-1] for change in changes] == ["title", "bias-test"]
    assert "60 million" in changes[0].after and "85 minutes" in changes[0].after
    assert "points=7" in changes[1].after
    assert run("update") == "Nothing to update.\n"


def test_the_settings_are_kept(run, old, corrected):
    config, gitignore = old.with_name(CONFIG_FILE), old.with_name(".gitignore")
    replace(gitignore, "/gradebook.db*\n", "")
    before = config.read_text().splitlines()

    run("update")

    after = config.read_text().splitlines()
    assert [line for line in after if line not in before] == [
        "from course_utils.integrations.nbgrader import plug_into_nbgrader"
    ]
    assert len(after) == len(before) - 1
    assert "ExportApp" not in config.read_text()
    assert {"/.course_secret", "/before-update/"} <= set(gitignore.read_text().splitlines())
    assert "gradebook" not in gitignore.read_text()
    [kept] = old.parent.glob(f"before-update/*/{CONFIG_FILE}")
    assert kept.read_text().splitlines() == before


@pytest.mark.parametrize(("side", "time"), [("mine", "two hours"), ("shipped", "85 minutes")])
def test_a_conflict_holds_the_upgrade_until_it_is_settled(run, old, corrected, side, time):
    replace(old / NOTEBOOK, "about 80 minutes", "about two hours")
    before = snapshot(old / SIX)

    assert "cell title" in run("update", status=1)
    assert snapshot(old / SIX) == before
    with pytest.raises(CourseError, match="course update"):
        Course.find()

    shutil.rmtree(old / "11-new")
    run(f"update 6 --keep {side}")
    assert Course.find().lab_names() == [SIX, "sums"]
    cells = cells_of(old / NOTEBOOK)
    assert time in cells["title"]["source"]
    assert "no random sample" in cells["data"]["source"]


def test_an_own_lab_that_borrowed_a_shipped_exercise_still_builds(run, old, corrected):
    write_files(old / "12-own", own_lab("grade(f, against=reference.bias)"))
    assert "added private/exercises.py" in run("update")
    [built] = build(Course.find(), ["12-own"])
    assert built.lab.practice["f"]["hints"][0] == "Start with one film."
    assert run("update") == "Nothing to update.\n"


@pytest.mark.parametrize(
    ("imports", "test", "borrows"),
    [
        ("from course_utils import reference as ref", "grade(f, ref.bias)", True),
        ("from course_utils.reference import bias as b", "grade(f, against=b)", True),
        ("import course_utils.reference", "grade(f, course_utils.reference.bias)", True),
        ("def bias(y, p): ...", "grade(f, against=bias)", False),
        ("from course_utils import reference", "grade(f, Exercise(reference.bias, {}))", False),
    ],
)
def test_each_way_of_naming_a_reference(imports, test, borrows):
    added = missing_declarations(own_lab(test, imports), {LAB: read_lab_files(FIXTURES / LAB)})
    assert bool(added) == borrows


def test_every_shipped_exercise_can_be_borrowed(tmp_path):
    shipped = shipped_labs(ROOT)
    names = [
        cell_id.removesuffix("-test")
        for lab in first_labs().values()
        for cell_id, *_ in lab["cells"]
        if cell_id.endswith("-test")
    ]
    mine = own_lab("\n".join(f"grade(f, reference.{name})" for name in names))
    write_files(tmp_path, missing_declarations(mine, shipped))
    with inside(tmp_path):
        assert sorted(exercise.name for exercise in declared().values()) == sorted(names)
    assert len(names) == 70


def test_the_digests_describe_the_first_release(old):
    original = read_lab_files(old / SIX)
    assert not differences(first_base(SIX, original, {}).files, original)


@pytest.mark.parametrize(
    "text",
    [
        "c = get_config()\nc.Mine.kept = 'é'\n",
        "c.Mine.kept = 'é'",
        '"""Ours."""\r\nfrom __future__ import annotations\r\nc.Mine.kept = "é"\r\n',
        "#!/bin/python\n# coding: utf-8\n# plug_into_nbgrader(c)\nc.Mine.kept = 'é'\n",
    ],
)
def test_any_configuration_can_be_plugged_in(tmp_path, text):
    connected = plugged_config(text)
    (tmp_path / CONFIG_FILE).write_bytes(connected.encode())
    config = Course(tmp_path).config
    assert (config.Mine.kept, config.CourseDirectory.root) == ("é", str(tmp_path))
    assert connected.count("\r") in (0, connected.count("\n"))


@pytest.mark.parametrize("settings", [None, "c.CourseDirectory.course_id = 'x'\n"])
def test_a_plain_nbgrader_course_gets_only_the_labs_that_it_names(
    run, shipped, tmp_path, monkeypatch, settings
):
    root = tmp_path / "plain"
    example = Path(nbgrader.__file__).parent / "docs/source/user_guide/source"
    own = snapshot(shutil.copytree(example, root / "source") / "ps1")
    if settings:
        (root / CONFIG_FILE).write_text(settings)
    monkeypatch.chdir(root)

    assert CONFIG_FILE in run("update")
    course = Course.find()
    assert course.config.CourseDirectory.root == str(root)
    assert course.id == ("x" if settings else "default_course")
    labs = course.lab_names()
    assert labs == sorted({path.parent.name for path in example.glob("*/*.ipynb")})

    run("update 2")
    add_lab(shipped.parent, "04-new")
    replace(shipped / "02-means/lesson.ipynb", "First", "Corrected")
    run("update")
    assert course.lab_names() == ["02-means", *labs]
    assert "Corrected" in (root / "source/02-means/lesson.ipynb").read_text()
    assert snapshot(root / "source/ps1") == own
