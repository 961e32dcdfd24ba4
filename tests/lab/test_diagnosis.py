"""General diagnoses, on exercises that declare next to nothing. The answers are model-written."""

import itertools
import linecache
from textwrap import indent

import numpy as np
import pandas as pd
import pytest

from course_utils.exercises import AXES, Exercise
from course_utils.lab import patience
from course_utils.lab.attempts import Attempt
from course_utils.lab.diagnosis import diagnose
from course_utils.lab.diagnosis.results import from_values


def spread(y, p):
    return np.sqrt(np.sum((y - p) ** 2) / (len(y) - 1))


def inflation(r2):
    return 1 / (1 - r2)


def scaled(X, cap):
    return (X - X.mean(axis=0)) / X.std(axis=0) / cap


def widest(table):
    return table.std().idxmax()


def dots(y, p, ax):
    ax.scatter(p, y - p)
    ax.axhline(0)


def pair(rng):
    return rng.normal(9, 3, 7), rng.normal(9, 3, 7)


def table(widths):
    return lambda rng: (pd.DataFrame(rng.normal(size=(30, 3)) * widths, columns=[*"abc"]),)


EXERCISES = {
    "spread(y, p)": Exercise(spread, {"one": pair, "two": pair}),
    "inflation(r2)": Exercise(inflation, {"any": lambda rng: (rng.random(),)}, example=(0.75,)),
    "scaled(X, cap)": Exercise(scaled, {"any": lambda rng: (rng.normal(size=(4, 4)), 7.5)}),
    "widest(table)": Exercise(widest, {"a": table([9, 1, 3]), "b": table([3, 9, 1])}),
    "dots(y, p, ax)": Exercise(dots, {"any": lambda rng: (*pair(rng), AXES)}),
}
EXERCISES["inflation(r2)"].mistake("That is the tolerance.")(lambda r2: 1 - r2)
EXERCISES["spread(y, p)"].mistake("No root.")(lambda y, p: spread(y, p) ** 2)
EXERCISES["widest(table)"].mistake("That is the last column.")(lambda table: table.columns[-1])

CELLS = itertools.count()


def told(name, body):
    """The diagnosis of an answer, whose text is kept as a notebook keeps it. `; ` ends a line."""
    [signature] = [signature for signature in EXERCISES if signature.startswith(name)]
    source = f"def {signature}:\n{indent(body.replace('; ', chr(10)), '    ')}\n"
    cell = f"<cell {next(CELLS)}>"
    linecache.cache[cell] = (len(source), None, source.splitlines(keepends=True), cell)
    notebook = {"np": np, "pd": pd, "lesson_y": np.arange(7.0), "lesson_table": np.ones((9, 9))}
    exec(compile(source, cell, "exec"), notebook)
    key = EXERCISES[signature].practice
    return diagnose(key, Attempt.of(key, notebook[name]).outcomes, notebook[name])


ROOT = "return np.sqrt(total / (len(y) - 1))"
STALE = "s, c = table.std(), [*table]; while s.max() > 0:;   c.remove(s.idxmin()); return c"
NEVER_UPDATES = "best = 0; for c in table:;   if table[c].std() > best:;     keep = c; return keep"


@pytest.mark.parametrize(
    ("name", "body", "cause", "underlined"),
    [
        ("inflation", "return 1 / 1 - r2", "Brackets", "1 / 1 - r2"),
        ("widest", NEVER_UPDATES, "never updates", "table[c].std() > best"),
        ("inflation", "return_value = 1 / (1 - r2); print(return_value)", "no `return`", ""),
        ("inflation", "return 4.0", "none of its parameters", ""),
        ("inflation", "v = 1 / (1 - r2); raise NotImplementedError", "left over", "raise"),
        ("spread", f"total = round(sum((y - p) ** 2), 1); {ROOT}", "rounds", "round("),
        ("spread", f"total = sum(y - p) ** 2; {ROOT}", "wrong stage", "sum(y - p) ** 2"),
        ("spread", f"total = sum((y + p) ** 2); {ROOT}", "sign is wrong", "y + p"),
        ("spread", f"total = sum((lesson_y - p) ** 2); {ROOT}", "elsewhere", "lesson_y"),
        ("spread", f"total = sum((y - p) ^ 2); {ROOT}", "`^` is not a power", ""),
        ("spread", "return np.sqrt(sum((y - p) ** 2) / len(y))", "off by one", "len(y)"),
        ("spread", f"total = 0; for e in y - p:;   total = e**2; {ROOT}", "overwrites", "total ="),
        ("spread", f"total = 0; for e in y - p:;   total += e**2;   {ROOT}", "inside", "return"),
        ("scaled", "return (X - X.mean()) / X.std() / cap", "wrong axis", "X.mean()"),
        ("scaled", "return (X - X.mean(0)) / X.std(0, ddof=1) / cap", "n or n − 1", "X.std("),
        ("scaled", "return (X - X.mean(0)) / X.std(0) / 2", "`cap` is never used", "2"),
        ("scaled", "X -= X.mean(0); return X / X.std(0) / cap", "changed its input", ""),
        ("widest", "s = table.std(); s.sort_values(); return s.index[0]", "throws", "s.sort"),
        ("spread", "y -= p; return np.sqrt(sum(y**2) / len(p))", "changed its input", ""),
        ("inflation", "return (2 - 3) / (1 - r2)", "wrong way round", "(2 - 3) / (1 - r2)"),
        ("spread", "return np.std(y - lesson_y)", "elsewhere", "lesson_y"),
        ("widest", "return table.std().max()", "position or its label", "table.std().max"),
        ("spread", "return np.ptp(y) + np.ptp(p) + lesson_table.sum()", "elsewhere", "lesson_t"),
        ("spread", "return np.sqrt(sum((y - p) ** 2) / (5 - 1))", "typed in", "5"),
        ("spread", "n = len(y) - 2; return np.sqrt(sum((y - p) ** 2) / (n - 1))", "belong", "len"),
        ("spread", f"total = sum(e**2 for e in y - p if e > 0); {ROOT}", "leaves out", "e > 0"),
        ("widest", STALE, "nothing in it changes", "s.max() > 0"),
        ("widest", "for c in table:;   if table[c] > 0 and c:;     return c", "all of the", ""),
        ("dots", "ax.scatter(p, p - y); ax.axhline(0)", "plot up. It has the wrong sign", ""),
        ("dots", "ax.scatter(p, y - p); ax.axhline(1)", "wrong height", ""),
    ],
)
def test_the_cause_and_its_place_are_named(name, body, cause, underlined):
    found = told(name, body)
    assert cause in found.message
    line, _, marks = found.place.partition("\n")
    assert line[marks.find("^") : len(marks)].startswith(underlined)


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("spread", "return np.linalg.norm(y - p) / np.sqrt(len(y) - 1)"),
        ("spread", "return np.ptp(y) + np.ptp(p)"),
        ("spread", "return np.ptp(y) + np.ptp(p) + lesson_y[1]"),
        ("inflation", "return 1 - r2"),
        ("inflation", "scale = 1; # YOUR CODE HERE; raise NotImplementedError()"),
    ],
)
def test_nothing_is_said_of_right_unknown_declared_or_unstarted_work(name, body):
    assert told(name, body) is None


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("i = 0; while i < len(y):;   total = y[i]", "nothing in it changes"),
        ("while len(y):;   np.append(y, 1);   print(y)", "throws that result away"),
        ("while True:;   try:;     y = y + 0;   except Exception:;     pass", "never ends"),
    ],
)
def test_an_endless_loop_is_stopped_and_named(monkeypatch, body, cause):
    monkeypatch.setattr(patience, "CPU_SECONDS", 0.05)
    assert cause in told("spread", body).message


@pytest.mark.parametrize(
    "body",
    [
        "i = total = 0; while i < len(y):;   total += y[i] * p[i] * i;   i = i + 1; return total",
        "out = []; for a in y * p:;   out.append(a); return np.array(out)",
        "n = 9; for i in range(7, 16):;   n = n * i; return n % 5 + y @ p",
    ],
)
def test_an_edit_that_would_never_end_is_given_up(body):
    assert told("spread", body) is None


@pytest.mark.parametrize(
    ("expected", "actual", "cause"),
    [
        ([2.0, 3.0], [4.0, 9.0], "square of"),
        ([2.0, 3.0], [4.0, 6.0], "twice"),
        ([2.0, 3.0], [4.0, 7.0], None),
        ([2.0, 3.0], [2.5, 3.75], "n − 1 where n"),
        ([np.log(7)], [np.log10(7)], "base 10"),
        ([2.345], [2.3], "rounded"),
        ([2.345], [7.1], None),
        ([np.arange(6).reshape(2, 3)], [np.arange(6).reshape(2, 3).T], "rows and columns"),
        ([{"a": 2.0, "b": 3.0}], [{"a": 2.0, "c": 3.0}], "lacks the labels b"),
        ([{"a": 2.0, "b": 3.0}], [{"a": 2.0, "b": -3.0}], "`b` has the wrong sign"),
    ],
)
def test_a_relation_between_values_must_hold_on_every_input(expected, actual, cause):
    found = from_values(expected, actual, [5] * len(expected))
    assert cause in found if cause else found is None
