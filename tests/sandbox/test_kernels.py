"""However kernels are started, the scores are the same and nothing passes between students."""

import dataclasses
import json
import sys

import pytest

from course_utils.course.folder import Course, CourseError
from course_utils.exercises import declared
from course_utils.exercises.student_code import student_code
from course_utils.grading import batch
from course_utils.sandbox import launcher
from tests.edits import add
from tests.support import (
    LAB,
    NOTEBOOK,
    ROOT,
    WRONG_BIAS,
    grade,
    lost,
    make_course,
    mark_of,
    solved,
    submit,
)

LEAVES_TRACES = """
import builtins, os
np.trace_of_me = builtins.trace_of_me = os.environ["TRACE"] = "here"
open("trace.txt", "w").close()
"""
LOOKS_FOR_TRACES = """
import builtins, os, random
assert not (hasattr(np, "trace_of_me") or hasattr(builtins, "trace_of_me"))
assert "TRACE" not in os.environ and not os.path.exists("trace.txt")
print(random.random(), np.random.rand(), hash("x"))
"""


def own_outputs(course, student):
    notebook = json.loads((course.autograded / student / LAB / NOTEBOOK).read_bytes())
    return [
        o for cell in notebook["cells"] if cell["id"].startswith("own-") for o in cell["outputs"]
    ]


def test_no_state_passes_on_and_chance_repeats(course):
    submit(course, "a", add(solved(course), LOOKS_FOR_TRACES))
    submit(course, "b", add(solved(course), LEAVES_TRACES))
    submit(course, "c", add(solved(course), LOOKS_FOR_TRACES))
    submit(course, "plots", add(solved(course), "plt.hist(films.gross);"))
    results = grade(course, jobs=1)
    assert [output["output_type"] for output in own_outputs(course, "c")] == ["stream"]
    assert own_outputs(course, "a") == own_outputs(course, "c")
    assert "image/png" in own_outputs(course, "plots")[0]["data"]
    assert mark_of(results["plots"], "plot_predictions").picture


def test_cold_kernels_that_run_every_cell_give_the_same_marks(tmp_path):
    marks = []
    for name, settings in {
        "fast": "",
        "cold": "c.Grading.fork_kernels = c.Grading.skip_display_cells = False",
    }.items():
        course = make_course(tmp_path / name, settings=settings)
        submit(course, "mixed", solved(course, bias=WRONG_BIAS, variance="import os; os._exit(1)"))
        submit(course, "right", solved(course))
        marks.append({s: [x.mark for x in r.scores] for s, r in grade(course).items()})
    assert marks[0] == marks[1]
    assert [mark.score for mark in marks[0]["mixed"]].count(0) == 2


def test_where_there_is_no_confinement_only_trusted_code_runs_by_default(course, monkeypatch):
    monkeypatch.setattr(launcher, "LINUX", False)
    for module in ("py_landlock", "pyseccomp", "course_utils.sandbox.confine"):
        monkeypatch.setitem(sys.modules, module, None)
    submit(course, "ada", solved(course, bias=WRONG_BIAS))
    with pytest.raises(CourseError, match=r"c\.Grading\.allow_unconfined = True"):
        batch.grade(course, [LAB])
    course.options = dataclasses.replace(course.options, allow_unconfined=True)
    [graded] = batch.grade(course, [LAB])
    assert lost(graded.results[0]) == {"bias"}


def test_every_declared_mistake_is_named_by_the_real_pipeline(tmp_path):
    course = make_course(tmp_path, Course(ROOT).lab_names())
    expected = {}
    for lab in course.lab_names():
        ids = {cell["id"] for cell in solved(course, lab)["cells"]}
        mistakes = {
            n: list(e.mistakes.items()) for n, e in declared().items() if f"{n}-test" in ids
        }
        for turn in range(max(map(len, mistakes.values()))):
            made = {name: each[turn] for name, each in mistakes.items() if turn < len(each)}
            answers = {name: student_code(m.function, name) for name, (_, m) in made.items()}
            submit(course, f"s{turn}", solved(course, lab, **answers), lab=lab)
            expected |= {(f"s{turn}", name): mistake for name, (mistake, _) in made.items()}
    found = {
        (result.student.id, score.item.function): score.mark.mistake
        for graded in batch.grade(course, course.lab_names(), trusted=True)
        for result in graded.results
        for score in result.scores
        if score.item.function and score.points < score.item.points
    }
    assert found == expected
    assert len(expected) == sum(len(exercise.mistakes) for exercise in declared().values())
