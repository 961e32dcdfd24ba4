"""A course folder: its settings, and where things are in it."""

import contextlib
import fnmatch
import os
import secrets
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from course_utils.course.errors import CourseError
from course_utils.course.settings import CONFIG_FILE, read_config, read_limits, read_options
from course_utils.files import PACKAGE, write_whole

SECRET_FILE = ".course_secret"


def template() -> Path:
    """The course as shipped: inside the package if installed from a wheel, else the checkout."""
    return PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parent


def find_root() -> Path | None:
    folders = [Path.cwd(), *Path.cwd().parents]
    return next((folder for folder in folders if (folder / CONFIG_FILE).is_file()), None)


def lab_folders(source: Path) -> list[Path]:
    return sorted({path.parent for path in source.glob("[!.]*/*.ipynb")})


class Course:
    def __init__(self, root: Path, cache: Path | None = None) -> None:
        self.root = root.resolve()
        self.cache = cache or self.root / ".course_cache"
        self.exports = self.root / "exports"
        self.config = read_config(self.root)
        self.limits = read_limits(self.config)
        self.options = read_options(self.config)
        self.is_version_1: bool = self.config.Course.get("is_version_1", False)
        directory = self.config.CourseDirectory
        self.id: str = directory.get("course_id") or "default_course"
        self.excluded = set(directory.get("student_id_exclude", "").split(","))

        layout = Path(directory.get("directory_structure", "")).parts
        if layout not in ((), ("{nbgrader_step}", "{student_id}", "{assignment_id}")):
            raise CourseError("Only nbgrader's default directory_structure is supported.")
        self.source, self.release, self.submitted, self.autograded, self.feedback = (
            self.root / str(directory.get(f"{step}_directory", step))
            for step in ("source", "release", "submitted", "autograded", "feedback")
        )
        url = directory.get("db_url", "sqlite:///gradebook.db")
        if not url.startswith("sqlite:///"):
            raise CourseError("The gradebook must be SQLite: db_url should start with sqlite:///.")
        self.gradebook: Path = self.root / url.removeprefix("sqlite:///")

    @cached_property
    def secret(self) -> str:
        """What seeds this folder's hidden inputs. It is made when it is first needed."""
        path = self.cache.with_name(SECRET_FILE)
        with self.lock():
            if not path.is_file():
                write_whole(path, secrets.token_hex(16))
            return path.read_text("utf-8").strip()

    @classmethod
    def find(cls, version_1_too: bool = False) -> Self:
        """The course that the working folder is in."""
        if (root := find_root()) is None:
            raise CourseError(
                f"This is not a course folder: there is no {CONFIG_FILE} here or above. "
                "`course init DIR` makes one."
            )
        course = cls(root)
        if course.is_version_1 and not version_1_too:
            raise CourseError(
                "This course folder was made by version 1.0. Run `course update` in it, which "
                "keeps your edits and all grades."
            )
        return course

    def lab_names(self, wanted: str | None = None, also: Iterable[str] = ()) -> list[str]:
        """All the labs, or those that a name, a pattern, a number or a title picks out."""
        in_source = {folder.name for folder in lab_folders(self.source)}
        names = sorted(in_source.union(also))
        if not names:
            raise CourseError(f"There are no labs in {self.source}.")
        if wanted is None:
            return names
        wanted = Path(wanted).name
        for chosen in (
            [name for name in names if name == wanted],
            fnmatch.filter(names, wanted),
            [name for name in names if wanted.zfill(2) in name.split("-", 1)],
        ):
            if chosen:
                return chosen
        raise CourseError(f"There is no lab {wanted!r}. The labs are: {', '.join(names)}.")

    def labs_named(self, wanted: Iterable[str]) -> list[str]:
        """The labs that any of several names picks out."""
        return sorted({name for each in wanted for name in self.lab_names(each)})

    def one_lab(self, wanted: str) -> str:
        name, *others = self.lab_names(wanted)
        if others:
            raise CourseError(f"{wanted!r} fits {name} and {', '.join(others)}. Name one lab.")
        return name

    def has_source(self, lab: str) -> bool:
        return any((self.source / lab).glob("*.ipynb"))

    def submitters(self, lab: str) -> list[str]:
        """The students who have a folder for `lab` in submitted/."""
        folders = self.submitted.glob("[!.]*")
        return sorted(folder.name for folder in folders if os.path.lexists(folder / lab))

    def nothing_submitted(self, labs: list[str], student: str = "*") -> CourseError:
        who = "" if student == "*" else f" by {student}"
        return CourseError(
            f"Nothing has been submitted{who} for {labs[0] if len(labs) == 1 else 'any lab'}. "
            f"`course collect` puts work in {self.submitted.name}/<student>/<lab>/."
        )

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """Wait until no other command is changing this course."""
        lock = FileLock(self.root / ".course.lock", is_singleton=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            print("Waiting for another command in this course to finish...", file=sys.stderr)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
