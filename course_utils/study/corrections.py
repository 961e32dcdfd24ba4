"""Bringing a lab, and later its corrections, to where a student works.

The handout and standalone notebooks run this too, so it needs only Python's own library.
"""

import itertools
import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from course_utils import CHECKS_FILE
from course_utils.files import digest, read_files, write_whole
from course_utils.notebooks.cells import Cell, Unreadable, as_saved, parse
from course_utils.notebooks.glossary import GLOSSARY_FILE
from course_utils.study.merging import merge

START_PAGE = "start.ipynb"
EARLIER = "earlier"
# In a notebook's own metadata, so that it goes back too if an open tab saves the old notebook.
STAMP = "course_release"
NOT_TO_EDIT = (CHECKS_FILE, GLOSSARY_FILE)
NOTEBOOK_LINK = re.compile(r"(?<=\]\()[^()\s/:]+/[^()\s/]+\.ipynb(?=\))")


class LabFolder:
    """A student's `folder` for one lab, and the `files` that are now released for it."""

    def __init__(self, folder: Path, files: dict[str, bytes]) -> None:
        self.folder = folder
        self.notebooks = {name: data for name, data in files.items() if name.endswith(".ipynb")}
        self.others = {name: data for name, data in files.items() if name not in self.notebooks}
        self.stamp = digest(*(files[name] for name in sorted(files) if name not in NOT_TO_EDIT))

    def copies(self) -> dict[Path, str]:
        """Which of the lab's notebooks each of the student's is, whatever they have named it."""
        released = {name: parse(data) for name, data in self.notebooks.items()}
        copies: dict[Path, str] = {}
        for path in sorted(self.folder.glob("*.ipynb")):
            if name := path.name if path.name in released else _original(path, released):
                copies[path] = name
        return copies

    def outdated(self) -> dict[Path, str]:
        return {path: name for path, name in self.copies().items() if self._is_old(path, name)}

    def add_missing(self) -> None:
        """The checks are refreshed too, unless that would make them newer than a notebook."""
        for name in self.notebooks.keys() - self.copies().values():
            self._write(self.folder / name, json.loads(self.notebooks[name]))
        refreshed = () if self.outdated() else NOT_TO_EDIT
        for name, content in self.others.items():
            if name in refreshed or not (self.folder / name).exists():
                write_whole(self.folder / name, content)

    def update(self) -> list[str]:
        """Move the work in each outdated notebook into the new version. Say what was done."""
        if not (outdated := self.outdated()):
            return []
        lines = []
        # Before the notebooks, whose stamps say that nothing is left to do.
        for name, content in self.others.items():
            path = self.folder / name
            if name not in NOT_TO_EDIT and path.is_file() and path.read_bytes() != content:
                lines.append(f"{self._label(path)} was replaced. {self._keep(path)}")
            write_whole(path, content)
        for path, name in outdated.items():
            lines += self._update_notebook(path, name)
        return lines

    def _update_notebook(self, path: Path, name: str) -> list[str]:
        old = path.read_bytes()
        try:
            notebook, changes = merge(old, self.notebooks[name])
        except Unreadable as error:
            return [f"{self._label(path)} {error}. It was left as it is."]
        lines = [f"{self._label(path)} was updated. It held no work of yours."]
        if has_work(parse(old)):
            details = [*changes.lines(), "Run its cells again.", self._keep(path)]
            lines = [f"{self._label(path)} was updated, with your work in it."]
            lines += [f"  {line}" for line in details]
        self._write(path, notebook)
        return lines

    def _is_old(self, path: Path, name: str) -> bool:
        data = path.read_bytes()
        try:
            cells = parse(data)
        except Unreadable:
            return False
        match json.loads(data):
            case {"metadata": dict(metadata)} if STAMP in metadata:
                return bool(metadata[STAMP] != self.stamp)
        return _versions(cells) != _versions(parse(self.notebooks[name]))

    def _write(self, path: Path, notebook: dict[str, Any]) -> None:
        notebook["metadata"][STAMP] = self.stamp
        write_whole(path, as_saved(notebook))

    def _keep(self, path: Path) -> str:
        copies = (self.folder / EARLIER / f"{n}-{path.name}" for n in itertools.count(1))
        copy = next(copy for copy in copies if not copy.exists())
        write_whole(copy, path.read_bytes())
        return f"The old file is kept as {self._label(copy)}."

    def _label(self, path: Path) -> str:
        return path.relative_to(self.folder.parent).as_posix()


def has_work(cells: list[Cell]) -> bool:
    return any(cell.source.strip() and cell.fingerprint != cell.released_as for cell in cells)


def copy_handout(labs: Path, work: Path) -> None:
    for folder in sorted(path for path in labs.iterdir() if path.is_dir()):
        lab = LabFolder(work / folder.name, read_files(folder))
        for line in lab.update():
            print(line)
        lab.add_missing()
    try:
        refresh_start_page(work, (labs / START_PAGE).read_text("utf-8"))
    except Unreadable as error:
        print(f"{START_PAGE} {error}. Move it away, and a new one will be made.")


def refresh_start_page(work: Path, page: str) -> None:
    """Keep the student's notes on it."""
    new = json.loads(with_working_links(page, work))
    for stored, cell in zip(new["cells"], parse(as_saved(new).encode()), strict=True):
        stored["metadata"]["released"] = cell.fingerprint
    path = work / START_PAGE
    if path.exists():
        new, _ = merge(path.read_bytes(), as_saved(new).encode())
    write_whole(path, as_saved(new))


def with_working_links(text: str, work: Path) -> str:
    return NOTEBOOK_LINK.sub(lambda link: quote(notebook_in(work, unquote(link[0]))), text)


def notebook_in(work: Path, name: str) -> str:
    """Its path within `work`. If it has been renamed, that of the last one saved in its folder."""
    path = work / name
    others = [] if path.exists() else list(path.parent.glob("*.ipynb"))
    latest = max(others, key=lambda other: other.stat().st_mtime, default=path)
    return latest.relative_to(work).as_posix()


def move_my_work(*, old: str, new: str) -> None:
    """Write a third notebook: the lab in the file `new`, with your work from the file `old`."""
    for name in (old, new):
        try:
            parse(Path(name).read_bytes())
        except (OSError, Unreadable) as error:
            why = "is not in this folder" if isinstance(error, OSError) else error
            print(f"{name} {why}. Nothing was written.")
            return
    if not _original(Path(old), {new: parse(Path(new).read_bytes())}):
        print(f"{old} and {new} are not the same lab. Nothing was written.")
        return
    notebook, changes = merge(Path(old).read_bytes(), Path(new).read_bytes())
    paths = (Path(f"{Path(new).stem}-updated-{n}.ipynb") for n in itertools.count(1))
    path = next(path for path in paths if not path.exists())
    write_whole(path, as_saved(notebook))
    print(f"Your work is in {path}. Open it, and go on there.", *changes.lines(), sep="\n")


def _original(path: Path, released: dict[str, list[Cell]]) -> str:
    """The released notebook that has most of this one's tasks, if any has half of them."""
    try:
        tasks = _tasks(parse(path.read_bytes()))
    except Unreadable:
        return ""
    shared = {name: len(tasks & _tasks(cells)) for name, cells in released.items()}
    best = max(shared, key=shared.__getitem__, default="")
    return best if best and 2 * shared[best] >= max(len(tasks), 2) else ""


def _tasks(cells: list[Cell]) -> set[str]:
    return {cell.grade_id for cell in cells if cell.grade_id}


def _versions(cells: list[Cell]) -> set[str]:
    return {cell.released_as for cell in cells if cell.released_as}
