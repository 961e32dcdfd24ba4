"""Course folders with made-up classes, for timing."""

import io
import shutil
import zipfile
from pathlib import Path

from students import Original

from course_utils.course.folder import CONFIG_FILE, template


def new_course(folder: Path, source: Path, settings: str | None = "") -> Path:
    """With `settings` of None there is no configuration file, so nbgrader is as it comes."""
    shutil.copytree(source, folder / "source" / source.name)
    if settings is not None:
        config = (template() / CONFIG_FILE).read_text("utf-8")
        (folder / CONFIG_FILE).write_text(config + settings, "utf-8")
    return folder


def hand_in(course: Path, original: Original, numbers: range) -> None:
    for number in numbers:
        folder = course / "submitted" / f"s{number}" / original.lab.name
        folder.mkdir(parents=True)
        for name, content in (original.lab.files | original.submission(number)).items():
            (folder / name).write_bytes(content)


def canvas_zip(original: Original, size: int) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(size):
            for name, content in original.submission(number).items():
                archive.writestr(f"student_{1000 + number}_{9000 + number}_{name}", content)
    return buffer.getvalue()
