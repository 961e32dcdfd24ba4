"""Grading one submission: read, repair, run and judge. Nothing here records anything."""

import contextlib
from pathlib import PurePosixPath

from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.course.marks import Assessment
from course_utils.course.recognising import Copy, Recogniser
from course_utils.course.submissions import EXCHANGE_FILES, RECEIPT_FILE, NotGradable, Upload
from course_utils.exercises.hidden import declared_by
from course_utils.grading.demands import everything, may_miss_skipped_code, what_marks_need
from course_utils.grading.judging import judge_notebook, judged_notebook
from course_utils.grading.kinds.question import Keys, Work
from course_utils.grading.notebook_run import NotebookRun
from course_utils.grading.stand_ins import ModelAnswers
from course_utils.lab.answers import AnswerKey
from course_utils.lab.keys import Key
from course_utils.notebooks.cells import serialise
from course_utils.notebooks.dependencies import Dependencies
from course_utils.notebooks.pictures import attach_pictures
from course_utils.notebooks.repair import Repaired, repair
from course_utils.notebooks.skeleton import Skeleton
from course_utils.sandbox.interface import Sandbox
from course_utils.sandbox.kernel import Scratch

BLANK = (
    "Nothing has been typed into this notebook. It may be a blank copy, such as the one in the "
    "handout's `labs` folder, or the work may not have been saved."
)


class Assessor:
    """Grades submissions of one lab. It may be used from several threads at once."""

    def __init__(self, course: Course, lab: Lab, sandbox: Sandbox) -> None:
        self.course, self.lab, self.sandbox = course, lab, sandbox
        self.recogniser = Recogniser(course, lab)
        self.keys = {
            name: Keys(Key.from_json(lab.hidden[name]), Key.from_json(lab.practice[name]))
            for name in (item.function for item in lab.items if item.function)
        }
        self.answer_keys = {
            name: AnswerKey.from_json(lab.hidden[name])
            for name in (item.variable for item in lab.items if item.variable)
        }
        self.investigations = {
            name: declared_by(key.test, name, course.source / lab.name)
            for name, key in self.answer_keys.items()
            if key.populations
        }
        self.files = lab.files
        self.replaceable = course.config.Autograde.get("exclude_overwriting", {}).get(lab.name, [])

    def assess(self, upload: Upload) -> Assessment:
        try:
            upload.timestamp()
            copies, notes = self.recogniser.notebooks(upload)
        except NotGradable as problem:
            return Assessment(problem=str(problem))
        assessment = Assessment(notes=notes)
        not_work = {*EXCHANGE_FILES, RECEIPT_FILE, *(copy.name for copy in copies.values())}
        extras = {name: data for name, data in upload.files.items() if name not in not_work}

        repaired = {}
        for skeleton in self.lab.notebooks:
            copy = copies.setdefault(skeleton.name, Copy("", skeleton.cells))
            folder = PurePosixPath(copy.name).parent
            repaired[skeleton.name] = repair(skeleton, attach_pictures(copy.cells, extras, folder))
        if not any(each.own for each in repaired.values()):
            assessment.notes.append(BLANK)
        # A test may open its own notebook, or run another of the lab's.
        notebooks = {
            f"{each.name}.ipynb": serialise(repaired[each.name].cells, each.metadata).encode()
            for each in self.lab.notebooks
        }
        given = self.files | notebooks
        written: dict[str, bytes] = {}
        for skeleton in self.lab.notebooks:
            copy = copies[skeleton.name]
            folder = PurePosixPath(copy.name).parent
            placed = {str(folder / name): data for name, data in given.items()}
            own = self._without_clashes(extras, placed, folder)
            scratch = Scratch(_overlaid(placed | own, written), str(folder))
            work, passed_on = self._judge(skeleton, repaired[skeleton.name], scratch, own)
            written = _overlaid(written, passed_on)
            assessment.marks |= {item.key: mark for item, mark in work.marks.items()}
            assessment.notes += work.run.notes
            assessment.notebooks[skeleton.name] = judged_notebook(
                work, copy.cells, assessment.notes
            )
        return assessment

    def _judge(
        self, skeleton: Skeleton, repaired: Repaired, scratch: Scratch, own: dict[str, bytes]
    ) -> tuple[Work, dict[str, bytes]]:
        """The marked work, and the files that it wrote, which later notebooks can read."""
        is_last = skeleton is self.lab.notebooks[-1]
        plans = [everything(repaired)]
        if self.course.options.skip_display_cells:
            plans.insert(0, what_marks_need(skeleton, repaired, is_last))
        for sources in plans:
            run = NotebookRun(skeleton, repaired, sources, self.sandbox, scratch)
            with contextlib.closing(run):
                judge_notebook(work := self._work(run, repaired, own))
                written = {} if is_last else run.written()
            if not may_miss_skipped_code(work):
                break
        return work, written

    def _work(self, run: NotebookRun, repaired: Repaired, own: dict[str, bytes]) -> Work:
        skeleton = run.skeleton
        return Work(
            repaired,
            run,
            Dependencies(repaired, skeleton.cells, own),
            self.keys,
            self.answer_keys,
            self.investigations,
            ModelAnswers(skeleton, self.sandbox, self.files),
        )

    def _without_clashes(
        self, extras: dict[str, bytes], placed: dict[str, bytes], folder: PurePosixPath
    ) -> dict[str, bytes]:
        """The student's files stay as handed in, unless the lab has placed its own there."""
        paths = {PurePosixPath(name) for name in placed}
        taken = paths | {parent for path in paths for parent in path.parents}
        taken -= {folder / name for name in self.replaceable}
        return {
            name: data
            for name, data in extras.items()
            if PurePosixPath(name) not in taken and paths.isdisjoint(PurePosixPath(name).parents)
        }


def _overlaid(files: dict[str, bytes], newer: dict[str, bytes]) -> dict[str, bytes]:
    """Both sets of files, except any whose name is now that of a folder."""
    folders = {str(parent) for name in files | newer for parent in PurePosixPath(name).parents}
    return {name: data for name, data in (files | newer).items() if name not in folders}
