"""Reading tables as spreadsheets save them, and writing tables in which text stays text."""

import csv
import io
import itertools
import re
import sys
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import charset_normalizer

from course_utils.course.errors import CourseError
from course_utils.files import valid_text, write_whole
from course_utils.lms.names import squashed
from course_utils.sandbox.limits import MEGABYTE

MAX_MB = 20
MAX_TITLE_ROWS = 20
WORKBOOK_SUFFIX = ".xlsx"
CSV_SUFFIXES = (".csv", ".txt", "")
# Excel's plain CSV is in the last two, on Windows and on a Mac. Blackboard's .xls is UTF-16 text.
ENCODINGS = ["utf_8", "utf_16", "cp1252", "mac_roman"]
FORMULA = re.compile(r"\s*[-=+@].|[\t\r]", re.DOTALL)
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

# Each row that is not blank, by its line number.
Rows = dict[int, list[str]]


@dataclass
class Table:
    """A header and the rows below it. A heading's case and punctuation do not matter."""

    path: Path
    header: list[str]
    rows: Rows

    def column(self, heading: str) -> int | None:
        return self._columns.get(squashed(heading))

    def has(self, heading: str) -> bool:
        return self.column(heading) is not None

    def get(self, line: int, heading: str) -> str:
        index = self.column(heading)
        return "" if index is None else self.rows[line][index].strip()

    def fault(self, line: int, message: str) -> CourseError:
        return CourseError(f"{self.path.name}, line {line}: {message}.")

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {squashed(heading): index for index, heading in enumerate(self.header)}


def read_table(path: Path, headings: Iterable[str]) -> Table:
    """A CSV file or a workbook's first sheet. `headings` help to find the header."""
    _check_size(path, path.stat().st_size)
    known = set(map(squashed, headings))
    rows = _read_workbook(path) if is_workbook(path) else _read_csv(path, known)
    if not rows:
        raise CourseError(f"{path.name} is empty. Download it again.")
    start = max(list(rows)[:MAX_TITLE_ROWS], key=lambda line: _likeness(rows[line], known))

    # Spreadsheets pad a table with empty columns on either side.
    used = [index for index, heading in enumerate(rows[start]) if heading.strip()]
    left, right = used[0], used[-1] + 1
    table = Table(path, rows[start][left:right], {})
    for line, row in rows.items():
        if line <= start:
            continue
        if not _is_blank(row[:left] + row[right:]):
            raise table.fault(line, "a cell has no heading above it. Download it again")
        table.rows[line] = (row + [""] * right)[left:right]
    return table


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == WORKBOOK_SUFFIX


def write_csv(path: Path, rows: Iterable[Iterable[str]], encoding: str = "utf-8") -> None:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    write_whole(path, text.getvalue().encode(encoding, "replace"))


def cell(value: object) -> str:
    """For CSV. None is blank, and text that would run as a formula gets an apostrophe."""
    if isinstance(value, str):
        return f"'{value}" if FORMULA.match(value) else value
    if isinstance(value, float):
        return f"{round(value, 2):.10g}"
    return "" if value is None else str(value)


def write_workbook(path: Path, rows: Iterable[Sequence[object]]) -> None:
    from openpyxl import Workbook

    workbook = Workbook()
    for line, row in enumerate(rows, start=1):
        for column, value in enumerate(row, start=1):
            written = workbook.active.cell(line, column)
            if isinstance(value, str):
                written.value = NOT_IN_XML.sub("?", valid_text(value))
                written.data_type = "s"  # Or text that starts with = would be a formula.
            else:
                written.value = value
    workbook.save(content := io.BytesIO())
    write_whole(path, content.getvalue())


def _read_csv(path: Path, known: set[str]) -> Rows:
    decoded = charset_normalizer.from_path(path, cp_isolation=ENCODINGS, threshold=1).best()
    text = io.StringIO(str(decoded or ""), newline=None).read()
    if decoded is None or "\0" in text:
        raise CourseError(f"{path.name} is not CSV. Save it as 'CSV UTF-8' or as .xlsx.")
    if not (decoded.encoding.startswith("utf") or text.isascii()):
        advice = "If names look wrong, save it as 'CSV UTF-8'."
        print(f"{path.name} is not UTF-8, so its accents are a guess. {advice}", file=sys.stderr)

    def split(delimiter: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=strict)
        return ((reader.line_num, row) for row in reader if not _is_blank(row))

    def best_header(delimiter: str) -> tuple[int, int]:
        top = itertools.islice(split(delimiter, strict=False), MAX_TITLE_ROWS)
        return max((_likeness(row, known) for _, row in top), default=(0, 0))

    try:
        return dict(split(max(",;\t|", key=best_header), strict=True))
    except csv.Error as error:
        raise CourseError(f"{path.name} is not valid CSV ({error}). Download it again.") from None


def _read_workbook(path: Path) -> Rows:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(part.file_size for part in archive.infolist()))
        workbook = load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
        sheet = workbook.worksheets[0]
        sheet.reset_dimensions()  # The size that a file claims may be a million empty rows.
        rows = [["" if value is None else str(value) for value in row] for row in sheet.values]
    except (zipfile.BadZipFile, LookupError, SyntaxError, ValueError):
        raise CourseError(f"{path.name} is not a whole workbook. Download it again.") from None
    return {line: row for line, row in enumerate(rows, start=1) if not _is_blank(row)}


def _check_size(path: Path, size: int) -> None:
    if size > MAX_MB * MEGABYTE:
        raise CourseError(f"{path.name} is larger than the limit of {MAX_MB} MB for a roster.")


def _likeness(row: list[str], known: set[str]) -> tuple[int, int]:
    """How much a row looks like a header: its known headings, and then its width."""
    cells = [squashed(text) for text in row]
    return len(known.intersection(cells)), sum(map(bool, cells))


def _is_blank(row: list[str]) -> bool:
    return not any(text.strip() for text in row)
