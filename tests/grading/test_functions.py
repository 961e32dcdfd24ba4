"""Judged functions that build on each other, keep what they are given, or use other files."""

import base64
import json
from dataclasses import replace
from textwrap import indent

import pytest

from course_utils import Status
from course_utils.building.cache import load_lab
from course_utils.course.submissions import Upload
from course_utils.grading import running, stand_ins
from course_utils.grading.assessing import Assessor
from course_utils.grading.second_runs import EARLIER
from course_utils.notebooks.cells import Cell
from course_utils.sandbox.kernel import Kernel
from course_utils.sandbox.watched import DIED, Stopped
from tests.edits import add, append, cell_of
from tests.grading.small_labs import assessing, cell, course_with
from tests.support import solved

LAB = "chain"
SETUP = "import numpy as np, pandas as pd, statsmodels.formula.api as smf"
MODELS = {
    "rss(y, p)": "return np.sum((y - p) ** 2)",
    "mse(y, p)": "return np.mean((y - p) ** 2)",
    "rmse(y, p)": "return np.mean((y - p) ** 2) ** 0.5",
    "fit(formula, table)": "return smf.ols(formula, table).fit()  # Only the instructor has this.",
    "forecast(table)": "return smf.ols('y ~ np.log(x)', table).fit().predict(table + 1)",
    "dots(y, p, ax)": "ax.scatter(p, y); ax.set(xlabel='p', ylabel='y')",
    "misses(y, p, ax)": "ax.scatter(p, y - p); ax.set(xlabel='p', ylabel='miss')",
}
SIGNATURES = {signature.partition("(")[0]: signature for signature in MODELS}
# Hidden inputs end in .777, so they can be told from any other number.
EXERCISES = """
from course_utils.exercises import AXES, Choice, Exercise, Value

def pair(rng, ending):
    return rng.integers(1, 50, 6) + ending, rng.integers(1, 50, 6) + 0.25

def table(rng, ending):
    return pd.DataFrame(dict(zip("yx", pair(rng, ending))))

def declare(function, inputs, draws=2, **options):
    hidden = {"plain": lambda rng: inputs(rng, 0.777)}
    practice = {"plain": lambda rng: inputs(rng, 0.5)}
    return Exercise(function, cases=hidden, practice_cases=practice, draws=draws, **options)

rss, mse, rmse = declare(rss, pair), declare(mse, pair, tolerance=0.001), declare(rmse, pair)
fit = declare(fit, lambda *seed: ("y ~ x", table(*seed)))
forecast = declare(forecast, lambda *seed: (table(*seed),))
dots, misses = (declare(f, lambda *seed: (*pair(*seed), AXES), draws=1) for f in (dots, misses))
total, parity = Value(lambda: 25.0), Choice("A", wrong={"B": "It is odd."})

@rmse.mistake("You forgot the root.")
def no_root(y, p):
    return np.mean((y - p) ** 2)
"""
GRADE = """### BEGIN HIDDEN TESTS
from course_utils.exercises import grade
from private import exercises
grade({1}, against=exercises.{0})
### END HIDDEN TESTS"""
TAKES_A_MEAN = "return np.mean((y - p) ** 2)"
PNG = b"\x89PNG, in outline"


def define(name, body):
    return f"def {SIGNATURES[name]}:\n{indent(body, '    ')}"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    cells, references = [cell("setup", SETUP, locked=True)], [SETUP]
    for name, signature in SIGNATURES.items():
        solution = define(name, f"### BEGIN SOLUTION\n{MODELS[signature]}\n### END SOLUTION")
        cells += [cell(name, solution, solution=True)]
        cells += [cell(f"{name}-test", GRADE.format(name, name), points=2)]
        references.append(solution)
    for name, value in [("total", "25.0"), ("parity", "'A' if sides else 'B'")]:
        solution = f"{name} = ...\n### BEGIN SOLUTION\n{name} = {value}\n### END SOLUTION"
        cells += [cell(name, solution, solution=True)]
        cells += [cell(f"{name}-test", GRADE.format(name, repr(name)), points=1)]
    cells.insert(-2, cell("lesson", "sides = [1]", locked=True))
    cells[5:] = [*cells[-5:], *cells[5:-5]]  # The variables come between `mse` and `rmse`.
    cells.append(cell("why", "Because.", "markdown", solution=True, points=1))
    cells.append(cell("task", "Explore.", "markdown", task=True, grade=False, points=1))
    exercises = "\n".join([*references, EXERCISES])
    folder = tmp_path_factory.mktemp("course")
    return course_with(folder, LAB, cells, exercises, "c.Limits.call_seconds = 1")


@pytest.fixture(scope="module")
def assess(course):
    with assessing(course, LAB) as assess:
        yield assess


@pytest.fixture(scope="module")
def work(course):
    """A solved notebook, with the bodies of some functions replaced."""
    return lambda **bodies: solved(course, LAB, **{n: define(n, b) for n, b in bodies.items()})


@pytest.fixture
def kernels(monkeypatch):
    """The kernels that have been started."""
    started = []

    def start(*arguments):
        started.append(Kernel(*arguments))
        return started[-1]

    monkeypatch.setattr(running, "Kernel", start)
    return started


def lost(marks):
    return {name.removesuffix("-test") for name, mark in marks.items() if mark.score == 0}


def test_right_work_takes_one_kernel_and_keeps_no_picture(assess, work, kernels):
    marks, assessment = assess(work(mse="return rss(y, p) / len(y)"))
    assert (lost(marks), len(kernels)) == (set(), 1)
    assert not any(mark.picture or mark.message or mark.fix_first for mark in marks.values())
    assert "image/png" not in assessment.notebooks[LAB]


@pytest.mark.parametrize("rss", [TAKES_A_MEAN, "raise NotImplementedError()", "return (", "1 / 0"])
def test_one_mistake_costs_once(assess, work, rss):
    marks, _ = assess(
        work(rss=rss, mse="return rss(y, p) / len(y)", rmse="return mse(y, p) ** 0.5")
    )
    assert lost(marks) == {"rss"}
    for name in ("mse-test", "rmse-test"):
        assert (marks[name].status, marks[name].fix_first) == (Status.RIGHT, ("rss",))
        assert "`rss`, which you should fix first" in marks[name].message


@pytest.mark.parametrize(("power", "wrong"), [(0.5, set()), (0.5001, {"rmse"})])
def test_an_error_that_one_exercise_allows_costs_nothing_in_the_next(assess, work, power, wrong):
    rough = "return 1.0005 * np.mean((y - p) ** 2)"
    marks, _ = assess(work(mse=rough, rmse=f"return mse(y, p) ** {power}"))
    assert (lost(marks), marks["rmse-test"].fix_first) == (wrong, ())


@pytest.mark.parametrize(("power", "wrong"), [(2, set()), (3, {"rmse"})])
def test_a_helper_keeps_its_name_although_the_lesson_uses_it(assess, work, power, wrong):
    notebook = work(rmse="return np.mean(sides(y, p)) ** 0.5")
    marks, _ = assess(add(notebook, f"def sides(y, p):\n    return abs(y - p) ** {power}"))
    assert lost(marks) == wrong
    assert marks["rmse-test"].status is not Status.ERROR


@pytest.mark.parametrize("skips", [True, False])
def test_a_helper_and_the_lesson_s_data_share_a_name(course, assess, monkeypatch, skips):
    monkeypatch.setattr(course, "options", replace(course.options, skip_display_cells=skips))
    helper = "def sides(e):\n    return e**2\n"
    notebook = solved(
        course,
        LAB,
        rss=helper + define("rss", "return sum(map(sides, y - p))"),
        rmse=define("rmse", "return (rss(y, p) / len(y)) ** 0.5"),
        parity="parity = 'A' if sides == [1] else 'B'",
    )
    marks, assessment = assess(notebook)
    assert lost(marks) == set()
    assert any("its own use for `sides`" in note for note in assessment.notes)


@pytest.mark.parametrize(("power", "wrong"), [(2, set()), (3, {"rss"})])
def test_work_keeps_the_names_that_a_correction_took_from_the_lesson(assess, work, power, wrong):
    notebook = work(rss="return math.fsum((y - p) ** POWER)")
    earlier = f"{SETUP}\nimport math\nPOWER = {power}"
    cell_of(notebook, "setup")["source"] = earlier
    cell_of(notebook, "setup")["metadata"]["released"] = Cell("", "code", earlier).fingerprint
    marks, assessment = assess(notebook)
    assert (lost(marks), marks["rss-test"].cause) == (wrong, "")
    assert EARLIER in assessment.notes


@pytest.mark.parametrize(
    "helper", ["sides = np.sqrt", "from math import sqrt as sides", "sides = np.vectorize(np.sqrt)"]
)
def test_a_helper_is_anything_that_the_student_calls(course, assess, helper):
    notebook = solved(course, LAB, parity="parity = 'A' if sides(4) == 2 else 'B'")
    marks, assessment = assess(add(notebook, helper, after="setup"))
    assert lost(marks) == set()
    assert "not callable" not in assessment.notebooks[LAB]


def test_a_clash_of_names_does_not_hide_the_student_s_own_error(assess, work):
    notebook = work(rmse="return sides(1) * np.maen((y - p) ** 2)")
    marks, _ = assess(add(notebook, "sides = np.sqrt", after="setup"))
    assert lost(marks) == {"rmse"}
    assert "maen" in marks["rmse-test"].message


def test_a_function_may_read_the_lesson_s_data_although_a_helper_had_its_name(assess, work):
    notebook = work(rmse="return np.mean((y - p) ** 2) ** (sides[0] / 2)")
    assert lost(assess(add(notebook, "def sides(): ..."))[0]) == set()


def test_a_name_that_the_student_gives_to_something_else_is_not_a_helper_any_more(assess, work):
    notebook = work(rmse="return sides(np.mean((y - p) ** 2))")
    add(notebook, "from numpy import sqrt as sides", after="lesson")
    assert lost(assess(add(notebook, "def sides(x):\n    return x"))[0]) == set()


def test_a_stand_in_takes_lists_and_says_when_it_cannot_take_its_arguments(assess, work):
    marks, _ = assess(
        work(
            rss="return sum(a - b for a, b in zip(y, p))",
            mse="return rss(list(y), list(p)) / len(y)",
            rmse="return rss(None, p)",
        )
    )
    assert lost(marks) == {"rss", "rmse"}
    assert "cannot take these arguments (TypeError" in marks["rmse-test"].details


def test_a_function_that_is_right_by_luck_does_not_break_those_built_on_it(assess, work):
    rmse = "return (mse(y, p) * rss(y, p) / len(y)) ** 0.25"
    marks, _ = assess(work(rss=TAKES_A_MEAN, mse="return rss(y, p)", rmse=rmse))
    assert (lost(marks), marks["rmse-test"].fix_first) == ({"rss"}, ("rss",))


@pytest.mark.parametrize(
    "cells",
    [
        ["power = 2", "plot(typo)\npower = 3"],
        ["from mine import plot\npower = 3", "plot(power)\npower = 2"],
    ],
)
def test_a_cleared_cell_ends_at_an_error_that_the_student_saw_too(assess, work, cells):
    notebook = work(rss="return np.sum((y - p) ** power)")
    assert lost(assess(add(add(notebook, cells[1]), cells[0]))[0]) == set()


@pytest.mark.parametrize("rss", [TAKES_A_MEAN, "raise NotImplementedError()"])
def test_a_number_from_a_wrong_function_costs_once_but_a_choice_gets_no_second_guess(
    course, assess, rss
):
    notebook = solved(
        course,
        LAB,
        rss=define("rss", rss),
        total="total = rss(legs, 0)",
        parity="parity = 'A' if rss(legs, 0) == 25 else 'B'",
    )
    marks, _ = assess(add(add(notebook, "legs = np.array([3, 4])", "rss"), "# Later.", "rss"))
    assert (lost(marks), marks["total-test"].fix_first) == ({"rss", "parity"}, ("rss",))
    assert "This answer's own code is right" in marks["total-test"].message


def test_a_number_is_judged_again_with_the_function_that_it_calls(course, warm_sandbox):
    answers = {"rss": define("rss", TAKES_A_MEAN), "total": "total = rss(np.array([3, 4]), 0)"}
    upload = Upload({"mine.ipynb": json.dumps(solved(course, LAB, **answers)).encode()})
    assessor = Assessor(course, load_lab(course, LAB), warm_sandbox)
    marks = assessor.assess(upload).marks
    others = {
        key: replace(mark, message="kept") for key, mark in marks.items() if "/rss" not in key
    }
    again = assessor.assess(upload, others).marks
    kept = {key.partition("/")[2] for key, mark in again.items() if mark.message == "kept"}
    assert "parity-test" in kept and "total-test" not in kept


def test_a_function_that_draws_at_random_gets_the_same_mark_when_judged_alone(
    course, warm_sandbox, work
):
    noisy = "return np.sum((y - p) ** 2) + np.random.rand()"
    upload = Upload({"mine.ipynb": json.dumps(work(rss=noisy, mse=noisy)).encode()})
    assessor = Assessor(course, load_lab(course, LAB), warm_sandbox)
    marks = assessor.assess(upload).marks
    others = {key: mark for key, mark in marks.items() if "/mse" not in key}
    assert assessor.assess(upload, others).marks == marks


def test_a_number_may_use_a_wrong_function_from_further_down(course, assess):
    notebook = solved(
        course, LAB, total="total = rmse(np.array([25]), 0)", rmse=define("rmse", TAKES_A_MEAN)
    )
    marks, _ = assess(notebook)
    assert (lost(marks), marks["total-test"].fix_first) == ({"rmse"}, ("rmse",))


def test_a_number_that_is_wrong_in_itself_still_fails(course, assess):
    total = "total = rss(np.array([3, 5]), 0)"
    marks, _ = assess(solved(course, LAB, rss=define("rss", TAKES_A_MEAN), total=total))
    assert lost(marks) == {"rss", "total"}
    assert "this fault is its own" in marks["total-test"].message


def test_an_answer_that_needs_a_cell_below_does_not_get_the_lessons_value(course, assess):
    notebook = solved(course, LAB, total="total = sum(side**2 for side in sides)")
    assert lost(assess(add(notebook, "sides = [3, 4]", "total-test"))[0]) == set()


def test_a_stub_is_not_taken_for_a_later_definition(assess, work):
    marks, assessment = assess(work(rss="raise NotImplementedError()"))
    assert marks["rss-test"].status is Status.NOT_STARTED
    assert not any("later cell" in note for note in assessment.notes)


def test_an_endless_function_costs_once_and_is_run_twice(assess, work, kernels):
    marks, _ = assess(work(rss="while True: pass", mse="return rss(-y, -p) / len(y)"))
    assert lost(marks) == {"rss"}
    assert "time limit of 1 s" in marks["rss-test"].message
    assert len(kernels) == 5  # Two for `rss`, one more for `mse`, the last, and the model answers.


def test_a_call_that_a_classmate_made_is_answered_with_no_kernel(assess, work, kernels):
    notebook = work(rss=TAKES_A_MEAN, mse="return rss(p, y) / len(y)")
    assert (lost(assess(notebook)[0]), len(kernels)) == ({"rss"}, 3)
    assert (lost(assess(notebook)[0]), len(kernels)) == ({"rss"}, 5)


def test_a_repeated_import_needs_no_retry_unless_it_replaces_something(assess, work, kernels):
    def imported_twice(rss, between):
        notebook = add(work(rss=rss), f"import math\n{between}")
        return lost(assess(append(notebook, "import math"))[0])

    assert (imported_twice("return math.fsum(y - p)", ""), len(kernels)) == ({"rss"}, 2)
    assert imported_twice("return math.sum((y - p) ** 2)", "math = np") == set()


@pytest.mark.parametrize(
    "helper",
    [
        "summed = rss",
        "def summed(a, b): return rss(p=b, y=a)",
        "from functools import partial\nsummed = partial(rss)",
    ],
)
def test_a_call_is_answered_however_it_is_made(assess, work, helper):
    notebook = work(rss=TAKES_A_MEAN, mse="return summed(y, p) / len(y)")
    assert lost(assess(add(notebook, helper, "rss"))[0]) == {"rss"}


def test_a_call_within_a_helper_module_is_answered(course, assess):
    module = f"{SETUP}\n{define('rss', TAKES_A_MEAN)}\n{define('mse', 'return rss(y, p) / len(y)')}"
    notebook = solved(course, LAB, rss="from mine import rss", mse="from mine import mse")
    assert lost(assess(notebook, {"mine.py": module})[0]) == {"rss"}


def test_a_fitted_model_and_a_drawing_can_be_answered(assess, work):
    notebook = work(
        fit="return smf.ols(formula + ' - 1', table).fit()",
        forecast="return fit('y ~ np.log(x)', table).predict(table + 1)",
        dots="ax.scatter(y, p); ax.set(xlabel='p', ylabel='y')",
        misses="dots(y - p, p, ax)",
    )
    marks, _ = assess(notebook)
    assert lost(marks) == {"fit", "dots"}
    assert marks["dots-test"].picture


def test_wrong_fits_share_a_signature_only_if_they_are_the_same(assess, work):
    fits = [f"return smf.ols('{terms}', table).fit()" for terms in ("y ~ 1", "y~1", "y ~ x - 1")]
    first, same, other = (assess(work(fit=fit))[0]["fit-test"].signature for fit in fits)
    assert first == same != other
    unfitted = assess(work(fit="return smf.ols('y ~ 1', table)"))[0]["fit-test"]
    assert (unfitted.score, unfitted.signature) == (0, "")


def test_a_function_that_is_wrong_too_gets_its_own_diagnosis(assess, work):
    marks, _ = assess(work(rss=TAKES_A_MEAN, rmse="return rss(y, p) / len(y)"))
    assert lost(marks) == {"rss", "rmse"}
    assert (marks["rmse-test"].mistake, marks["rmse-test"].fix_first) == ("no_root", ("rss",))
    assert "expected" in marks["rmse-test"].details


def test_only_earlier_functions_are_answered(assess, work):
    marks, _ = assess(
        work(rss="return mse(y, p) * len(y)", mse="return 1", rmse="return rss(y, p)")
    )
    assert lost(marks) == {"rss", "mse", "rmse"}


def test_a_formula_cannot_fetch_a_model_answer_into_feedback(assess, work):
    fetch = """source = "__import__('inspect').getsource(fit).partition('return')[2]"
fit(f"y ~ I(int({source}))", table)"""
    marks, _ = assess(work(fit="return None", forecast=fetch))
    assert "Only the instructor" in marks["forecast-test"].cause
    assert "instructor" not in marks["forecast-test"].message + marks["forecast-test"].details


TELLS = {
    "returns": "seen.append(y.tolist())\nreturn str(seen)",
    "raises": "seen.append(y.tolist())\nraise ValueError(seen)",
    "names-a-type": f"if y[0] % 1 > 0.6: raise type(str(y), (Exception,), {{}})\n{TAKES_A_MEAN}",
    "labels": f"if y[0] % 1 > 0.6: return {{str(y): 1}}\n{TAKES_A_MEAN}",
    "writes": "open('log', 'a').write(str(y))\nreturn open('log').read()",
}


@pytest.mark.parametrize("way", TELLS)
def test_nothing_that_saw_a_hidden_input_is_quoted(assess, work, way):
    notebook = work(mse=TELLS[way], rmse="return str(seen)")
    marks, assessment = assess(append(add(notebook, "seen = []"), "print(seen)"))
    assert lost(marks) == {"mse", "rmse"}
    said = [mark.message + mark.details for mark in marks.values()]
    assert ".777" not in str([said, assessment.notes, assessment.notebooks])


def test_a_picture_shows_nothing_of_a_hidden_input(assess, work):
    draws = "seen.extend({})\nax.scatter(y, y); ax.set_title(str(seen))"
    pictures = [
        assess(add(work(dots=draws.format(kept)), "seen = []"))[0]["dots-test"].picture
        for kept in ("y", "y[y % 1 == 0.5]")
    ]
    assert pictures[0] == pictures[1] != ""


def test_a_function_that_a_later_cell_broke_gets_its_true_diagnosis(assess, work):
    marks, _ = assess(append(work(rmse=TAKES_A_MEAN), "np = None"))
    assert (lost(marks), marks["rmse-test"].mistake) == ({"rmse"}, "no_root")


@pytest.mark.parametrize("request_", ["run", "call"])
def test_a_stop_that_does_not_repeat_is_forgotten(assess, work, monkeypatch, request_):
    flukes = [Stopped(DIED)]
    real = getattr(Kernel, request_)

    def fail_once(kernel, *arguments):
        if flukes:
            raise flukes.pop()
        return real(kernel, *arguments)

    monkeypatch.setattr(Kernel, request_, fail_once)
    marks, assessment = assess(work(), name=f"{LAB}.ipynb")
    assert (flukes, lost(marks), assessment.notes) == ([], set(), [])


@pytest.mark.parametrize("module", ["seaborn", "sklearn"])
def test_a_local_module_comes_before_an_installed_one(assess, work, module):
    notebook = work(rss=f"from {module} import mine\nreturn mine(y - p)")
    assert not lost(assess(notebook, {f"{module}.py": "mine = lambda e: (e**2).sum()"})[0])


def test_folders_are_kept_around_the_notebook(assess, work):
    imports = "import sys\nsys.path.append('../lib')\nimport helpers, tools.power"
    notebook = add(work(rss="return helpers.total((y - p) ** tools.power.TWO)"), imports)
    files = {
        "lib/helpers.py": "total = sum",
        "lib/backup/helpers.py": "total = max",
        "work/tools/power.py": "TWO = int(open('../data/two.txt').read())",
        "data/two.txt": "2",
    }
    assert not lost(assess(notebook, files, "work/mine.ipynb")[0])


def test_a_million_lines_are_cut_in_flat_memory(assess, work):
    flood = """import resource
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
for line in range(10**6): print(f"{line:100}")
print("grew", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 60_000)"""
    pytest.importorskip("resource")
    marks, assessment = assess(add(work(), flood), name=f"{LAB}.ipynb")
    assert not lost(marks)
    assert assessment.notes == ["Output past the limit of 2 MB a cell was not kept."]
    assert "grew True" in assessment.notebooks[LAB]


def test_a_linked_picture_reaches_the_marker_and_feedback(course, assess):
    notebook = solved(course, LAB, why="See ![my sketch](sketch.png).")
    marks, assessment = assess(notebook, {"sketch.png": PNG})
    data = base64.b64encode(PNG).decode()
    assert marks["why"].answer == f"See ![my sketch](data:image/png;base64,{data})."
    stored = json.loads(assessment.notebooks[LAB])["cells"][-2]
    assert list(stored["attachments"].values()) == [{"image/png": data}]


def test_answered_calls_are_limited(assess, work, monkeypatch):
    monkeypatch.setattr(stand_ins, "MAX_CALLS", 50)
    many = "return np.mean([rss(y, p) for _ in range({})]) / len(y)"
    marks, _ = assess(work(rss=TAKES_A_MEAN, mse=many.format(25), rmse=many.format(26)))
    assert lost(marks) == {"rss", "rmse"}
    assert "asked more of `rss`" in marks["rmse-test"].message


def test_a_mark_rests_on_the_code_that_the_answer_uses(assess, work):
    def contexts(mse=TAKES_A_MEAN, mine="half = 0.5", spare="", scratch="y = 2"):
        notebook = add(work(mse=mse, rmse="return mse(y, p) ** half"), "from mine import half")
        marks, _ = assess(append(notebook, scratch), {"mine.py": mine, "spare.py": spare})
        return {(name, mark.context) for name, mark in marks.items()}

    def changed(**edits):
        return {name for name, _ in contexts(**edits) - first}

    first = contexts()
    assert changed(mse="return 0") == {"rmse-test"}
    assert changed(mine="half = 1") == {"rmse-test", "task"}
    assert changed(mse=f"{TAKES_A_MEAN}  # Mine.", spare="x = 1", scratch="y = 3") == {"task"}


def test_a_general_diagnosis_reaches_the_mark_and_quotes_only_practice_inputs(assess, work):
    leftover = "value = np.mean((y - p) ** 2)\nraise NotImplementedError()\nreturn value"
    marks, _ = assess(work(rss="return np.sum(y - p) ** 2", mse=leftover))
    rss, mse = marks["rss-test"], marks["mse-test"]
    assert (rss.score, rss.status, mse.score) == (0, Status.MISTAKE, 0)
    assert "wrong stage" in rss.message
    assert "your line: return np.sum(y - p) ** 2" in rss.details
    assert ".777" not in rss.details
    assert "left over" in mse.message
    assert "" != rss.mistake != mse.mistake
