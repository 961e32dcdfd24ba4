"""Verifying labs, then releasing them."""

from collections.abc import Iterator

from course_utils.building.cache import load_lab
from course_utils.building.release import leaks, write_release
from course_utils.course.folder import Course, CourseError
from course_utils.course.labs import Lab
from course_utils.course.submissions import Upload
from course_utils.gradebook.database import open_gradebook
from course_utils.grading.assessing import Assessor
from course_utils.grading.confining import open_sandbox
from course_utils.lab.calls import Outcome
from course_utils.lab.keys import Key
from course_utils.notebooks.cells import Cell, serialise
from course_utils.notebooks.planning import idle_cells
from course_utils.notebooks.skeleton import Kind
from course_utils.sandbox.interface import Sandbox


def build(course: Course, names: list[str], discard_marks: bool = False) -> list[Lab]:
    """Update release/ and the gradebook, but only if every one of the labs is sound."""
    with course.lock(), open_sandbox(course, trusted=True) as launcher:
        labs = [load_lab(course, name) for name in names]
        for lab in labs:
            if fault := next(_faults(course, lab, launcher), None):
                raise CourseError(f"{lab.name}: {fault}. Nothing was released.")
        with open_gradebook(course, labs, discard_marks):
            for lab in labs:
                write_release(course, lab)
    return labs


def _faults(course: Course, lab: Lab, launcher: Sandbox) -> Iterator[str]:
    yield from leaks(course, lab)
    for notebook in lab.notebooks:
        cells = notebook.solved()
        idle = idle_cells(cells, own=())
        for cell in cells:
            if cell.is_display_only and cell.kind == "code" and cell.id not in idle:
                yield f"cell {cell.id} is tagged display-only, but other cells use what it defines"
    for key in [*lab.practice.values(), *lab.hidden.values()]:
        yield from _key_faults(Key.from_json(key))
    for name, key in lab.hidden.items():
        yield from _guessable(Key.from_json(key), Key.from_json(lab.practice[name]))

    assessor = Assessor(course, lab, launcher)

    def upload(notebooks: list[list[Cell]]) -> Upload:
        names = (f"{notebook.name}.ipynb" for notebook in lab.notebooks)
        return Upload({n: serialise(c, {}).encode() for n, c in zip(names, notebooks, strict=True)})

    solved = assessor.assess(upload([notebook.solved() for notebook in lab.notebooks]))
    blank = assessor.assess(upload([notebook.cells for notebook in lab.notebooks]))
    yield from filter(None, [solved.problem, blank.problem])
    for item in lab.items:
        if item.kind is not Kind.MANUAL and (mark := solved.marks[item.key]).status != "right":
            yield f"your own solution fails {item.grade_id}: {mark.message.rstrip('.')}"
        # nbgrader allows a test that needs no answer, so only a judged function must start at 0.
        if item.function and blank.marks[item.key].score:
            yield f"the released notebook already earns points for {item.grade_id}"


def _key_faults(key: Key) -> Iterator[str]:
    for name in key.mistakes:
        outcomes = [Outcome.from_json(case.mistakes[name]) for case in key.cases]
        verdict = key.verdict(outcomes)
        if verdict.status == "right":
            yield f"the mistake {name} passes as a right {key.name}; add inputs that expose it"
        elif verdict.mistake != name:
            yield f"no input tells the mistakes {name} and {verdict.mistake} of {key.name} apart"


def _guessable(hidden: Key, practice: Key) -> Iterator[str]:
    # A plot is slow to judge and cannot be guessed, so one hidden input is enough for it.
    for known in practice.cases + ([] if hidden.is_plot else hidden.cases[:1]):
        if hidden.credit([Outcome(known.answer)] * len(hidden.cases)):
            yield f"a constant earns points for {hidden.name}; vary its first group of inputs"
