"""Updating the glossary, which the labs share."""

from pathlib import Path

from course_utils.files import write_whole
from course_utils.notebooks.glossary import GLOSSARY_FILE
from course_utils.updating.backups import Backup
from course_utils.updating.merging import Side, merge_text

AS_SHIPPED = ".glossary_as_shipped"


def update_glossary(source: Path, shipped_source: Path, backup: Backup) -> bool:
    """Merge in the shipped one, and say if that changed anything. In a clash, theirs stands."""
    path = source / GLOSSARY_FILE
    base, mine, shipped = map(_text, [source / AS_SHIPPED, path, shipped_source / GLOSSARY_FILE])
    merged = merge_text(base, mine, shipped, Side.MINE) if mine else shipped
    if merged != mine:
        backup.keep(path)
        write_whole(path, merged)
    if shipped != base:
        write_whole(source / AS_SHIPPED, shipped)
    return merged != mine


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig") if path.is_file() else ""
