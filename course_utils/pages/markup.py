"""Markdown, maths and code as HTML that needs no network and can run nothing."""

import html
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from course_utils.pages.maths import as_html, find_maths

# Longer text is shown as typed, since a parser's time can grow with the square of its input.
MAX_PARSED = 20_000
PLACEHOLDER = re.compile(r"QZ\d+ZQ")
PLACEHOLDER_OR_PICTURE = re.compile(r"QZ\d+ZQ|(?<=;base64,)[A-Za-z0-9+/=]+")
# Maths inside code or a tag stays as it was typed.
LITERAL_OR_PLACEHOLDER = re.compile(r"(?P<literal><code>[^<]*|<[^<>]*>)|QZ\d+ZQ")
PICTURES = tuple(f"data:image/{kind};" for kind in ("png", "jpeg", "gif", "webp"))

TAGS = nh3.ALLOWED_TAGS | {"font", "tfoot"}
TAG_OR_BRACKET = re.compile(
    r"""<!--.*?-->|</?(?P<name>\w+)(\s+(open|[\w-]+\s*=\s*("[^"]*"|'[^']*'|[^\s"'<>]+)))*\s*/?>|<""",
    re.DOTALL,
)
MATHML = """
    math menclose merror mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub
    msubsup msup mtable mtd mtext mtr munder munderover
"""
MATHML_ATTRIBUTES = """
    accent columnalign display displaystyle fence form linethickness lspace mathvariant maxsize
    minsize movablelimits notation rspace scriptlevel stretchy width
"""

_lexer, _formatter = PythonLexer(), HtmlFormatter()
_cleaner = nh3.Cleaner(
    tags=TAGS | set(MATHML.split()),
    attributes=nh3.ALLOWED_ATTRIBUTES
    | {tag: set(MATHML_ATTRIBUTES.split()) for tag in MATHML.split()}
    | {tag: {"align", "colspan", "rowspan", "style"} for tag in ("td", "th")},
    filter_style_properties={"text-align"},
    set_tag_attribute_values={"table": {"class": "typed"}, "a": {"target": "_blank"}},
    url_schemes={"http", "https", "mailto", "data"},
    attribute_filter=lambda tag, name, value: value if _is_harmless(name, value) else None,
)


def markdown(text: str) -> Markup:
    """Markdown as Jupyter shows it. A tag that would be unsafe, or is no tag, is shown as typed."""
    as_typed: dict[str, str] = {}
    as_shown: dict[str, str] = {}

    def set_aside(typed: str, shown: str) -> str:
        placeholder = f"QZ{len(as_typed)}ZQ"
        as_typed[placeholder], as_shown[placeholder] = html.escape(typed), shown
        return placeholder

    def put_back(found: re.Match[str]) -> str:
        kept = as_typed if found["literal"] else as_shown
        # Popped, so that a link used many times cannot multiply a picture.
        return PLACEHOLDER.sub(lambda match: kept.pop(match[0], ""), found[0])

    short = PLACEHOLDER_OR_PICTURE.sub(lambda match: set_aside(match[0], match[0]), text)
    if len(short) > MAX_PARSED:
        return Markup('<pre class="typed">{}</pre>').format(text)
    for maths in reversed(list(find_maths(short))):
        placeholder = set_aside(maths[0], as_html(maths))
        short = short[: maths.start()] + placeholder + short[maths.end() :]
    return Markup(_cleaner.clean(LITERAL_OR_PLACEHOLDER.sub(put_back, _parser().render(short))))


@lru_cache(maxsize=256)
def phrase(text: str) -> Markup:
    """One line of Markdown, to go inside a sentence or a cell."""
    return Markup(markdown(text).strip().removeprefix("<p>").removesuffix("</p>"))


def inline(text: str) -> Markup:
    """Plain text in which backticks mark code, as in hints and notes."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text)))


@lru_cache(maxsize=256)
def python(source: str) -> Markup:
    if len(source) > MAX_PARSED:
        return Markup("<pre>{}</pre>").format(source)
    return Markup(highlight(source, _lexer, _formatter))


def code_colours(style: str) -> str:
    """The CSS for what `python` writes, in one of Pygments' styles."""
    return "\n".join(HtmlFormatter(style=style).get_token_style_defs(".highlight"))


@lru_cache(maxsize=1)
def _parser() -> MarkdownIt:
    parser = MarkdownIt().enable(["table", "strikethrough"])
    parser.add_render_rule("html_inline", _typed_html)
    parser.add_render_rule("html_block", _typed_html)
    parser.add_render_rule("image", _picture)
    return parser


def _typed_html(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    """The cleaner would drop what it does not know, and with it the middle of "a<b and c>d"."""

    def keep_or_escape(found: re.Match[str]) -> str:
        name = (found["name"] or "").lower()
        is_shown = "data:image/" in found[0] if name == "img" else name in TAGS
        return found[0] if is_shown or found[0].startswith("<!--") else html.escape(found[0])

    return TAG_OR_BRACKET.sub(keep_or_escape, tokens[index].content)


def _picture(renderer: Any, tokens: Sequence[Token], index: int, *context: Any) -> str:
    address = str(tokens[index].attrs["src"])
    if address.startswith(PICTURES):
        return renderer.image(tokens, index, *context)
    return html.escape(f"[A picture that is not in the notebook: {address}]")


def _is_harmless(attribute: str, value: str) -> bool:
    if attribute == "src":
        return value.startswith(PICTURES)
    return attribute != "href" or value.startswith(("http://", "https://", "mailto:"))
