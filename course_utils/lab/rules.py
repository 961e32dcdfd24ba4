"""Ways to judge an answer. An exercise names one, and `check` and the grader both apply it.

A rule takes the expected value, the answer and the tolerance. It returns a sentence on what is
wrong, or None. Students can read this file, so a rule must not hold a solution.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from course_utils.lab.compare import Tolerance, difference
from course_utils.lab.labels import all_labels, listed
from course_utils.lab.values import Json, encode

Rule = Callable[[Any, Any, Tolerance], str | None]


def label_difference(expected: Any, answer: Any, tolerance: Tolerance) -> str | None:
    """Equality, where the names of the keys, columns or rows are part of the answer."""
    if problem := difference(expected, answer, tolerance):
        return problem
    if len(all_labels(answer)) < len(labels := all_labels(expected)):
        return f"The values are right, but they need their names too: {listed(labels)}."
    return None


def index_difference(expected: Any, answer: Any, tolerance: Tolerance) -> str | None:
    """Equality, and the same row labels if the answer has any: pandas lines rows up by them."""
    if problem := difference(expected, answer, tolerance):
        return problem
    if isinstance(answer, pd.Series | pd.DataFrame) and not answer.index.equals(expected.index):
        return (
            "The values are right, but the index is not the input's. Put into a table, "
            "they would land on the wrong rows."
        )
    return None


def mistake_difference(known: Any, answer: Any, tolerance: Tolerance) -> str | None:
    """Equality that only names a mistake, so a model never fitted may match by its type."""
    return None if encode(known) == encode(answer) else difference(known, answer, tolerance)


@dataclass(frozen=True)
class Standards:
    """Any predictions with intervals that come close enough to the true, positive values.

    `columns` names the prediction and its lower and upper limits. The rest are in per cent: the
    median error, the share of true values inside their intervals, and the intervals' mean width.
    """

    columns: Sequence[str]
    max_error: float
    min_coverage: float
    max_width: float

    def __call__(self, truth: Any, answer: Any, tolerance: Tolerance) -> str | None:
        if answer is None:
            return difference(truth, answer, tolerance)
        if not isinstance(answer, pd.DataFrame | dict) or not set(self.columns) <= set(answer):
            middle, low, high = self.columns
            return f"It should return a DataFrame with the columns {middle}, {low} and {high}."
        truth = np.asarray(truth, dtype=float)
        table = pd.DataFrame(answer)[list(self.columns)].to_numpy(dtype=float).T
        return self._malformed(truth, table) or self._missed(truth, table, tolerance)

    def _malformed(self, truth: np.ndarray, table: np.ndarray) -> str | None:
        predicted, low, high = table
        rows = len(predicted)
        if rows != len(truth):
            return f"It returned {rows} rows for {len(truth)} new cases."
        if blank := np.sum(~np.isfinite(table).all(axis=0)):
            return (
                f"A value is missing or infinite in {blank} of the {rows} rows. Look for a log of "
                "zero, a category that the fit never saw, or row labels that do not line up."
            )
        # Near the logs of the true values, and far below the values themselves.
        looks_logged = (table < 2 * np.log(truth.max())) & (table < truth.min() / 10)
        if looks_logged.all(axis=1).any():
            return "Your predictions or limits are far too small. Are they still on the log scale?"
        if disordered := np.sum((predicted < low) | (predicted > high)):
            middle, lower, upper = self.columns
            where = f"in {disordered} of the {rows} rows"
            return f"The {middle} is not between {lower} and {upper} {where}."
        return None

    def _missed(self, truth: np.ndarray, table: np.ndarray, tolerance: Tolerance) -> str | None:
        predicted, low, high = table
        error = 100 * np.median(np.abs(predicted - truth) / truth)
        coverage = 100 * np.mean((low <= truth) & (truth <= high))
        width = 100 * np.mean((high - low) / truth)
        over, short = "over the limit of {:g}%".format, "short of the {:g}% required".format
        standards = [
            ("The typical error", error, error - self.max_error, over(self.max_error)),
            ("Coverage", coverage, self.min_coverage - coverage, short(self.min_coverage)),
            ("The average width", width, width - self.max_width, over(self.max_width)),
        ]
        missed = [
            f"{name} is {value:,.2f}%, which is {gap:,.2f} percentage points {standard}."
            for name, value, gap, standard in standards
            if gap > tolerance.relative
        ]
        return " ".join(missed) or None


RULES: dict[str, Rule] = {
    "equal": difference,
    "labelled": label_difference,
    "same index": index_difference,
}
# A checks.json of format 1 holds this name in place of its standards. No shipped lab uses it.
FORMAT_1_RULES = {"appraisal": Standards(("price", "low", "high"), 10, 85, 55)}


def read_rule(stored: Json) -> Rule:
    """The rule that a key holds as a name, or as the fields of its Standards."""
    if isinstance(stored, dict):
        return Standards(**stored)
    known = RULES | FORMAT_1_RULES
    if stored not in known:
        names = ", ".join(map(repr, RULES))
        raise ValueError(f"there is no rule {stored!r}; choose from {names} or a Standards")
    return known[stored]
