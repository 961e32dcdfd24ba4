"""Making nbgrader's own commands and the formgrader's buttons use this course's pipeline.

nbgrader lets a course replace its preprocessors, but by the time those run it has followed a
student's links, skipped a renamed file, or stopped the batch on a damaged one. It has no setting
for the converters that do so. We therefore wrap each converter's `start`, for this course alone.
"""

import functools
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from traitlets.config import Config

from course_utils.course.settings import CONFIG_FILE, OVERRIDES
from course_utils.course.submissions import EXCHANGE_FILES
from course_utils.files import PACKAGE, PRIVATE

TEMPLATES = Path(__file__).parent / "templates"
EXPORT_PLUGIN = "course_utils.integrations.nbgrader_export.GradesCsv"
# What a command line may set. Anything else would be forgotten by the next build.
FLAG_SECTIONS = ("CourseDirectory", "Application", "JupyterApp", "NbGrader")
FLAGS = ("force", "create_assignment", "create_student", "no_database", "log_level")

Start = Callable[[Any], None]

_roots: set[Path] = set()


def plug_into_nbgrader(c: Config, root: Path) -> None:
    """Call this from nbgrader_config.py, with the folder that it is in."""
    root = root.resolve()
    c.CourseDirectory.root = str(root)
    c.Course.is_plugged = True
    if "nbgrader" not in sys.modules:
        return  # `course` is reading the settings, and starts seconds sooner without nbgrader.

    from nbgrader import converters
    from nbgrader.exchange.default import ExchangeReleaseFeedback
    from nbgrader.server_extensions.formgrader.handlers import template_path

    from course_utils.integrations.formgrader import prepare_for_marking
    from course_utils.integrations.formgrader_guards import guard_formgrader

    c.ExportApp.setdefault("plugin_class", EXPORT_PLUGIN)
    c.HTMLExporter.extra_template_basedirs = [str(TEMPLATES), template_path]
    c.HTMLExporter.preprocessors = [functools.partial(prepare_for_marking, root)]
    if not _roots:
        _wrap(converters.GenerateAssignment, _build)
        _wrap(converters.Autograde, _grade)
        _wrap(converters.GenerateFeedback, _write_feedback)
        _wrap(converters.GenerateSolution, _write_solution)
        _wrap(ExchangeReleaseFeedback, _release_feedback)
        guard_formgrader(_roots)
    _roots.add(root)


def _wrap(step_class: Any, ours: Callable[[Any, Start], None]) -> None:
    stock = step_class.start

    def start(step: Any) -> None:
        if Path(step.coursedir.root).resolve() in _roots:
            ours(step, stock)
        else:
            stock(step)

    step_class.start = start


def _build(converter: Any, stock: Start) -> None:
    if converter.coursedir.notebook_id != "*":
        _stop(converter, "--notebook cannot be used: a lab is verified and released whole.")
    _convert(converter, "build")


def _grade(converter: Any, stock: Start) -> None:
    _convert(converter, "grade", _student(converter), *(["--force"] if converter.force else []))


def _write_feedback(converter: Any, stock: Start) -> None:
    _convert(converter, "feedback", _student(converter))


def _write_solution(converter: Any, stock: Start) -> None:
    converter.coursedir.ignore = [*converter.coursedir.ignore, PRIVATE]
    stock(converter)


def _release_feedback(exchange: Any, stock: Start) -> None:
    """Send fresh pages. One for work that came another way would stop nbgrader sending the rest."""
    _run(exchange, "feedback", _student(exchange))
    directory = exchange.coursedir
    feedback = Path(directory.root, directory.feedback_directory)
    folders = feedback.glob(f"*/{directory.assignment_id}")
    outside = [f for f in folders if not all((f / name).is_file() for name in EXCHANGE_FILES)]
    for folder in outside:
        exchange.log.warning("Send %s yourself: that work did not come by the exchange.", folder)
    excluded = directory.student_id_exclude
    directory.student_id_exclude = ",".join([excluded, *(f.parent.name for f in outside)])
    try:
        stock(exchange)
    finally:
        directory.student_id_exclude = excluded


def _convert(converter: Any, command: str, *options: str) -> None:
    if flag := next(_ignored_flags(converter), None):
        _stop(converter, f"{flag} has no effect on the command line. Set it in {CONFIG_FILE}.")
    if not _run(converter, command, *options):
        _stop(converter, f"`course {command}` found something that needs attention.")


def _ignored_flags(converter: Any) -> Iterator[str]:
    for section, settings in getattr(converter.parent, "cli_config", {}).items():
        if section not in FLAG_SECTIONS:
            yield from (f"{section}.{name}" for name in settings if name not in FLAGS)


def _stop(converter: Any, message: str) -> None:
    from nbgrader.converters import NbGraderException

    converter.log.error("%s", message)
    raise NbGraderException(message)


def _student(step: Any) -> str:
    return f"--student={step.coursedir.student_id or '*'}"


def _run(step: Any, command: str, *options: str) -> bool:
    """In a new process, since a Jupyter server would go on using exercises that it had imported."""
    directory = step.coursedir
    settings = {name: getattr(directory, name) for name in directory.trait_names(config=True)}
    path = os.pathsep.join(filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]))
    finished = subprocess.run(
        [sys.executable, "-P", "-m", "course_utils", command, directory.assignment_id, *options],
        cwd=directory.root,
        env=os.environ | {OVERRIDES: json.dumps(settings), "PYTHONPATH": path, "PYTHONUTF8": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    (step.log.error if finished.returncode else step.log.info)("%s", finished.stdout.rstrip())
    return finished.returncode == 0
