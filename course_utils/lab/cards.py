"""The small message that a check or a hint shows."""

import html
import re
from dataclasses import dataclass
from enum import StrEnum

from IPython.core.getipython import get_ipython
from IPython.display import display


class Tone(StrEnum):
    GOOD = "good"
    BAD = "bad"
    WAITING = "waiting"
    HELP = "help"


# The symbol and the title carry the meaning. Colour only repeats it.
LOOKS = {
    Tone.GOOD: ("✓", "#009e73"),
    Tone.BAD: ("✗", "#d55e00"),
    Tone.WAITING: ("○", "#8a8a8a"),
    Tone.HELP: ("?", "#3b9ad9"),
}


@dataclass(frozen=True)
class Card:
    """HTML in a notebook and text elsewhere. Backticks mark code, except in `details`.

    `picture` is a PNG in base 64.
    """

    tone: Tone
    title: str
    body: str = ""
    details: str = ""
    picture: str = ""
    footer: str = ""

    def __repr__(self) -> str:
        symbol, _ = LOOKS[self.tone]
        parts = [f"{symbol} {self.title}", self.body, self.details, self.footer]
        return "\n".join(filter(None, parts))

    def _repr_html_(self) -> str:
        symbol, colour = LOOKS[self.tone]
        parts = [f"<strong>{symbol} {_inline(self.title)}</strong>"]
        if self.body:
            parts.append(f'<div style="margin-top:.25em">{_inline(self.body)}</div>')
        if self.picture:
            source = f"data:image/png;base64,{html.escape(self.picture)}"
            parts.append(f'<img src="{source}" alt="What your function drew">')
        if self.details:
            style = "margin:.5em 0 0;background:none;white-space:pre;overflow-x:auto"
            parts.append(f'<pre style="{style}">{html.escape(self.details)}</pre>')
        if self.footer:
            parts.append(f'<div style="margin-top:.5em;font-size:90%">{_inline(self.footer)}</div>')
        # A translucent tint and the page's own text colour suit light and dark themes alike.
        style = f"border-left:4px solid {colour};background:{colour}1a;padding:.5em .9em"
        return f'<div class="course-card mathjax_ignore" style="{style}">{"".join(parts)}</div>'

    def show(self) -> None:
        if get_ipython() is None:
            print(self)
        else:
            display(self)


def _inline(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text))
