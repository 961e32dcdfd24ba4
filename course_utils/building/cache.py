"""Compiled labs, kept until something that they were made from changes."""

import json
import os
from pathlib import Path
from typing import Any

from course_utils.building.digests import basis_of, digest_files
from course_utils.building.lab_files import glossary_file, supporting_files
from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.course.labs import Basis, Lab, notebooks_from_json, notebooks_to_json
from course_utils.course.settings import CONFIG_FILE, config_files
from course_utils.files import PRIVATE, digest, digest_package, digest_paths, files_in, write_whole
from course_utils.gradebook.database import peek_gradebook
from course_utils.gradebook.editions import current_edition

COMPILER = ("building", "course", "exercises", "lab", "notebooks", "reference")


def load_lab(course: Course, name: str, afresh: bool = False) -> Lab:
    """The lab as source/ has it now, which may not have been built."""
    files = supporting_files(course, name)
    path = course.cache / f"{name}.json"
    cached = {} if afresh else _read(path)
    if cached.get("sources") != _sources(course, name, files, cached.get("modules", [])):
        cached = _compile(course, name, files)
        write_whole(path, json.dumps(cached))
    notebooks = notebooks_from_json(cached["notebooks"])
    # It is in neither the basis nor the stamp, since no mark depends on it.
    files = glossary_file(course, notebooks) | files
    return Lab(
        name=name,
        notebooks=notebooks,
        practice=cached["practice"],
        hidden=cached["hidden"],
        files=files | {file: text.encode() for file, text in cached["checks"].items()},
        basis=Basis(**cached["basis"]),
        stamp=digest(cached["sources"], *cached["basis"].values()),
    )


def last_known_lab(course: Course, name: str) -> Lab:
    """For recognising notebooks: the lab as it is, or as last built if its source is broken."""
    try:
        return load_lab(course, name)
    except CourseError:
        with peek_gradebook(course) as gradebook:
            if edition := current_edition(gradebook, name):
                return edition.lab
        raise


def compiled_from(course: Course, name: str) -> list[Path]:
    """The course's files that a loaded lab was made from, apart from those that students get."""
    modules = _read(course.cache / f"{name}.json").get("modules", [])
    return [course.root / CONFIG_FILE, *_source_files(course, name, modules)]


def _read(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}


def _compile(course: Course, name: str, files: dict[str, bytes]) -> dict[str, Any]:
    from course_utils.building.checks_file import checks_file
    from course_utils.building.compiling import compile_lab

    compiled = compile_lab(course, name)
    modules = [_place(course, path) for path in compiled.modules]
    private = [*_private_files(course.source / name), *(course.root / path for path in modules)]
    return {
        "sources": _sources(course, name, files, modules),
        "modules": modules,
        "notebooks": notebooks_to_json(compiled.notebooks),
        "practice": compiled.practice,
        "hidden": compiled.hidden,
        "checks": checks_file(compiled.practice, compiled.notebooks),
        "basis": vars(basis_of(compiled.notebooks, files, private, compiled.hidden)),
    }


def _place(course: Course, path: Path) -> str:
    """On Windows, no relative path leads to another drive."""
    return os.path.relpath(path, course.root) if path.drive == course.root.drive else str(path)


def _sources(course: Course, name: str, files: dict[str, bytes], modules: list[str]) -> str:
    """A digest of everything that compiling is known to read."""
    paths = [*config_files(course.root), *_source_files(course, name, modules)]
    ours = map(digest_package, COMPILER)
    return digest(course.secret, digest_files(files), digest_paths(paths), *ours)


def _source_files(course: Course, name: str, modules: list[str]) -> list[Path]:
    folder = course.source / name
    autotests = course.config.InstantiateTests.get("autotest_filename", "autotests.yml")
    named = [autotests, *course.config.IncludeHeaderFooter.values(), *modules]
    paths = [*sorted(folder.glob("*.ipynb")), *_private_files(folder)]
    return [path for path in [*paths, *(course.root / path for path in named)] if path.is_file()]


def _private_files(lab: Path) -> list[Path]:
    return list(files_in(lab / PRIVATE)) if (lab / PRIVATE).is_dir() else []
