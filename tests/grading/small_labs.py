"""Labs that a test writes for itself, and grading one submission without a gradebook."""

import contextlib
import json

from course_utils.building.cache import load_lab
from course_utils.course.submissions import Upload
from course_utils.grading.assessing import Assessor
from course_utils.grading.confining import open_sandbox
from tests.support import make_course


def cell(grade_id, source, kind="code", **nbgrader):
    flags = {"grade": "points" in nbgrader, "solution": False, "locked": False, "schema_version": 3}
    extra = {"outputs": [], "execution_count": None} if kind == "code" else {}
    metadata = {"nbgrader": {"grade_id": grade_id, **flags, **nbgrader}}
    return {"cell_type": kind, "source": source, "metadata": metadata, **extra}


def notebook(*cells):
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    return {
        "cells": list(cells),
        "metadata": {"kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 2,
    }


def course_with(folder, lab, cells, exercises="", settings=""):
    course = make_course(folder, labs=[], settings=settings)
    (course.source / lab / "private").mkdir(parents=True)
    (course.source / lab / "private" / "exercises.py").write_text(exercises, "utf-8")
    (course.source / lab / f"{lab}.ipynb").write_text(json.dumps(notebook(*cells)), "utf-8")
    return course


@contextlib.contextmanager
def assessing(course, lab):
    """A function from a notebook and other files to its marks by grade_id, and the assessment."""
    with open_sandbox(course, trusted=True) as sandbox:
        assessor = Assessor(course, load_lab(course, lab), sandbox)

        def assess(content, files=None, name="mine.ipynb"):
            files = {name: json.dumps(content), **(files or {})}
            encoded = {n: c.encode() if isinstance(c, str) else c for n, c in files.items()}
            assessment = assessor.assess(Upload(encoded))
            assert not assessment.problem
            marks = {key.partition("/")[2]: mark for key, mark in assessment.marks.items()}
            return marks, assessment

        yield assess
