"""Pictures that a student's text links to, taken from the files that were handed in with it."""

import base64
import posixpath
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import unquote

from course_utils.notebooks.cells import Cell

# The most that is copied into one notebook, since it can link to one file many times.
MAX_BYTES = 20_000_000
SIGNATURES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif"}
LINK = re.compile(
    r"""
      !\[ (?P<alt>[^\[\]\n]*) \] (?:
          \( <?(?P<inline>(?:[^()<>"\n]|\([^()\n]*\)){1,300}+)>? (?:\s?"[^"\n]{0,300}")? \)
        | \[ (?P<label>[^\[\]\n]*) \]
      )
    | <img(?P<attributes>\s[^<>]*)>
    """,
    re.IGNORECASE | re.VERBOSE,
)
SOURCE = re.compile(r"""\ssrc\s?=\s?("[^"]*"|'[^']*'|\S+)""", re.IGNORECASE)
LABEL = re.compile(r"^\[([^\]\n]{1,100})\]: *<?([^\s<>]+)", re.MULTILINE)


def attach_pictures(
    cells: list[Cell], files: Mapping[str, bytes], folder: PurePosixPath
) -> list[Cell]:
    """The cells of a notebook in `folder`, as if each linked picture had been pasted in."""
    album = _Album(files, folder)
    return [album.attach(cell) if cell.kind == "markdown" else cell for cell in cells]


class _Album:
    def __init__(self, files: Mapping[str, bytes], folder: PurePosixPath) -> None:
        self.folder, self.room = folder, MAX_BYTES
        # Windows and macOS ignore case, so the link worked for the student.
        self.pictures = {name.lower(): data for name, data in files.items() if _mime(data)}
        self.by_base_name: dict[str, list[bytes]] = {}
        for name, data in self.pictures.items():
            self.by_base_name.setdefault(posixpath.basename(name), []).append(data)

    def attach(self, cell: Cell) -> Cell:
        attachments = dict(cell.attachments)
        labels = {label.lower(): address for label, address in LABEL.findall(cell.source)}

        def pasted(link: re.Match[str]) -> str:
            alt = link["alt"] or ""
            data = self._find(_address(link, labels))
            if data is None or len(data) > self.room:
                return link[0]
            self.room -= len(data)
            name = f"handed-in-{len(attachments)}-picture"
            attachments[name] = {_mime(data): base64.b64encode(data).decode()}
            return f"![{alt}](attachment:{name})"

        source = LINK.sub(pasted, cell.source)
        return replace(cell, source=source, attachments=attachments)

    def _find(self, address: str) -> bytes | None:
        if address.startswith(("attachment:", "data:", "http:", "https:")):
            return None
        path = unquote(address.strip()).replace("\\", "/")
        exact = posixpath.normpath(self.folder / path).lower()
        if exact in self.pictures:
            return self.pictures[exact]
        # The link may be to the student's own disk, or the upload may have lost its folders.
        alike = self.by_base_name.get(posixpath.basename(exact), [])
        return alike[0] if len(alike) == 1 else None


def _address(link: re.Match[str], labels: Mapping[str, str]) -> str:
    if link["attributes"]:
        source = SOURCE.search(link["attributes"])
        return source[1].strip("\"'") if source else ""
    return link["inline"] or labels.get((link["label"] or link["alt"]).lower(), "")


def _mime(data: bytes) -> str:
    return next((mime for start, mime in SIGNATURES.items() if data.startswith(start)), "")
