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
    module = ast.parse(text.encode(errors="surrogateescape"))
    if "plug_into_nbgrader" in ast.unparse(module):  # Which has no comments.
        return text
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
