"""Work that is already handed in must not lose points for questions that it never had."""

from collections.abc import Iterable

from course_utils.updating.lab_files import Files, cells_in, notebooks_in
from course_utils.updating.notebooks import Json, Notebook


def without_new_points(shipped: Files, *earlier: Files) -> tuple[Files, list[str]]:
    """The shipped lab with no points for what had none in any `earlier` version, and those ids.

    The result also becomes the base, so the points arrive with the first update of a new term.
    """
    earlier_cells = (cell for files in earlier for cell in cells_in(files))
    asked = {settings["grade_id"] for settings in _with_points(earlier_cells)}
    files, held = dict(shipped), []
    for name in notebooks_in(shipped):
        notebook = Notebook.read(shipped[name])
        for settings in _with_points(notebook.cells.values()):
            if settings["grade_id"] not in asked:
                settings["points"] = 0
                held.append(settings["grade_id"])
                files[name] = notebook.written()
    return files, held


def _with_points(cells: Iterable[Json]) -> list[Json]:
    settings = (cell["metadata"].get("nbgrader", {}) for cell in cells)
    return [each for each in settings if each.get("points") and "grade_id" in each]
