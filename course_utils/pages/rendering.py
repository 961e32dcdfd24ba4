"""The templates behind feedback and reports."""

import math
from datetime import UTC, timedelta
from pathlib import Path

import jinja2

from course_utils.course.due_dates import in_words
from course_utils.course.labs import Lab
from course_utils.pages import markup

TEMPLATES = Path(__file__).parent / "templates"


def environment() -> jinja2.Environment:
    """The templates, with everything escaped by default."""
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    pages.filters |= {
        "markdown": markup.markdown,
        "phrase": markup.phrase,
        "inline": markup.inline,
        "python": markup.python,
        "points": "{:g}".format,
        "time": lambda time, zone: in_words(time.replace(tzinfo=UTC).astimezone(zone)),
        "duration": duration,
    }
    pages.globals["code_colours"] = markup.code_colours("default")
    return pages


def prose_answers(lab: Lab) -> set[str]:
    """The keys of the items that are answered in Markdown, and not in code."""
    keys = set()
    for notebook in lab.notebooks:
        prose = {cell.grade_id for cell in notebook.cells if cell.kind != "code"} - {""}
        keys |= {item.key for item in notebook.items if item.answer_id in prose}
    return keys


def duration(length: timedelta) -> str:
    """Such as "2 days 3 h", to the minute above."""
    hours, minutes = divmod(math.ceil(length / timedelta(minutes=1)), 60)
    days, hours = divmod(hours, 24)
    parts = [(days, "day" if days == 1 else "days"), (hours, "h"), (minutes, "min")]
    return " ".join(f"{count} {unit}" for count, unit in parts if count)
