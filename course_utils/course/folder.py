"""A course folder: its settings, and where things are in it."""

import contextlib
import dataclasses
import fnmatch
import json
import os
import secrets
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self, TypeVar

from filelock import FileLock, Timeout
from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from course_utils.files import PACKAGE, write_whole
from course_utils.sandbox.limits import Limits

CONFIG_FILE = "nbgrader_config.py"
SECRET_FILE = ".course_secret"
# How nbgrader's commands pass on the CourseDirectory settings that they were given.
OVERRIDES = "COURSE_DIRECTORY"

Settings = TypeVar("Settings", "Options", Limits)


class CourseError(Exception):
    """Something that a person must put right. The message is one line that says what."""


@dataclass(frozen=True)
class Options:
    """Set as `c.Grading.<name>` in nbgrader_config.py, which describes each."""

    allow_unconfined: bool = False
    skip_display_cells: bool = True
    fork_kernels: bool = True
    show_model_answers: bool = False


def template() -> Path:
    """The course as shipped: inside the package if installed from a wheel, else the checkout."""
    return PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parent


def find_root() -> Path | None:
    folders = [Path.cwd(), *Path.cwd().parents]
    return next((folder for folder in folders if (folder / CONFIG_FILE).is_file()), None)


class Course:
    """Reads nbgrader's settings itself, because importing nbgrader takes seconds."""

    def __init__(self, root: Path, cache: Path | None = None) -> None:
        self.root = root.resolve()
        self.cache = cache or self.root / ".course_cache"
        self.exports = self.root / "exports"
        try:
            self.config: Config = PyFileConfigLoader(CONFIG_FILE, str(self.root)).load_config()
        except Exception as error:
            raise CourseError(f"{CONFIG_FILE} failed: {type(error).__name__}: {error}") from error
        self._directory = self.config.CourseDirectory
        self._directory.update(json.loads(os.environ.get(OVERRIDES, "{}")))
        self.limits = self._settings("Limits", Limits)
        self.options = self._settings("Grading", Options)
        self.id: str = self._directory.get("course_id") or "default_course"
        self.excluded = set(self._directory.get("student_id_exclude", "").split(","))

        layout = Path(self._directory.get("directory_structure", "")).parts
        if layout not in ((), ("{nbgrader_step}", "{student_id}", "{assignment_id}")):
            raise CourseError("Only nbgrader's default directory_structure is supported.")
        self.source, self.release, self.submitted, self.autograded, self.feedback = (
            self.root / str(self._directory.get(f"{step}_directory", step))
            for step in ("source", "release", "submitted", "autograded", "feedback")
        )
        url = self._directory.get("db_url", "sqlite:///gradebook.db")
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
    def find(cls) -> Self:
        """The course that the working folder is in."""
        if (root := find_root()) is None:
            raise CourseError(
                f"This is not a course folder: there is no {CONFIG_FILE} here or above. "
                "`course init DIR` makes one."
            )
        return cls(root)

    def lab_names(self, wanted: str | None = None) -> list[str]:
        """All the labs, or those that a name, a pattern, a number or a title picks out."""
        names = sorted({path.parent.name for path in self.source.glob("[!.]*/*.ipynb")})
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

    def _settings(self, section: str, kind: type[Settings]) -> Settings:
        defaults = dataclasses.asdict(kind())
        for name, value in self.config[section].items():
            setting = f"c.{section}.{name} in {CONFIG_FILE}"
            if name not in defaults:
                raise CourseError(f"{setting} is not one of: {', '.join(defaults)}.")
            if isinstance(defaults[name], bool):
                if not isinstance(value, bool):
                    raise CourseError(f"{setting} must be True or False.")
            elif not isinstance(value, int if name.endswith("_mb") else int | float) or value <= 0:
                raise CourseError(f"{setting} must be a positive whole number.")
        return kind(**self.config[section])
