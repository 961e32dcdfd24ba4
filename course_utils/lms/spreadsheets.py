"""Reading CSV as spreadsheets save it, and writing CSV that they read as text."""

import csv
import io
import itertools
import re
from collections.abc import Iterable
from pathlib import Path

from course_utils.course.folder import CourseError
from course_utils.files import write_whole
from course_utils.lms.names import squashed
from course_utils.sandbox.limits import MEGABYTE

MAX_MB = 20
MAX_TITLE_ROWS = 20


def read_table(path: Path, headings: Iterable[str]) -> tuple[list[str], dict[int, list[str]]]:
    """The header, and the rows below it by line number. `headings` help to find the header."""
    if path.stat().st_size > MAX_MB * MEGABYTE:
        raise CourseError(f"{path.name} is larger than the limit of {MAX_MB} MB for a roster.")
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise CourseError(
            f"{path.name} is not UTF-8 text. Use the file as the LMS gave it, or save it from "
            "your spreadsheet as 'CSV UTF-8'."
        ) from None
    known = set(map(squashed, headings))

    def likeness(candidate: tuple[str, int, list[str]]) -> tuple[int, int]:
        cells = [squashed(cell) for cell in candidate[2]]
        return len(known.intersection(cells)), sum(map(bool, cells))

    try:
        candidates = [
            (delimiter, line, row)
            for delimiter in ",;\t|"
            for line, row in itertools.islice(_rows(text, delimiter), MAX_TITLE_ROWS)
        ]
        if not candidates:
            raise CourseError(f"{path.name} is empty. Download it again.")
        delimiter, start, header = max(candidates, key=likeness)
        rows = {line: row for line, row in _rows(text, delimiter, strict=True) if line > start}
    except csv.Error as error:
        raise CourseError(f"{path.name} is not valid CSV ({error}). Download it again.") from None

    # Spreadsheets pad a table with empty columns on either side.
    used = [index for index, cell in enumerate(header) if cell.strip()]
    left, right = used[0], used[-1] + 1
    for line, row in rows.items():
        if any(cell.strip() for cell in [*row[:left], *row[right:]]):
            raise CourseError(
                f"{path.name}, line {line}: a cell has no heading above it. Download it again."
            )
    return header[left:right], {n: (row + [""] * right)[left:right] for n, row in rows.items()}


def _rows(text: str, delimiter: str, strict: bool = False) -> Iterable[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=strict)
    return ((reader.line_num, row) for row in reader if any(map(str.strip, row)))


def write_table(path: Path, rows: Iterable[Iterable[str]], encoding: str = "utf-8") -> None:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    write_whole(path, text.getvalue().encode(encoding, "replace"))


def cell(value: object) -> str:
    """None is blank, and text that a spreadsheet would run as a formula gets an apostrophe."""
    if isinstance(value, str):
        return f"'{value}" if re.match(r"\s*[-=+@]|[\t\r]", value) else value
    if isinstance(value, float):
        return f"{round(value, 2):.10g}"
    return "" if value is None else str(value)
