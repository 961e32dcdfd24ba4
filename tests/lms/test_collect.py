"""Which downloads `course collect` takes, and which attempt counts. Everyone is fictional."""

import json
import stat
from pathlib import Path
from zipfile import ZipInfo

import pytest

from course_utils.course.errors import CourseError
from course_utils.course.submissions import read_upload
from course_utils.lms.intake import downloads
from course_utils.lms.intake.collect import collect
from tests.lms.downloads import (
    current,
    fates,
    kept,
    moodle,
    participant,
    snapshot,
    take,
    write,
    zipped,
)
from tests.support import LAB, NOTEBOOK, OTHER_LAB, make_course, released, submit

# As version 1.0.0 wrote it, for a file a.ipynb that holds "1".
OLD_RECEIPT = {
    "format": 1,
    "sender": {
        "lms": "Canvas",
        "key": "7",
        "name": "",
        "lasting": True,
        "email": "",
        "handle": "wu",
    },
    "attempt": "bbec06da1acee16034bc78e67d2b42f6",
    "stamp": "00000000000000000090",
    "packed": "",
    "time": "",
    "late": True,
}


@pytest.mark.parametrize("wrapper", ["", "week 6/"])
def test_plain_layouts(course, tmp_path, wrapper):
    files = {
        "ana.ipynb": "1",
        "Mei Wu_06_tiny (1).ipynb": "2",
        "José/deep/down/x.ipynb": "3",
        f"omar/{LAB}/x.ipynb": "4",
        f"omar/{OTHER_LAB}/x.ipynb": "another lab's",
        "zoe.zip": zipped({"x.ipynb": "5"}),
        "tiny.ipynb": "nobody's",
        "notes.txt": "",
    }
    for name, content in files.items():
        write(tmp_path / "folder" / wrapper / name, content)
    found = fates(collect(course, LAB, tmp_path / "folder"))
    assert current(course) == {"ana": "1", "mei-wu": "2", "jose": "3", "omar": "4", "zoe": "5"}
    assert found[f"{wrapper}tiny.ipynb"] == "refused"
    assert found[f"{wrapper}notes.txt"] == "ignored"
    assert len(found) == len(files)


def test_a_dash_in_a_name_is_no_layout_unless_files_share_a_field(course):
    take(course, {"Ada - final.ipynb": "1", "Li - v2.ipynb": "2"})
    assert current(course) == {"ada-final": "1", "li-v2": "2"}
    with pytest.raises(CourseError, match="shares a field"):
        take(course, {"Jo - final.ipynb": "1", "Jo - draft.ipynb": "2"})


def test_a_student_who_joins_an_existing_class_is_named(course):
    assert take(course, {"fay-106.ipynb": "1"}).added == []
    assert take(course, {"fay.ipynb": "2", "fay-106.ipynb": "3"}).added == ["fay"]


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
    names = ["timestamp.txt", "TIMESTAMP.TXT.", "submission_secret.txt", ".receipt.json"]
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


def test_only_a_resubmission_is_said_to_replace_work(course):
    for text, is_new in [("first", False), ("first", False), ("second", True)]:
        [file] = take(course, {"wu-7.ipynb": text}).files
        assert file.detail.endswith("in place of earlier work") == is_new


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
    assert [file.fate for file in found.files] == ["refused"] * 5 + ["taken"]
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
    with pytest.raises(CourseError, match=f"is the {LAB} lab"):
        take(course, dict.fromkeys(["a.ipynb", "b.ipynb"], released(course)), OTHER_LAB)
    monkeypatch.setattr(downloads, "DOWNLOAD_MB", 1)
    with pytest.raises(CourseError, match="more than the limit"):
        take(course, dict.fromkeys(["a.ipynb", "b.ipynb"], "0" * 600_000))
    assert snapshot(course) == {}


@pytest.mark.parametrize(
    "layout",
    [
        "{name}, Jo({id})/Submission attachment(s)/tiny.ipynb",
        "{name}, Jo/Revision 1 - On time/tiny.ipynb",
        "assignment_9_export/submission_{id}/tiny.ipynb",
        "{name} Jo - homework.ipynb",
        "{name}_Jo_login_{id}/tiny.ipynb",
        "{id}-77 - Jo {name} - 25.09.2026 09h05 - tiny.ipynb",
        "Lab 6_{name}_Versuch_2026-09-25-09-00-00_tiny.ipynb",
        "{name}{id}_question_5_9100_tiny.ipynb",
        "{name}_2026_09_25_tiny.ipynb",
        "Jo {name}_{id}_9100_tiny.ipynb",
        "{name}-{id}-9100-tiny.ipynb",
        "{name}_attempt2_tiny.ipynb",
        "{name}+ps1+Ab3dE/tiny.ipynb",
        "{name}__{id}__tiny.ipynb",
    ],
)
def test_a_layout_that_we_do_not_know_is_refused(course, layout):
    files = {layout.format(name=name, id=id): "1" for name, id in [("Wu", 101), ("Li", 102)]}
    with pytest.raises(CourseError, match=r"layout is not that of Canvas.*<student>.ipynb"):
        take(course, files)
    assert snapshot(course) == {}


@pytest.mark.parametrize(
    "names",
    [
        ["ana_mine.ipynb", "ana_helpers.py", "li_lab.ipynb"],
        ["101_ana_lab.ipynb", "101_ana_notes.ipynb", "102_li_lab.ipynb"],
    ],
)
def test_several_loose_files_for_a_student_are_no_plain_folder(course, names):
    with pytest.raises(CourseError, match=f"{names[0]} starts like another file"):
        take(course, dict.fromkeys(names, "1"))


@pytest.mark.parametrize(
    "name",
    [
        *(
            "ada",
            "Okafor, Ada",
            "Ada Okafor - tiny",
            "Ada - final",
            "ada_okafor_12345",
            "ada_submission",
            "123_Ada_Okafor",
        ),
        *("s1234567", "20260925", "2023-0042", "CS-2021-045", "wumei-102", "student_01"),
        *("mw2@example.edu", "ada_lab6", "May 2026", "maria_de_la_cruz", "Mei Wu (mw2)"),
    ],
)
def test_names_that_people_give_files_are_students(course, name):
    assert fates(take(course, {f"{name}.ipynb": "1"})) == {f"{name}.ipynb": "taken"}


@pytest.mark.parametrize("is_built", [True, False])
def test_work_is_collected_while_the_source_is_broken(course, tmp_path, is_built):
    if not is_built:
        course = make_course(tmp_path / "new")
    (course.source / LAB / NOTEBOOK).write_text("{")
    take(course, {"ana.ipynb": "1", "li.ipynb": "2"})
    assert current(course) == {"ana": "1", "li": "2"}


def lateness(course, student):
    upload = read_upload(course, LAB, student)
    return upload.timestamp() and str(upload.timestamp()), upload.marked_late


def test_a_late_mark_outlasts_emailed_resubmissions(course):
    take(course, {"wu_LATE_7_90_a.ipynb": "1"})
    for text in "233":
        take(course, {"wu-7.ipynb": text})
        assert (current(course), lateness(course, "wu-7")) == ({"wu-7": text}, (None, True))


def test_canvas_has_the_last_word_on_its_own_late_mark(course):
    take(course, {"wu_LATE_7_90_a.ipynb": "1"})
    take(course, {"wu_7_91_a.ipynb": "after the due date was moved"})
    assert lateness(course, "wu-7") == (None, False)
    take(course, {"wu-7.ipynb": "3"})
    assert not read_upload(course, LAB, "wu-7").marked_late


def test_work_with_no_time_keeps_the_earlier_one_until_it_has_its_own(course):
    def row(day):
        return [participant(7, "Wu", "w@example.edu", "late", f"{day} September 2026, 1:05 PM")]

    take(course, {moodle("Wu", 7): "1"}, people=row(4))
    take(course, {moodle("Wu", 7): "2"}, day=6)
    assert lateness(course, "wu") == ("2026-09-04 13:05:00", True)
    take(course, {moodle("Wu", 7): "2"}, day=6, people=row(5))
    assert lateness(course, "wu") == ("2026-09-05 13:05:00", True)


def test_a_time_from_nbgraders_exchange_is_carried_but_never_hides_a_late_mark(course):
    for student in ("li", "wu-7"):
        submit(course, student, "1")
        submit(course, student, "2026-09-04 09:00:00 America/New_York", "timestamp.txt")
    take(course, {"li.ipynb": "2"})
    take(course, {"wu_LATE_7_90_a.ipynb": "2"})
    assert lateness(course, "li") == ("2026-09-04 13:00:00", False)
    assert lateness(course, "wu-7") == (None, True)


def test_a_receipt_from_version_1_is_read(course):
    submit(course, "renamed", "1", "a.ipynb")
    submit(course, "renamed", OLD_RECEIPT, ".receipt.json")
    take(course, {"wu_LATE_7_90_a.ipynb": "1"})
    assert (current(course), kept(course)) == ({"renamed": "1"}, [])
    take(course, {"renamed.ipynb": "2"})
    assert lateness(course, "renamed") == (None, True)
