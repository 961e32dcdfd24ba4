import json
from collections import Counter

import numpy as np
import pytest

from course_utils.exercises import declared, grade
from course_utils.lab import check, check_all, folder, hint, hints, load, ready, solution
from course_utils.lab.cards import Card
from tests.support import LAB, ROOT


@pytest.fixture(autouse=True)
def in_the_lab(monkeypatch):
    monkeypatch.setattr(folder, "START", ROOT / "release" / LAB)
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
        (lambda y, y_hat: print(np.mean(y_hat - y)), "`return` missing"),
        (lambda y, y_hat: y_hat - y, "shape (3,) where a single number"),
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
    assert "course_utils" not in printed


def test_a_stub_and_an_alias_are_recognised(capsys):
    notebook = {"check": check, "check_all": check_all, "variance": np.var, "bias_squared": 4.0}
    exec("def bias(y, p): raise NotImplementedError\ncheck(bias); check(variance)", notebook)
    exec("check(bias_squared); check(len); check_all()", notebook)
    printed = capsys.readouterr().out
    for part in [
        "`bias` is not started",
        "`variance` is right",
        "no longer a function",
        "not an exercise",
        "1 of 8",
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
        assert sum(text in printed for text in declared()["bias"].hints) == count
    solution("bias")
    assert "only in self-study" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("content", "advice"),
    [(None, "same folder"), ("{", "damaged"), (json.dumps({"format": 3}), "newer")],
)
def test_a_bad_checks_file_is_explained(tmp_path, monkeypatch, capsys, content, advice):
    monkeypatch.setattr(folder, "START", tmp_path)
    if content:
        (tmp_path / "checks.json").write_text(content)
    check(np.var)
    assert advice in capsys.readouterr().out


def test_a_card_escapes_what_it_shows():
    assert "<script" not in Card("bad", "<script>", "`<script>`", "<script>")._repr_html_()


def test_grade_raises_in_an_instructor_s_notebook():
    with pytest.raises(AssertionError, match="standard deviation"):
        grade(np.std, against=declared()["variance"].reference)


def test_groups_give_partial_credit_but_only_after_the_first():
    key = declared()["polynomial_features"].hidden
    right = declared()["polynomial_features"].reference
    assert key.credit(key.run(lambda X, d: right(X, d) if d > 1 else None)) == pytest.approx(2 / 3)
    assert key.credit(key.run(lambda X, d: right(X, d) if d == 1 else None)) == 0
    outcomes = key.run(right)
    assert key.credit([outcomes[1], *outcomes[1:]]) == 0


def test_an_unknown_dataset_lists_the_known_ones():
    with pytest.raises(ValueError, match="penguins"):
        load("pingouins")
