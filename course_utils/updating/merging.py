"""Three-way merges of values and of text. None stands for something that is not there.

A merge never fails: where the two sides clash, it takes the side that it is told to keep. A
conflict is therefore a place where keeping one side and keeping the other give different results.
"""

import tempfile
from enum import StrEnum
from typing import TypeVar

Value = TypeVar("Value")


class Side(StrEnum):
    MINE = "mine"
    SHIPPED = "shipped"


def choose(base: Value, mine: Value, shipped: Value, keep: Side) -> Value:
    """The side that changed, whole."""
    if shipped == base:
        return mine
    if mine == base:
        return shipped
    return mine if keep is Side.MINE else shipped


def merge_text(base: str, mine: str, shipped: str, keep: Side) -> str:
    """Line by line, as git merges."""
    if base in (mine, shipped) or mine == shipped:
        return choose(base, mine, shipped, keep)

    import pygit2
    from pygit2.enums import FileMode, MergeFavor

    with tempfile.TemporaryDirectory() as folder:
        repository = pygit2.init_repository(folder, bare=True)
        trees = []
        for text in (base, mine, shipped):
            # Without the last line end, adding a line would count as changing the one before it.
            blob = repository.create_blob(f"{text}\n".encode(errors="replace"))
            builder = repository.TreeBuilder()
            builder.insert("text", blob, FileMode.BLOB)
            trees.append(builder.write())
        favor = MergeFavor.OURS if keep is Side.MINE else MergeFavor.THEIRS
        index = repository.merge_trees(trees[0], trees[1], trees[2], favor=favor)
        merged = repository[index["text"].id].read_raw()
    return merged.decode().removesuffix("\n")


def merge_order(base: list[str], mine: list[str], shipped: list[str], keep: Side) -> list[str]:
    """All the names on either side. One that a side added follows the name that it followed."""
    shared = set(base) & set(mine) & set(shipped)
    base_order, my_order, shipped_order = (
        [name for name in names if name in shared] for names in (base, mine, shipped)
    )
    if choose(base_order, my_order, shipped_order, keep) == my_order:
        merged, other = list(mine), shipped
    else:
        merged, other = list(shipped), mine
    position = 0
    for name in other:
        if name not in merged:
            merged.insert(position, name)
        position = merged.index(name) + 1
    return merged
