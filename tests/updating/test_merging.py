"""Three-way merges of a lab's files."""

import json

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils.updating.lab_files import differences, merge_files
from course_utils.updating.merging import Side, merge_order
from tests.updating.fakes import cell, lesson


def version(*edits):
    notebook = lesson()
    for edit in edits:
        edit(notebook["cells"])
    return {"a.ipynb": json.dumps(notebook).encode()}


def merge(mine, shipped, base=None):
    """The result of keeping each side, and the places where they conflict."""
    kept, taken = (merge_files(base or version(), mine, shipped, side) for side in Side)
    return kept, taken, [conflict.place for conflict in differences(kept, taken)]


def cells(files):
    notebook = nbformat.reads(files["a.ipynb"].decode(), as_version=4)
    nbformat.validate(notebook)
    return {cell.id: cell for cell in notebook.cells}


def reword(position, old, new):
    return lambda cells: cells[position].update(source=cells[position]["source"].replace(old, new))


def points(value):
    return lambda cells: cells[3]["metadata"]["nbgrader"].update(points=value)


def tag(name):
    return lambda cells: cells[3]["metadata"].update(tags=[name])


def insert(position, name):
    return lambda cells: cells.insert(position, cell(name, name))


def remove(position):
    return lambda cells: cells.pop(position)


def move(position, to):
    return lambda cells: cells.insert(to, cells.pop(position))


def save_in_jupyter(cells):
    for each in cells:
        each["metadata"] |= {"editable": True, "tags": [], "slideshow": {"slide_type": ""}}
        each["source"] = each["source"].splitlines(keepends=True)
        if each["cell_type"] == "code":
            each["execution_count"] = 7
            each["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "seen"}]
    cells[3]["metadata"]["nbgrader"] |= {"task": False, "points": 2.0, "checksum": "abc"}


def drop_ids(cells):
    for each in cells:
        del each["id"]


def replace_ids(cells):
    for position, each in enumerate(cells):
        each["id"] = f"random-{position}"


def test_running_and_saving_is_no_edit():
    mine = version(save_in_jupyter)
    assert merge(mine, version()) == (mine, mine, [])

    shipped = version(reword(3, "[1]", "[0, 1]"), points(3), tag("slow"), remove(4), remove(2))
    merged, _, conflicts = merge(mine, shipped)
    assert not conflicts
    assert not differences(merged, shipped)
    assert cells(merged)["setup"].outputs[0].text == "seen"
    assert cells(merged)["test"].outputs == []


def test_edits_to_different_parts_of_one_cell_are_all_kept():
    mine = version(reword(0, "First", "My"), points(5), tag("mine"))
    shipped = version(reword(0, "Second", "Their"), reword(3, "[1]", "[0, 1]"), tag("theirs"))
    merged, _, conflicts = merge(mine, shipped)
    title, _, _, test, _ = cells(merged).values()
    assert not conflicts
    assert title.source == "# Sums\n\nMy paragraph.\n\nTheir paragraph."
    assert test.source == "assert total([0, 1]) == 1"
    assert (test.metadata.nbgrader.points, test.metadata.tags) == (5, ["mine", "theirs"])


@pytest.mark.parametrize("damage", [drop_ids, replace_ids])
def test_cells_are_recognised_without_their_ids(damage):
    mine = version(reword(0, "First", "My"), reword(3, "total([1]) == 1", "True"), damage)
    merged, _, conflicts = merge(mine, version(reword(0, "Second", "Their"), points(4)))
    title, _, _, test, _ = cells(merged).values()
    assert not conflicts
    assert title.source == "# Sums\n\nMy paragraph.\n\nTheir paragraph."
    assert (test.source, test.metadata.nbgrader.points) == ("assert True", 4)


@pytest.mark.parametrize(
    ("mine", "shipped", "order"),
    [
        (insert(1, "own"), insert(1, "new"), "title new own setup prose test end"),
        (insert(3, "own"), remove(2), "title setup own test end"),
        (remove(2), insert(3, "new"), "title setup new test end"),
        (remove(2), reword(2, "add", "sum"), "title setup test end"),
        (move(2, 0), insert(3, "new"), "prose new title setup test end"),
        (insert(3, "own"), move(2, 0), "prose own title setup test end"),
    ],
)
def test_added_removed_and_moved_cells(mine, shipped, order):
    merged, _, conflicts = merge(version(mine), version(shipped))
    assert (list(cells(merged)), conflicts) == (order.split(), [])


@pytest.mark.parametrize(
    ("mine", "shipped", "place"),
    [
        (reword(2, "add", "total"), reword(2, "add", "sum"), "cell prose"),
        (reword(2, "add", "total"), remove(2), "cell prose"),
        (points(0), points(4), "cell test"),
        (move(2, 0), move(4, 0), "order of cells"),
    ],
)
def test_a_conflict_is_placed_and_either_side_can_be_kept(mine, shipped, place):
    my_other, their_other = reword(0, "First", "My"), reword(0, "Second", "Their")
    kept, taken, conflicts = merge(version(my_other, mine), version(their_other, shipped))
    assert conflicts == [f"a.ipynb, {place}"]
    assert not differences(kept, version(my_other, their_other, mine))
    assert not differences(taken, version(my_other, their_other, shipped))


@pytest.mark.parametrize(
    ("base", "mine", "shipped", "kept", "taken"),
    [
        (b"a\n\nb\n", b"A\n\nb\n", b"a\n\nB\n", b"A\n\nB\n", b"A\n\nB\n"),
        (b"a\n\nb\n", b"A\r\n\r\nb\r\n", b"a\n\nB\n", b"A\r\n\r\nB\r\n", b"A\r\n\r\nB\r\n"),
        (b"a\r\n\r\nb\r\n", b"A\n\nb\n", b"a\r\n\r\nB\r\n", b"A\n\nB\n", b"A\n\nB\n"),
        (b"a\n\nb", b"A\n\nb", b"1\n\nb\nc", b"A\n\nb\nc", b"1\n\nb\nc"),
        (b"a\n", b"a\r\n", None, None, None),
        (b"a\n", b"A\n", None, b"A\n", None),
        (b"a\n", None, b"A\n", None, None),
        (None, b"mine", b"theirs", b"mine", b"theirs"),
        (None, b"a\r\n", b"a\n", b"a\r\n", b"a\r\n"),
        (b"\0\r\n", b"\0\r\n", b"\0\n", b"\0\n", b"\0\n"),
        (b"\xff1", b"\xff2", b"\xff3", b"\xff2", b"\xff3"),
    ],
)
def test_other_files(base, mine, shipped, kept, taken):
    base, mine, shipped = ({"f": data} if data else {} for data in (base, mine, shipped))
    results = [merge_files(base, mine, shipped, side) for side in Side]
    assert [files.get("f") for files in results] == [kept, taken]
    assert bool(differences(*results)) == (kept != taken)


def test_a_damaged_notebook_is_replaced_only_on_request():
    mine, shipped = {"a.ipynb": b"<<<<<<< HEAD"}, version(points(3))
    assert merge(mine, shipped) == (mine, shipped, ["a.ipynb"])


def test_a_renamed_notebook_is_corrected_under_its_new_name():
    mine = {"week 1.ipynb": version(points(5))["a.ipynb"]}
    merged, _, _ = merge(mine, version(remove(4)))
    assert not differences(merged, {"week 1.ipynb": version(points(5), remove(4))["a.ipynb"]})


NAMES = st.lists(st.sampled_from("abcdefg"), unique=True)


@given(NAMES, NAMES, NAMES, st.sampled_from(Side))
def test_a_merged_order_has_every_cell_once(base, mine, shipped, keep):
    assert sorted(merge_order(base, mine, shipped, keep)) == sorted({*mine, *shipped})


def edits(side):
    position = st.integers(0, 2)
    one = st.one_of(
        st.builds(reword, position, st.sampled_from(["a", "First", "Second"]), st.just(side)),
        st.builds(insert, position, st.just(f"{side}-cell")),
        st.builds(remove, position),
        st.builds(move, position, position),
    )
    return st.lists(one, max_size=2).map(lambda chosen: version(*chosen))


@given(edits("mine"), edits("theirs"), st.sampled_from(Side))
def test_merging_again_changes_nothing(mine, shipped, keep):
    merged = merge_files(version(), mine, shipped, keep)
    assert not differences(merged, merge_files(version(), merged, shipped, keep))
    assert not differences(shipped, merge_files(version(), version(), shipped, keep))
