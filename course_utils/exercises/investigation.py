"""An investigation: each student draws their own data, analyses them, and reports findings."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from course_utils.exercises.declaration import HiddenTest
from course_utils.exercises.private import files_behind
from course_utils.exercises.soundness import Unsound, require_data
from course_utils.exercises.variables import (
    VariableQuestion,
    as_reading,
    encode_answer,
    require_sound,
)
from course_utils.files import digest_paths
from course_utils.lab.answers import AnswerKey, Reading, Solution
from course_utils.lab.parts import Part, Precision
from course_utils.lab.samples import Populations
from course_utils.lab.values import Json, decode, encode

POPULATIONS = 40
# The most that one student's findings may earn on average, when another hands them in.
MOST_FOR_A_COPY = 0.5

Analysis = Callable[[pd.DataFrame], Mapping[str, Any]]


@dataclass
class Investigation(VariableQuestion):
    """`population` makes a table, of which a student gets `rows`. `analysis` gives the findings.

    Students get the tables but not the code, so only an analysis can reveal what is true of them.
    The tables come from a RandomState, whose stream is the same in every version of NumPy.
    `options` lists what each finding that is text, or a set of texts, may hold.
    """

    population: Callable[[np.random.RandomState], pd.DataFrame]
    analysis: Analysis
    rows: int
    options: Mapping[str, Sequence[str]] = field(default_factory=dict)
    tolerance: float = 0.005

    def key(self, name: str) -> AnswerKey:
        tables = [self._table(seed) for seed in range(POPULATIONS)]
        populations = Populations(tables, self.rows)
        parts = {
            part: Part.shaped_like(decode(value), list(self.options.get(part, ())))
            for part, value in _findings(self.analysis, populations.sample("")).items()
        }
        precision = Precision(self.tolerance, digits=2)
        return AnswerKey(name, parts, precision, list(self.hints), self.advice, None, populations)

    def keys(self, test: HiddenTest, secret: str) -> tuple[AnswerKey, AnswerKey]:
        whole = self.key(test.name)
        # The analyses and what they read decide marks, although they are in no key.
        mistakes = (mistake.function for mistake in self.mistakes.values())
        files = files_behind([self.analysis, *self.other_ways, *mistakes])
        return whole.form_only(), replace(whole, test=test.source, analysis=digest_paths(files))

    def solution(self, key: AnswerKey, seed: str, reading: Reading | None = None) -> Solution:
        assert key.populations is not None
        data = key.populations.sample(seed)
        solution = Solution(right=[])
        for way in (self.analysis, *self.other_ways):
            solution.right.append(_findings(way, data))
            if reading and key.right_parts(reading, solution) == reading.values.keys():
                return solution
        for name, mistake in self.mistakes.items():
            # A mistake that cannot be made on these data is one that the student did not make.
            with contextlib.suppress(ArithmeticError, ValueError, LookupError):
                solution.mistakes[name] = _findings(mistake.function, data)
        return solution

    def rehearse(self, key: AnswerKey, students: int) -> float:
        """Try made-up ids, and return what a classmate's findings earn. May raise Unsound."""
        solutions = []
        for seed in (f"student {number}" for number in range(students)):
            try:
                solutions.append(self.solution(key, seed))
                require_sound(key, solutions[-1])
            except (ImportError, FileNotFoundError) as error:
                raise Unsound(
                    "an analysis runs outside its lab's folder, so it must import modules and "
                    f"read files at the top of its own file ({error})"
                ) from error
            except Exception as error:
                raise Unsound(f"for the id {seed!r}, {error}") from error
        if idle := self.mistakes.keys() - {name for each in solutions for name in each.mistakes}:
            raise Unsound(f"the mistake {min(idle)} raises an error on every sample")
        pairs = pairwise(solutions)
        copied = fmean(key.credit(as_reading(key, a.right[0]), b) for a, b in pairs)
        if copied > MOST_FOR_A_COPY:
            raise Unsound(
                f"one student's findings earn {copied:.0%} on another's data; "
                "let what is true differ more between populations"
            )
        return copied

    def _table(self, seed: int) -> Json:
        table = self.population(np.random.RandomState(seed))
        if not isinstance(table, pd.DataFrame) or len(table) < 2 * self.rows:
            raise Unsound(f"a population must be a DataFrame of at least {2 * self.rows} rows")
        encoded = encode(table.reset_index(drop=True))
        require_data(encoded, "a population")
        return encoded


def _findings(analysis: Analysis, data: pd.DataFrame) -> dict[str, Json]:
    found = analysis(data.copy())
    if not isinstance(found, Mapping) or not found:
        raise Unsound(f"{analysis.__name__} must return a dict of findings")
    findings = {name: encode_answer(value) for name, value in found.items()}
    require_data(["list", *findings.values()], f"a finding of {analysis.__name__}")
    return findings
