"""The marking page as one file, which the server sends and which a share is."""

import base64
import hashlib
from pathlib import Path
from typing import Any

from course_utils.pages.markup import code_colours
from course_utils.pages.rendering import TEMPLATES, environment

STATIC = Path(__file__).parent / "static"
SCRIPTS = ["marks", "stores", "session", "drafts", "comments", "drawing", "dialogs", "keys"]


def marking_page(title: str, setup: dict[str, Any]) -> str:
    """`setup` is what stores.js needs to find the answers. No other script may run."""
    script = "\n".join((STATIC / f"{name}.js").read_text("utf-8") for name in SCRIPTS)
    styles = [
        (STATIC / "page.css").read_text("utf-8"),
        (TEMPLATES / "markup.css").read_text("utf-8"),
        f"@media (prefers-color-scheme: light) {{\n{code_colours('default')}\n}}",
        f"@media (prefers-color-scheme: dark) {{\n{code_colours('github-dark')}\n}}",
    ]
    template = environment().from_string((STATIC / "page.html").read_text("utf-8"))
    return template.render(
        title=title,
        setup=setup,
        style="\n".join(styles),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
