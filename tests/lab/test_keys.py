"""An answer key's credit and verdicts, on a made-up exercise: the total of some numbers."""

import numpy as np
import pytest

from course_utils.lab.calls import call
from course_utils.lab.keys import Case, Key
from course_utils.lab.values import encode


def key_for(*examples, mistake=lambda x: -x.sum(), floor=1e-12):
    """A key with a case for each (group, numbers), and one declared mistake."""
    cases = []
    for group, numbers in examples:
        inputs = [encode(np.array(numbers, dtype=float))]
        cases.append(Case(group, inputs, sum(numbers), {"slip": call(mistake, inputs)}, floor))
    return Key("total", ["x"], cases, {"slip": "A known slip."}, [], "equal", 1e-6)


def test_a_later_right_answer_does_not_redeem_its_group():
    key = key_for(("single", [1]), ("longer", [1, 2]), ("longer", [3, 0]))
    assert key.credit(key.run(np.max)) == 0.5


def test_changing_the_first_input_is_noticed():
    def total(x):
        x.sort()
        return x.sum()

    key = key_for(("plain", [2, 1]))
    assert "changed its input `x`" in key.verdict(key.run(total)).message


def test_a_hidden_input_and_its_answer_are_not_shown():
    key = key_for(("plain", [700, 77]))
    outcomes = key.run(np.max)
    assert "777" in key.verdict(outcomes).details
    hidden = key.verdict(outcomes, reveal=False)
    assert hidden.details == ""
    assert "77" not in hidden.message


@pytest.mark.parametrize(
    ("function", "status"), [(lambda x: -x.sum(), "mistake"), (lambda x: -x.max(), "wrong")]
)
def test_a_mistake_is_named_only_if_it_explains_every_result(function, status):
    key = key_for(("plain", [1]), ("plain", [1, 2]))
    assert key.verdict(key.run(function)).status == status


@pytest.mark.parametrize(
    ("function", "status"), [(lambda x: x[x.size], "mistake"), (lambda x: x[0, 0], "error")]
)
def test_a_mistake_that_raises_is_not_known_by_its_kind_of_exception_alone(function, status):
    key = key_for(("plain", [1, 2]), mistake=lambda x: x[len(x)])
    assert key.verdict(key.run(function)).status == status


@pytest.mark.parametrize(("answer", "credit"), [(1e-7, 1), (1e-5, 0)])
def test_a_case_sets_how_much_rounding_error_is_allowed_near_zero(answer, credit):
    key = key_for(("plain", [1e6, -1e6]), floor=1e-6)
    assert key.credit(key.run(lambda x: answer)) == credit


def test_groups_give_partial_credit_but_only_after_the_first():
    key = key_for(("one", [1]), ("one", [2]), ("two", [1, 2]), ("three", [1, 2, 3]))
    assert key.credit(key.run(lambda x: x[:2].sum())) == pytest.approx(2 / 3)
    assert key.credit(key.run(lambda x: x.sum() if len(x) > 1 else None)) == 0
    outcomes = key.run(np.sum)
    assert key.credit([outcomes[1], *outcomes[1:]]) == 0
