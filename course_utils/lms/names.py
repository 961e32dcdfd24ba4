"""Comparing people's names, and making names that any file system accepts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import PurePosixPath

WINDOWS_DEVICE = re.compile(r"^(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))", re.IGNORECASE)


def squashed(text: str) -> str:
    """Text without the case, spacing and punctuation that an LMS or a spreadsheet may change."""
    return "".join(filter(_is_written, unicodedata.normalize("NFKC", text).casefold()))


def slug(name: str) -> str:
    """A student's id: "José O'Neil" gives jose-oneil. Other scripts are kept."""
    bare = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", name.lower()))
    kept = "".join(c if _is_written(c) or c in "._@" else " " for c in bare)
    joined = unicodedata.normalize("NFC", "-".join(kept.split()))
    return WINDOWS_DEVICE.sub("student-", joined[:48].strip("-._@") or "student")


def first_and_last(name: str) -> tuple[str | None, str | None]:
    """An LMS gives one name and nbgrader wants two. Joined again, they read the same."""
    first, _, last = name.rpartition(" ")
    return first or None, last or None


def file_names(wanted: Iterable[str], reserved: Iterable[str]) -> list[str]:
    """A safe name for each file. One that is reserved or repeated gets a number in front."""
    uses = Counter(reserved)
    names = []
    for original in wanted:
        clean = re.sub(r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]', "_", original).rstrip(". ")
        path = PurePosixPath(unicodedata.normalize("NFC", WINDOWS_DEVICE.sub("_", clean)) or "_")
        name = base = path.stem[:48] + path.suffix[:12].rstrip()
        while uses[name.casefold()]:
            uses[base.casefold()] += 1
            name = f"{uses[base.casefold()]}-{base}"
        uses[name.casefold()] += 1
        names.append(name)
    return names


def _is_written(character: str) -> bool:
    """A letter, a digit, or a mark such as a Devanagari vowel."""
    return unicodedata.category(character)[0] in "LNM"
