"""Which shipped labs a course has been offered, so that one it left out does not come back."""

from collections.abc import Iterable
from pathlib import Path

from course_utils.files import write_whole

OFFERED_FILE = ".labs_offered"
HEADING = "# `course update` adds any shipped lab that is not listed here."


def read_offered(root: Path) -> set[str]:
    """Empty for a course that takes a shipped lab only when it is named."""
    path = root / OFFERED_FILE
    if not path.is_file():
        return set()
    return {line.strip() for line in path.read_text("utf-8").splitlines()} - {HEADING, ""}


def record_offered(root: Path, names: Iterable[str]) -> None:
    before = read_offered(root)
    after = before.union(names)
    if after != before:
        write_whole(root / OFFERED_FILE, "\n".join([HEADING, *sorted(after), ""]))
