"""The course's glossary: entries headed `## term`, which labs link to as `glossary.md#term`."""

import re
from collections.abc import Iterable

GLOSSARY_FILE = "glossary.md"
HEADING = re.compile(r"^## +(.+?) *$", re.MULTILINE)
LINK = re.compile(r"\]\(glossary\.md#([\w-]+)\)")


def plain(term: str) -> str:
    """In lower-case ASCII. Jupyter makes a heading's anchor by only turning spaces into hyphens."""
    return re.sub(r"[^a-z0-9 -]", "", term.lower().replace("–", "-"))


def anchor(term: str) -> str:
    return plain(term).replace(" ", "-")


def entries(glossary: str) -> dict[str, str]:
    """What the glossary says of each term."""
    _, *parts = HEADING.split(re.sub(r'<a id="[\w-]*"></a>', "", glossary))
    return {term: text.strip() for term, text in zip(parts[::2], parts[1::2], strict=True)}


def linked_anchors(texts: Iterable[str]) -> set[str]:
    return {found for text in texts for found in LINK.findall(text)}


def with_anchors(glossary: str) -> str:
    """As students get it, so that `#r-squared` finds "R-squared"."""
    return HEADING.sub(lambda line: f'<a id="{anchor(line[1])}"></a>\n\n{line[0]}', glossary)
