"""Downloads and rosters for tests. Everyone in them is fictional."""

import csv
import io
import json
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

WORKSHEET = (
    "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments\n"
)


def zipped(files, day=1):
    """A zip of names (or ZipInfos) and their contents, made on that day of September 2026."""
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for name, data in files.items():
            info = ZipInfo(name, (2026, 9, day, 12, 0, 0)) if isinstance(name, str) else name
            archive.writestr(
                info, json.dumps(data) if isinstance(data, dict) else data, ZIP_DEFLATED
            )
    return content.getvalue()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def participant(number, name, email, status="Submitted for grading", time="-", maximum="100.00"):
    """A line of Moodle's grading worksheet."""
    return f'Participant {number},{name},{email},{status},,"{maximum}",Yes,"{time}",-,\n'


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def snapshot(course):
    """Each stored file's content and time of change."""
    return {
        path.relative_to(course.root).as_posix(): (path.read_bytes(), path.stat().st_mtime_ns)
        for path in [*course.root.glob("submitted/**/*"), *course.root.glob("attempts/**/*")]
        if path.is_file()
    }
