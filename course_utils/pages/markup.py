"""Markdown, maths and code as HTML that needs no network and can run nothing."""

import html
import re
from functools import lru_cache

import mistune
import nh3
from latex2mathml.converter import convert
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

# Longer text is shown as typed, since a parser's time can grow with the square of its input.
MAX_PARSED = 20_000
CODE_OR_MATHS = re.compile(
    r"```.*?```|`[^`\n]*`|\$\$(?P<block>.+?)\$\$|(?<!\\)\$(?!\s)(?P<inline>[^$`\n]+?)(?<!\s)\$(?!\d)",
    re.DOTALL,
)
PLACEHOLDER_OR_PICTURE = re.compile(r"QZ\d+ZQ|(?<=;base64,)[A-Za-z0-9+/=]+")
MATHML = """
    math menclose merror mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub
    msubsup msup mtable mtd mtext mtr munder munderover
"""
MATHML_ATTRIBUTES = """
    accent columnalign display displaystyle fence form linethickness mathvariant maxsize minsize
    movablelimits scriptlevel stretchy width
"""
PICTURES = ("image/png", "image/jpeg", "image/gif")

_cleaner = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | set(MATHML.split()),
    attributes=nh3.ALLOWED_ATTRIBUTES
    | {tag: set(MATHML_ATTRIBUTES.split()) for tag in MATHML.split()},
    url_schemes={"http", "https", "mailto", "data"},
    attribute_filter=lambda tag, name, value: value if _is_harmless(tag, name, value) else None,
)


def markdown(text: str, own: bool = False) -> Markup:
    """Render Markdown with maths. HTML tags are shown as text unless it is the course's `own`."""
    kept: list[str] = []

    def set_aside(part: str) -> str:
        kept.append(part)
        return f"QZ{len(kept) - 1}ZQ"

    def maths(match: re.Match[str]) -> str:
        kind = match.lastgroup
        return set_aside(_mathml(match[kind], kind)) if kind else match[0]

    short = PLACEHOLDER_OR_PICTURE.sub(lambda match: set_aside(match[0]), text)
    if len(short) > MAX_PARSED:
        return Markup("<pre>{}</pre>").format(text)
    page = str(_parser(own)(CODE_OR_MATHS.sub(maths, short)))
    # Popped, so that a link used many times cannot multiply a picture.
    parts = {f"QZ{number}ZQ": part for number, part in enumerate(kept)}
    return Markup(_cleaner.clean(re.sub(r"QZ\d+ZQ", lambda match: parts.pop(match[0], ""), page)))


def inline(text: str) -> Markup:
    """Plain text in which backticks mark code, as in hints and notes."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text)))


@lru_cache(maxsize=256)
def python(source: str) -> Markup:
    if len(source) > MAX_PARSED:
        return Markup("<pre>{}</pre>").format(source)
    return Markup(highlight(source, PythonLexer(), HtmlFormatter()))


@lru_cache(maxsize=2)
def _parser(own: bool) -> mistune.Markdown:
    renderer = mistune.HTMLRenderer(escape=not own, allow_harmful_protocols=True)
    return mistune.create_markdown(renderer=renderer, plugins=["table", "strikethrough"])


@lru_cache(maxsize=1024)
def _mathml(latex: str, display: str) -> str:
    try:
        return convert(latex, display=display)
    except Exception:  # latex2mathml's errors share no base class.
        return f"<code>{html.escape(latex)}</code>"


def _is_harmless(tag: str, attribute: str, value: str) -> bool:
    if attribute == "src":
        return value.startswith(tuple(f"data:{mime};" for mime in PICTURES))
    return attribute != "href" or value.startswith(("http://", "https://", "mailto:", "#"))
