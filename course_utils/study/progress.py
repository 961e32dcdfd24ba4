"""Scoring a learner's saved notebooks with the hidden tests, with no gradebook."""

import contextlib
import dataclasses
from dataclasses import dataclass

from course_utils.course.labs import Lab
from course_utils.course.marks import Assessment, Mark, Status
from course_utils.course.submissions import Upload, read_folder
from course_utils.files import is_notebook
from course_utils.grading.assessing import Assessor
from course_utils.grading.confining import open_sandbox
from course_utils.notebooks.cells import serialise
from course_utils.notebooks.skeleton import Item, Kind
from course_utils.study.workspace import EARLIER, Workspace


@dataclass(frozen=True)
class Progress:
    """How far a learner is in one lab. A lab that is untouched has no marks."""

    lab: Lab
    marks: dict[str, Mark]
    problem: str = ""

    @property
    def exercises(self) -> list[Item]:
        return [item for item in self.lab.items if item.kind is not Kind.MANUAL]

    @property
    def is_started(self) -> bool:
        return any(mark.answer for mark in self.marks.values())

    @property
    def to_do(self) -> list[Item]:
        """Exercises that are not right yet and questions with no answer, in the lesson's order."""
        done = {
            key
            for key, mark in self.marks.items()
            if mark.status is Status.RIGHT or (mark.status is Status.UNMARKED and mark.answer)
        }
        return [item for item in self.lab.items if item.key not in done]

    @property
    def summary(self) -> str:
        if self.problem:
            return f"cannot be scored: {self.problem}"
        if not self.is_started:
            return "not started"
        right = sum(item not in self.to_do for item in self.exercises)
        earned = sum(self.marks[item.key].score or 0 for item in self.exercises)
        points = f"{earned:g} of {sum(item.points for item in self.exercises):g} points"
        return f"{right} of {len(self.exercises)} exercises right ({points})"


def measure(workspace: Workspace) -> list[Progress]:
    """Score each lab that has changed since it was last scored."""
    progress = []
    with contextlib.ExitStack() as stack:
        launcher = None
        for lab in workspace.labs:
            upload = _saved_work(workspace, lab)
            stamp = lab.stamp + upload.fingerprint
            if workspace.state["scores"].get(lab.name, {}).get("stamp") != stamp:
                found = Assessment()
                if not _is_untouched(lab, upload):
                    launcher = launcher or stack.enter_context(open_sandbox(workspace.course, True))
                    found = _assess(Assessor(workspace.course, lab, launcher), upload)
                marks = {key: dataclasses.asdict(mark) for key, mark in found.marks.items()}
                scored = {"stamp": stamp, "marks": marks, "problem": found.problem}
                workspace.state["scores"][lab.name] = scored
            scored = workspace.state["scores"][lab.name]
            marks_by_key = {key: Mark.from_json(mark) for key, mark in scored["marks"].items()}
            progress.append(Progress(lab, marks_by_key, scored["problem"]))
    workspace.save()
    return progress


def next_step(progress: list[Progress]) -> str:
    """Finish what is begun before starting the next lab."""
    for lab in sorted(progress, key=lambda lab: not (lab.is_started or lab.problem)):
        if lab.problem:
            return f"Next: put {lab.lab.name} right. {lab.problem}"
        if lab.to_do and lab.is_started:
            item = lab.to_do[0]
            hint = f" If you are stuck, run `hint({item.function})`." if item.function else ""
            return f"Next: in {lab.lab.name}, do {item.title}.{hint}"
        if lab.to_do:
            return f"Next: start {lab.lab.name}."
    return "You have finished every lab. Compare your written answers using `model_answer`."


def _saved_work(workspace: Workspace, lab: Lab) -> Upload:
    folder = workspace.folder / lab.name
    if not folder.is_dir():
        return Upload()
    upload = read_folder(folder, workspace.course.limits)
    files = {
        name: data for name, data in upload.files.items() if not name.startswith(f"{EARLIER}/")
    }
    return dataclasses.replace(upload, files=files)


def _is_untouched(lab: Lab, upload: Upload) -> bool:
    released = {serialise(notebook.cells, notebook.metadata).encode() for notebook in lab.notebooks}
    saved = {data for name, data in upload.files.items() if is_notebook(name)}
    return saved <= released and not upload.problem


def _assess(assessor: Assessor, upload: Upload) -> Assessment:
    """Where copies of a notebook disagree, the one with the original name is the learner's."""
    found = assessor.assess(upload)
    names = {f"{notebook.name}.ipynb" for notebook in assessor.lab.notebooks}
    if not found.problem or not names <= upload.files.keys():
        return found
    files = {n: data for n, data in upload.files.items() if n in names or not is_notebook(n)}
    return assessor.assess(Upload(files))
