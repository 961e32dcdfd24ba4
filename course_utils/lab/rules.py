"""Ways to judge an answer. An exercise names one, and `check` and the grader both apply it.

A rule takes the expected value, the answer and the tolerance. It returns a sentence on what is
wrong, or None. Students can read this file, so a rule must not hold a solution.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from course_utils.lab.compare import Tolerance, difference, text_labels

Rule = Callable[[Any, Any, Tolerance], str | None]

# The capstone's standards, in per cent. Its lesson states them.
MAX_ERROR, MIN_COVERAGE, MAX_WIDTH = 10, 85, 55


def label_difference(expected: Any, answer: Any, tolerance: Tolerance) -> str | None:
    """Equality, where the names of the keys, columns or rows are part of the answer."""
    if problem := difference(expected, answer, tolerance):
        return problem
    if len(text_labels(answer)) < len(labels := text_labels(expected)):
        names = ", ".join(dict.fromkeys(labels))
        return f"The values are right, but they need their names too: {names}."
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


def missed_standards(sold_for: np.ndarray, answer: Any, tolerance: Tolerance) -> str | None:
    """How a table of appraisals falls short, given the prices that the houses `sold_for`."""
    if answer is None:
        return difference(sold_for, answer, tolerance)
    columns = ["price", "low", "high"]
    if not isinstance(answer, pd.DataFrame | dict) or not set(columns) <= set(answer):
        return "It should return a DataFrame with the columns price, low and high."
    price, low, high = table = pd.DataFrame(answer)[columns].to_numpy(dtype=float).T
    if len(price) != len(sold_for):
        return f"It returned {len(price)} rows for {len(sold_for)} new houses."
    if blank := np.sum(~np.isfinite(table).all(axis=0)):
        return (
            f"A value is missing or infinite in {blank} of the {len(price)} rows. Look for a log "
            "of zero, a category that `train` lacks, or row labels that do not line up."
        )
    if (table < 100).all(axis=1).any():
        return "Your prices or limits are all under 100. Are they still on the log scale?"
    if disordered := np.sum((price < low) | (price > high)):
        return f"The price is not between low and high in {disordered} of the {len(price)} rows."

    error = 100 * np.median(np.abs(price - sold_for) / sold_for)
    coverage = 100 * np.mean((low <= sold_for) & (sold_for <= high))
    width = 100 * np.mean((high - low) / sold_for)
    standards = [
        ("The typical error", error, error - MAX_ERROR, f"over the limit of {MAX_ERROR}%"),
        ("Coverage", coverage, MIN_COVERAGE - coverage, f"short of the {MIN_COVERAGE}% required"),
        ("The average width", width, width - MAX_WIDTH, f"over the limit of {MAX_WIDTH}%"),
    ]
    missed = [
        f"{name} is {value:,.2f}%, which is {gap:,.2f} points {standard}."
        for name, value, gap, standard in standards
        if gap > tolerance.relative
    ]
    return " ".join(missed) or None


RULES: dict[str, Rule] = {
    "equal": difference,
    "labelled": label_difference,
    "same index": index_difference,
    "appraisal": missed_standards,
}
