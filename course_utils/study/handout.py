"""One zip with all that an enrolled student needs, and nothing else."""

import json
from pathlib import Path

from course_utils.building.build import current_labs
from course_utils.building.release import release_files
from course_utils.course.distribution import DISTRIBUTION, installed, project_name, requirements
from course_utils.course.folder import Course
from course_utils.files import PACKAGE, files_in, read_files, write_zip
from course_utils.notebooks.cells import Cell, serialise
from course_utils.study.corrections import START_PAGE
from course_utils.study.outline import in_order_of_study
from course_utils.study.start_page import HANDING_IN, WELCOME, contents

STUDENTS_NEED = """
    ipython ipywidgets jupyterlab matplotlib numpy pandas scikit-learn scipy seaborn statsmodels
"""
# What brings corrections to a student's work. It uses only Python's own library.
CORRECTING = """
    files notebooks/__init__ notebooks/cells notebooks/glossary notebooks/matching notebooks/names
    notebooks/packing notebooks/syntax
    study/__init__ study/changes study/corrections study/docstrings study/merging
"""
PROJECT = """\
[build-system]
requires = ["hatchling>=1.25,<2"]
build-backend = "hatchling.build"

[project]
name = "{name}-student"
version = "{version}"
requires-python = ">=3.11"
dependencies = {dependencies}

[tool.hatch.build]
packages = ["course_utils"]
"""


def write_handout(course: Course, names: list[str]) -> Path:
    """Pack the labs, after building any that has changed."""
    labs = in_order_of_study(current_labs(course, names))
    text = "\n\n".join([WELCOME, HANDING_IN, contents(course, labs)])
    welcome = Cell("welcome", "markdown", text)
    files = {
        "pyproject.toml": _project().encode(),
        f"labs/{START_PAGE}": serialise([welcome], labs[0].notebooks[0].metadata).encode(),
        **student_package(),
        **read_files(Path(__file__).parent / "handout_files"),
    }
    for lab in labs:
        files |= {f"labs/{lab.name}/{name}": data for name, data in release_files(lab).items()}

    path = course.exports / "handout.zip"
    write_zip(path, {f"{DISTRIBUTION}/{name}": content for name, content in files.items()})
    return path


def student_package() -> dict[str, bytes]:
    """The part of this package that students get."""
    paths = [PACKAGE / "__init__.py", *files_in(PACKAGE / "lab")]
    paths += [PACKAGE / f"{module}.py" for module in CORRECTING.split()]
    return {path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes() for path in paths}


def _project() -> str:
    needed = [line for line in requirements() if project_name(line) in STUDENTS_NEED.split()]
    return PROJECT.format(
        name=DISTRIBUTION, version=installed().version, dependencies=json.dumps(needed)
    )
