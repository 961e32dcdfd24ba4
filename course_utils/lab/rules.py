"""Ways to judge an answer. An exercise names one, and `check` and the grader both apply it.

A rule takes the expected value, the answer and the tolerance. It returns a sentence on what is
wrong, or None. Students can read this file, so a rule must not hold a solution.
"""

from collections.abc import Callable
from typing import Any

from course_utils.lab.compare import Tolerance, difference

Rule = Callable[[Any, Any, Tolerance], str | None]

RULES: dict[str, Rule] = {"equal": difference}
