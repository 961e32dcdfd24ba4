"""Grading one submission: read, repair, run and judge. Nothing here records anything."""

from pathlib import PurePosixPath

from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.course.marks import Assessment
from course_utils.course.recognising import Copy, Recogniser
from course_utils.course.submissions import EXCHANGE_FILES, NotGradable, Upload
from course_utils.files import is_notebook
from course_utils.grading.notebook_run import NotebookRun
from course_utils.grading.running import Runner
from course_utils.lab.keys import Key
from course_utils.notebooks.repair import repair
from course_utils.sandbox.interface import Sandbox


class Assessor:
    """Grades submissions of one lab. It may be used from several threads at once."""

    def __init__(self, course: Course, lab: Lab, launcher: Sandbox) -> None:
        self.course, self.lab, self.launcher = course, lab, launcher
        self.recogniser = Recogniser(course, lab)
        self.keys = {
            name: (Key.from_json(lab.hidden[name]), Key.from_json(lab.practice[name]))
            for name in lab.hidden
        }
        self.files = lab.files
        self.replaceable = course.config.Autograde.get("exclude_overwriting", {}).get(lab.name, [])

    def assess(self, upload: Upload) -> Assessment:
        try:
            upload.timestamp()
            copies, notes = self.recogniser.notebooks(upload)
        except NotGradable as problem:
            return Assessment(problem=str(problem))
        handed_in = {name: copy.name for name, copy in copies.items()}
        assessment = Assessment(notes=notes, handed_in=handed_in)
        for skeleton in self.lab.notebooks:
            copy = copies.get(skeleton.name, Copy("", skeleton.cells))
            repaired = repair(skeleton, copy.cells)
            files = self._scratch_files(upload, PurePosixPath(copy.name).parent)
            with Runner(self.launcher, files) as runner:
                run = NotebookRun(skeleton, repaired, self.keys, runner)
                assessment.marks |= run.marks(self.course.options.skip_display_cells)
            assessment.notes += run.notes
            assessment.notebooks[skeleton.name] = run.notebook(assessment.notes)
        return assessment

    def _scratch_files(self, upload: Upload, folder: PurePosixPath) -> dict[str, bytes]:
        """The lab's files, and those in the notebook's `folder` that do not clash with them."""
        given = {PurePosixPath(name) for name in self.files}
        taken = given | {parent for path in given for parent in path.parents}
        files = dict(self.files)
        for name, content in upload.files.items():
            if PurePosixPath(name).is_relative_to(folder):
                path = PurePosixPath(name).relative_to(folder)
                clashes = path in taken or not given.isdisjoint(path.parents)
                unwanted = is_notebook(name) or name in EXCHANGE_FILES
                if str(path) in self.replaceable or not (clashes or unwanted):
                    files[str(path)] = content
        return files
