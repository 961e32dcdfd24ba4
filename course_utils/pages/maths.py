"""Finding the LaTeX in Markdown, and turning it into MathML, which a browser draws unaided."""

import html
import re
from collections.abc import Iterator
from functools import lru_cache
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element

# Jupyter's delimiters. Code and escaped dollars are matched only in order to be passed over.
DELIMITED = re.compile(
    r"""
    (?<!`)(?P<ticks>`+)(?!`) .*? (?<!`)(?P=ticks)(?!`) | \\\$
    | \$\$ (?P<block>.+?) \$\$
    | \\\\\[ (?P<bracketed>.+?) \\\\\]
    | \\\\\( (?P<parenthesised>.+?) \\\\\)
    | (?P<environment> \\begin\{(?P<name>[a-zA-Z]+\*?)\} .*? \\end\{(?P=name)\} )
    | \$ (?P<inline> (?:\\. | [^$`\\\n] | \n(?!\s*\n))+ ) \$
    """,
    re.DOTALL | re.VERBOSE,
)
INLINE = ("inline", "parenthesised")
AMOUNT = re.compile(r" ?[-−+~]?\.?\d")
TWO_WORDS = re.compile(r"\b[a-zA-Z]{2,}[,.;)]? +\(?[a-zA-Z]{2,}\b")
PART_OF_A_SENTENCE = re.compile(r"[\w,.;)]\s+[a-zA-Z]{2,}\b|[a-zA-Z]{2,}\s+\w|[,.;:(|]\s*$")
# What MathJax reads and latex2mathml does not, with the nearest thing that it does.
REWRITES = {
    r"\\(begin|end)\{(aligned|align|alignat|flalign|eqnarray)\*?\}(\{\d\})?": r"\\\1{align*}",
    r"\\(begin|end)\{(gather|gathered|multline)\*?\}": r"\\\1{matrix}",
    r"\\(begin|end)\{(equation|displaymath)\*?\}|\\label\{[^{}]*\}|\\nonumber|\\notag": "",
    r"(?<!\\)%": r"\\%",  # Whoever types 95% does not mean to start a comment.
}


def find_maths(text: str) -> Iterator[re.Match[str]]:
    position = 0
    while found := DELIMITED.search(text, position):
        position = found.end()
        if found.lastgroup == "inline" and _is_money(found):
            position = found.start() + 1  # What follows the first sign may yet be maths.
        elif found.lastgroup not in (None, "ticks"):
            yield found


def as_html(maths: re.Match[str]) -> str:
    """MathML, or what was typed if it cannot be read."""
    assert maths.lastgroup
    display = "inline" if maths.lastgroup in INLINE else "block"
    return _mathml(maths[maths.lastgroup], display) or f"<code>{html.escape(maths[0])}</code>"


def _is_money(found: re.Match[str]) -> bool:
    """Whether two dollar signs are currency, as in "$4 million, against $106 million"."""
    between, after = found["inline"], found.string[found.end() : found.end() + 1]
    lead, command, _ = between.partition("\\")
    if AMOUNT.match(lead) and (after.isdigit() or after == "$" or PART_OF_A_SENTENCE.search(lead)):
        return True
    if command:
        return bool(TWO_WORDS.search(lead))
    follows_a_number = found.string[: found.start()][-1:].isdigit()
    is_padded = between != between.strip()
    words = PART_OF_A_SENTENCE if is_padded else TWO_WORDS
    return follows_a_number or bool(words.search(between))


@lru_cache(maxsize=1024)
def _mathml(latex: str, display: str) -> str:
    for pattern, replacement in REWRITES.items():
        latex = re.sub(pattern, replacement, latex)
    if r"\\" in latex and r"\begin" not in latex:
        latex = rf"\begin{{matrix}}{latex}\end{{matrix}}"
    try:
        formula = convert_to_element(latex, display=display)
    except Exception:  # latex2mathml's errors share no base class.
        return ""
    for element in formula.iter():
        # latex2mathml writes entities into its text, and leaves the escapes in \text{...}.
        element.text = re.sub(r"\\([$%&#_])", r"\1", html.unescape(element.text or ""))
        if element.tag == "mi" and len(element.text) > 1:
            element.text += "\N{THIN SPACE}"  # Or \log x would read "logx".
    return ElementTree.tostring(formula, encoding="unicode")
