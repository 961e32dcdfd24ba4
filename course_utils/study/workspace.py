"""The learner's work/ folder. A notebook in it is never replaced without being kept."""

import contextlib
import json
from pathlib import Path
from typing import Any, Self

from course_utils import SOLUTIONS_FILE, TESTS_FILE
from course_utils.building.release import release_files
from course_utils.building.released import lab_to_study
from course_utils.course.errors import CourseError
from course_utils.course.folder import Course, find_root, template
from course_utils.course.labs import Lab
from course_utils.files import write_whole
from course_utils.study.corrections import LabFolder
from course_utils.study.outline import in_order_of_study

FORMAT = 1
STATE_FILE = ".study.json"


class Workspace:
    def __init__(self, course: Course, folder: Path) -> None:
        self.course, self.folder = course, folder
        self.labs = in_order_of_study([lab_to_study(course, name) for name in course.lab_names()])
        self.scores = _read_scores(folder)

    @classmethod
    def find(cls, must_exist: bool = False) -> Self:
        """In a course folder, its work/. Anywhere else, a work/ for the labs as shipped."""
        if root := find_root():
            folder = root / "work"
        else:
            above = [Path.cwd(), *Path.cwd().parents]
            folder = next((f for f in above if (f / STATE_FILE).is_file()), Path.cwd() / "work")
        if must_exist and not folder.is_dir():
            raise CourseError("There is no work/ folder here yet. Start with `course study`.")
        return cls(Course.find() if root else Course(template(), folder / ".cache"), folder)

    def save(self) -> None:
        write_whole(self.folder / STATE_FILE, json.dumps({"format": FORMAT, "scores": self.scores}))

    def lab_folder(self, lab: Lab) -> LabFolder:
        return LabFolder(self.folder / lab.name, release_files(lab))

    def copy_labs(self) -> None:
        """Add whatever is missing, and refresh the files that are not the learner's to edit."""
        for lab in self.labs:
            self.lab_folder(lab).add_missing()
            write_whole(self.folder / lab.name / SOLUTIONS_FILE, json.dumps(_solutions(lab)))
            tests = {"source": str(self.course.source / lab.name), "tests": _variables_tests(lab)}
            write_whole(self.folder / lab.name / TESTS_FILE, json.dumps(tests))
        self.save()


def _read_scores(folder: Path) -> dict[str, Any]:
    """They can be worked out again, so a damaged file is simply replaced."""
    with contextlib.suppress(FileNotFoundError, ValueError):
        match json.loads((folder / STATE_FILE).read_bytes()):
            case {"format": int(version)} if version > FORMAT:
                raise CourseError(
                    f"{folder} was made by a newer release of the course. Upgrade first."
                )
            case {"scores": dict(scores)}:
                return scores
    return {}


def _variables_tests(lab: Lab) -> dict[str, str]:
    return {
        item.variable: notebook.model_answer(item.grade_id)
        for notebook in lab.notebooks
        for item in notebook.items
        if item.variable
    }


def _solutions(lab: Lab) -> dict[str, str]:
    """Markdown for each answer cell."""
    return {
        cell.grade_id: f"```python\n{answer}\n```" if cell.kind == "code" else answer
        for notebook in lab.notebooks
        for cell in notebook.cells
        if cell.is_answer and (answer := notebook.model_answer(cell.grade_id))
    }
