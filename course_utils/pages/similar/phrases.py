"""An answer as a set of small phrases, which outlast rewording and renaming."""

import keyword
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

Span = tuple[int, int]
Phrase = tuple[str, ...]

STEM_LETTERS = 6
# Two words are a phrase if they are this near each other, in either order.
NEARBY = 3
CODE_RUN = 5
LITTLE_WORDS = """
    a about all also an and any are as at be because been but by can could d did do does don doesn
    each for from had has have how however i if in into is isn it its just ll m may might more much
    no not of on one only or our s should since so some t than that the their them then there these
    they this those to us very was we were what when which while who will with would you your
"""
IS_LITTLE = re.compile("|".join(LITTLE_WORDS.split()), re.IGNORECASE).fullmatch
WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
# Python's own tokenizer would refuse what a student left unfinished.
CODE_TOKEN = re.compile(
    r"""
    (?P<remark> \#.* | \"\"\"[\s\S]*?\"\"\" | '''[\s\S]*?''' )
    | "[^"\n]*" | '[^'\n]*'
    | \b (?:KEYWORDS) \b
    | (?P<variable> (?<![\w.]) [^\W\d]\w*+ (?![(]) )
    | \w+ | \*\* | \S
    """.replace("KEYWORDS", "|".join(keyword.kwlist)),
    re.VERBOSE,
)
VARIABLE = "_"


class Token(NamedTuple):
    text: str
    span: Span


_text = attrgetter("text")


def phrases(answer: str, is_prose: bool) -> set[Phrase]:
    return {tuple(map(_text, tokens)) for tokens in _phrases(answer, is_prose)}


@lru_cache(maxsize=64)  # The instructor's answers may be in every pair.
def placed_phrases(answer: str, is_prose: bool) -> dict[Phrase, list[Span]]:
    """Each phrase, with the places of its words."""
    found: dict[Phrase, list[Span]] = defaultdict(list)
    for tokens in _phrases(answer, is_prose):
        found[tuple(map(_text, tokens))] += [token.span for token in tokens]
    return found


def shape(answer: str, is_prose: bool) -> Phrase:
    """The whole answer, less what a copy can change at no cost: layout, names and comments."""
    tokens = _words(answer, 0, len(answer)) if is_prose else _code(answer)
    return tuple(map(_text, tokens))


def _phrases(answer: str, is_prose: bool) -> Iterator[Sequence[Token]]:
    return _prose_phrases(answer) if is_prose else _code_phrases(answer)


def _words(text: str, start: int, end: int) -> list[Token]:
    matches = WORD.finditer(text, start, end)
    return [Token(match[0].lower()[:STEM_LETTERS], match.span()) for match in matches]


def _runs(tokens: Sequence[Token], length: int) -> Iterator[Sequence[Token]]:
    return zip(*(tokens[start:] for start in range(length)), strict=False)


def _prose_phrases(text: str) -> Iterator[Sequence[Token]]:
    everything = _words(text, 0, len(text))
    yield from _runs(everything, 3)
    telling = [word for word in everything if not IS_LITTLE(text, *word.span)]
    for position, word in enumerate(telling):
        for neighbour in telling[position + 1 : position + 1 + NEARBY]:
            yield sorted([word, neighbour])


def _code_phrases(source: str) -> Iterator[Sequence[Token]]:
    """Runs of code in which all variables are alike, the variables' names, and the comments."""
    yield from _runs(_code(source), CODE_RUN)
    parts = list(CODE_TOKEN.finditer(source))
    yield from _runs([Token(part[0], part.span()) for part in parts if part["variable"]], 2)
    for part in parts:
        if part["remark"]:
            yield from _runs(_words(source, *part.span()), 3)


def _code(source: str) -> list[Token]:
    tokens = []
    for part in CODE_TOKEN.finditer(source):
        if part["variable"]:
            tokens.append(Token(VARIABLE, part.span()))
        elif not part["remark"]:
            tokens.append(Token(part[0].replace("'", '"'), part.span()))
    return tokens
