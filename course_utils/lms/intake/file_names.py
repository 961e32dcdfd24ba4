"""Where an attempt's files go: as they were handed in, under names that any system accepts."""

import itertools
import re
import unicodedata
from collections import defaultdict
from pathlib import PurePosixPath

from course_utils.course.submissions import EXCHANGE_FILES, RECEIPT_FILE
from course_utils.files import is_notebook
from course_utils.lms.names import WINDOWS_DEVICE

RESERVED = {*EXCHANGE_FILES, RECEIPT_FILE}
NOT_IN_NAMES = re.compile(r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]')
LONGEST_STEM_BYTES = 180
LONGEST_SUFFIX = 12

Paths = list[PurePosixPath]


def file_names(handed_in: Paths) -> list[str]:
    """A name for each file. One that is reserved or repeated gets a number in front."""
    safe = [PurePosixPath(*map(_safe, path.parts)) for path in handed_in]
    paths = [_off_reserved_names(path) for path in _unwrapped(_out_of_zips(safe))]
    taken = RESERVED | {str(folder).casefold() for path in paths for folder in path.parents}
    names = []
    for path in paths:
        numbered = (path.with_name(f"{number}-{path.name}") for number in itertools.count(2))
        choices = map(str, itertools.chain([path], numbered))
        names.append(next(name for name in choices if name.casefold() not in taken))
        taken.add(names[-1].casefold())
    return names


def _safe(name: str) -> str:
    clean = WINDOWS_DEVICE.sub("_", NOT_IN_NAMES.sub("_", name).rstrip(". "))
    path = PurePosixPath(unicodedata.normalize("NFC", clean) or "_")
    stem = path.stem.encode()[:LONGEST_STEM_BYTES].decode(errors="ignore")
    return stem + path.suffix[:LONGEST_SUFFIX].rstrip()


def _out_of_zips(paths: Paths) -> Paths:
    """A zip's files go where it was. If one would meet another file there, they get a folder."""
    zips: dict[PurePosixPath, list[int]] = defaultdict(list)
    for index, path in enumerate(paths):
        outer = [folder for folder in path.parents if folder.suffix.lower() == ".zip"]
        if outer:
            zips[outer[-1]].append(index)

    inside, beside = {}, list(paths)
    for archive, indexes in zips.items():
        contents = _unwrapped([paths[index].relative_to(archive) for index in indexes])
        for index, path in zip(indexes, contents, strict=True):
            inside[index], beside[index] = path, archive.parent / path

    places = defaultdict(list)
    for index, path in enumerate(beside):
        places[str(path).casefold()].append(index)
    placed = list(beside)
    for archive, indexes in zips.items():
        met = {other for index in indexes for other in places[str(beside[index]).casefold()]}
        if not met.issubset(indexes):
            for index in indexes:
                placed[index] = archive.with_name(_safe(archive.stem)) / inside[index]
    return placed


def _unwrapped(paths: Paths) -> Paths:
    """Drop the folders around all of the work. Without a notebook, they are a folder of data."""
    if not any(is_notebook(path.name) for path in paths):
        return paths
    wrapper = next(
        folder for folder in paths[0].parents if all(folder in path.parents for path in paths)
    )
    return [path.relative_to(wrapper) for path in paths]


def _off_reserved_names(path: PurePosixPath) -> PurePosixPath:
    top, *below = path.parts
    return PurePosixPath(f"2-{top}", *below) if below and top.casefold() in RESERVED else path
