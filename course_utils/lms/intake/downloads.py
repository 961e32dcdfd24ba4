"""Listing the files in a zip or a folder, without trusting their names or sizes."""

import contextlib
import functools
import io
import re
import stat
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from course_utils.course.errors import CourseError
from course_utils.course.submissions import MAX_FILES
from course_utils.files import is_clutter, is_notebook
from course_utils.sandbox.limits import MEGABYTE

DOWNLOAD_FILES = 100_000
DOWNLOAD_MB = 5_000
DEEPEST_PATH = 30
LONGEST_PATH_BYTES = 800
DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)
LINK = "it is a link or a special file"
ESCAPING = re.compile(r"^\.?$|^[/\\]|^[A-Za-z]:[/\\]|(^|[/\\])\.\.?$|(^|[/\\])\.\.[/\\]")


@dataclass(frozen=True, eq=False)
class DownloadEntry:
    """A file in a download. `packed` is its time in the zip, by the clock that made the zip."""

    path: str
    size: int
    read: Callable[[], bytes]
    packed: str = ""
    refusal: str = ""

    @functools.cached_property
    def parts(self) -> list[str]:
        return [part for part in re.split(r"[/\\]", self.path) if part not in ("", ".")]

    @property
    def is_clutter(self) -> bool:
        return any(map(is_clutter, self.parts))

    @property
    def is_notebook(self) -> bool:
        return bool(self.parts) and is_notebook(self.parts[-1])


@contextlib.contextmanager
def open_download(path: Path, file_mb: int) -> Iterator[list[DownloadEntry]]:
    """Every file in a zip or a folder. A zip among them is listed as if it were a folder."""
    with contextlib.ExitStack() as stack:
        if path.is_dir():
            found = _in_folder(path)
        else:
            archive = stack.enter_context(_open_zip(path))
            found = _in_zip(lambda: archive)
        listed = _within_limits(path, (_vetted(entry, file_mb) for entry in found))
        # Files are read a student at a time, so one inner zip in memory is enough.
        inner = functools.lru_cache(1)(lambda entry: ZipFile(io.BytesIO(entry.read())))
        unpacked = (file for entry in listed for file in _unpacked(entry, inner, file_mb))
        yield _within_limits(path, unpacked)


def excess(entries: list[DownloadEntry], megabytes: int) -> str:
    """Why these files are too much for one submission, if they are."""
    if len(entries) > MAX_FILES or sum(entry.size for entry in entries) > megabytes * MEGABYTE:
        return f"a submission may hold {megabytes} MB in {MAX_FILES:,} files"
    return ""


def _open_zip(path: Path) -> ZipFile:
    try:
        return ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        raise CourseError(
            f"The file names in {path.name} are not UTF-8. Unzip it and collect the folder."
        ) from None
    except (BadZipFile, NotImplementedError):
        raise CourseError(
            f"{path.name} is not a whole zip file. Download it again, or name a folder."
        ) from None


def _in_folder(root: Path) -> Iterator[DownloadEntry]:
    folders = [root]
    while folders:
        for path in sorted(folders.pop().iterdir()):
            status = path.lstat()
            if stat.S_ISDIR(status.st_mode):
                folders.append(path)
            else:
                name = path.relative_to(root).as_posix()
                refusal = "" if stat.S_ISREG(status.st_mode) else LINK
                yield DownloadEntry(name, status.st_size, path.read_bytes, refusal=refusal)


def _in_zip(archive: Callable[[], ZipFile]) -> Iterator[DownloadEntry]:
    def read(info: ZipInfo) -> bytes:
        # Asking for the declared size keeps a file that lies about it from filling the memory.
        with archive().open(info) as file:
            return file.read(info.file_size + 1)

    for info in archive().infolist():
        if info.filename.endswith(("/", "\\")):
            continue
        packed = "{}-{:02}-{:02} {:02}:{:02}:{:02}".format(*info.date_time)
        reader = functools.partial(read, info)
        yield DownloadEntry(info.filename, info.file_size, reader, packed, _fault(info))


def _fault(info: ZipInfo) -> str:
    if ESCAPING.search(info.filename):
        return "its path leads out of the folder"
    if stat.S_ISLNK(info.external_attr >> 16):
        return LINK
    if info.flag_bits & 1:
        return "it needs a password"
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        return "it is compressed in an unusual way; unzip it and collect the folder"
    return ""


def _vetted(entry: DownloadEntry, file_mb: int) -> DownloadEntry:
    if entry.refusal:
        return entry
    length = len(entry.path.encode(errors="replace"))
    if len(entry.parts) > DEEPEST_PATH or length > LONGEST_PATH_BYTES:
        return replace(entry, refusal="its path is too long")
    return replace(entry, refusal=excess([entry], file_mb))


def _unpacked(
    entry: DownloadEntry, inner: Callable[[DownloadEntry], ZipFile], file_mb: int
) -> list[DownloadEntry]:
    """A zip with no notebook is kept as well, since code may read data straight from it."""
    if entry.refusal or entry.is_clutter or not entry.path.lower().endswith(".zip"):
        return [entry]
    try:
        files = list(_in_zip(lambda: inner(entry)))
    except DAMAGE:
        return [entry]  # Taken as it is, so that grading names it.
    work = [file for file in files if not file.is_clutter]
    is_data = not any(file.is_notebook for file in work)
    if refusal := excess([entry, *work] if is_data else work, file_mb):
        return [entry if is_data else replace(entry, refusal=refusal)]
    files = [
        _vetted(replace(file, path=f"{entry.path}/{file.path}", packed=entry.packed), file_mb)
        for file in files
    ]
    return [entry, *files] if is_data else files


def _within_limits(path: Path, entries: Iterator[DownloadEntry]) -> list[DownloadEntry]:
    listed: list[DownloadEntry] = []
    size = 0
    for entry in entries:
        listed.append(entry)
        size += 0 if entry.refusal or entry.is_clutter else entry.size
        if len(listed) > DOWNLOAD_FILES or size > DOWNLOAD_MB * MEGABYTE:
            raise CourseError(
                f"{path.name} holds more than the limit of {DOWNLOAD_MB:,} MB in "
                f"{DOWNLOAD_FILES:,} files. Download the class in parts."
            )
    return listed
