"""Downloads and rosters for tests. Everyone in them is fictional."""

import contextlib
import csv
import io
import json
from datetime import UTC
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from nbgrader.coursedir import CourseDirectory
from traitlets.config import Application
from typer.testing import CliRunner

from course_utils.cli import app
from course_utils.integrations.nbgrader_export import GradesCsv
from course_utils.lms.intake.collect import collect
from course_utils.lms.intake.enrolling import enrol
from course_utils.lms.rosters.reading import read_roster
from tests.support import LAB

WORKSHEET = (
    "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments\n"
)
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Total [Total Pts: up to 64 Score] |10"\t\
"Lab 5 [Total Pts: 10 Score] |11"\t"Lab 6 [Total Pts: 54 Score] |12"
"Núñez"\t"José"\t"jn"\t"001"\t"9.00"\t"9.00"\t"Needs Grading"
"Wu"\t"Mei"\t"mw2"\t"002"\t"20.00"\t"8.00"\t"12.00"
"Wu"\t"Mei"\t"mw3"\t"003"\t"7.00"\t"7.00"\t""
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Email,Lab 5 Points Grade <Numeric MaxPoints:10>,\
Lab 6 Points Grade <Numeric MaxPoints:54 Weight:10 Category:Labs>,End-of-Line Indicator
#001,#jn,Núñez,José,jn@example.edu,9,,#
#102,#mw2,Wu,Mei,mw2@example.edu,8,12,#
#003,#mw3,Wu,Mei,mw3@example.edu,7,,#
"""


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


def group_worksheet(*members):
    """A group assignment's worksheet, from each member's number, name and group."""
    lines = [WORKSHEET.replace("Status,", "Status,Group,")]
    for number, name, group in members:
        time = "Friday, 4 September 2026, 1:05 PM"
        lines.append(participant(number, name, f"{number}@example.edu", f"Done,{group}", time))
    return "".join(lines)


def moodle(name, number):
    return f"{name}_{number}_assignsubmission_file/a.ipynb"


def blackboard(username):
    return f"Lab 6_{username}_attempt_2026-09-24-21-26-00_a.ipynb"


def brightspace(name, number):
    return f"{number}-77 - {name} - Sep 24, 2026 926 PM/a.ipynb"


def take(course, files, lab=LAB, day=1, people=(), sheet=""):
    """Collect a zip of `files`, with a worksheet if there are `people` or a whole `sheet`."""
    path = write(course.root.parent / "download.zip", zipped(files, day))
    sheet = WORKSHEET + "".join(people) if people else sheet
    roster = read_roster(write(course.root.parent / "sheet.csv", sheet)) if sheet else None
    collected = collect(course, lab, path, roster, UTC)
    if roster:
        enrol(course, lab, roster)
    return collected


def run_course(course, *arguments):
    """The `course` command, without the time that a new process takes to start."""
    with contextlib.chdir(course.root):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def plugin_export(course, path, **options):
    """What `nbgrader export` does, without the seconds that it takes to start."""
    application = Application()
    application.coursedir = CourseDirectory(root=str(course.root))
    GradesCsv(parent=application, to=str(path), assignment=[LAB], **options).export(None)


def fates(collected):
    return {file.path: file.fate for file in collected.files}


def current(course, lab=LAB):
    """The text of each student's notebooks."""
    return {
        student: " ".join(
            p.read_text() for p in sorted(course.submitted.glob(f"{student}/{lab}/*.ipynb"))
        )
        for student in course.submitters(lab)
    }


def kept(course):
    return sorted(path.read_text() for path in course.root.glob("attempts/*/*/*/*.ipynb"))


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
