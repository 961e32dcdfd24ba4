"""How much rare material each two answers to one question share."""

import math
import re
from collections import Counter
from collections.abc import Sequence, Set
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from course_utils.course.rubrics import read_rubric
from course_utils.notebooks.skeleton import Item, Skeleton
from course_utils.pages.similar.phrases import Phrase, phrases, placed_phrases, shape

# An answer is read this far, which is several pages.
MAX_READ = 10_000
# A phrase that more students have weighs too little to be worth the time.
MOST_HOLDERS = 50
# Below this many students, even a phrase that only two have is not wholly rare.
LARGE_CLASS = 100
VARIED = 0.75
# An answer is pasted if it has this many of the model's phrases, and they are most of either text.
FEWEST_PASTED, MOST = 40, 0.6
PICTURE = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]+")
DOCSTRING = re.compile(r'\n *""".*?"""', re.DOTALL)


class Piece(NamedTuple):
    text: str
    is_shared: bool


class Comparison:
    """The class's answers in one cell, by row. The last row is the `instructor`'s."""

    def __init__(self, notebook: Skeleton, item: Item, answers: list[str]) -> None:
        cell = next(cell for cell in notebook.cells if cell.grade_id == item.answer_id)
        self.item, self.is_prose = item, cell.kind != "code"
        docstrings = DOCSTRING.findall(cell.source)
        answers = [*answers, read_rubric(notebook.model_answer(item.answer_id)).model_answer]
        self.instructor = len(answers) - 1
        self.texts = [_own_part(answer, docstrings) for answer in answers]

        # Whatever the lesson itself says is there for anyone to repeat.
        lesson = (cell.source for cell in notebook.cells if (cell.kind != "code") == self.is_prose)
        given = phrases("\n".join(lesson), self.is_prose)
        found = {text: phrases(text, self.is_prose) - given for text in set(self.texts)}
        self.phrases = [frozenset(found[text]) for text in self.texts]
        self.shapes = [shape(text, self.is_prose) for text in self.texts]
        self.shape_holders = Counter(filter(None, self.shapes[:-1]))

        # Where most answers differ, the copies of one must not make its wording seem common.
        written = list(filter(None, self.phrases))
        is_varied = self.is_prose and len(set(written)) >= VARIED * len(written)
        counted = set(written) if is_varied else written
        self.holders = Counter(phrase for answer in counted for phrase in answer)

    @cached_property
    def shared(self) -> sparse.csr_array:
        """The weight of each two rows' common phrases. The diagonal has each row's own.

        A phrase weighs 1 if no third answer has it, 1/2 if one has, and so on.
        """
        confidence = min(math.log(len(self.texts), LARGE_CLASS), 1)
        weights = {
            phrase: confidence / max(count - 1, 1)
            for phrase, count in self.holders.items()
            if count <= MOST_HOLDERS
        }
        return _in_common(self.phrases, weights)

    @cached_property
    def same(self) -> sparse.csr_array:
        """For two rows of the same shape, −log of the share of the class that has it."""
        size = len(self.texts)
        weights = {
            whole: math.log(size / count)
            for whole, count in self.shape_holders.items()
            if count <= size / 2
        }
        return _in_common([{whole} for whole in self.shapes], weights)

    @cached_property
    def pasted(self) -> dict[int, int]:
        """The rows that are mostly the model answer, with how many of its phrases each has.

        Rarity is no guide here, since half of a class may have found the model answers.
        """
        *answers, model = self.phrases
        pasted = {}
        for row, answer in enumerate(answers if self.is_prose else []):
            count = len(answer & model)
            if count >= max(FEWEST_PASTED, MOST * min(len(answer), len(model))):
                pasted[row] = count
        return pasted

    def weight(self, row: int, other: int) -> float:
        if other == self.instructor and row in self.pasted:
            return self.pasted[row]
        return float(self.shared[row, other] + self.same[row, other])

    def pieces(self, row: int, other: int) -> list[Piece]:
        """An answer, cut where it starts or stops sharing uncommon phrases with the other."""
        text, common = self.texts[row], self.phrases[row] & self.phrases[other]
        is_pasted = self.is_prose and self.instructor in (row, other)
        most = math.inf if is_pasted else max(3, len(self.texts) / 20)
        spans = {
            span
            for phrase, places in placed_phrases(text, self.is_prose).items()
            if phrase in common and self.holders[phrase] <= most
            for span in places
        }
        pieces: list[Piece] = []
        position = 0
        for start, end in sorted(spans):
            gap = text[position:start]
            if pieces and not re.search(r"[\w\n]", gap):
                pieces[-1] = Piece(pieces[-1].text + text[position:end], True)
            else:
                pieces += [Piece(gap, False), Piece(text[start:end], True)]
            position = end
        return [*pieces, Piece(text[position:], False)]


def _own_part(answer: str, given: list[str]) -> str:
    for docstring in given:
        answer = answer.replace(docstring, "")
    return PICTURE.sub("…", answer)[:MAX_READ]


def _in_common(rows: Sequence[Set[Phrase]], weights: dict[Phrase, float]) -> sparse.csr_array:
    columns = {phrase: column for column, phrase in enumerate(weights)}
    held = [[columns[phrase] for phrase in row if phrase in columns] for row in rows]
    indices = np.array([column for row in held for column in row], dtype=int)
    starts = np.cumsum([0, *map(len, held)])
    roots = np.sqrt(list(weights.values()))[indices]
    table = sparse.csr_array((roots, indices, starts), shape=(len(rows), len(weights)))
    return table @ table.T
