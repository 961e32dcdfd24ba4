"""A fictional class and the work that it hands in, which is the same at every run."""

import math
import random
import tomllib
from datetime import datetime, timedelta
from pathlib import Path
from statistics import NormalDist

from course_utils.exercises import declared
from course_utils.exercises.student_code import student_code
from course_utils.grading.labs import Item, Lab, Skeleton
from course_utils.grading.notebooks import serialise
from course_utils.grading.results import Student
from course_utils.grading.submissions import TIMESTAMP_FILE

SCRIPT = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
STUDENTS = [
    Student(f"fictional-{number:02}", name, "(fictional)")
    for number, name in enumerate(SCRIPT["names"], start=1)
]
# In log odds of getting an exercise of hardness 0 right.
ABILITY = NormalDist(1.3, 1.4)


def submissions(lab: Lab, due: datetime) -> dict[Path, str]:
    """The class's files by their paths in submitted/. Four students have a mishap."""
    [notebook] = lab.notebooks
    missing, late, renamed, broken = random.Random(lab.name).sample(STUDENTS, 4)
    abilities = ABILITY.samples(len(STUDENTS), seed="abilities")
    files = {}
    for student, ability in zip(STUDENTS, abilities, strict=True):
        if student is missing:
            continue
        rng = random.Random(f"{lab.name} {student.id}")
        answers = {
            item.answer_id: answer
            for item in notebook.items
            if (answer := _answer(notebook, item, ability, rng))
        }
        text = serialise(notebook.answered(answers), notebook.metadata)
        name = f"{notebook.name} (1).ipynb" if student is renamed else f"{notebook.name}.ipynb"
        time = due + timedelta(minutes=rng.randint(30, 3000)) * (1 if student is late else -1)
        folder = Path(student.id, lab.name)
        files[folder / name] = text[: len(text) // 2] if student is broken else text
        files[folder / TIMESTAMP_FILE] = f"{time} UTC"
    return files


def _answer(notebook: Skeleton, item: Item, ability: float, rng: random.Random) -> str | None:
    """Right with the chance that a Rasch model gives, and otherwise wrong or left blank."""
    is_right = rng.random() < 1 / (1 + math.exp(_hardness(notebook, item) - ability))
    if not is_right and rng.random() < 0.15:
        return None
    if written := SCRIPT["written"].get(item.answer_id):
        sound, confused = written
        return f"*A fictional answer.* {sound if is_right else confused}"
    if item.function not in declared():
        return None
    wrong = _wrong_answers(item.function)
    if is_right or not wrong:
        return notebook.model_answer(item.answer_id)
    # As in a real class, a few mistakes account for most of the errors.
    return rng.choices(wrong, [3**-rank for rank in range(len(wrong))])[0]


def _hardness(notebook: Skeleton, item: Item) -> float:
    """It rises through the lab, unevenly."""
    progress = notebook.items.index(item) / len(notebook.items)
    return 2 * progress - 1 + random.Random(item.key).uniform(-0.7, 0.7)


def _wrong_answers(function: str) -> list[str]:
    wrong = [student_code(m.function, function) for m in declared()[function].mistakes.values()]
    undeclared = SCRIPT["undeclared"].get(function)
    return [undeclared, *wrong] if undeclared else wrong
