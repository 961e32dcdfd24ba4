"""Connecting a course's nbgrader_config.py and .gitignore to this version of the package."""

import ast
import re
from pathlib import Path

from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.course.settings import CONFIG_FILE
from course_utils.files import write_whole
from course_utils.updating.backups import BACKUPS, Backup

MODULE = "course_utils.integrations.nbgrader"
PLUG = f"""
# Builds, grades and writes feedback as `course` does, and never releases a lab's private/ folder.
from pathlib import Path

from {MODULE} import plug_into_nbgrader

plug_into_nbgrader(get_config(), Path(__file__).parent)

"""
# Version 1.0.0's names. The exporter now needs no setting, but one inside a block must stay.
OLD_EXPORT_SETTING = re.compile(
    r"^c\.ExportApp\.plugin_class *= *\(?\s*"
    r"""(['"])course_utils\.classroom\.nbgrader_export\.GradesCsv\1(\s*\))? *(#.*)?\r?$\n?""",
    re.MULTILINE,
)
OLD_NAMES = {
    "course_utils.grading.plugin": MODULE,
    "course_utils.classroom.nbgrader_export": "course_utils.integrations.nbgrader_export",
}
# What only `course` writes. Whether to commit nbgrader's own folders is the instructor's choice.
OUR_FILES = ("/.course", f"/{BACKUPS}/", "/attempts/", "/reports/", "/exports/")


def update_settings(course: Course, template: Path, backup: Backup) -> list[str]:
    """Rewrite those of a 1.0.0 or plain nbgrader course. Return the changed files' names."""
    if _is_connected(course):
        return []
    config, gitignore = course.root / CONFIG_FILE, course.root / ".gitignore"
    rewritten = upgraded_config if course.is_version_1 else plugged_config
    # The configuration goes last, since it marks the job as done.
    texts = {
        gitignore: completed_gitignore(_read(gitignore), _read(template / ".gitignore")),
        config: rewritten(_read(config)),
    }
    changed = [path for path, text in texts.items() if text != _read(path)]
    for path in changed:
        backup.keep(path)
        write_whole(path, texts[path].encode(errors="surrogateescape"))
    if not _is_connected(Course(course.root)):
        raise CourseError(
            f"{CONFIG_FILE} must call plug_into_nbgrader(c, Path(__file__).parent), imported "
            f"from {MODULE}. Make it do so, and run `course update` again."
        )
    return [path.name for path in changed]


def upgraded_config(text: str) -> str:
    """The settings of version 1.0.0, with today's names."""
    text = OLD_EXPORT_SETTING.sub("", text)
    for old, new in OLD_NAMES.items():
        text = text.replace(old, new)
    return text


def plugged_config(text: str) -> str:
    """The call comes first, so that the course's own settings have the last word."""
    module = ast.parse(text.encode(errors="surrogateescape"))
    lines = text.split("\n")
    start = _end_of_preamble(module, lines)
    lines.insert(start, _with_line_ends_of(text, PLUG if start else PLUG.lstrip())[:-1])
    return "\n".join(lines)


def completed_gitignore(text: str, shipped: str) -> str:
    ours = [line for line in shipped.splitlines() if line.startswith(OUR_FILES)]
    missing = [line for line in ours if line not in text.splitlines()]
    if not missing:
        return text
    addition = "\n".join(["", "# Written by `course`", *missing, ""])
    return text + _with_line_ends_of(text, addition if text else addition.lstrip())


def _is_connected(course: Course) -> bool:
    return course.config.Course.get("is_plugged", False) and not course.is_version_1


def _read(path: Path) -> str:
    """With its line ends as they are."""
    return path.read_bytes().decode("utf-8-sig", "surrogateescape") if path.is_file() else ""


def _end_of_preamble(module: ast.Module, lines: list[str]) -> int:
    """The last line of what must come first: the encoding, the docstring and `__future__`."""
    end = 0
    for number, line in enumerate(lines[:2], start=1):
        if re.match(r"#!|#.*coding[:=]", line):
            end = number
    for statement in module.body:
        match statement:
            case ast.Expr(ast.Constant(str())) | ast.ImportFrom("__future__"):
                end = statement.end_lineno or statement.lineno
            case _:
                break
    return end


def _with_line_ends_of(original: str, text: str) -> str:
    return text.replace("\n", "\r\n") if "\r\n" in original else text
