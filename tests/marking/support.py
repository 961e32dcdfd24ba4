"""A small graded class, and the requests that the marking page would send about it."""

import dataclasses
import itertools

from course_utils.building.release import write_release
from course_utils.course.marks import Assessment
from course_utils.course.submissions import read_upload
from course_utils.gradebook.database import open_gradebook
from course_utils.gradebook.editions import read_editions
from course_utils.gradebook.entries import read_stored
from course_utils.gradebook.recording import Recorder
from course_utils.marking.desk import Desk
from tests.edits import append, cell_of, new_cell
from tests.support import (
    LAB,
    NOTEBOOK,
    WRONG_BIAS,
    edit_source,
    grade,
    make_course,
    publish_unverified,
    released,
    results,
    solved,
    submit,
)

# Its rubric gives 2 points for overfitting and 1 for the variance.
QUESTION = "tiny/what-changed"
SCRIPT = "<img src=x onerror='window.ran=1'><script>window.ran=1</script>"
ANSWERS = {
    "ada": "The larger model overfits the training films.",
    "ben": "The larger model overfits the training films.  \n",
    "cyd": "Nothing changes at all, says Cyd Charisse (cyd@example.org) to Dee Dee.",
    "dee": f"The larger model overfits, and $\\sigma^2$ rises. {SCRIPT}",
}
clock = itertools.count(1)


def graded_class(folder):
    """The tiny lab with a marked code cell and a task. All are fictional, and eve wrote nothing."""
    course = make_course(folder)
    edit_source(course, _add_questions)
    write_release(course, publish_unverified(course))
    for student, answer in ANSWERS.items():
        answers = {"what-changed": answer, "two-biases": f"No, {len(answer)}.", "show": "print(42)"}
        notebook = append(solved(course, **answers), f"print('{student} explored', 6 * 7)")
        submit(course, student, notebook)
    blank = released(course)
    cell_of(blank, "bias")["source"] = WRONG_BIAS
    submit(course, "eve", blank)
    grade(course)
    with open_gradebook(course) as gradebook:
        gradebook.save_student("cyd", first_name="Cyd", last_name="Charisse")
        gradebook.save_student("cyd", email="cyd@example.org")
        gradebook.save_student("dee", first_name="Dee", last_name="Dee")
    return course


def _add_questions(notebook):
    flags = {"grade": False, "solution": False, "task": False, "locked": False, "points": 2}
    for grade_id, source, kind, role in [
        ("show", "### BEGIN SOLUTION\nprint(1)\n### END SOLUTION", "code", ["grade", "solution"]),
        ("explore", "Explore the films.", "markdown", ["task", "locked"]),
    ]:
        nbgrader = flags | dict.fromkeys(role, True) | {"grade_id": grade_id, "schema_version": 3}
        cell = new_cell(source, kind) | {"id": grade_id, "metadata": {"nbgrader": nbgrader}}
        notebook["cells"].append(cell)


def regrade(course, student, answer=None):
    """Record what grading would find, with a new answer to QUESTION, but run no kernel."""
    if answer:
        submit(course, student, (course.submitted / student / LAB / NOTEBOOK).read_text() + "\n")
    with open_gradebook(course) as gradebook:
        marks = dict(read_stored(gradebook, LAB, student)[student].entry.marks)
        if answer:
            marks[QUESTION] = dataclasses.replace(marks[QUESTION], answer=answer)
        recorder = Recorder(gradebook, read_editions(gradebook, LAB), grader="")
        recorder.record(student, read_upload(course, LAB, student), Assessment(marks))


def rewrite_rubric(course, *lines, points=3):
    def change(notebook):
        cell = cell_of(notebook, "what-changed")
        cell["source"] = "It overfits.\n\n**Rubric**\n\n" + "\n".join(f"- {x}" for x in lines)
        cell["metadata"]["nbgrader"]["points"] = points

    edit_source(course, change)
    publish_unverified(course)


def score(course, student, key=QUESTION):
    [found] = (s for s in results(course)[student].scores if s.item.key == key)
    return found


def points(course, key=QUESTION):
    scores = {student: result.scores for student, result in results(course).items()}
    return {name: s.points for name in scores for s in scores[name] if s.item.key == key}


def a_save(question, pile, ticks=None, **fields):
    """What the page sends for a pile. `ticks` are positions in the rubric."""
    lines = question["rubric"] if ticks is not None else []
    mark = {
        "ticks": [{"text": line["text"], "on": at in ticks} for at, line in enumerate(lines)],
        "score": None,
        "extra_credit": None,
        "comment": "",
        "is_flagged": False,
    }
    return {
        "item": question["key"],
        "out_of": question["out_of"],
        "time": next(clock),
        "members": pile["members"],
        "mark": mark | fields,
    }


class Tab:
    """A page that has opened one question, and shows it as it was then."""

    def __init__(self, course, key=QUESTION, marker="Sam"):
        self.desk, self.place = Desk(course, marker), {"lab": LAB, "item": key}
        self.question = self.desk.question(self.place)

    def pile(self, student):
        piles = self.question["piles"]
        [pile] = (p for p in piles if any(student in m["name"] for m in p["members"]))
        return pile

    def save(self, student, ticks=None, **fields):
        """The reasons for which it was refused."""
        save = a_save(self.question, self.pile(student), ticks, **fields)
        return list(self.desk.save({"lab": LAB, "save": save})["refused"].values())

    def repoint(self, position, new):
        line = self.question["rubric"][position]
        request = self.place | {"line": line["id"], "old": line["points"], "new": new}
        return self.desk.repoint(request)["rescored"]
