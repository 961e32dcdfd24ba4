"""The tables and figures that questions refer to, from a run of the instructor's own solution."""

import contextlib
import json
import threading

from course_utils.course.folder import Course
from course_utils.course.labs import Lab
from course_utils.files import digest, files_in, write_whole
from course_utils.grading.confining import open_sandbox
from course_utils.marking.notebook_view import outputs_html
from course_utils.notebooks.cells import Cell
from course_utils.notebooks.planning import Planner
from course_utils.notebooks.skeleton import Item, Kind, Skeleton
from course_utils.sandbox.interface import Sandbox

MOST_CELLS = 2


class Exhibits:
    """A notebook is run once for as long as its code and its files stay the same."""

    def __init__(self, course: Course, sandbox: Sandbox | None = None) -> None:
        self.course, self._sandbox = course, sandbox
        self._running = threading.Lock()

    def of(self, lab: Lab, item: Item) -> list[str]:
        """The HTML of each of the last few cells that showed something before the question."""
        [notebook] = (notebook for notebook in lab.notebooks if notebook.name == item.notebook)
        cells = _leading_up_to(notebook, item)
        if not cells:
            return []
        with self._running:
            shown = self._outputs(lab, notebook)
        return [shown[cell.id] for cell in cells if shown.get(cell.id)][-MOST_CELLS:]

    def _outputs(self, lab: Lab, notebook: Skeleton) -> dict[str, str]:
        """By cell id. The files are the released ones, as source/ may have moved on."""
        folder = self.course.release / lab.name
        paths = [p for p in files_in(folder) if p.suffix != ".ipynb"] if folder.is_dir() else []
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        wanted = {cell.id for item in notebook.items for cell in _leading_up_to(notebook, item)}
        cells = [cell for cell in notebook.solved() if not cell.is_test]
        code = Planner(cells).code_for(whole=wanted)
        inputs = digest(*code, *code.values(), *files, *files.values())
        cache = self.course.cache / "exhibits" / lab.name / f"{notebook.name}.json"
        with contextlib.suppress(FileNotFoundError, ValueError, KeyError):
            return json.loads(cache.read_bytes())[inputs]

        shown = self._run(code, files)
        write_whole(cache, json.dumps({inputs: shown}))
        return shown

    def _run(self, code: dict[str, str], files: dict[str, bytes]) -> dict[str, str]:
        # These bring pandas and matplotlib, which a page with saved exhibits can do without.
        from course_utils.grading.running import Runner
        from course_utils.sandbox.kernel import Scratch, Step

        with contextlib.ExitStack() as stack:
            sandbox = self._sandbox or stack.enter_context(open_sandbox(self.course, trusted=True))
            runner = stack.enter_context(contextlib.closing(Runner(sandbox, Scratch(files), [])))
            results = {id: runner.run(Step(source)) for id, source in code.items()}
        return {
            id: str(outputs_html(result.outputs))
            for id, result in results.items()
            if not result.failure
        }


def _leading_up_to(notebook: Skeleton, item: Item) -> list[Cell]:
    """The lesson's code cells since the last section heading or written question."""
    if item.kind is not Kind.MANUAL:
        return []
    cells: list[Cell] = []
    for cell in notebook.cells:
        if cell.grade_id == item.grade_id:
            break
        is_question = cell.has_points and not cell.is_test
        if is_question or (cell.kind == "markdown" and "\n## " in f"\n{cell.source}"):
            cells = []
        elif cell.kind == "code" and not (cell.is_answer or cell.is_test):
            cells.append(cell)
    return cells
