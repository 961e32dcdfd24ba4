"""Reading a student's folder: its files, its time, and which notebook is which."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from dateutil import parser, tz

from course_utils.grading.course import Course
from course_utils.grading.files import digest, files_in
from course_utils.grading.labs import Lab, Skeleton
from course_utils.grading.matching import defined_functions
from course_utils.grading.notebooks import Cell, Unreadable, parse
from course_utils.kernel.limits import MEGABYTE, Limits

MAX_FILES = 1000
TIMESTAMP_FILE = "timestamp.txt"
# What nbgrader's exchange needs in order to return feedback.
EXCHANGE_FILES = (TIMESTAMP_FILE, "submission_secret.txt")
# Written by `course collect`: where a submission came from, and whether the LMS called it late.
RECEIPT_FILE = ".receipt.json"


class NotGradable(Exception):
    """No mark can be given. The message says why, to the instructor and to the student."""


@dataclass
class Upload:
    """A folder's regular files, read once, so that what is graded is what is fingerprinted."""

    files: dict[str, bytes] = field(default_factory=dict)
    links: list[str] = field(default_factory=list)
    problem: str = ""

    @property
    def fingerprint(self) -> str:
        files = (digest(*file) for file in self.files.items() if file[0] != RECEIPT_FILE)
        return digest(self.problem, *self.links, *files)

    @property
    def marked_late(self) -> bool:
        try:
            return json.loads(self.files.get(RECEIPT_FILE, b"{}")).get("late") is True
        except (ValueError, AttributeError):
            return False

    def timestamp(self) -> datetime | None:
        """When it was handed in, as nbgrader keeps times: in UTC, with no zone attached."""
        if not (text := self.files.get(TIMESTAMP_FILE, b"").decode("utf-8-sig", "replace").strip()):
            return None
        try:
            time = parser.parse(
                text,
                tzinfos=lambda name, offset: (
                    offset if offset is not None else name and tz.gettz(name)
                ),
            )
        except (ValueError, OverflowError):
            raise NotGradable(f"{TIMESTAMP_FILE} does not hold a date and time.") from None
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time


def read_upload(course: Course, lab: str, student: str) -> Upload:
    folder = course.submitted / student / lab
    if folder.is_symlink() or folder.parent.is_symlink():
        return Upload(problem="The submission's folder is a link, and links are never followed.")
    return read_folder(folder, course.limits)


def read_folder(folder: Path, limits: Limits) -> Upload:
    upload, size = Upload(), 0
    try:
        for count, path in enumerate(files_in(folder), start=1):
            name = path.relative_to(folder).as_posix()
            size += path.lstat().st_size
            if size > limits.upload_mb * MEGABYTE or count > MAX_FILES:
                limit = f"{limits.upload_mb} MB in {MAX_FILES:,} files"
                return Upload(problem=f"The submission is larger than the limit of {limit}.")
            if path.is_symlink() or not path.is_file():
                upload.links.append(name)
            else:
                upload.files[name] = path.read_bytes()
    except OSError as error:
        return Upload(problem=f"{Path(error.filename).name} cannot be read: {error.strerror}.")
    return upload


class Recogniser:
    """Tells notebooks apart by their content, since their names are often changed."""

    def __init__(self, course: Course, lab: Lab) -> None:
        self.lab = lab
        self.own = {notebook.name: _features(notebook.cells) for notebook in lab.notebooks}
        self.answers = {
            notebook.name: _features(
                [c for c in notebook.cells if c.is_answer and c.kind == "code"]
            )
            for notebook in lab.notebooks
        }
        self.others: dict[str, set[str]] = defaultdict(set)
        for path in course.source.glob("*/*.ipynb"):
            try:
                self.others[path.parent.name] |= _features(parse(path.read_bytes()))
            except Unreadable:
                continue  # A fault in another lab's source must not stop this one.
        self.others.pop(lab.name, None)

    def identify(self, name: str, cells: list[Cell]) -> Skeleton:
        """The lab's notebook that `cells` came from."""
        features = _features(cells)

        def likeness(notebook: Skeleton) -> tuple[int, bool]:
            return len(features & self.own[notebook.name]), Path(name).stem == notebook.name

        best = max(self.lab.notebooks, key=likeness)
        shared, _ = likeness(best)
        for other, theirs in sorted(self.others.items(), key=lambda lab: -len(features & lab[1])):
            if len(features & theirs) > 2 * shared:
                raise Unreadable(f"is the {other} lab, not {self.lab.name}")
        if not features & self.answers[best.name] and 3 * shared < len(self.own[best.name]):
            raise Unreadable(f"has none of the exercises of {self.lab.name}")
        return best

    def notebooks(self, upload: Upload) -> tuple[dict[str, list[Cell]], list[str]]:
        """The student's cells for each of the lab's notebooks, and notes on what was found."""
        if upload.problem:
            raise NotGradable(upload.problem)
        found: dict[str, dict[str, list[Cell]]] = defaultdict(dict)
        problems = [
            f"{name} is a link or a special file, and was not opened." for name in upload.links
        ]
        for name, data in upload.files.items():
            claims_to_be_one = ".ipynb" in name.lower()
            if claims_to_be_one or b'"cell_type"' in data[:2000]:
                try:
                    cells = parse(data)
                    found[self.identify(name, cells).name][name] = cells
                except Unreadable as error:
                    problems += [f"{name} {error}."] if claims_to_be_one else []

        chosen, notes = {}, list(problems)
        for skeleton in self.lab.notebooks:
            if not found[skeleton.name]:
                notes.append(f"{skeleton.name}.ipynb was not handed in.")
                continue
            name, cells = _choose(skeleton, found[skeleton.name], problems)
            chosen[skeleton.name] = cells
            if name != f"{skeleton.name}.ipynb":
                notes.append(f"{name} was graded as {skeleton.name}.ipynb.")
        if not chosen or (problems and len(chosen) < len(self.lab.notebooks)):
            work = [name for name in upload.files if name not in (*EXCHANGE_FILES, RECEIPT_FILE)]
            listing = f", only {', '.join(work[:5])}" if work else ""
            raise NotGradable(" ".join(problems[:5]) or f"There is no notebook{listing}.")
        return chosen, notes


def _choose(
    skeleton: Skeleton, copies: dict[str, list[Cell]], problems: list[str]
) -> tuple[str, list[Cell]]:
    """The one copy that holds the student's work."""
    released = {cell.fingerprint for cell in skeleton.cells}
    work = {
        tuple(
            c.fingerprint for c in cells if c.source.strip() and c.fingerprint not in released
        ): name
        for name, cells in sorted(copies.items(), key=lambda copy: -len(copy[0]))
    }
    if len(work) > 1:
        work.pop((), None)
    if len(work) > 1:
        names = " and ".join(sorted(work.values())[:5])
        raise NotGradable(f"{names} hold different work, and nothing says which is the later.")
    [(changes, name)] = work.items()
    if problems and not changes:
        raise NotGradable(f"{name} is untouched, and {problems[0]}")
    return name, copies[name]


def _features(cells: list[Cell]) -> set[str]:
    features = set()
    for cell in cells:
        features |= {f"def {name}" for name in defined_functions(cell)}
        features |= {f"id {cell.grade_id}"} if cell.grade_id else set()
        features |= {cell.fingerprint} if len(cell.source) > 30 else set()
    return features
