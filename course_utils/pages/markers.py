"""Whether markers agree, judged only on the questions that they shared."""

import math
from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from scipy.special import stdtrit

from course_utils.gradebook.records import Score
from course_utils.notebooks.skeleton import Item, Kind
from course_utils.pages.analysis import Answers

# Scores take few values, so with fewer answers than this a margin of error means little.
FEWEST_TO_JUDGE = 5


@dataclass(frozen=True)
class SharedQuestion:
    """Each marker's scores. Identical answers are one decision, and so count once."""

    item: Item
    scores: dict[str, list[Score]]

    def points(self, marker: str) -> list[float]:
        return [score.points_without_extra or 0 for score in self.scores[marker]]

    @property
    def share_met(self) -> dict[str, dict[str, float]]:
        """By rubric line and then by marker, the share of answers that met the line."""
        met: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
        for marker, scores in self.scores.items():
            for tick in (tick for score in scores for tick in score.ticks):
                met[tick.line.text][marker].append(tick.is_met)
        return {line: {who: fmean(met[line][who]) for who in met[line]} for line in met}


@dataclass(frozen=True)
class Leaning:
    """The points an answer by which a marker is above the others, and its 95% margin of error."""

    marker: str
    answers: int
    difference: float
    margin: float | None

    @property
    def is_clear(self) -> bool:
        return self.margin is not None and abs(self.difference) > self.margin


def shared_questions(items: list[Answers]) -> list[SharedQuestion]:
    questions = []
    for answers in items:
        by_marker: dict[str, dict[str, Score]] = defaultdict(dict)
        for student, score in answers.scores.items():
            if score.marker and score.points is not None and score.item.kind is Kind.MANUAL:
                by_marker[score.marker][score.mark.answer or student.id] = score
        if len(by_marker) > 1:
            scores = {marker: list(by_marker[marker].values()) for marker in sorted(by_marker)}
            questions.append(SharedQuestion(answers.item, scores))
    return questions


def leanings(questions: list[SharedQuestion]) -> list[Leaning]:
    markers = sorted({marker for question in questions for marker in question.scores})
    return [_leaning(marker, [q for q in questions if marker in q.scores]) for marker in markers]


def _leaning(marker: str, questions: list[SharedQuestion]) -> Leaning:
    """The marker's coefficient in a regression of points on the question and on "marked by them".

    Each question has its own intercept, so whoever drew the hard questions does not look harsh.
    """
    centred = []
    for question in questions:
        rows = [(who == marker, y) for who in question.scores for y in question.points(who)]
        mean_x, mean_y = map(fmean, zip(*rows, strict=True))
        centred += [(x - mean_x, y - mean_y) for x, y in rows]
    spread = sum(x * x for x, _ in centred)
    slope = sum(x * y for x, y in centred) / spread
    answers = sum(len(question.scores[marker]) for question in questions)

    df = len(centred) - len(questions) - 1
    if df < 1 or answers < FEWEST_TO_JUDGE:
        return Leaning(marker, answers, slope, None)
    variance = sum((y - slope * x) ** 2 for x, y in centred) / df
    return Leaning(marker, answers, slope, float(stdtrit(df, 0.975)) * math.sqrt(variance / spread))
