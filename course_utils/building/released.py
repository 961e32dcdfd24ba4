"""Reading a lab back from release/, which spares a learner the seconds that compiling takes."""

import json
from pathlib import Path

from course_utils.building.cache import compiled_from, load_lab
from course_utils.building.grade_calls import grade_calls
from course_utils.building.lab_files import supporting_files
from course_utils.course.folder import Course
from course_utils.course.items import find_items
from course_utils.course.labs import Lab
from course_utils.course.settings import config_files
from course_utils.files import BASE_FILE, DIGESTS, digest, digest_file, read_files, write_whole
from course_utils.notebooks.cells import Cell, parse
from course_utils.notebooks.glossary import GLOSSARY_FILE
from course_utils.notebooks.skeleton import Kind, Skeleton


def record_release(course: Course, lab: Lab) -> None:
    # The source may have been edited while the lab was being verified.
    if load_lab(course, lab.name).stamp == lab.stamp:
        write_whole(course.release / DIGESTS / lab.name, _digest(course, lab.name))


def is_release_current(course: Course, name: str) -> bool:
    """Whether both the release and what it was made from are as the last build left them."""
    path = course.release / DIGESTS / name
    return path.is_file() and path.read_text("utf-8") == _digest(course, name)


def lab_to_study(course: Course, name: str) -> Lab:
    """The lab as source/ has it now, but perhaps without the keys that grading needs."""
    if not is_release_current(course, name):
        return load_lab(course, name)
    files = read_files(course.release / name)
    sources = sorted((course.source / name).glob("*.ipynb"))
    notebooks = [_skeleton(path, files.pop(path.name)) for path in sources]
    return Lab(name, notebooks, files=files)


def _digest(course: Course, name: str) -> str:
    paths = {*config_files(course.root), *compiled_from(course, name)}
    paths = {path.resolve() for path in paths - {course.source / name / BASE_FILE}}
    paths.add(course.source / GLOSSARY_FILE)
    files = [(path.name, path.read_bytes()) for path in paths if path.is_file()]
    files += [*supporting_files(course, name).items(), *read_files(course.release / name).items()]
    return digest(*sorted(digest_file(*file) for file in files)) + "\n"


def _skeleton(source: Path, released: bytes) -> Skeleton:
    whole = {cell.grade_id: cell.source for cell in parse(source.read_bytes()) if cell.grade_id}
    cells = parse(released, with_outputs=True)
    private = {cell.id: whole[cell.grade_id] for cell in cells if cell.grade_id in whole}

    def judged(test: Cell) -> tuple[Kind, str]:
        """Only a variable's test matters here, since `check` runs it in self-study."""
        calls = grade_calls(private.get(test.id, ""))
        return (Kind.VARIABLE, calls.variables[0]) if calls and calls.variables else (Kind.TEST, "")

    items = find_items(source.stem, cells, judged)
    return Skeleton(source.stem, json.loads(released)["metadata"], cells, private, items)
