"""Connecting a course's nbgrader_config.py and .gitignore to this version of the package."""

import ast
import re

from course_utils.updating.backups import BACKUPS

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


def connected_config(text: str) -> str:
    """The same settings, in a file that calls today's `plug_into_nbgrader`."""
    text = OLD_EXPORT_SETTING.sub("", text)
    for old, new in OLD_NAMES.items():
        text = text.replace(old, new)
    if "plug_into_nbgrader" in text:
        return text
    lines = text.splitlines(keepends=True)
    start = _end_of_preamble(text)
    plug = PLUG if start else PLUG.lstrip()
    return "".join([*lines[:start], _with_line_ends_of(text, plug), *lines[start:]])


def completed_gitignore(text: str, shipped: str) -> str:
    ours = [line for line in shipped.splitlines() if line.startswith(OUR_FILES)]
    missing = [line for line in ours if line not in text.splitlines()]
    if not missing:
        return text
    addition = "\n".join(["", "# Written by `course`", *missing, ""])
    return text + _with_line_ends_of(text, addition if text else addition.lstrip())


def _end_of_preamble(text: str) -> int:
    """The last line of the docstring and of any `__future__` imports, which must come first."""
    end = 0
    for statement in ast.parse(text).body:
        match statement:
            case ast.Expr(ast.Constant(str())) | ast.ImportFrom("__future__"):
                end = statement.end_lineno or statement.lineno
            case _:
                break
    return end


def _with_line_ends_of(original: str, text: str) -> str:
    return text.replace("\n", "\r\n") if "\r\n" in original else text
