"""A lab as plain data: all that grading needs, compiled from source/ once and then cached."""

from dataclasses import dataclass
from typing import Any

from course_utils.course.folder import Course
from course_utils.files import files_in
from course_utils.notebooks.skeleton import Item, Skeleton


@dataclass(frozen=True)
class Lab:
    """`practice` and `hidden` hold each function's answer key as JSON."""

    name: str
    notebooks: list[Skeleton]
    practice: dict[str, Any]
    hidden: dict[str, Any]
    version: str = ""

    @property
    def title(self) -> str:
        return self.notebooks[0].title if len(self.notebooks) == 1 else self.name

    @property
    def items(self) -> list[Item]:
        return [item for notebook in self.notebooks for item in notebook.items]

    @property
    def points(self) -> float:
        return sum(item.points for item in self.items)


def supporting_files(course: Course, name: str) -> dict[str, bytes]:
    """All in a lab's source folder but its notebooks. Students get these as they are."""
    folder = course.source / name
    ignored = course.config.CourseDirectory.get("ignore", [])
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in files_in(folder)
        if not path.is_relative_to(folder / "private")
        and not any(
            part.match(pattern)
            for part in [path.relative_to(folder), *path.relative_to(folder).parents]
            for pattern in ["*.ipynb", "*.pyc", *ignored]
        )
    }
