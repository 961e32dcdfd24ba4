"""What `course collect` stores, and whose it is. Everyone here is fictional."""

import json
import shutil
import stat
from datetime import UTC
from pathlib import Path
from zipfile import ZipInfo

import pytest
from course_utils.classroom import downloads

from course_utils.course.folder import Course, CourseError
from course_utils.course.submissions import read_upload
from course_utils.gradebook.standings import final_results
from course_utils.lms.collect import collect
from course_utils.lms.names import slug
from course_utils.lms.rosters import Roster
from tests.lms.downloads import WORKSHEET, participant, snapshot, write, zipped
from tests.support import LAB, make_course, released, results, submit

NEXT_LAB = "07-validation"


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("collect") / "course"
    course = make_course(folder, (LAB, NEXT_LAB), "c.Limits.upload_mb = 1")
    for lab in (LAB, NEXT_LAB):
        final_results(course, lab)
    return course


@pytest.fixture
def course(prepared, tmp_path):
    return Course(shutil.copytree(prepared.root, tmp_path / "course"))


def take(course, files, lab=LAB, day=1, people=()):
    path = write(course.root.parent / "download.zip", zipped(files, day))
    sheet = write(course.root.parent / "sheet.csv", WORKSHEET + "".join(people))
    return collect(course, lab, path, Roster(sheet) if people else None, UTC)


def fates(collected):
    return {outcome.path: outcome.fate for outcome in collected.outcomes}


def current(course, lab=LAB):
    """The text of each student's notebooks."""
    return {
        student: " ".join(
            p.read_text() for p in sorted(course.submitted.glob(f"{student}/{lab}/*.ipynb"))
        )
        for student in course.submitters(lab)
    }


def kept(course):
    return sorted(path.read_text() for path in course.root.glob("attempts/*/*/*/*.ipynb"))


def moodle(name, number):
    return f"{name}_{number}_assignsubmission_file/a.ipynb"


@pytest.mark.parametrize("wrapper", ["", "week 6/"])
def test_plain_layouts(course, tmp_path, wrapper):
    files = {
        "ana.ipynb": "1",
        "Mei Wu_bias_variance (1).ipynb": "2",
        "José/deep/down/x.ipynb": "3",
        f"omar/{LAB}/x.ipynb": "4",
        f"omar/{NEXT_LAB}/x.ipynb": "another lab's",
        "zoe.zip": zipped({"x.ipynb": "5"}),
        "bias-variance.ipynb": "nobody's",
        "notes.txt": "",
    }
    for name, content in files.items():
        write(tmp_path / "folder" / wrapper / name, content)
    found = fates(collect(course, LAB, tmp_path / "folder"))
    assert current(course) == {"ana": "1", "mei-wu": "2", "jose": "3", "omar": "4", "zoe": "5"}
    assert found[f"{wrapper}bias-variance.ipynb"] == "refused"
    assert found[f"{wrapper}notes.txt"] == "ignored"
    assert len(found) == len(files)


def test_a_folder_with_one_student(course):
    take(course, {"ana/homework.ipynb": "1"})
    assert current(course) == {"ana": "1"}


def test_a_download_inside_a_zip(course):
    take(course, {"week/submissions.zip": zipped({"wumei_7_90_a.ipynb": "1"})})
    assert current(course) == {"wumei-7": "1"}


def test_canvas_files_of_one_attempt_stay_together(course):
    take(
        course, {"wu_7_90_a.ipynb": "1", "wu_7_91_b.ipynb": "2", "LATE_anon_x9Yz1_92_a.ipynb": "3"}
    )
    assert current(course) == {"wu-7": "1 2", "anon_x9yz1": "3"}
    assert read_upload(course, LAB, "anon_x9yz1").marked_late


def test_a_text_entry_alone_needs_attention(course):
    found = take(course, {"wu_7_90_a.ipynb": "1", "wu_7_text.html": "", "li_8_link.html": ""})
    assert fates(found) == {
        "wu_7_90_a.ipynb": "taken",
        "wu_7_text.html": "ignored",
        "li_8_link.html": "refused",
    }


def test_a_students_file_never_takes_a_reserved_name(course):
    names = ["timestamp.txt", "TIMESTAMP.TXT.", "x/submission_secret.txt", ".receipt.json"]
    take(course, {f"ana/{name}": '{"late": true}' for name in names} | {"ana/con.ipynb": ""})
    upload = read_upload(course, LAB, "ana")
    assert sorted(upload.files) == [
        *(".receipt.json", "2-.receipt.json", "2-TIMESTAMP.TXT", "2-submission_secret.txt"),
        *("3-timestamp.txt", "_con.ipynb"),
    ]
    assert json.loads(upload.files[".receipt.json"])["format"] == 1
    assert not upload.marked_late


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("wu_7_99_a.ipynb", "wu_LATE_7_100_b.ipynb"),
        (moodle("Mei Wu", 7), moodle("Mei Wu", 7)),
        ("L_wu_attempt_2026-09-01-09-00-00_a.ipynb", "L_wu_attempt_2026-09-01-10-00-00_a.ipynb"),
        ("7-1 - Wu - Sep 1, 2026 900 AM/a.ipynb", "7-1 - Wu - Sep 1, 2026 100 PM/a.ipynb"),
    ],
)
def test_an_older_download_does_not_replace_a_newer(course, older, newer):
    take(course, {newer: "new"}, day=2)
    assert fates(take(course, {older: "old"}, day=1)) == {older: "superseded"}
    assert (list(current(course).values()), kept(course)) == (["new"], ["old"])


def test_a_moodle_student_may_go_back_to_earlier_work(course):
    for day, text in enumerate(["first", "second", "first"], start=1):
        take(course, {moodle("Mei Wu", 7): text}, day=day)
    assert current(course) == {"mei-wu": "first"}


def test_emailed_work_outlasts_collecting_the_zip_again(course):
    take(course, {"wu_7_90_a.ipynb": "wrong file"})
    take(course, {"wu-7.ipynb": "emailed"})
    take(course, {"wu_7_90_a.ipynb": "wrong file"}, day=2)
    assert (current(course), kept(course)) == ({"wu-7": "emailed"}, ["wrong file"])


@pytest.mark.parametrize(("day", "winner", "loser"), [(1, "lms", "mine"), (3, "mine", "lms")])
def test_work_that_was_there_before_is_kept(course, day, winner, loser):
    submit(course, "wu", "mine")
    submit(course, "wu", f"2026-09-0{day} 09:00:00 UTC", "timestamp.txt")
    take(course, {"L_wu_attempt_2026-09-02-09-00-00_a.ipynb": "lms"})
    assert (current(course), kept(course)) == ({"wu": winner}, [loser])


def test_a_worksheet_adds_times_that_a_later_run_keeps(course):
    files = {moodle("Mei Wu", 7): "1"}
    take(course, files)
    row = participant(
        7, "Mei Wu", "w@example.edu", "1 day late", "Friday, 4 September 2026, 1:05 PM"
    )
    take(course, files, people=[row])
    before = snapshot(course)
    take(course, files)
    assert snapshot(course) == before
    upload = read_upload(course, LAB, "mei-wu")
    assert (str(upload.timestamp()), upload.marked_late) == ("2026-09-04 13:05:00", True)
    assert kept(course) == []


def test_a_run_that_is_stopped_between_two_moves_loses_nothing(course, monkeypatch):
    take(course, {"wu_7_90_a.ipynb": "old"})

    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", stop)
        take(course, {"wu_7_91_a.ipynb": "new"})
    assert kept(course) == ["old"]
    take(course, {"wu_7_91_a.ipynb": "new"})
    assert (current(course), kept(course)) == ({"wu-7": "new"}, ["old"])


def test_unsafe_files_are_refused_and_the_rest_taken(course):
    link = ZipInfo("li/a.ipynb")
    link.external_attr = stat.S_IFLNK << 16
    unsafe = {
        "../out.ipynb": "",
        "ana\\..\\..\\out.ipynb": "",
        link: "../ana/a.ipynb",
        "omar/big.ipynb": "0" * 1_000_001,
        "zoe.zip": zipped({"a.ipynb": "0" * 1_000_001}),
    }
    found = take(course, unsafe | {"ana/a.ipynb": "1"})
    assert [outcome.fate for outcome in found.outcomes] == ["refused"] * 5 + ["taken"]
    assert current(course) == {"ana": "1"}


def test_links_in_a_folder_are_not_followed(course, tmp_path):
    real = write(tmp_path / "folder/ana/a.ipynb", "1")
    (tmp_path / "folder/li").symlink_to(real.parent)
    (tmp_path / "folder/wu.ipynb").symlink_to(real)
    found = fates(collect(course, LAB, tmp_path / "folder"))
    assert found == {"ana/a.ipynb": "taken", "li": "refused", "wu.ipynb": "refused"}


def test_downloads_that_are_refused_whole(course, tmp_path, monkeypatch):
    with pytest.raises(CourseError, match="not a whole zip"):
        collect(course, LAB, write(tmp_path / "cut.zip", zipped({"a.ipynb": "1"})[:-9]))
    with pytest.raises(CourseError, match="No student's work"):
        take(course, {})
    with pytest.raises(CourseError, match="overlaps submitted"):
        collect(course, LAB, course.root)
    with pytest.raises(CourseError, match=f"is the {NEXT_LAB} lab"):
        take(course, dict.fromkeys(["a.ipynb", "b.ipynb"], released(course, NEXT_LAB)))
    monkeypatch.setattr(downloads, "DOWNLOAD_MB", 1)
    with pytest.raises(CourseError, match="more than the limit"):
        take(course, dict.fromkeys(["a.ipynb", "b.ipynb"], "0" * 600_000))
    assert snapshot(course) == {}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("José O'Neil", "jose-oneil"),
        ("王 芳", "王-芳"),
        ("=1+1", "1-1"),
        ("..", "student"),
        ("Con", "student-con"),
    ],
)
def test_ids(name, expected):
    assert slug(name) == expected


def test_a_canvas_student_who_changes_name_stays_one(course):
    take(course, {"wumei_7_90_a.ipynb": "1"})
    take(course, {"limei_7_95_a.ipynb": "2"}, NEXT_LAB)
    assert current(course, NEXT_LAB) == {"wumei-7": "2"}


def test_moodle_follows_the_name_when_numbers_change(course):
    take(course, {moodle("Ana Rivera", 1): "ana", moodle("Mei Wu", 2): "mei"})
    found = take(course, {moodle("Ana Rivera", 2): "ana", moodle("Mei Wu", 1): "mei"}, NEXT_LAB)
    assert current(course, NEXT_LAB) == current(course) == {"ana-rivera": "ana", "mei-wu": "mei"}
    assert (found.by_name, found.doubts) == (["ana-rivera", "mei-wu"], [])
    assert results(course)["mei-wu"].student.name == "Mei Wu"


def test_moodle_namesakes_are_never_guessed(course):
    take(course, {moodle("Mei Wu", 1): "x"})
    take(course, {moodle("Mei Wu", 2): "y"})
    found = take(course, {moodle("Mei Wu", 8): "y"}, NEXT_LAB)
    assert current(course) == {"mei-wu": "x", "mei-wu-2": "y"}
    assert current(course, NEXT_LAB) == {"mei-wu-8": "y"}
    assert found.doubts[0].startswith("mei-wu-8 may be mei-wu or mei-wu-2")

    (course.submitted / "mei-wu-8" / NEXT_LAB).rename(course.submitted / "mei-wu-2" / NEXT_LAB)
    take(course, {moodle("Mei Wu", 8): "y again"}, NEXT_LAB)
    assert current(course, NEXT_LAB) == {"mei-wu-2": "y again"}


def test_worksheets_tell_moodle_namesakes_apart(course):
    people = [participant(1, "Mei Wu", "x@example.edu"), participant(2, "Mei Wu", "y@example.edu")]
    take(course, {moodle("Mei Wu", 1): "x", moodle("Mei Wu", 2): "y"}, people=people)
    people = [participant(1, "Mei Wu", "y@example.edu"), participant(2, "Mei Wu", "x@example.edu")]
    found = take(course, {moodle("Mei Wu", 1): "y", moodle("Mei Wu", 2): "x"}, NEXT_LAB, 1, people)
    assert current(course, NEXT_LAB) == current(course) == {"mei-wu": "x", "mei-wu-2": "y"}
    assert (found.by_name, found.doubts) == ([], [])


def test_a_worksheet_shows_that_a_name_covered_two_people(course):
    take(course, {moodle("Mei Wu", 1): "x"}, people=[participant(1, "Mei Wu", "x@example.edu")])
    files = {moodle("Mei Wu", 8): "y"}
    take(course, files, NEXT_LAB)
    found = take(course, files, NEXT_LAB, people=[participant(8, "Mei Wu", "y@example.edu")])
    assert "may cover two people" in found.doubts[0]


def test_folder_names_that_look_alike_stay_two(course):
    take(course, {"Jose.ipynb": "1", "José.ipynb": "2"})
    take(course, {"José.ipynb": "2"}, NEXT_LAB)
    assert current(course) == {"jose": "1", "jose-2": "2"}
    assert current(course, NEXT_LAB) == {"jose-2": "2"}
