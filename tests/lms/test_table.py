"""Scores as a table. Everyone here is fictional."""

import shutil
from dataclasses import replace

import pytest
from openpyxl import load_workbook

from course_utils.course.errors import CourseError
from course_utils.gradebook.records import Result, Standing, State, Student
from course_utils.lms.export.groups import by_submission
from course_utils.lms.export.table import write_grades
from tests.lms.downloads import group_worksheet, moodle, plugin_export, read_csv, take
from tests.lms.scores import TINY, scored
from tests.support import FIXTURES, LAB, command, results


@pytest.fixture
def export(course, tmp_path):
    def write(results, name="out.csv"):
        return write_grades(course, [Standing(TINY, results)], tmp_path / name)

    return write


def test_only_final_scores_are_numbers_and_names_stay_text(export, tmp_path):
    findings = export(
        [
            scored(Student("a", "=1+1", "Smith, Jr."), 0),
            replace(scored(Student("b"), 2), state=State.AWAITING_MARKS),
            Result(Student("c"), State.OUT_OF_DATE),
            Result(Student("d"), State.MISSING),
        ]
    )
    rows = read_csv(tmp_path / "out.csv")
    assert [row["score"] for row in rows] == ["0", "", "", ""]
    assert [row["bias"] for row in rows] == ["0", "2", "", ""]
    assert (rows[0]["first_name"], rows[0]["last_name"]) == ("'=1+1", "Smith, Jr.")
    assert findings.notes == [f"{LAB}: no score, not submitted: d"]
    assert findings.problems == [
        f"{LAB}: no score, awaiting manual marks: b",
        f"{LAB}: no score, not graded yet: c",
    ]


def test_a_row_is_out_of_the_edition_that_graded_it(export, tmp_path):
    export([scored(Student("a"), 5, out_of=5), scored(Student("b"), 5)])
    rows = read_csv(tmp_path / "out.csv")
    assert [(row["max_score"], row["bias"]) for row in rows] == [("5", "5"), ("27", "5")]


def test_a_workbook_holds_numbers_and_text(export, tmp_path):
    export([scored(Student("007", "=1+1", "#N/A", "a\x07"), 2.5)], "out.XLSX")
    header, row = load_workbook(tmp_path / "out.XLSX").active
    cells = {
        name.value: (cell.value, cell.data_type) for name, cell in zip(header, row, strict=True)
    }
    assert cells["score"] == (2.5, "n")
    assert [cells[name] for name in ("student_id", "first_name", "last_name", "email")] == [
        (text, "s") for text in ("007", "=1+1", "#N/A", "a?")
    ]


@pytest.mark.parametrize("name", ["out.xls", "out.ods", "out.tsv", "out.json", "gradebook.db"])
def test_a_misleading_suffix_is_refused(export, tmp_path, name):
    with pytest.raises(CourseError, match=r"End --output in \.csv or \.xlsx"):
        export([scored(Student("a"), 1)], name)
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_scores_are_not_replaced_by_blanks(export, tmp_path, name):
    ungraded = [Result(Student("a"), State.OUT_OF_DATE)]
    for standing in (ungraded, ungraded, [scored(Student("a"), 0)]):
        export(standing, name)
    before = (tmp_path / name).read_bytes()
    with pytest.raises(CourseError, match="would all be blank"):
        export(ungraded, name)
    assert (tmp_path / name).read_bytes() == before


def test_what_the_instructor_must_settle_is_listed(export):
    result = replace(scored(Student("a"), 1), penalty_waits=True)
    assert export([result]).problems == [f"{LAB}: a: {result.to_decide[0]}"]


def test_each_member_of_a_group_has_its_score(course, export, tmp_path):
    people = [(7, "Ana Rivera", "Team B"), (8, "Mei Wu", "Team A"), (9, "Jo Li", "Team A")]
    take(course, {moodle("Team A", 7): "1"}, sheet=group_worksheet(*people))
    known = [Student("ana", email="7@example.edu"), Student("mei", email="8@example.edu")]
    export([scored(Student("team-a"), 20), *(Result(student, State.MISSING) for student in known)])
    rows = read_csv(tmp_path / "out.csv")
    assert [(row["student_id"], row["email"], row["score"], row["group"]) for row in rows] == [
        ("ana", "7@example.edu", "", ""),
        ("mei", "8@example.edu", "20", "Team A"),
        ("team-a", "9@example.edu", "20", "Team A"),
    ]


def test_the_report_counts_a_groups_work_once_and_misses_no_member(course):
    people = [(7, "Ana Rivera", "Team B"), (8, "Mei Wu", "Team A"), (9, "Jo Li", "Team A")]
    take(course, {moodle("Team A", 7): "1"}, sheet=group_worksheet(*people))
    shown = by_submission(course, TINY, list(results(course).values()))
    assert [result.student.name for result in shown] == ["Ana Rivera", "Team A (Mei Wu, Jo Li)"]


def test_plain_nbgrader_exports_a_row_for_each_member(course):
    sheet = group_worksheet((8, "Mei Wu", "Team A"), (9, "Jo Li", "Team A"))
    take(course, {moodle("Team A", 7): "1"}, sheet=sheet)
    plugin_export(course, course.root / "out.csv")
    assert [row["student_id"] for row in read_csv(course.root / "out.csv")] == ["mei-wu", "jo-li"]


def test_a_version_1_folder_exports_as_it_did_even_without_a_labs_source(tmp_path):
    shutil.unpack_archive(FIXTURES / "format-1.zip", tmp_path)
    shutil.rmtree(tmp_path / "source" / "sums")
    gradebook = (tmp_path / "gradebook.db").read_bytes()
    run = command(tmp_path, "export", "--output", "now.csv")
    assert "Wrote now.csv" in run.stdout, run.stderr
    assert read_csv(tmp_path / "now.csv") == read_csv(tmp_path / "exports" / "grades.csv")
    assert (tmp_path / "gradebook.db").read_bytes() == gradebook
