"""What a class's results say: the spread of scores, each item's figures, and common errors."""

import math
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from course_utils.course.labs import Lab
from course_utils.course.marks import Mark, Status
from course_utils.course.rubrics import RubricLine
from course_utils.gradebook.records import Result, Score, Student
from course_utils.notebooks.skeleton import Item

MOST_BINS = 21
# Two points always lie on a line, and Fisher's interval needs a third to spare.
FEWEST_TO_CORRELATE = 4


class Credit(StrEnum):
    FULL = "full"
    PART = "part"
    NONE = "none"
    BLANK = "blank"
    WAITING = "waiting"


class Correlation(NamedTuple):
    """Pearson's r with Fisher's 95% interval."""

    r: float
    low: float
    high: float


class Undefined(NamedTuple):
    reason: str


@dataclass(frozen=True)
class Error:
    """One way of getting an item wrong: a missed rubric `line`, or code like the `example`.

    `among` counts the answers that have a score, and so could have shown it.
    """

    item: Item
    students: list[Student]
    among: int
    example: Mark
    line: RubricLine | None = None

    @property
    def is_explained(self) -> bool:
        return bool(self.line or self.example.mistake)


@dataclass(frozen=True)
class Answers:
    """Every graded student's score on one item."""

    item: Item
    scores: dict[Student, Score]

    @cached_property
    def credits(self) -> Counter[Credit]:
        return Counter(map(credit, self.scores.values()))

    @cached_property
    def points(self) -> list[float]:
        """Without extra credit, which does not make an answer right."""
        earned = (score.points_without_extra for score in self.scores.values())
        return [min(points, self.item.points) for points in earned if points is not None]

    @property
    def counts(self) -> bool:
        return bool(self.item.points) or any(score.points for score in self.scores.values())

    @property
    def is_marked(self) -> bool:
        """Blanks score 0 at once, so the mean of a partly marked item would be too low."""
        return not self.credits[Credit.WAITING]

    @property
    def lost(self) -> int:
        """How many students lost points."""
        return sum(points < self.item.points for points in self.points)

    @property
    def difficulty(self) -> float | None:
        """The mean share of the item's points that was earned: the lower, the harder."""
        if not (self.is_marked and self.points and self.item.points):
            return None
        return statistics.fmean(self.points) / self.item.points

    @cached_property
    def errors(self) -> list[Error]:
        """Declared mistakes, missed rubric lines and shared wrong answers, commonest first."""
        alike: dict[str | RubricLine, dict[Student, Mark]] = defaultdict(dict)
        for student, score in self.scores.items():
            for fault in _faults(score):
                alike[fault][student] = score.mark
        errors = []
        for fault, marks in alike.items():
            example = min(marks.values(), key=_plainest)
            line = fault if isinstance(fault, RubricLine) else None
            errors.append(Error(self.item, list(marks), len(self.points), example, line))
        return _ranked([e for e in errors if e.is_explained or len(e.students) > 1])

    def lost_otherwise(self, errors: list[Error]) -> int:
        """How many students answered and lost points, but made none of these errors."""
        named = {student for error in errors for student in error.students}
        others = (score for student, score in self.scores.items() if student not in named)
        return sum(credit(score) in (Credit.PART, Credit.NONE) for score in others)


class Analysis:
    """One lab's figures. Only work that was graded on these items and points counts."""

    def __init__(self, lab: Lab, results: list[Result]) -> None:
        offered = _points_on_offer(lab.items)
        self.graded = [r for r in results if r.scores and _points_on_offer(r.items) == offered]
        every = [
            Answers(item, {result.student: result.scores[column] for result in self.graded})
            for column, item in enumerate(lab.items)
        ]
        # On a question with no points, a blank would count as full marks.
        self.answers = [answers for answers in every if answers.counts] or every
        # Totals can be compared only on the items that have been marked for everyone.
        self.marked = [answers for answers in self.answers if answers.is_marked]
        self.out_of = sum(answers.item.points for answers in self.marked)
        rows = zip(*(answers.scores.values() for answers in self.marked), strict=True)
        self.totals = [round(sum(score.points or 0 for score in row), 2) for row in rows]
        earned = zip(*(answers.points for answers in self.marked), strict=True)
        self._totals_without_extra = [sum(row) for row in earned]

        errors = _ranked([error for answers in self.answers for error in answers.errors])
        self.mistakes = [error for error in errors if error.is_explained]
        self.unexplained = [error for error in errors if not error.is_explained]

    @property
    def hardest(self) -> list[Answers]:
        """The items on which points were lost, the hardest first."""
        troubled = [answers for answers in self.marked if answers.lost]
        return sorted(troubled, key=lambda answers: (answers.difficulty or 0, -answers.lost))

    @property
    def under_half(self) -> list[tuple[Student, float]]:
        totals = zip((result.student for result in self.graded), self.totals, strict=False)
        return sorted((t for t in totals if t[1] < self.out_of / 2), key=lambda t: t[1])

    def discrimination(self, answers: Answers) -> Correlation | Undefined:
        """The correlation between an item's points and the total of the other items."""
        if not answers.is_marked:
            return Undefined("not all marked")
        if len(answers.points) < FEWEST_TO_CORRELATE:
            return Undefined(f"fewer than {FEWEST_TO_CORRELATE} students")
        # Rounding keeps floating-point noise from passing for variation.
        own = [round(points, 2) for points in answers.points]
        pairs = zip(self._totals_without_extra, answers.points, strict=True)
        rest = [round(total - points, 2) for total, points in pairs]
        if len(set(own)) == 1:
            return Undefined("all scored the same")
        if len(set(rest)) == 1:
            return Undefined("other scores do not vary")
        return correlation(own, rest)


def credit(score: Score) -> Credit:
    points = score.points_without_extra
    if points is None:
        return Credit.WAITING
    if points >= score.item.points:
        return Credit.FULL
    if points > 0:
        return Credit.PART
    return Credit.BLANK if score.mark.status is Status.NOT_STARTED else Credit.NONE


def _faults(score: Score) -> list[str | RubricLine]:
    """What an answer that lost points can have in common with others."""
    if credit(score) not in (Credit.PART, Credit.NONE):
        return []
    if kind := score.mark.mistake or score.mark.signature:
        return [kind]
    return [tick.line for tick in score.ticks if tick.line.points and not tick.is_met]


def correlation(x: list[float], y: list[float]) -> Correlation:
    """The interval is tanh(atanh r ± 1.96 / √(n − 3)), expanded so that r may be ±1."""
    r = statistics.correlation(x, y)
    reach = math.tanh(statistics.NormalDist().inv_cdf(0.975) / math.sqrt(len(x) - 3))
    return Correlation(r, (r - reach) / (1 - r * reach), (r + reach) / (1 + r * reach))


def summary(totals: list[float]) -> dict[str, float]:
    """The usual figures for two or more scores. Quartiles are R's and numpy's default."""
    lower, median, upper = statistics.quantiles(totals, method="inclusive")
    return {
        "Lowest": min(totals),
        "Lower quartile": lower,
        "Median": median,
        "Upper quartile": upper,
        "Highest": max(totals),
        "Mean": statistics.fmean(totals),
        "SD": statistics.stdev(totals),
    }


def histogram(totals: list[float], out_of: float) -> dict[int, int]:
    """Counts by each bin's lowest score. Whole widths keep whole scores from making false peaks."""
    first, last = math.floor(min(0, *totals)), math.floor(max(out_of, *totals))
    width = math.ceil((last - first + 1) / MOST_BINS)
    counts = Counter((total - first) // width for total in totals)
    return {start: counts[index] for index, start in enumerate(range(first, last + 1, width))}


def _points_on_offer(items: list[Item]) -> list[tuple[str, float]]:
    return [(item.key, item.points) for item in items]


def _ranked(errors: list[Error]) -> list[Error]:
    return sorted(errors, key=lambda error: -len(error.students))


def _plainest(mark: Mark) -> tuple[bool, int]:
    return not mark.answer, len(mark.answer)
