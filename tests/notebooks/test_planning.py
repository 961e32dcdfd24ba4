"""Running only what is needed must give what running everything gives."""

import contextlib
import random

import numpy as np
import pytest

from course_utils.notebooks.cells import Cell
from course_utils.notebooks.planning import Planner

SETUP = """import numpy as np, pandas as pd
a = [3, 1, 2]
v = np.arange(4.0)
t = pd.DataFrame({"x": [1.0, 2, 4], "y": [2.0, 3, 9]})"""

# Cells, split at " | ", and then an expression that they change.
CHANGES = [
    "a.append(4) | a",
    "b = a | b.sort() | a",
    "b = [a] | for each in b: each.clear() | a",
    "b = {} | c = b | c['k'] = a | a.pop() | b",
    "b = a | b += [1] | a",
    "add = a.append | add(1) | a",
    "list.sort(a) | a",
    "del a[0] | a",
    "last = a.pop() | a",
    "w = v[1:] | w *= 2 | v",
    "w = np.asarray(v) | w[0] = 7 | v",
    "np.negative(v, out=v) | v",
    "np.random.default_rng(0).shuffle(v) | v",
    "t.replace(1.0, 0, inplace=True) | t",
    "t.loc[0, 'x'] = 0 | t",
    "t.columns = ['p', 'q'] | t",
    "def g(x): x[0] = 0 | g(a) | a",
    "def g(x): x.clear() | def h(): g(a) | h() | a",
    "def g(): a.reverse() | h = g | h() | a",
    "def g(): return a | g().clear() | a",
    "def g():\n global a\n a = 5 | g() | a",
    "def g(): return k | k = 1 | k = 2 | g()",
    "g = lambda: k | k = 1 | k += 1 | g()",
    "def g(seen=[]):\n seen.append(1)\n return len(seen) | g() | g()",
    "def make():\n n = 0\n def g():\n  nonlocal n\n  n += 1\n  return n\n return g"
    " | g = make() | g() | g()",
    "class C:\n def up(self): self.n = 1 | c = C() | c.up() | hasattr(c, 'n')",
    "k = 1 | if a: k = 2 | if not a: k = 3 | k",
    "k = 1 | for _ in a:\n j = k\n k = 0 | j",
    "k = 1 | try: k = int('x')\nexcept ValueError: pass | k",
    "sum = len | sum(a)",
    "sum = len | del sum | sum(a) + len(a := [])",
    "it = iter(a) | for each in it: break | list(it)",
    "def g(): yield from a | it = g() | max(it) | list(it)",
    "rng = np.random.default_rng(0) | rng.normal() | rng.normal()",
    "np.random.seed(5) | np.random.rand() | np.random.rand()",
    "t.sample(2) | np.random.rand()",
    "from random import random, seed | seed(1) | random() | random()",
    "t.to_csv('t.csv') | pd.read_csv('t.csv')",
    "with open('f', 'w') as f: f.write('1') | np.loadtxt('f')",
    "np.seterr(all='raise') | np.geterr()",
    "np.set_printoptions(precision=1) | str(v / 3)",
    "n = np | n.extra = 1 | hasattr(np, 'extra') and delattr(np, 'extra')",
    "from numpy import * | sum(t.to_numpy(), axis=0)",
    "globals()['k'] = 1 | k",
    "exec('a.clear()') | a",
    "import heapq | heapq.heapify(a) | a",
    "k = 2 | t.query('x > @k')",
    "import patsy | z = v[:3] | z = v[1:] | patsy.dmatrix('~ z', t).tolist()",
    "from sklearn.linear_model import Ridge | m = Ridge() | m.fit(t, t.y) | m.coef_",
]


def planned(sources, indivisible=()):
    cells = [Cell(str(number), "code", source) for number, source in enumerate(sources)]
    own, test = {cell.id for cell in cells}, Cell("test", "code", "")
    return Planner([*cells, test], own, {"test": "answer"}, (), indivisible).code_for(["answer"])


def answer_from(sources, folder):
    folder.mkdir()
    random.seed(0)
    np.random.seed(0)
    namespace = {}
    with contextlib.chdir(folder), np.errstate(), np.printoptions():
        for source in sources:
            with contextlib.suppress(Exception):
                exec(source, namespace)
    return repr(namespace.get("answer", "no answer"))


@pytest.mark.parametrize("case", CHANGES)
def test_whatever_changes_the_answer_is_run(case, tmp_path):
    *cells, expression = case.split(" | ")
    sources = [SETUP, *cells, f"answer = {expression}"]
    expected = answer_from(sources, tmp_path / "all")
    assert "no answer" not in expected
    assert answer_from(planned(sources).values(), tmp_path / "planned") == expected


@pytest.mark.parametrize(
    "looking",
    [
        "t.describe()",
        "fig, ax = plt.subplots()\nax.scatter(t.x, t.y)\nax.set(title='t')\nplt.savefig('t.png')",
        "for name in t:\n    fit = t[name].mean()\n    print(fit)",
        "fit = t.sample(2)",
        "means = []\nfor _ in range(9):\n    means.append(t.x.mean())",
        "def draw(table): table.plot()\ndraw(t)",
        "import sklearn.linear_model",
    ],
)
def test_code_that_only_looks_is_not_run(looking):
    work = "fit = t.x.mean()\nanswer = fit"
    needed = planned([SETUP, "import matplotlib.pyplot as plt", looking, work, looking])
    assert list(needed) == ["0", "3"]


def test_a_cell_is_split_only_where_an_error_would_not_end_it():
    sources = ["k = 1", "print(k)\n@staticmethod\ndef g(): pass\nanswer = 2  # Mine."]
    assert planned(sources) == {"1": "\n\n\nanswer = 2  # Mine."}
    assert list(planned(sources, indivisible={"0", "1"}).values()) == sources
    assert planned(["print(0); answer = 2"]) == {"0": "print(0); answer = 2"}


@pytest.mark.parametrize(
    ("magic", "runs"),
    [("%matplotlib inline", "1"), ("!echo {k}", "01"), ("%run mine.py", "012"), ("k = (", "1")],
)
def test_ipython_syntax_is_run(magic, runs):
    assert "".join(planned(["k = 1", magic, "j = 2"])).removesuffix("test") == runs
