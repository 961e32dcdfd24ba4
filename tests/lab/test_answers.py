"""Which declared mistake, if any, a student's wrong findings are put down to."""

import pytest

from course_utils.lab.answers import AnswerKey, Solution
from course_utils.lab.parts import Part, Precision

PARTS = {"error": Part.shaped_like(1.0, []), "shape": Part.shaped_like("fan", ["fan", "none"])}
KEY = AnswerKey("findings", PARTS, Precision(0.005, 2), [], {"old_rows": "You used the old rows."})
SOLUTION = Solution([{"error": 5.0, "shape": "fan"}], {"old_rows": {"error": 2.0, "shape": "none"}})


@pytest.mark.parametrize(
    ("error", "shape", "mistake"),
    [(2.0, "none", "old_rows"), (2.0, "fan", "old_rows"), (5.0, "none", ""), (9.0, "none", "")],
)
def test_a_word_that_agrees_by_chance_names_no_mistake(error, shape, mistake):
    reading = KEY.read({"error": error, "shape": shape})
    assert KEY.verdict(reading, SOLUTION).mistake == mistake
