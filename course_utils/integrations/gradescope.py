"""An autograder zip for Gradescope: this package, one lab, and the scripts that run them."""

import sys
from pathlib import Path

from course_utils.building.build import current_labs
from course_utils.building.cache import compiled_from
from course_utils.course.distribution import requirements
from course_utils.course.errors import CourseError
from course_utils.course.folder import SECRET_FILE, Course
from course_utils.files import PACKAGE, files_in, write_zip

SCRIPTS = Path(__file__).parent / "templates" / "gradescope"


def write_autograder(course: Course, lab_name: str) -> Path:
    # Read as text, so that a Windows checkout's line ends do not reach bash.
    scripts = {path.name: path.read_text("utf-8") for path in files_in(SCRIPTS)}
    contents: dict[str, str | bytes] = {
        **scripts,
        "lab.txt": lab_name,
        "python.txt": f"{sys.version_info.major}.{sys.version_info.minor}",
        "requirements.txt": "".join(f"{line}\n" for line in requirements()),
        **_package_files(),
        **_course_files(course, lab_name),
    }
    write_zip(path := course.exports / f"{lab_name}-gradescope.zip", contents, scripts)
    return path


def _package_files() -> dict[str, bytes]:
    """All but a wheel's template, which holds every lab's solutions."""
    return {
        path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes()
        for path in files_in(PACKAGE)
        if not path.is_relative_to(PACKAGE / "template")
    }


def _course_files(course: Course, lab_name: str) -> dict[str, bytes]:
    """The settings, and the lab with its compiled copy, which spares each run from compiling it."""
    [lab] = current_labs(course, [lab_name])
    folder = course.source / lab_name
    own = [
        course.root / SECRET_FILE,
        course.cache / f"{lab_name}.json",
        *(folder / name for name in lab.files if (folder / name).is_file()),
        *compiled_from(course, lab_name),
    ]
    # Other labs are there only to be recognised, for which the students' versions will do.
    others = {
        course.source / path.relative_to(course.release): path
        for path in sorted(course.release.glob("*/*.ipynb"))
        if path.parent.name != lab_name
    }
    files = {}
    for place, path in ({path: path for path in own} | others).items():
        if not place.is_relative_to(course.root) or ".." in place.parts:
            raise CourseError(f"{place} is outside the course folder. Move it in to pack it.")
        files[f"course/{place.relative_to(course.root).as_posix()}"] = path.read_bytes()
    return files
