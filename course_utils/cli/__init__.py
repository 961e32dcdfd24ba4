"""The `course` command: argument parsing and printing only.

Each command imports what it needs when it runs, so that `--help` and quick commands stay quick.
"""

import atexit
import gc
import io
import os
import sys
from typing import Any

import typer

from course_utils.cli import lateness, learning, lms, marking, results, setup, teaching
from course_utils.cli.printing import problem
from course_utils.cli.processes import run_module
from course_utils.course.errors import CourseError
from course_utils.course.folder import find_root
from course_utils.files import PACKAGE

app = typer.Typer(
    help="An auto-graded course on linear regression.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
COMMANDS: dict[str, list[Any]] = {
    "Learn": [learning.study, learning.progress],
    "Set up a class": [
        teaching.demo,
        setup.init,
        setup.update,
        teaching.build,
        lateness.due,
        learning.handout,
        lms.gradescope,
    ],
    "Each week": [
        lms.collect,
        teaching.grade,
        marking.mark,
        results.feedback,
        results.export,
        results.report,
        lateness.extend,
        lateness.penalty,
    ],
}
# On Windows, Typer expands * and ~ as a shell would, even in a quoted pattern for labs or students.
TAKE_FILES = {"collect", "demo", "export", "init", "mark"}
for panel, commands in COMMANDS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)


def main() -> None:
    _defer_to_the_checkout()
    _avoid_waste()
    # Windows would write to a pipe or a file in a code page that lacks many students' names.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="course", windows_expand_args=not TAKE_FILES.isdisjoint(sys.argv[1:2]))
    except CourseError as error:
        problem(str(error))
        sys.exit(1)
    except OSError as error:
        problem(_in_words(error))
        sys.exit(1)


def _avoid_waste() -> None:
    # By default Python looks for garbage so often that it slows importing and building by a tenth.
    gc.set_threshold(50_000)
    # It would also spend up to a second at exit, taking apart what the system frees anyway.
    atexit.register(gc.freeze)
    # NumPy's idle threads would spin, on cores that students' kernels need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    # jsonschema would spend a second importing this, for a format that notebooks never use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def _in_words(error: OSError) -> str:
    if not error.filename:
        return str(error)
    # Windows says only "Access is denied" of a file that is open in Excel.
    is_refused = isinstance(error, PermissionError)
    advice = " Close it if it is open, and check that it is not read-only." if is_refused else ""
    return f"{error.filename}: {error.strerror}.{advice}"


def _defer_to_the_checkout() -> None:
    """In a course that has its own course_utils, edits to that copy must be the ones that count."""
    root = find_root()
    own = root and (root / PACKAGE.name).resolve()
    if own and own != PACKAGE and (own / "__main__.py").is_file():
        run_module(PACKAGE.name, sys.argv[1:], PYTHONPATH=str(root))
