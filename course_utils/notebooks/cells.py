"""Notebooks as lists of cells. Reading is lenient, because editors and students damage them."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import quote

from course_utils.files import digest, valid_text
from course_utils.notebooks.packing import unpacked

MAX_CELLS = 2000
MAX_CODE = 1_000_000
DISPLAY_ONLY = "display-only"
# In the metadata of an investigation's answer cell: a digest of what its data are drawn from.
POPULATIONS = "populations"


class Unreadable(Exception):
    """A file is not a notebook. The message completes a sentence that starts with its name."""


@dataclass(frozen=True)
class Cell:
    id: str
    kind: str
    source: str
    metadata: dict[str, Any] = field(default_factory=dict)
    attachments: dict[str, Any] = field(default_factory=dict)
    outputs: list[dict[str, Any]] = field(default_factory=list)

    @property
    def nbgrader(self) -> dict[str, Any]:
        return _mapping(self.metadata.get("nbgrader"))

    @property
    def grade_id(self) -> str:
        return str(self.nbgrader.get("grade_id") or "")

    @property
    def is_answer(self) -> bool:
        return bool(self.nbgrader.get("solution"))

    @property
    def is_test(self) -> bool:
        return bool(self.nbgrader.get("grade")) and self.kind == "code" and not self.is_answer

    @property
    def has_points(self) -> bool:
        return bool(self.nbgrader.get("grade") or self.nbgrader.get("task"))

    @property
    def is_locked(self) -> bool:
        return not self.is_answer and (self.has_points or bool(self.nbgrader.get("locked")))

    @property
    def tables(self) -> list[str]:
        """nbgrader's names for the kinds of gradebook row that hold its marks and comments."""
        kinds = {"grade": "GradeCell", "solution": "SolutionCell", "task": "TaskCell"}
        return [table for flag, table in kinds.items() if self.nbgrader.get(flag)]

    @property
    def is_display_only(self) -> bool:
        return DISPLAY_ONLY in self.metadata.get("tags", [])

    @property
    def shows_an_error(self) -> bool:
        return any(_mapping(output).get("output_type") == "error" for output in self.outputs)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the text that ignores what editors do to line ends and blank lines."""
        return digest(*filter(None, map(str.rstrip, self.source.splitlines())))[:12]

    @property
    def released_as(self) -> str:
        """The fingerprint that this cell had when it was released, if its metadata survives."""
        return str(self.metadata.get("released", ""))

    def has_other_populations(self, other: "Cell") -> bool:
        """Whether two versions of an investigation's findings are known to rest on other data."""
        mine, theirs = self.metadata.get(POPULATIONS), other.metadata.get(POPULATIONS)
        return bool(mine and theirs) and mine != theirs


def parse(data: bytes, with_outputs: bool = False) -> list[Cell]:
    """The cells of a notebook file, without what made it standalone. Outputs are not checked."""
    try:
        notebook = json.loads(data)
    except (ValueError, RecursionError):
        raise Unreadable(_diagnose(data)) from None
    match notebook:
        case {"cells": list(cells)}:
            pass
        case {"worksheets": [{"cells": list(cells)}, *_]}:
            pass  # nbformat 3
        case _:
            raise Unreadable("is JSON, but not a notebook")
    if len(cells) > MAX_CELLS:
        raise Unreadable(f"has more than the limit of {MAX_CELLS:,} cells")
    parsed = [_cell(cell, with_outputs) for cell in cells if isinstance(cell, dict)]
    if sum(len(cell.source) for cell in parsed if cell.kind == "code") > MAX_CODE:
        raise Unreadable(f"has more than the limit of {MAX_CODE:,} characters of code")
    return parsed


def serialise(cells: list[Cell], metadata: dict[str, Any]) -> str:
    stored = []
    for cell in cells:
        entry: dict[str, Any] = {
            "id": cell.id,
            "cell_type": cell.kind,
            "metadata": cell.metadata,
            "source": cell.source.splitlines(keepends=True),
        }
        if cell.kind == "code":
            entry |= {"execution_count": None, "outputs": cell.outputs}
        elif cell.attachments:
            entry["attachments"] = cell.attachments
        stored.append(entry)
    return as_saved({"cells": stored, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5})


def as_saved(notebook: dict[str, Any]) -> str:
    """The text of a notebook's file, laid out as Jupyter saves one."""
    return json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def with_pictures(source: str, attachments: Mapping[str, Mapping[str, str]]) -> str:
    """Markdown with each pasted picture written into it, where it is first used."""
    for name, bundle in attachments.items():
        for mime, data in bundle.items():
            link = re.compile(
                rf"attachment:({re.escape(name)}|{re.escape(quote(name, errors='replace'))})"
            )
            address = f"data:{mime};base64,{''.join(data.split())}"
            source = link.sub(address.replace("\\", ""), source, count=1)
    return source


def _cell(raw: dict[str, Any], with_outputs: bool) -> Cell:
    source = raw.get("source", raw.get("input")) or ""
    text = "".join(map(str, source)) if isinstance(source, list) else str(source)
    text = unpacked(valid_text(text).replace("\r\n", "\n"))
    kind = raw.get("cell_type")
    if kind == "heading":
        text = f"## {text}"
    metadata = _mapping(raw.get("metadata"))
    attachments = {
        name: {
            mime: "".join(map(str, data))
            for mime, data in _mapping(bundle).items()
            if isinstance(data, str | list)
        }
        for name, bundle in _mapping(raw.get("attachments")).items()
    }
    # Colab keeps a cell's id in its metadata.
    cell_id = str(raw.get("id") or metadata.get("id") or "")
    kind = kind if kind in ("code", "raw") else "markdown"
    saved = raw.get("outputs") if with_outputs else None
    return Cell(
        cell_id, kind, text, metadata, attachments, saved if isinstance(saved, list) else []
    )


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _diagnose(data: bytes) -> str:
    start = data[:1000].removeprefix(b"\xef\xbb\xbf").lstrip()
    if not start:
        return "is empty"
    if re.search(rb"^<{7} ", data, re.MULTILINE):
        return "has git conflict markers in it"
    for signature, kind in {b"%PDF": "a PDF", b"<": "an HTML page", b"PK": "a zip file"}.items():
        if start.startswith(signature):
            return f"is {kind}, not a notebook"
    if start.startswith(b"{"):
        return "is cut short or damaged: it is not valid JSON in UTF-8"
    return "is not a notebook"
