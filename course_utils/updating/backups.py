"""The old files, kept before an update changes them."""

import itertools
import shutil
from datetime import date
from pathlib import Path

from course_utils.files import CLUTTER

BACKUPS = "before-update"


class Backup:
    """A new folder for each update that changes something. It is made when first needed."""

    def __init__(self, root: Path) -> None:
        folders = (root / BACKUPS / f"{date.today()}-{number}" for number in itertools.count(1))
        self.folder = next(folder for folder in folders if not folder.exists())

    def keep(self, path: Path) -> None:
        """Copy a file or a lab's folder, unless this update has already kept it."""
        copy = self.folder / path.name
        if copy.exists() or not path.exists():
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            shutil.copytree(path, copy, symlinks=True, ignore=shutil.ignore_patterns(*CLUTTER))
        else:
            shutil.copy2(path, copy)
