"""An instructor changes, adds and removes labs, each by touching only that lab's folder."""

import csv
import json
import shutil
import subprocess

from course_utils.course.folder import Course
from course_utils.course.settings import CONFIG_FILE
from course_utils.updating.labs import write_files
from tests.support import command, fix_secret, grade, mark_by_hand, solved, submit, warm_python
from tests.updating.fakes import judged_lab, snapshot

CHANGED, REMOVED, ADDED = "00-warm-up", "06-bias-variance", "20-rainfall"
HINT = "Ask the projectionist."
DECLARATION = """
from pathlib import Path

import numpy as np

from course_utils.exercises import Exercise

RAIN = np.loadtxt(Path(__file__).parent / "withheld.csv")


def spread(rain):
    return rain.max() - rain.min()


f = Exercise(
    spread,
    cases={"ordinary": lambda rng: (rng.choice(RAIN, 4, replace=False),)},
    practice_cases={"ordinary": lambda rng: (rng.choice(np.loadtxt("rain.csv"), 4, False),)},
)


@f.mistake("That is only the wettest day.")
def wettest(rain):
    return rain.max()
"""
SOLUTION = "def f(rain):\n ### BEGIN SOLUTION\n return rain.max() - rain.min()\n ### END SOLUTION"
RIGHT = "def f(rain):\n    return max(rain) - min(rain)"
WRONG = "def f(rain):\n    return max(rain)"


def course_command(course, *arguments):
    done = command(course.root, *arguments)
    assert done.returncode == 0, done.stdout + done.stderr


def as_a_student(folder, code):
    script = f"from course_utils.lab import check, hint\n{code}"
    return subprocess.check_output([*warm_python(), "-c", script], cwd=folder).decode()


def hand_in(course, student, lab, **answers):
    [notebook] = (course.source / lab).glob("*.ipynb")
    submit(course, student, solved(course, lab, **answers), notebook.name, lab)


def exported(course, lab):
    (course.exports / "grades.csv").unlink(missing_ok=True)
    command(course.root, "export")
    with (course.exports / "grades.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["lab"] == lab]
    return {row["student_id"]: float(row["score"]) for row in rows if row["score"]}


def test_a_changed_hint_a_new_lab_and_a_removed_lab_take_effect(tmp_path):
    assert command(tmp_path, "init", "mine", 0, 6).returncode == 0
    with (tmp_path / "mine" / CONFIG_FILE).open("a") as config:
        config.write("c.Grading.allow_unconfined = True\n")
    fix_secret(tmp_path / "mine")
    course = Course(tmp_path / "mine")
    hand_in(course, "ada", REMOVED)
    for score in grade(course, REMOVED)["ada"].scores:
        if score.item.kind == "manual":
            mark_by_hand(course, "ada", score.item.grade_id, 1, lab=REMOVED)
    recorded = exported(course, REMOVED)
    assert recorded["ada"] > 0

    exercise = json.loads((course.release / CHANGED / "checks.json").read_bytes())["exercises"][0]
    declarations = course.source / CHANGED / "private" / "exercises.py"
    text = declarations.read_text("utf-8")
    assert exercise["hints"][0][:30] in text
    declarations.write_text(text.replace(exercise["hints"][0][:30], HINT), "utf-8")

    test = "from private import exercises\n\ngrade(f, against=exercises.f)"
    data = {
        "rain.csv": "\n".join(str(day**2) for day in range(1, 30)).encode(),
        "private/withheld.csv": "\n".join(str(day**1.5) for day in range(30, 90)).encode(),
        "private/exercises.py": DECLARATION.encode(),
    }
    write_files(course.source / ADDED, judged_lab(test, SOLUTION) | data)

    shutil.rmtree(course.source / REMOVED)
    course_command(course, "build")

    assert sorted(path.name for path in course.release.glob("[!.]*")) == [CHANGED, ADDED]
    assert not any("private" in name or ".zip" in name for name in snapshot(course.release))
    assert HINT in as_a_student(course.release / CHANGED, f"hint({exercise['name']!r})")
    assert list(snapshot(course.release / ADDED)) == ["checks.json", "own.ipynb", "rain.csv"]
    assert "wettest day" in as_a_student(course.release / ADDED, f"{WRONG}\ncheck(f)")

    hand_in(course, "ada", ADDED, f=RIGHT)
    hand_in(course, "ben", ADDED, f=WRONG)
    course_command(course, "grade")
    assert exported(course, ADDED) == {"ada": 2, "ben": 0}
    assert exported(course, REMOVED) == recorded
