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
from collections.abc import Callable
from pathlib import Path
from typing import Any

from traitlets.config import Config

from course_utils.course.folder import OVERRIDES
from course_utils.files import PACKAGE

TEMPLATES = Path(__file__).parent / "templates"
COMMANDS = {"GenerateAssignment": "build", "Autograde": "grade", "GenerateFeedback": "feedback"}

_roots: set[Path] = set()


def plug_into_nbgrader(c: Config, root: Path) -> None:
    """Call this from nbgrader_config.py, with the folder that it is in."""
    root = root.resolve()
    c.CourseDirectory.root = str(root)
    if "nbgrader" not in sys.modules:
        return  # `course` is reading the settings, and starts seconds sooner without nbgrader.

    from nbgrader import converters
    from nbgrader.exchange.default import ExchangeReleaseFeedback
    from nbgrader.server_extensions.formgrader.handlers import template_path

    from course_utils.integrations.formgrader import prepare_for_marking

    c.HTMLExporter.extra_template_basedirs = [str(TEMPLATES), template_path]
    c.HTMLExporter.preprocessors = [functools.partial(prepare_for_marking, root)]
    if not _roots:
        for name, command in COMMANDS.items():
            converter = getattr(converters, name)
            converter.start = _instead(command, converter.start)
        ExchangeReleaseFeedback.start = _after_fresh_feedback(ExchangeReleaseFeedback.start)
    _roots.add(root)


def _instead(command: str, stock: Callable[[Any], None]) -> Callable[[Any], None]:
    def start(converter: Any) -> None:
        from nbgrader.converters import NbGraderException

        if not _is_ours(converter):
            stock(converter)
        elif not _run(converter, command, force=command == "grade" and converter.force):
            raise NbGraderException(f"`course {command}` found something that needs attention")

    return start


def _after_fresh_feedback(stock: Callable[[Any], None]) -> Callable[[Any], None]:
    def start(exchange: Any) -> None:
        if _is_ours(exchange):
            _run(exchange, "feedback")
        stock(exchange)

    return start


def _is_ours(step: Any) -> bool:
    return Path(step.coursedir.root).resolve() in _roots


def _run(step: Any, command: str, force: bool = False) -> bool:
    """In a new process, since a Jupyter server would go on using exercises that it had imported."""
    directory = step.coursedir
    arguments = [command, directory.assignment_id, *(["--force"] if force else [])]
    if command != "build":
        arguments.append(f"--student={directory.student_id or '*'}")
    settings = {name: getattr(directory, name) for name in directory.trait_names(config=True)}
    path = os.pathsep.join(filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]))
    finished = subprocess.run(
        [sys.executable, "-P", "-m", "course_utils", *arguments],
        cwd=directory.root,
        env=os.environ | {OVERRIDES: json.dumps(settings), "PYTHONPATH": path, "PYTHONUTF8": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    (step.log.error if finished.returncode else step.log.info)("%s", finished.stdout.rstrip())
    return finished.returncode == 0
