"""Compiled labs, kept until something that they were made from changes."""

import dataclasses
import json
from functools import cache

from course_utils.course.folder import CONFIG_FILE, Course
from course_utils.course.labs import Lab, supporting_files
from course_utils.files import PACKAGE, digest, digest_folder, write_whole
from course_utils.notebooks.cells import Cell
from course_utils.notebooks.skeleton import Item, Kind, Skeleton

GRADER = ("lab",)


def load_lab(course: Course, name: str) -> Lab:
    """The lab as source/ has it now. Its `version` changes with it, the limits or the grader."""
    stamp = digest(
        digest_folder(course.source / name),
        (course.root / CONFIG_FILE).read_bytes(),
        *((course.root / path).read_bytes() for path in course.config.IncludeHeaderFooter.values()),
        *map(_code_digest, [*GRADER, "exercises", "reference"]),
    )
    path = course.cache / f"{name}.json"
    stored_stamp, _, text = (path.read_text("utf-8") if path.is_file() else "").partition("\n")
    if stored_stamp != stamp:
        from course_utils.building.compiling import compile_lab

        text = json.dumps(dataclasses.asdict(compile_lab(course, name)))
        write_whole(path, f"{stamp}\n{text}")
    version = digest(
        text,
        *(digest(*file) for file in supporting_files(course, name).items()),
        repr(course.limits),
        *map(_code_digest, GRADER),
    )
    data = json.loads(text)
    notebooks = [
        Skeleton(
            **notebook
            | {
                "cells": [Cell(**cell) for cell in notebook["cells"]],
                "items": [
                    Item(**item | {"kind": Kind(item["kind"])}) for item in notebook["items"]
                ],
            }
        )
        for notebook in data["notebooks"]
    ]
    return Lab(name, notebooks, data["practice"], data["hidden"], version)


@cache
def _code_digest(package: str) -> str:
    return digest(*(digest_folder(PACKAGE / package, pattern) for pattern in ("*.py", "*.csv")))
