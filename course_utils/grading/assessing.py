"""Grading one submission: read, repair, run and judge. Nothing here records anything."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.course.marks import Assessment, Mark
from course_utils.course.recognising import Copy, Recogniser
from course_utils.course.submissions import EXCHANGE_FILES, RECEIPT_FILE, NotGradable, Upload
from course_utils.exercises.hidden import Solver
from course_utils.files import digest
from course_utils.grading.demands import everything, missed_cells, what_marks_need
from course_utils.grading.judging import judge_notebook, judged_notebook
from course_utils.grading.kinds.question import Keys, Work
from course_utils.grading.notebook_run import NotebookRun
from course_utils.grading.reuse import kept_marks, lab_bases
from course_utils.grading.second_runs import second_runs, take_better_marks
from course_utils.grading.stand_ins import ModelAnswers
from course_utils.lab.answers import AnswerKey
from course_utils.notebooks.cells import serialise
from course_utils.notebooks.dependencies import Dependencies
from course_utils.notebooks.pictures import attach_pictures
from course_utils.notebooks.repair import Repaired, repair
from course_utils.notebooks.skeleton import Item, Skeleton
from course_utils.sandbox.interface import Sandbox
from course_utils.sandbox.kernel import Scratch

BLANK = (
    "Nothing has been typed into this notebook. It may be a blank copy, such as the one in the "
    "handout's `labs` folder, or the work may not have been saved."
)


@dataclass(frozen=True)
class Paper:
    """One notebook of one submission, ready to run. `bases` and `kept` are as in Work."""

    skeleton: Skeleton
    repaired: Repaired
    scratch: Scratch
    dependencies: Dependencies
    bases: Mapping[Item, str]
    kept: Mapping[Item, Mark]


class Assessor:
    """Grades submissions of one lab. It may be used from several threads at once."""

    def __init__(self, course: Course, lab: Lab, sandbox: Sandbox) -> None:
        self.course, self.lab, self.sandbox = course, lab, sandbox
        self.recogniser = Recogniser(course, lab)
        self.keys = {
            name: Keys(lab.hidden[name], lab.practice[name])
            for name in (item.function for item in lab.items if item.function)
        }
        self.solvers = {
            name: Solver(AnswerKey.from_json(lab.hidden[name]), course.source / lab.name)
            for name in (item.variable for item in lab.items if item.variable)
        }
        self.files = lab.files
        self.model_answers = {n.name: ModelAnswers(n, sandbox, self.files) for n in lab.notebooks}
        self.bases = lab_bases(course, lab)
        self.replaceable = course.config.Autograde.get("exclude_overwriting", {}).get(lab.name, [])

    def assess(self, upload: Upload, earlier: Mapping[str, Mark] | None = None) -> Assessment:
        """Any of the `earlier` marks for which nothing has changed is kept."""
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
        fingerprint = upload.fingerprint
        written: dict[str, bytes] = {}
        for skeleton in self.lab.notebooks:
            copy, mended = copies[skeleton.name], repaired[skeleton.name]
            folder = PurePosixPath(copy.name).parent
            placed = {str(folder / name): data for name, data in given.items()}
            own = self._without_clashes(extras, placed, folder)
            scratch = Scratch(_overlaid(placed | own, written), str(folder))
            dependencies = Dependencies(mended, skeleton.cells, own)
            judged = (item for item in skeleton.marking_order if item.name)
            bases = {item: digest(self.bases[item], fingerprint) for item in judged}
            kept = kept_marks(bases, earlier or {}, dependencies)
            paper = Paper(skeleton, mended, scratch, dependencies, bases, kept)
            work, passed_on = self._judge(paper)
            for other, note in second_runs(work, copy.cells):
                second, _ = self._judge(replace(paper, repaired=other, bases={}, kept={}))
                take_better_marks(work, second, note)
            written = _overlaid(written, passed_on)
            assessment.marks |= {item.key: work.marks[item] for item in skeleton.items}
            assessment.notes += work.run.notes
            assessment.notebooks[skeleton.name] = judged_notebook(
                work, copy.cells, assessment.notes
            )
        return assessment

    def _judge(self, paper: Paper) -> tuple[Work, dict[str, bytes]]:
        """The marked work, and the files that it wrote, which later notebooks can read."""
        skeleton, repaired = paper.skeleton, paper.repaired
        is_last = skeleton is self.lab.notebooks[-1]
        also: set[str] = set()
        while True:
            if self.course.options.skip_display_cells:
                plan = what_marks_need(skeleton, repaired, is_last, also, paper.kept)
            else:
                plan = everything(repaired)
            run = NotebookRun(skeleton, repaired, plan, self.sandbox, paper.scratch)
            with contextlib.closing(run):
                judge_notebook(work := self._work(paper, run))
                written = {} if is_last else run.written()
            if (missed := missed_cells(work)) <= also:
                return work, written
            also |= missed

    def _work(self, paper: Paper, run: NotebookRun) -> Work:
        return Work(
            paper.repaired,
            run,
            paper.dependencies,
            self.keys,
            self.solvers,
            self.model_answers[paper.skeleton.name],
            paper.bases,
            paper.kept,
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
