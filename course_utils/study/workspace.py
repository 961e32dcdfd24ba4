"""The learner's work/ folder. A notebook in it is never replaced without being kept."""

import contextlib
import itertools
import json
from pathlib import Path
from typing import Any, Self

from course_utils.building.cache import load_lab
from course_utils.building.release import release_files
from course_utils.course.folder import Course, CourseError, find_root, template
from course_utils.course.labs import Lab
from course_utils.files import digest, write_whole
from course_utils.lab.folder import ANSWERS_FILE, CHECKS_FILE, SOLUTIONS_FILE
from course_utils.notebooks.cells import Unreadable, parse, serialise
from course_utils.notebooks.glossary import GLOSSARY_FILE
from course_utils.notebooks.repair import repair

FORMAT = 1
STATE_FILE = ".study.json"
EARLIER = "earlier"


class Workspace:
    def __init__(self, course: Course, folder: Path) -> None:
        self.course, self.folder = course, folder
        self.labs = [load_lab(course, name) for name in course.lab_names()]
        # It holds only what can be worked out again, so a damaged one is simply replaced.
        self.state: dict[str, Any] = {"format": FORMAT, "copied": {}, "scores": {}}
        with contextlib.suppress(FileNotFoundError, ValueError, TypeError):
            self.state |= json.loads((folder / STATE_FILE).read_bytes())
        if self.state["format"] > FORMAT:
            raise CourseError(f"{folder} was made by a newer release of the course. Upgrade first.")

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
        write_whole(self.folder / STATE_FILE, json.dumps(self.state, indent=1))

    def copy_labs(self) -> None:
        """Add whatever is missing, and refresh the files that are not the learner's to edit."""
        for lab in self.labs:
            for name, content in release_files(lab).items():
                path = self.folder / lab.name / name
                if name in (CHECKS_FILE, GLOSSARY_FILE) or not path.exists():
                    write_whole(path, content)
                    if name.endswith(".ipynb"):
                        self.state["copied"][lab.name] = self._wording(lab)
            write_whole(self.folder / lab.name / SOLUTIONS_FILE, json.dumps(_solutions(lab)))
            whole_keys = [lab.hidden[item.variable] for item in lab.items if item.variable]
            answers = {"source": str(self.course.source / lab.name), "exercises": whole_keys}
            write_whole(self.folder / lab.name / ANSWERS_FILE, json.dumps(answers))
        self.save()

    def is_outdated(self, lab: Lab) -> bool:
        """Whether the lab has been corrected since the learner's copy was made."""
        return self.state["copied"].get(lab.name) != self._wording(lab)

    def update(self, lab: Lab) -> list[Path]:
        """Move the learner's answers into the current lab. Return where the old files are kept."""
        folder = self.folder / lab.name
        files = _supporting_files(lab)
        for skeleton in lab.notebooks:
            path = folder / f"{skeleton.name}.ipynb"
            try:
                cells = repair(skeleton, parse(path.read_bytes())).cells
            except Unreadable as error:
                raise CourseError(f"{path} {error}. It was left as it is.") from error
            files[path.name] = serialise(cells, skeleton.metadata).encode()
        kept = []
        for name, content in files.items():
            if (old := (path := folder / name).read_bytes()) != content:
                copies = (folder / EARLIER / f"{n}-{path.name}" for n in itertools.count(1))
                kept.append(next(copy for copy in copies if not copy.exists()))
                write_whole(kept[-1], old)
                write_whole(path, content)
        self.state["copied"][lab.name] = self._wording(lab)
        self.save()
        return kept

    def _wording(self, lab: Lab) -> str:
        sources = (cell.source for notebook in lab.notebooks for cell in notebook.cells)
        return digest(*sources, *_supporting_files(lab).values())


def _supporting_files(lab: Lab) -> dict[str, bytes]:
    return {
        name: content
        for name, content in lab.files.items()
        if name not in (CHECKS_FILE, GLOSSARY_FILE)
    }


def _solutions(lab: Lab) -> dict[str, str]:
    """Markdown for each answer cell."""
    return {
        cell.grade_id: f"```python\n{answer}\n```" if cell.kind == "code" else answer
        for notebook in lab.notebooks
        for cell in notebook.cells
        if cell.is_answer and (answer := notebook.model_answer(cell.grade_id))
    }
