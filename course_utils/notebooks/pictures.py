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
      !\[(?P<alt>[^\]\n]{0,300})\] (?:
          \( <?(?P<inline>(?:[^()<>"\n]|\([^()\n]{0,30}\)){1,300})>? (?:\s?"[^"\n]{0,300}")? \)
        | \[(?P<label>[^\]\n]{0,100})\]
      )
    | <img\s (?:[^<>]{0,300}\s)? src=(?P<quote>["']?) (?P<tag>[^"'<>]{1,300}?) (?P=quote)
      (?:\s[^<>]{0,300})? /?>
    """,
    re.IGNORECASE | re.VERBOSE,
)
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

    def attach(self, cell: Cell) -> Cell:
        attachments = dict(cell.attachments)
        labels = {label.lower(): address for label, address in LABEL.findall(cell.source)}

        def pasted(link: re.Match[str]) -> str:
            alt = link["alt"] or ""
            address = (
                link["inline"] or link["tag"] or labels.get((link["label"] or alt).lower(), "")
            )
            if link["tag"] and address.startswith("attachment:"):
                return f"![]({address})"
            data = self._find(address)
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
        name = posixpath.basename(exact)
        alike = [data for other, data in self.pictures.items() if posixpath.basename(other) == name]
        return alike[0] if len(alike) == 1 else None


def _mime(data: bytes) -> str:
    return next((mime for start, mime in SIGNATURES.items() if data.startswith(start)), "")
