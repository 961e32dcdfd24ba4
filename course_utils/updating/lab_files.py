"""A lab as a set of files: reading one, merging three versions, and comparing two."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass

from course_utils.files import digest
from course_utils.updating.merging import Side, merge_text
from course_utils.updating.notebooks import Json, Notebook, described, is_readable, merge_notebook

# Contents, by path within the lab's folder.
Files = dict[str, bytes]


@dataclass(frozen=True)
class Difference:
    """`place` is a file or a notebook's cell. Its text is None in a version that lacks it."""

    place: str
    before: str | None
    after: str | None

    @property
    def verb(self) -> str:
        if self.before is None:
            return "added"
        return "removed" if self.after is None else "changed"

    def lines(self) -> list[str]:
        """As `diff -u` shows it, without the heading."""
        before, after = ((text or "").splitlines() for text in (self.before, self.after))
        return list(difflib.unified_diff(before, after, n=2, lineterm=""))[2:]


def notebooks_in(files: Files) -> list[str]:
    return [name for name in files if name.endswith(".ipynb") and "/" not in name]


def cells_in(files: Files) -> Iterator[Json]:
    """Every cell of the notebooks that can be read."""
    for name in notebooks_in(files):
        if is_readable(files[name]):
            yield from Notebook.read(files[name]).cells.values()


def merge_files(base: Files, mine: Files, shipped: Files, keep: Side) -> Files:
    """The instructor's lab with the changes from `base` to `shipped`, under their file names."""
    renamed = _renamed_notebooks(base, mine)
    base, shipped = (
        {renamed.get(name, name): content for name, content in files.items()}
        for files in (base, shipped)
    )
    merged = {
        name: _merge_file(name, base.get(name), mine.get(name), shipped.get(name), keep)
        for name in sorted(mine | shipped)
    }
    return {name: content for name, content in merged.items() if content is not None}


def differences(before: Files, after: Files) -> list[Difference]:
    """Every place that differs, leaving out line ends and whatever Jupyter changes on saving."""
    return [
        difference
        for name in sorted(before | after)
        for difference in _differences(name, before.get(name), after.get(name))
    ]


def _merge_file(
    name: str, base: bytes | None, mine: bytes | None, shipped: bytes | None, keep: Side
) -> bytes | None:
    if mine == base:
        return shipped
    if mine is None:
        return None  # A file that they removed stays removed.
    if base is not None and shipped is not None:
        if _are_notebooks(name, base, mine, shipped):
            return _with_line_ends_of(mine, merge_notebook(base, mine, shipped, keep))
        match [_text(content) for content in (base, mine, shipped)]:
            case [str(old), str(my_text), str(new)] if not name.endswith(".ipynb"):
                merged = merge_text(old, my_text, new, keep)
                return mine if merged == my_text else _with_line_ends_of(mine, merged.encode())
    if not _differences(name, base, shipped) or not _differences(name, mine, shipped):
        return mine
    if not _differences(name, base, mine):
        return shipped
    return mine if keep is Side.MINE else shipped


def _differences(name: str, before: bytes | None, after: bytes | None) -> list[Difference]:
    if before == after:
        return []
    if before is None or after is None or not _are_notebooks(name, before, after):
        found = [Difference(name, _shown(name, before), _shown(name, after))]
    else:
        new = Notebook.read(after)
        old = Notebook.read(before, like=new)
        old_texts, new_texts = (
            {cell_id: described(cell) for cell_id, cell in notebook.cells.items()}
            for notebook in (old, new)
        )
        found = [
            Difference(f"{name}, cell {cell_id}", old_texts.get(cell_id), new_texts.get(cell_id))
            for cell_id in new_texts | old_texts
        ]
        old_order = "\n".join(cell_id for cell_id in old_texts if cell_id in new_texts)
        new_order = "\n".join(cell_id for cell_id in new_texts if cell_id in old_texts)
        found.append(Difference(f"{name}, order of cells", old_order, new_order))
    return [difference for difference in found if difference.before != difference.after]


def _renamed_notebooks(base: Files, mine: Files) -> dict[str, str]:
    """The instructor's name for each notebook that they renamed: one with most of its cells."""
    renamed: dict[str, str] = {}
    others = [name for name in notebooks_in(mine) if name not in base and is_readable(mine[name])]
    for missing in (name for name in notebooks_in(base) if name not in mine):
        original = Notebook.read(base[missing])
        for name in others:
            shared = Notebook.read(mine[name], like=original).cells.keys() & original.cells.keys()
            if 2 * len(shared) > len(original.cells) and name not in renamed.values():
                renamed.setdefault(missing, name)
    return renamed


def _are_notebooks(name: str, *contents: bytes) -> bool:
    return name.endswith(".ipynb") and all(map(is_readable, contents))


def _shown(name: str, content: bytes | None) -> str | None:
    if content is None:
        return None
    if _are_notebooks(name, content):
        return "\n".join(map(described, Notebook.read(content).cells.values()))
    if name.endswith(".ipynb"):
        return f"[not a readable notebook, {digest(content)[:8]}]"
    text = _text(content)
    return f"[not UTF-8 text, {digest(content)[:8]}]" if text is None else text


def _text(content: bytes) -> str | None:
    try:
        return None if b"\0" in content else content.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        return None


def _with_line_ends_of(original: bytes, content: bytes) -> bytes:
    if b"\r\n" in original and b"\r\n" not in content:
        return content.replace(b"\n", b"\r\n")
    return content
