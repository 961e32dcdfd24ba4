"""Scoring a learner's saved notebooks with the hidden tests, with no gradebook."""

import contextlib
import dataclasses
import itertools
from collections.abc import Container
from dataclasses import dataclass

from course_utils.building.cache import load_lab
from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.course.marks import Assessment, Mark, Status
from course_utils.course.sentences import ended
from course_utils.course.submissions import Upload, read_folder
from course_utils.files import is_notebook
from course_utils.grading.confining import open_sandbox
from course_utils.notebooks.cells import Unreadable, parse
from course_utils.notebooks.skeleton import Item, Kind
from course_utils.sandbox.interface import Sandbox
from course_utils.study.corrections import has_work
from course_utils.study.workspace import Workspace

OUTDATED = "That is by the corrected lab, which `course study --update` gives you."


@dataclass(frozen=True)
class Progress:
    """How far a learner is in one lab. A lab that is untouched has no marks."""

    lab: Lab
    marks: dict[str, Mark]
    problem: str = ""
    is_outdated: bool = False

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
        exercises = [item for item in self.lab.items if item.kind is not Kind.MANUAL]
        core = self._tally([item for item in exercises if item.is_core])
        further = [item for item in exercises if not item.is_core]
        text = f"core: {core}; going further: {self._tally(further)}" if further else core
        return f"{text}. {OUTDATED}" if self.is_outdated else text

    def result(self, item: Item) -> str:
        mark = self.marks[item.key]
        if mark.status is Status.UNMARKED and mark.answer:
            return f'answered, but not marked: compare it with `model_answer("{item.grade_id}")`'
        return mark.message or ("right" if mark.status is Status.RIGHT else "not started")

    def _tally(self, exercises: list[Item]) -> str:
        right = sum(item not in self.to_do for item in exercises)
        earned = sum(self.marks[item.key].score or 0 for item in exercises)
        out_of = sum(item.points for item in exercises)
        points = f" ({earned:g} of {out_of:g} points)" if out_of else ""
        return f"{right} of {len(exercises)} exercises right{points}"


def measure(workspace: Workspace) -> list[Progress]:
    """Score each lab that has changed since it was last scored. One not begun is not compiled."""
    course, scores = workspace.course, workspace.scores
    progress = []
    with contextlib.ExitStack() as stack:
        sandbox = None
        for lab in workspace.labs:
            upload = _saved_work(workspace, lab)
            is_outdated = bool(workspace.lab_folder(lab).outdated())
            if _is_untouched(upload):
                progress.append(Progress(lab, {}, is_outdated=is_outdated))
                continue
            lab = load_lab(course, lab.name)
            stamp = lab.stamp + upload.fingerprint
            if scores.get(lab.name, {}).get("stamp") != stamp:
                sandbox = sandbox or stack.enter_context(open_sandbox(course, trusted=True))
                found = _assess(course, lab, sandbox, upload)
                stored = {key: dataclasses.asdict(mark) for key, mark in found.marks.items()}
                scores[lab.name] = {"stamp": stamp, "marks": stored, "problem": found.problem}
            marks = {key: Mark.from_json(mark) for key, mark in scores[lab.name]["marks"].items()}
            progress.append(Progress(lab, marks, scores[lab.name]["problem"], is_outdated))
    workspace.save()
    return progress


def next_step(progress: list[Progress], wanted: Container[str] = ()) -> str:
    """Finish the cores, and only then go further. `wanted` labs come first, then those begun."""
    in_order = sorted(
        progress,
        key=lambda each: (each.lab.name not in wanted, not (each.is_started or each.problem)),
    )
    for is_core, each in itertools.product([True, False], in_order):
        lab = each.lab.name
        if each.problem:
            return f"Next: put {lab} right. {each.problem}"
        item = next((item for item in each.to_do if item.is_core is is_core), None)
        if item is None:
            continue
        if each.is_outdated:
            return f"Next: run `course study --update`, as {lab} has been corrected."
        if not each.is_started:
            return f"Next: start {lab}."
        name = item.function or f'"{item.variable}"'
        hint = f" If you are stuck, run `hint({name})`." if item.name else ""
        step = f"in {lab}, do {ended(item.title)}{hint}"
        return f"Next: {step}" if is_core else f"Every core is done. To go further: {step}"
    return "You have finished every lab. Compare your written answers using `model_answer`."


def _saved_work(workspace: Workspace, lab: Lab) -> Upload:
    folder = workspace.folder / lab.name
    return read_folder(folder, workspace.course.limits) if folder.is_dir() else Upload()


def _is_untouched(upload: Upload) -> bool:
    """Work in a folder such as earlier/ does not count, as the learner may have begun again."""
    saved = [data for name, data in upload.files.items() if is_notebook(name) and "/" not in name]
    try:
        return not upload.problem and not any(has_work(parse(data)) for data in saved)
    except Unreadable:
        return False


def _assess(course: Course, lab: Lab, sandbox: Sandbox, upload: Upload) -> Assessment:
    """Where copies of a notebook disagree, the one with the original name is the learner's."""
    from course_utils.grading.assessing import Assessor

    assessor = Assessor(course, lab, sandbox)
    found = assessor.assess(upload)
    names = {f"{notebook.name}.ipynb" for notebook in lab.notebooks}
    if not found.problem or not names <= upload.files.keys():
        return found
    files = {n: data for n, data in upload.files.items() if n in names or not is_notebook(n)}
    return assessor.assess(Upload(files))
