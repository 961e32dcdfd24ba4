"""A small stand-in for the shipped course, and ways to edit either side."""

import contextlib
import json
import shutil

from course_utils.course.settings import CONFIG_FILE
from course_utils.files import read_files
from tests.support import ROOT

BIAS = "def f(y, p):\n ### BEGIN SOLUTION\n return (p - y).mean()\n ### END SOLUTION"
HINTS = "nudge = 'Look.'\n\nidea = 'Think.'\n\noutline = 'Add.'\n"


def cell(name, source, kind="markdown", **metadata):
    made = {"id": name, "cell_type": kind, "metadata": metadata, "source": source}
    return made | ({"outputs": [], "execution_count": None} if kind == "code" else {})


def lesson():
    test = {"grade": True, "grade_id": "total-test", "points": 2, "locked": True}
    cells = [
        cell("title", "# Sums\n\nFirst paragraph.\n\nSecond paragraph."),
        cell("setup", "import math", "code"),
        cell("prose", "We add the numbers up, one after another."),
        cell("test", "assert total([1]) == 1", "code", nbgrader=test),
        cell("end", "That is all."),
    ]
    return {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}


def add_lab(root, name):
    folder = root / "source" / name
    (folder / "private").mkdir(parents=True)
    (folder / "lesson.ipynb").write_bytes(json.dumps(lesson(), indent=1).encode())
    (folder / "private" / "exercises.py").write_bytes(HINTS.encode())
    (folder / "picture.png").write_bytes(b"\x89PNG\r\n\0")
    return folder


def make_template(root, labs=("01-sums", "02-means", "03-spread")):
    for name in labs:
        add_lab(root, name)
    for name in (CONFIG_FILE, ".gitignore"):
        shutil.copyfile(ROOT / name, root / name)
    return root


def replace(path, old, new):
    content = path.read_bytes()
    assert old.encode() in content
    path.write_bytes(content.replace(old.encode(), new.encode()))


def cells_of(path):
    """By id, each with its source as one text."""
    cells = json.loads(path.read_bytes())["cells"]
    return {cell["id"]: cell | {"source": "".join(cell["source"])} for cell in cells}


@contextlib.contextmanager
def editing(path):
    """The notebook's cells by id. What is left in the dictionary is saved."""
    cells = cells_of(path)
    yield cells
    notebook = json.loads(path.read_bytes()) | {"cells": list(cells.values())}
    path.write_bytes(json.dumps(notebook, indent=1).encode())


def snapshot(folder):
    return {name: data for name, data in read_files(folder, "*").items() if name != ".course.lock"}


def judged_lab(test, solution=BIAS):
    """A notebook with one exercise, `f`, whose hidden `test` may call `grade`."""
    answer = {"grade": False, "grade_id": "f", "locked": False, "solution": True}
    graded = {"grade": True, "grade_id": "f-test", "locked": True, "solution": False, "points": 2}
    hidden = f"from course_utils.exercises import grade\n{test}"
    checking = f"check(f)\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
    cells = [
        cell("setup", "from course_utils.lab import check", "code"),
        cell("f", solution, "code", nbgrader=answer | {"schema_version": 3}),
        cell("f-test", checking, "code", nbgrader=graded | {"schema_version": 3}),
    ]
    return {"own.ipynb": json.dumps(lesson() | {"cells": cells}).encode()}
