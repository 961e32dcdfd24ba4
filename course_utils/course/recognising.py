"""Telling which of a student's files is which notebook, by content, since names get changed."""

import contextlib
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.course.submissions import EXCHANGE_FILES, RECEIPT_FILE, NotGradable, Upload
from course_utils.files import is_notebook
from course_utils.notebooks.cells import Cell, Unreadable, parse
from course_utils.notebooks.matching import defined_functions
from course_utils.notebooks.skeleton import Skeleton

# Folders whose name says that a notebook in them is not the latest. `course study` makes the first.
SET_ASIDE = {"earlier", "old", "older", "previous", "backup", "backups", "archive"}


class AnotherLab(Unreadable):
    """A sound notebook, but of one of the course's other labs."""


@dataclass(frozen=True)
class Copy:
    """A student's notebook, and the name of its file."""

    name: str
    cells: list[Cell]

    @property
    def is_set_aside(self) -> bool:
        return any(part.lower() in SET_ASIDE for part in PurePosixPath(self.name).parts[:-1])


class Recogniser:
    def __init__(self, course: Course, lab: Lab) -> None:
        self.lab = lab
        self.own = {notebook.name: _features(notebook.cells) for notebook in lab.notebooks}
        self.answers = _features(
            [c for n in lab.notebooks for c in n.cells if c.is_answer and c.kind == "code"]
        )
        # Other labs are known only by their source, so ours is compared with them in that form.
        self.sources = {notebook.name: _features(_source(notebook)) for notebook in lab.notebooks}
        self.familiar = set().union(*self.own.values(), *self.sources.values())
        self.others: list[tuple[str, set[str]]] = []
        for path in sorted(course.source.glob("*/*.ipynb")):
            # A fault in another lab's source must not stop this one.
            with contextlib.suppress(Unreadable):
                if path.parent.name != lab.name:
                    self.others.append((path.parent.name, _features(parse(path.read_bytes()))))

    def identify(self, name: str, cells: list[Cell]) -> Skeleton:
        """The lab's notebook that `cells` came from."""
        features, stem = _features(cells), PurePosixPath(name).stem

        def likeness(notebook: Skeleton) -> tuple[int, bool]:
            return len(features & self.own[notebook.name]), notebook.name == stem

        best = max(self.lab.notebooks, key=likeness)
        ours = self.sources[best.name]
        for other, theirs in sorted(self.others, key=lambda lab: -len(features & lab[1])):
            # What two labs share says nothing, and a cell or two is not enough to tell twins apart.
            evidence = len(features & (theirs - self.familiar))
            doubt = len(features & (ours - theirs))
            differences = min(len(ours - theirs), len(theirs - ours))
            if evidence > 2 * doubt and 4 * evidence >= differences:
                raise AnotherLab(f"is the {other} lab, not {self.lab.name}")
        if not features & self.answers and not self._is_whole(best, cells):
            raise Unreadable(f"has none of the exercises of {self.lab.name}")
        return best

    def notebooks(self, upload: Upload) -> tuple[dict[str, Copy], list[str]]:
        """The student's copy of each of the lab's notebooks, and notes on what was found."""
        if upload.problem:
            raise NotGradable(upload.problem)
        found: dict[str, list[Copy]] = defaultdict(list)
        problems = [
            f"{name} is a link or a special file, and was not opened." for name in upload.links
        ]
        for name, data in upload.files.items():
            if is_notebook(name) or b'"cell_type"' in data[:2000]:
                try:
                    cells = parse(data, with_outputs=True)
                    found[self.identify(name, cells).name].append(Copy(name, cells))
                except Unreadable as error:
                    if is_notebook(name):
                        problems.append(f"{name} {error}.")

        chosen, notes = {}, list(problems)
        for skeleton in self.lab.notebooks:
            if not found[skeleton.name]:
                notes.append(f"{skeleton.name}.ipynb was not handed in.")
                continue
            copy = chosen[skeleton.name] = self._choose(skeleton, found[skeleton.name], problems)
            if copy.name not in (f"{skeleton.name}.ipynb", f"{self.lab.name}.ipynb"):
                notes.append(f"{copy.name} was graded as {skeleton.name}.ipynb.")
        if not chosen or (problems and len(chosen) < len(self.lab.notebooks)):
            work = [name for name in upload.files if name not in (*EXCHANGE_FILES, RECEIPT_FILE)]
            listing = f", only {', '.join(work[:5])}" if work else ""
            raise NotGradable(" ".join(problems[:5]) or f"There is no notebook{listing}.")
        return chosen, notes

    def _choose(self, skeleton: Skeleton, copies: list[Copy], problems: list[str]) -> Copy:
        """The one copy that holds the student's work. A scrap counts only if nothing else does."""
        released = Counter(cell.fingerprint for cell in skeleton.cells)
        by_work = {}
        for copy in sorted(
            copies, key=lambda copy: (copy.is_set_aside, len(copy.name)), reverse=True
        ):
            prints = Counter(cell.fingerprint for cell in copy.cells if cell.source.strip())
            by_work[tuple((prints - released).elements())] = copy
        worked = [copy for work, copy in by_work.items() if work]
        if not worked and problems:
            raise NotGradable(f"{copies[0].name} is untouched, and {problems[0]}")
        whole = [copy for copy in worked if self._is_whole(skeleton, copy.cells)]
        candidates = whole or worked or [by_work[()]]
        current = [copy for copy in candidates if not copy.is_set_aside]
        if not current and problems:
            raise NotGradable(f"{candidates[0].name} is an earlier copy, and {problems[0]}")
        candidates = current or candidates
        if len(candidates) > 1:
            names = " and ".join(sorted(copy.name for copy in candidates)[:5])
            raise NotGradable(f"{names} hold different work, and nothing says which is the later.")
        return candidates[0]

    def _is_whole(self, skeleton: Skeleton, cells: list[Cell]) -> bool:
        ours = self.own[skeleton.name]
        return 3 * len(_features(cells) & ours) >= len(ours)


def _source(notebook: Skeleton) -> list[Cell]:
    private = notebook.private
    return [replace(cell, source=private.get(cell.id, cell.source)) for cell in notebook.cells]


def _features(cells: list[Cell]) -> set[str]:
    functions = {f"def {name}" for cell in cells for name in defined_functions(cell)}
    grade_ids = {f"id {cell.grade_id}" for cell in cells if cell.grade_id}
    texts = {cell.fingerprint for cell in cells if len(cell.source) > 30}
    return functions | grade_ids | texts
