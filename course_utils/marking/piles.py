"""Sorting a question's answers: identical ones into one pile, and similar piles side by side."""

import re
from collections import Counter, defaultdict

import numpy as np

from course_utils.course.marks import Mark
from course_utils.files import digest
from course_utils.gradebook.hand_marks import Answer
from course_utils.marking.censoring import PICTURE

MOST_WORDS = 3000

Pile = list[Answer]


def needs_notebook(answer: Answer) -> bool:
    """A task, or an empty cell whose answer may be elsewhere, is marked from the whole notebook."""
    return answer.mark.score is None and not answer.mark.answer


def likeness(answer: Answer) -> str:
    """A digest that identical answers share. Space at the ends of lines makes no difference."""
    if needs_notebook(answer):
        return answer.id
    mark = answer.mark
    lines = [line.rstrip() for line in mark.answer.strip().splitlines()]
    return digest(mark.context, repr(mark.score), mark.message, *lines)[:16]


def sort_into_piles(answers: list[Answer]) -> list[Pile]:
    """Identical answers share a pile only while their marks are the same too."""
    alike: dict[str, dict[str, Pile]] = defaultdict(lambda: defaultdict(list))
    for answer in answers:
        seen = answer.outlived
        marked_as = digest(answer.revision, answer.marking.marker, seen.mark.answer if seen else "")
        alike[likeness(answer)][marked_as].append(answer)
    # In the order of their digests, so that the order says nothing about whose they are.
    groups = [list(alike[key].values()) for key in sorted(alike)]
    order = chain([group[0][0].mark.answer for group in groups])
    piles = [pile for position in order for pile in groups[position]]
    return sorted(piles, key=lambda pile: _rank(pile[0].mark))


def chain(texts: list[str]) -> list[int]:
    """The texts' positions, each followed by the most similar of those that are left."""
    words = [set(re.findall(r"\w+", PICTURE.sub("", text).lower())) for text in texts]
    uses = Counter(word for each in words for word in sorted(each))
    columns = {word: column for column, (word, _) in enumerate(uses.most_common(MOST_WORDS))}
    vectors = np.zeros((len(texts), len(columns)), np.float32)
    for row, each in enumerate(words):
        vectors[row, [columns[word] for word in each if word in columns]] = 1
    # A rare word says more than a common one.
    vectors *= np.log((1 + len(texts)) / np.array([uses[word] for word in columns], np.float32))
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    similarity = vectors @ vectors.T
    order = [0] if texts else []
    while len(order) < len(texts):
        similarity[:, order[-1]] = -1
        order.append(int(similarity[order[-1]].argmax()))
    return order


def _rank(mark: Mark) -> tuple[bool, float]:
    """Blank answers come last, and lower automatic scores first."""
    return (mark.score is not None and not mark.answer, mark.score or 0)
