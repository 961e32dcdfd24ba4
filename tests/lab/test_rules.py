import numpy as np
import pandas as pd
import pytest

from course_utils.lab.compare import Tolerance
from course_utils.lab.keys import Key
from course_utils.lab.rules import Standards, read_rule

STANDARDS = Standards(("guess", "least", "most"), max_error=10, min_coverage=85, max_width=55)
TABLE = pd.DataFrame({"x": [1.0, 2.0]}, index=["a", "b"])


def judged(**columns):
    """What is said of three sound predictions, once `columns` are replaced."""
    table = {"guess": [1000] * 3, "least": [900] * 3, "most": [1100] * 3} | columns
    return STANDARDS(np.full(3, 1000), table, Tolerance())


def test_one_bad_miss_does_not_spoil_the_typical_error():
    assert judged(guess=[1000, 1000, 1600], most=[1100, 1100, 1700]) is None


@pytest.mark.parametrize("guess", [899, 1101])
def test_a_prediction_outside_its_own_interval_is_refused(guess):
    assert "not between least and most in 1 of the 3" in judged(guess=[1000, 1000, guess])


@pytest.mark.parametrize("most", [np.nan, np.inf])
def test_a_limit_that_is_not_finite_is_named(most):
    assert "missing or infinite in 1 of the 3" in judged(most=[1100, 1100, most])


def test_logs_are_noticed_and_small_values_are_not_taken_for_them():
    assert "log scale" in judged(least=np.log([900] * 3))
    small = {"guess": [2, 3], "least": [1.9, 2.9], "most": [2.1, 3.1]}
    assert STANDARDS([2, 3], small, Tolerance()) is None


def test_each_missed_standard_is_named_with_its_gap():
    table = {"guess": [880, 1120], "least": [400, 1010], "most": [1400, 1210]}
    assert STANDARDS(np.array([1000, 1000]), table, Tolerance()) == (
        "The typical error is 12.00%, which is 2.00 percentage points over the limit of 10%. "
        "Coverage is 50.00%, which is 35.00 percentage points short of the 85% required. "
        "The average width is 60.00%, which is 5.00 percentage points over the limit of 55%."
    )


def test_meeting_a_standard_exactly_is_enough():
    table = {"guess": [1100], "least": [700], "most": [1250]}
    assert STANDARDS(np.array([1000]), table, Tolerance()) is None


def test_a_key_of_format_1_keeps_the_standards_that_its_rule_stood_for():
    case = {"group": "new", "inputs": [], "expected": ["array", "i", [1], [1000]]}
    key = Key.from_json(
        {
            "name": "appraise",
            "parameters": [],
            "cases": [case | {"mistakes": {}, "floor": 1e-12}],
            "mistakes": {},
            "hints": [],
            "rule": "appraisal",
            "tolerance": 1e-6,
        }
    )
    assert key.credit(key.run(lambda: {"price": [1100], "low": [700], "high": [1250]})) == 1
    assert key.credit(key.run(lambda: {"price": [1101], "low": [700], "high": [1250]})) == 0


def test_right_values_under_a_new_index_are_wrong_where_the_index_is_promised():
    expected = pd.Series(["a", "b"], index=[7, 3])
    same_index = read_rule("same index")
    assert same_index(expected, ["a", "b"], Tolerance()) is None
    problem = same_index(expected, expected.reset_index(drop=True), Tolerance())
    assert "the index is not the input's" in problem


@pytest.mark.parametrize(
    ("expected", "unlabelled"),
    [
        ({"a": 1.0, "b": 2.0}, [1.0, 2.0]),
        ({2006: 1.0, 2007: 2.0}, [1.0, 2.0]),
        (TABLE, TABLE.to_numpy()),
        (TABLE, TABLE.reset_index(drop=True)),
        ((TABLE, TABLE), (TABLE, TABLE.to_numpy())),
    ],
)
def test_right_values_without_their_names_are_wrong_only_where_names_are_asked_for(
    expected, unlabelled
):
    assert read_rule("equal")(expected, unlabelled, Tolerance()) is None
    assert "need their names" in read_rule("labelled")(expected, unlabelled, Tolerance())
