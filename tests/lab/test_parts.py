"""What counts as the same value, for an answer that is held in a variable."""

import pandas as pd
import pytest

from course_utils.exercises import Between, Value
from course_utils.lab.values import decode, encode

STAYS = pd.DataFrame({"ward": [1, 2, 3, 3], "smokes": [0, 1, 1, 1], "days": [4.123456, 9, 1, 6]})
MEANS = STAYS.groupby("ward")["days"].mean()
COUNTS = pd.crosstab(STAYS["ward"], STAYS["smokes"])


@pytest.mark.parametrize(
    ("expected", "given", "is_right"),
    [
        (MEANS, MEANS.sort_values(), True),
        (MEANS, MEANS.to_numpy(), True),
        (MEANS, MEANS.to_frame(), True),
        (MEANS, MEANS.round(2), True),
        (MEANS, MEANS.round(1), False),
        (MEANS, MEANS.set_axis([3, 2, 1]), False),
        (MEANS, COUNTS, False),
        (COUNTS, COUNTS[[1, 0]], True),
        (COUNTS, COUNTS.set_axis([1, 0], axis=1), False),
        (0.0, 2e-13, True),
        (3.2e-8, 3.3e-8, False),
        (17, 17.0, True),
        (1700, 1701, False),
        (Between(1.4, 1.7), 1.5, True),
        (Between(1.4, 1.7), 1.8, False),
        ((1.0, 2.5), [1, "2.5"], True),
        ((1.0, 2.5), [2.5, 1], False),
        (True, "Yes", True),
        (True, False, False),
    ],
)
def test_a_value(expected, given, is_right):
    key = Value(lambda: expected).key("answer")
    verdict = key.verdict(key.read(decode(encode(given))), key.solution)
    assert (verdict.status == "right") == is_right, verdict
