"""Small helpers for files that must be whole, and for noticing when they change."""

import functools
import hashlib
import io
import os
import stat
import time
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# The folder in a lab that students never get.
PRIVATE = "private"
# What `course update` compares a lab with.
BASE_FILE = f"{PRIVATE}/as-shipped.zip"
# The folder in release/ that says what each lab there was made from.
DIGESTS = ".digests"
CLUTTER = {".ipynb_checkpoints", "__pycache__", ".git", ".venv"}
CLUTTER |= {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"}
UNIX = 3


def is_clutter(name: str) -> bool:
    return name in CLUTTER or name.startswith("._")


def is_notebook(name: str) -> bool:
    """By its name, which a browser may have turned into lab.ipynb.txt."""
    return ".ipynb" in name.rpartition("/")[2].lower()


def valid_text(text: str) -> str:
    """File names and JSON can hold lone surrogates, which SQLite and UTF-8 refuse."""
    return text.encode(errors="replace").decode()


def files_in(folder: Path) -> Iterator[Path]:
    """Every file and link below `folder`, in a fixed order. Links are never followed."""
    with os.scandir(folder) as entries:
        found = sorted((entry.name, entry.is_dir(follow_symlinks=False)) for entry in entries)
    for name, is_folder in found:
        if not is_clutter(name):
            yield from files_in(folder / name) if is_folder else [folder / name]


def read_files(folder: Path, *patterns: str) -> dict[str, bytes]:
    """The contents of the files that fit any pattern, or of all, by their paths within `folder`."""
    found = list(files_in(folder)) if folder.is_dir() else []
    paths = [path for path in found if path.is_file() and any(map(path.match, patterns or ["*"]))]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def digest(*parts: str | bytes) -> str:
    total = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="replace") if isinstance(part, str) else part
        total.update(len(data).to_bytes(8))
        total.update(data)
    return total.hexdigest()[:32]


def digest_file(name: str, content: bytes) -> str:
    """Code means the same whichever line ends git or an editor has given it. Data may not."""
    is_code = name.endswith((".py", ".ipynb"))
    return digest(name, content.replace(b"\r\n", b"\n") if is_code else content)


def digest_paths(paths: Iterable[Path]) -> str:
    return digest(*(digest_file(path.name, path.read_bytes()) for path in paths if path.is_file()))


@functools.cache
def digest_package(name: str) -> str:
    """The code and data of one of this package's own packages."""
    return digest_paths(files_in(PACKAGE / name))


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step, so that a kill leaves the old file or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    data = content.encode(errors="replace") if isinstance(content, str) else content
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from error


def write_zip(path: Path, files: Mapping[str, str | bytes], scripts: Collection[str] = ()) -> None:
    write_whole(path, zipped(files, scripts))


def zipped(files: Mapping[str, str | bytes], scripts: Collection[str] = ()) -> bytes:
    """A zip whose `scripts` are executable, on whichever system it is made."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name, time.localtime()[:6])
            entry.create_system = UNIX
            entry.external_attr = (stat.S_IFREG | (0o755 if name in scripts else 0o644)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
