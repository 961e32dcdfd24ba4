"""The pairs whose work stands out from what the rest of the class has in common."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from course_utils.course.labs import Lab
from course_utils.gradebook.records import Result, Student
from course_utils.notebooks.skeleton import Item
from course_utils.pages.similar.comparing import Comparison, Piece

Rows = tuple[int, int]
Links = dict[Rows, float]


class Bar(NamedTuple):
    """What two students must share in order to be listed.

    That is a `weight`, a `share` of the lighter work's own, and `times_usual` what students
    share with their nearest classmates. Usual means the `quantile` of that over the class.
    """

    weight: float
    share: float
    times_usual: float
    quantile: float = 0.5


PROSE = Bar(weight=25, share=0.15, times_usual=3)
# Where classmates share almost nothing, even a thorough rewording stands out.
REWORDED = Bar(weight=8, share=0.07, times_usual=8)
# Honest students agree on a rare way to write a function more often than on a rare sentence.
ALL_CODE = Bar(weight=40, share=0.25, times_usual=3, quantile=0.75)
ONE_FUNCTION = Bar(weight=50, share=0.5, times_usual=3, quantile=0.75)
# Evidence leaves out an answer that weighs less than this share of the pair's weightiest.
WORTH_SHOWING = 0.2


class Evidence(NamedTuple):
    """Two answers to one item. If they have one shape, `same_for` counts all who wrote it so."""

    item: Item
    is_prose: bool
    sides: tuple[list[Piece], list[Piece]]
    same_for: int


@dataclass(frozen=True)
class Pair:
    """A student and a classmate, or with no `other`, a student and the instructor's notebook."""

    student: Student
    other: Student | None
    evidence: list[Evidence]


def similar_work(lab: Lab, results: list[Result]) -> list[Pair]:
    """The pairs to look at, the most alike first."""
    results = [result for result in results if result.scores]
    if not results:
        return []
    comparisons = list(_comparisons(lab, results))
    prose = [comparison for comparison in comparisons if comparison.is_prose]
    code = [comparison for comparison in comparisons if not comparison.is_prose]

    # One answer may be copied closely, or all of them loosely.
    searches = [_sharing_phrases([comparison], PROSE) for comparison in prose]
    searches += [_sharing_phrases([comparison], REWORDED) for comparison in prose]
    searches += [_sharing_phrases([comparison], ONE_FUNCTION) for comparison in code]
    searches += [_sharing_phrases(prose, PROSE), _sharing_phrases(code, ALL_CODE)]
    searches += [_agreeing_throughout(code), _agreeing_throughout(comparisons)]
    found = {rows for links in searches for rows in _fewest_links(links, len(results))}

    students = [*(result.student for result in results), None]
    weights = {rows: [comparison.weight(*rows) for comparison in comparisons] for rows in found}
    pairs = []
    for first, second in sorted(found, key=lambda rows: (-sum(weights[rows]), rows)):
        evidence = _evidence(comparisons, weights[first, second], (first, second))
        pairs.append(Pair(results[first].student, students[second], evidence))
    return pairs


def _comparisons(lab: Lab, results: list[Result]) -> Iterator[Comparison]:
    answers = [{score.item.key: score.mark.answer for score in r.scores} for r in results]
    for notebook in lab.notebooks:
        cells = {cell.grade_id for cell in notebook.cells if cell.is_answer}
        for item in notebook.items:
            if item.answer_id in cells:
                cells.remove(item.answer_id)  # Several tests may follow one answer.
                yield Comparison(notebook, item, [own.get(item.key, "") for own in answers])


def _sharing_phrases(comparisons: list[Comparison], bar: Bar) -> Links:
    """The pairs that clear the bar on these answers together."""
    if not comparisons:
        return {}
    shared = reduce(add, (comparison.shared for comparison in comparisons))
    instructor = comparisons[0].instructor
    pasted = (row for comparison in comparisons for row in comparison.pasted)
    return _clearing(shared, bar) | {(row, instructor): bar.weight for row in pasted}


def _agreeing_throughout(comparisons: list[Comparison]) -> Links:
    """The pairs who wrote many answers in the same way, though each way may be ordinary.

    If students choose their ways independently, exp(same) has a mean of at most 2 for each answer.
    By Markov's inequality, less than one pair in the class should then reach this bar by chance.
    """
    if not comparisons:
        return {}
    same = reduce(add, (comparison.same for comparison in comparisons))
    weight = math.log(math.comb(same.shape[0], 2)) + len(comparisons) * math.log(2)
    return _clearing(same, Bar(weight, share=0, times_usual=2))


def _clearing(weights: sparse.csr_array, bar: Bar) -> Links:
    pairs = sparse.triu(weights, k=1, format="coo")
    nearest = np.sort((pairs + pairs.T).max(axis=1).toarray().ravel())
    others = nearest[nearest > 0][:-2]  # In a small class, the closest pair would set its own bar.
    usual = float(np.quantile(others, bar.quantile)) if others.size else 0
    lighter = np.minimum(weights.diagonal()[pairs.row], weights.diagonal()[pairs.col])
    clears = pairs.data >= np.maximum(max(bar.weight, bar.times_usual * usual), bar.share * lighter)
    rows = zip(pairs.row[clears].tolist(), pairs.col[clears].tolist(), strict=True)
    return dict(zip(rows, pairs.data[clears].tolist(), strict=True))


def _fewest_links(links: Links, instructor: int) -> list[Rows]:
    """Five who share an answer need four pairs, and none if each has it from the instructor."""
    distances = sparse.dok_array((instructor + 1, instructor + 1))
    for rows, weight in links.items():
        distances[rows] = 1 if instructor in rows else 2 + 1 / weight
    tree = zip(*minimum_spanning_tree(sparse.csr_matrix(distances)).nonzero(), strict=True)
    return [(int(min(rows)), int(max(rows))) for rows in tree]


def _evidence(comparisons: list[Comparison], weights: list[float], rows: Rows) -> list[Evidence]:
    first, second = rows
    evidence = []
    for found, weight in sorted(zip(comparisons, weights, strict=True), key=lambda pair: -pair[1]):
        is_same = found.shapes[first] == found.shapes[second]
        same_for = found.shape_holders[found.shapes[first]] if is_same else 0
        if weight >= WORTH_SHOWING * max(weights):
            sides = (found.pieces(first, second), found.pieces(second, first))
            evidence.append(Evidence(found.item, found.is_prose, sides, same_for))
    return evidence
