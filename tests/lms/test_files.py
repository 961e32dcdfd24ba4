"""Files are kept as they were handed in. Everyone here is fictional."""

import pytest

from course_utils.course.submissions import RECEIPT_FILE, read_upload
from course_utils.lms.intake.collect import collect
from tests.lms.downloads import current, fates, kept, take, write, zipped
from tests.support import LAB

FOLDERS = {
    "a.ipynb": "notebook",
    "helpers.py": "new",
    "backup/helpers.py": "old",
    "earlier/1-a.ipynb": "earlier",
    "data/2026/x.csv": "data",
    f"pictures/{'a long name ' * 6}.png": "picture",
}


def stored(course):
    """The text of each file of the only student."""
    [student] = course.submitters(LAB)
    files = read_upload(course, LAB, student).files
    return {name: data.decode("latin-1") for name, data in files.items() if name != RECEIPT_FILE}


def from_canvas(course, files):
    take(course, {f"wu_7_{90 + n}_{name}": text for n, (name, text) in enumerate(files.items())})
    return stored(course)


def inside(folder, files):
    return {folder + name: text for name, text in files.items()}


@pytest.mark.parametrize(
    "download",
    [
        {"wu_7_90_work.zip": zipped(FOLDERS)},
        {"wu_7_90_work.zip": zipped(inside(f"{LAB}/", FOLDERS) | {"__MACOSX/._a": ""})},
        {"wu.zip": zipped({name.replace("/", "\\"): text for name, text in FOLDERS.items()})},
        inside("Mei Wu_7_assignsubmission_file/", FOLDERS),
        inside(f"wu/{LAB}/", FOLDERS),
    ],
)
def test_folders_are_kept(course, download):
    take(course, download)
    assert stored(course) == FOLDERS


def test_a_zip_of_data_arrives_both_packed_and_unpacked(course):
    files = from_canvas(course, {"a.ipynb": "1", "data.zip": zipped({"data/x.csv": "2"})})
    assert sorted(files) == ["a.ipynb", "data.zip", "data/x.csv"]


def test_a_zip_never_takes_the_place_of_another_file(course):
    old = zipped({"a.ipynb": "old", "helpers.py": "old"})
    assert from_canvas(course, {"0.zip": old, "a.ipynb": "new"}) == {
        "a.ipynb": "new",
        "0/a.ipynb": "old",
        "0/helpers.py": "old",
    }


def test_names_that_a_file_system_would_confuse_stay_apart(course):
    files = {"a.ipynb": "", "data": "1", "Data/x": "2", "Data/X": "3", "timestamp.txt/x": "4"}
    take(course, inside("wu/", files))
    assert stored(course) == {
        "a.ipynb": "",
        "2-data": "1",
        "Data/2-x": "2",
        "Data/X": "3",
        "2-timestamp.txt/x": "4",
    }


def test_paths_stay_inside_the_students_folder(course, tmp_path):
    deep = "wu/" + "a/" * 40 + "x.csv"
    for name in ("wu/a.ipynb", "wu/..\\..\\x.csv", deep):
        write(tmp_path / "folder" / name, "1")
    assert fates(collect(course, LAB, tmp_path / "folder"))[deep] == "refused"
    assert sorted(stored(course)) == ["_/_/x.csv", "a.ipynb"]


@pytest.mark.parametrize("mark", ["-1", "(2)", " (1)", "-0f8fad5b-d9cb-469f-a165-70867728950e"])
def test_a_numbered_file_gets_the_name_that_the_work_uses(course, mark):
    notebook = "import helpers ![](sketch.png)"
    handed_in = {"a-1.ipynb": notebook, f"helpers{mark}.py": "h", f"sketch{mark}.png": "s"}
    assert from_canvas(course, handed_in) == handed_in | {"helpers.py": "h", "sketch.png": "s"}


@pytest.mark.parametrize("names", [["data-1.csv"], ["data.csv", "data-1.csv", "data-2.csv"]])
def test_files_whose_names_really_hold_numbers_are_all_kept(course, names):
    handed_in = {"a.ipynb": "read_csv('data-1.csv')"} | {name: name for name in names}
    assert from_canvas(course, handed_in) == handed_in


@pytest.mark.parametrize(("other", "imported"), [("helpers-1.py", "2"), ("helpers (1).py", "1")])
def test_only_canvass_own_number_makes_a_module_the_later_one(course, other, imported):
    files = from_canvas(course, {"a.ipynb": "", "helpers.py": "1", other: "2"})
    assert files["helpers.py"] == imported


def test_two_canvas_attempts_in_one_download(course):
    first = {"lab-6.ipynb": "old", "helpers.py": "old", "data-1.csv": "old", "data-2.csv": "same"}
    second = {"lab-6-1.ipynb": "'data-1.csv'", "helpers-1.py": "new", "data-1-1.csv": "new"}
    restored = {"helpers.py": "new", "data-1.csv": "new", "data-2.csv": "same"}
    assert from_canvas(course, first | second) == second | restored
    assert kept(course) == ["old"]


def test_a_labs_numbered_notebooks_are_not_attempts(course):
    for name in ("part-1.ipynb", "part-2.ipynb"):
        write(course.source / LAB / name, "{}")
    from_canvas(course, {"part-1.ipynb": "old", "part-2.ipynb": "2", "part-1-1.ipynb": "1"})
    assert (current(course), kept(course)) == ({"wu-7": "1 2"}, ["old"])
