"""A fictional class and the work that it hands in, which is the same at every run."""

import math
import random
import re
import tomllib
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from statistics import NormalDist

from course_utils.course.labs import Lab
from course_utils.course.submissions import TIMESTAMP_FILE
from course_utils.demo import SCRIPT_FILE
from course_utils.exercises.hidden import Solver
from course_utils.exercises.private import declared, inside
from course_utils.exercises.student_code import student_code
from course_utils.exercises.variables import as_reading
from course_utils.gradebook.records import Student
from course_utils.lab.answers import AnswerKey
from course_utils.lab.samples import ID_VARIABLE
from course_utils.notebooks.cells import serialise
from course_utils.notebooks.skeleton import Item, Skeleton

NAMES = """
    Amara Ben Chiara Dev Elif Femi Greta Hana Iñaki Jun
    Kofi Lena Mateo Noor Oskar Priya Quinn Rosa Sami Zoë
"""
STUDENTS = [
    Student(f"fictional-{number:02}", name, "(fictional)")
    for number, name in enumerate(NAMES.split(), start=1)
]
# Written answers begin in different ways. Those that begin in the first two ways come marked.
OPENINGS = ["", "My answer: ", "In short: ", "From the output above: ", "I am not sure. "]
MARKED_OPENINGS = OPENINGS[:2]
LABEL = "*A fictional answer.* "
# In log odds of getting an exercise of hardness 0 right.
ABILITY = NormalDist(1.3, 1.4)


@dataclass(frozen=True)
class Script:
    """A sound and a confused answer to each written question, and wrong code for each function.

    That is either a declared mistake, or `undeclared` and shared by a few students.
    """

    written: dict[str, tuple[str, str]]
    wrong: dict[str, list[str]]
    undeclared: dict[str, str]
    investigations: dict[str, Solver]


def read_script(source: Path, lab: Lab) -> Script:
    """A lab without a script has only its declared mistakes."""
    path = source / SCRIPT_FILE
    stored = tomllib.loads(path.read_text("utf-8")) if path.exists() else {}
    with inside(source):
        wrong = {
            name: [student_code(mistake.function, name) for mistake in exercise.mistakes.values()]
            for name, exercise in declared().items()
        }
    keys = [AnswerKey.from_json(lab.hidden[item.variable]) for item in lab.items if item.variable]
    investigations = {key.name: Solver(key, source) for key in keys if key.populations}
    return Script(stored.get("written", {}), wrong, stored.get("undeclared", {}), investigations)


def wrong_findings(script: Script, name: str, student: str, rng: random.Random) -> str:
    """A line that puts in the findings what a declared mistake gives on this student's data."""
    solver = script.investigations[name]
    mistake = rng.choice(list(solver.solution(student).mistakes.values()))
    return f"{name} |= {as_reading(solver.key, mistake).values!r}"


def with_own_id(source: str, student: str) -> str:
    return re.sub(rf"^{ID_VARIABLE} = .*", f"{ID_VARIABLE} = {student!r}", source, flags=re.M)


def submissions(
    lab: Lab, script: Script, due: datetime, students: list[Student]
) -> dict[Path, str]:
    """The class's files by their paths in submitted/. Four students have a mishap."""
    [notebook] = lab.notebooks
    missing, late, renamed, broken = random.Random(lab.name).sample(students, 4)
    abilities = ABILITY.samples(len(students), seed="abilities")
    files = {}
    for student, ability in zip(students, abilities, strict=True):
        if student is missing:
            continue
        rng = random.Random(f"{lab.name} {student.id}")
        answers = {
            cell.grade_id: with_own_id(cell.source, student.id)
            for cell in notebook.cells
            if cell.is_answer
        }
        for item in notebook.items:
            if answer := _answer(notebook, item, script, student, ability, rng):
                answers[item.answer_id] = answer
        text = serialise(notebook.answered(answers), notebook.metadata)
        name = f"{notebook.name} (1).ipynb" if student is renamed else f"{notebook.name}.ipynb"
        time = due + timedelta(minutes=rng.randint(30, 3000)) * (1 if student is late else -1)
        folder = Path(student.id, lab.name)
        files[folder / name] = text[: len(text) // 2] if student is broken else text
        files[folder / TIMESTAMP_FILE] = f"{time} UTC"
    return files


def _answer(
    notebook: Skeleton,
    item: Item,
    script: Script,
    student: Student,
    ability: float,
    rng: random.Random,
) -> str | None:
    """Right with the chance that a Rasch model gives, and otherwise wrong or left blank."""
    is_right = rng.random() < 1 / (1 + math.exp(_hardness(notebook, item) - ability))
    if not is_right and rng.random() < 0.15:
        return None
    if written := script.written.get(item.answer_id):
        sound, confused = written
        return f"{LABEL}{rng.choice(OPENINGS)}{sound if is_right else confused}"
    if item.variable in script.investigations and not is_right:
        mistake = wrong_findings(script, item.variable, student.id, rng)
        return f"{notebook.model_answer(item.answer_id)}\n{mistake}"
    if item.variable:
        return notebook.model_answer(item.answer_id) if is_right else None
    if item.function in script.undeclared and student in STUDENTS[1::4]:
        return script.undeclared[item.function]
    if item.function not in script.wrong:
        return None
    wrong = script.wrong[item.function]
    if is_right or not wrong:
        return notebook.model_answer(item.answer_id)
    # As in a real class, a few mistakes account for most of the errors.
    return rng.choices(wrong, [3**-rank for rank in range(len(wrong))])[0]


def _hardness(notebook: Skeleton, item: Item) -> float:
    """It rises through the lab, unevenly."""
    progress = notebook.items.index(item) / len(notebook.items)
    return 2 * progress - 1 + random.Random(item.key).uniform(-0.7, 0.7)
