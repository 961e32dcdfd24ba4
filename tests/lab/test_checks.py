import ast
import json
import runpy
from collections import Counter

import matplotlib.pyplot as plt
import numpy as np
import pytest

from course_utils import lab, reference
from course_utils.building.cache import load_lab
from course_utils.exercises import Exercise, grade
from course_utils.lab import check, check_all, folder, hint, hints, load, notebook, ready, solution
from course_utils.lab.cards import Card, Tone
from tests.support import LAB, make_course


@pytest.fixture(scope="module")
def lab_folder(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("course"))
    (course.root / "checks.json").write_bytes(load_lab(course, LAB).files["checks.json"])
    return course.root


@pytest.fixture(autouse=True)
def in_the_lab(lab_folder, monkeypatch):
    monkeypatch.setattr(folder, "START", lab_folder)
    monkeypatch.setattr(hints, "_asked", Counter())


def named(name, function):
    function.__name__ = name
    return function


def not_started(y, y_hat):
    raise NotImplementedError


def changes_its_input(y, y_hat):
    y_hat -= y
    return y_hat.mean()


def raises(y, y_hat):
    return np.concatenate([y, 3])


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda y, y_hat: np.mean(y_hat - y), "✓ `bias` is right"),
        (lambda y, y_hat: np.mean(y - y_hat), "The sign is reversed"),
        (lambda y, y_hat: np.median(y_hat - y), "y_hat: [14, 18, 34]\nexpected: 2\n   yours: 4"),
        (lambda y, y_hat: print(np.mean(y_hat - y)), "end in a `return`"),
        (lambda y, y_hat: y_hat - y, "not yet averaged"),
        (lambda y: 0, "TypeError"),
        (changes_its_input, "changed its input `y_hat`"),
        (raises, "your line: return np.concatenate([y, 3])"),
        (lambda y, y_hat: not_started(y, y_hat), "calls `not_started`, which is not written yet"),
    ],
)
def test_a_check_says_what_happened(function, expected, capsys):
    check(named("bias", function))
    printed = capsys.readouterr().out
    assert expected in printed
    assert "calls.py" not in printed


def test_a_stub_and_an_alias_are_recognised(capsys):
    notebook = {"check": check, "check_all": check_all, "variance": np.var, "mse": 4.0}
    exec("def bias(y, p): raise NotImplementedError\ncheck(bias); check(variance)", notebook)
    exec("check(mse); check(len); check_all()", notebook)
    printed = capsys.readouterr().out
    for part in [
        "`bias` is not started",
        "`variance` is right",
        "no longer a function",
        "not an exercise",
        "1 of 4",
    ]:
        assert part in printed


def test_ready_waits_for_a_right_answer(capsys):
    assert ready(named("variance", lambda y: np.var(y)))
    assert not ready(named("variance", lambda y: np.std(y)))
    assert capsys.readouterr().out.count("Finish `variance` first") == 1


def test_hints_come_one_at_a_time_and_stop_short_of_the_solution(capsys):
    for count in (1, 2, 3, 3):
        hint("bias")
        printed = capsys.readouterr().out
        assert sum(text in printed for text in folder.keys()["bias"].hints) == count
    solution("bias")
    assert "only in self-study" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("content", "advice"),
    [(None, "same folder"), ("{", "damaged"), (json.dumps({"format": 4}), "newer")],
)
def test_a_bad_checks_file_is_explained(tmp_path, monkeypatch, capsys, content, advice):
    monkeypatch.setattr(folder, "START", tmp_path)
    if content:
        (tmp_path / "checks.json").write_text(content)
    check(np.var)
    assert advice in capsys.readouterr().out


def test_a_card_escapes_what_it_shows():
    assert "<script" not in Card(Tone.BAD, "<script>", "`<script>`", "<script>")._repr_html_()


def test_grade_raises_in_an_instructor_s_notebook():
    exercise = Exercise(reference.variance, cases={"any": lambda rng: (rng.normal(size=5),)})

    @exercise.mistake("That is the standard deviation.")
    def takes_the_root(y_hat):
        return np.std(y_hat)

    with pytest.raises(AssertionError, match="standard deviation"):
        grade(np.std, against=exercise)


BUILT_ON_BIAS = """
def bias(y, y_hat):
    {body}
def average(x):
    return bias(0 * x, x)
def mse(y, y_hat):
    return average((y - y_hat) ** {power})
check(mse)
check_all()
"""


def run_notebook(place, source):
    (place / "notebook.py").write_text(source)
    runpy.run_path(place / "notebook.py", {"check": check, "check_all": check_all, "np": np})


@pytest.mark.parametrize("body", ["return np.sum(y_hat - y)", "raise NotImplementedError()"])
def test_a_function_that_calls_a_wrong_earlier_one_gets_no_diagnosis(tmp_path, capsys, body):
    run_notebook(tmp_path, BUILT_ON_BIAS.format(body=body, power=2))
    printed = capsys.readouterr().out
    assert "Fix `bias` first" in printed
    assert "is waiting for bias" in printed
    assert "added the squares" not in printed
    assert "expected" not in printed


def test_a_function_that_calls_a_right_earlier_one_gets_its_own(tmp_path, capsys):
    run_notebook(tmp_path, BUILT_ON_BIAS.format(body="return np.mean(y_hat - y)", power=4))
    assert "This power is not the one" in capsys.readouterr().out


def test_an_unknown_dataset_lists_the_known_ones():
    with pytest.raises(ValueError, match="penguins"):
        load("pingouins")


@pytest.fixture
def cell(capsys, monkeypatch):
    """Runs a cell of a notebook, and gives what it printed."""
    monkeypatch.setattr(notebook, "_promised", {})
    names = {"np": np, "plt": plt, **vars(lab)}

    def run(source):
        tree = notebook.QuoteUndefinedExercises(names).visit(ast.parse(source))
        exec(compile(ast.fix_missing_locations(tree), "<cell>", "exec"), names)
        return capsys.readouterr().out

    return run


def test_an_exercise_can_be_named_before_and_after_its_cell_has_run(cell):
    assert "a nudge" in cell("hint(bias)")
    assert "Run the cell that defines `bias`" in cell("check(bias)")
    assert "is right" in cell("def bias(y, p): return np.mean(p - y)\ncheck(bias)")
    assert "is right" in cell("check('bias')")


def test_prints_and_the_failing_input_are_to_hand(cell):
    cell("def bias(y, p):\n  print('got', y)\n  return np.median(p - y)")
    assert "It printed:\ngot [10. 20. 30.]" in cell("check(bias)")
    assert cell("case = failing_input(bias); print(case.y_hat)") == "[14. 18. 34.]\n"


def test_a_right_value_is_not_shown_when_only_an_input_was_changed(cell):
    printed = cell("def bias(y, p):\n  p -= y\n  return p.mean()\ncheck(bias)")
    assert "changed its input" in printed
    assert "expected" not in printed


def test_a_cell_waits_for_an_earlier_one_that_was_waiting(cell):
    first, second = "if ready(bias): gap = 3", "if ready(bias): print([gap for _ in 'a'])"
    assert "Finish `bias`" in cell(first)
    cell("def bias(y, p): return np.mean(p - y)")
    assert "needs `gap`" in cell(second)
    assert cell(first) + cell(second) == "[3]\n"


PLOT = """
def plot_predictions(y, p, ax):
    {}.scatter(y, p); ax.plot(y, y); ax.set(xlabel="y", ylabel="p")
"""


@pytest.mark.parametrize("on", ["ax", "plt", "ax = plt.figure().gca(); ax", "plt.sca(ax); plt"])
def test_a_right_plot_that_strays_from_its_axes_passes_and_is_told(cell, on):
    cell(PLOT.format(on))
    has_strayed = on != "ax" and "sca" not in on
    printed = cell("check(plot_predictions)")
    assert "is right" in printed
    assert ("figure of its own" in printed) == has_strayed
    assert ("figure of its own" in cell("assert ready(plot_predictions)")) == has_strayed


def test_a_wrong_plot_is_shown(cell, monkeypatch):
    monkeypatch.setattr(Card, "show", lambda card: print(card._repr_html_()))
    cell("def plot_predictions(y, p, ax): ax.plot(y, p)")
    assert '<img src="data:image/png;base64,iVBOR' in cell("check(plot_predictions)")


def test_check_all_counts_the_core_apart_and_admits_to_other_tests(cell, tmp_path, monkeypatch):
    checks = json.loads((folder.START / "checks.json").read_text("utf-8"))
    for key in checks["exercises"]:
        key["is_core"] = key["name"] == "bias"
    (tmp_path / "checks.json").write_text(json.dumps(checks | {"other_tests": 4}))
    monkeypatch.setattr(folder, "START", tmp_path)
    printed = cell("def bias(y, p): return np.mean(p - y)\ncheck_all()")
    assert "○ 1 of 1 core exercises are right among those that use `check`" in printed
    assert "other test cells (4)" in printed
    assert "Going further: 0 of 3" in printed
    assert printed.count("has not been run") == 3
