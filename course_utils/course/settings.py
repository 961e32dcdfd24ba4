"""Reading nbgrader_config.py without nbgrader, which takes seconds to import."""

import contextlib
import dataclasses
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from jupyter_core.paths import jupyter_config_path
from traitlets.config import Config
from traitlets.config.loader import LazyConfigValue, PyFileConfigLoader

from course_utils.course.errors import CourseError
from course_utils.sandbox.limits import Limits

CONFIG_FILE = "nbgrader_config.py"
# How nbgrader's commands pass on the CourseDirectory settings that they were given.
OVERRIDES = "COURSE_DIRECTORY"
# What a cell gets where nbgrader's timeout is switched off.
AN_HOUR = 3600

Settings = TypeVar("Settings", "Options", Limits)


@dataclass(frozen=True)
class Options:
    """Set as `c.Grading.<name>` in nbgrader_config.py, which describes each."""

    allow_unconfined: bool = False
    core_only: bool = False
    skip_display_cells: bool = True
    fork_kernels: bool = True
    show_model_answers: bool = False
    shared_folders: tuple[str, ...] = ()


def config_files(root: Path) -> list[Path]:
    """The files that nbgrader would read, with the one that has the last word last."""
    folders = [*map(Path, reversed(jupyter_config_path())), root]
    return [folder / CONFIG_FILE for folder in folders if (folder / CONFIG_FILE).is_file()]


def read_config(root: Path) -> Config:
    config = Config()
    for path in config_files(root):
        try:
            # nbgrader runs in the top folder, so that is what os.getcwd() must give.
            with contextlib.chdir(root):
                config.merge(PyFileConfigLoader(path.name, str(path.parent)).load_config())
        except Exception as error:
            name = path.name if path.parent == root else path
            raise CourseError(f"{name} failed: {type(error).__name__}: {error}") from error
    config.CourseDirectory.update(json.loads(os.environ.get(OVERRIDES, "{}")))
    return config


def setting(section: Config, name: str, default: Any) -> Any:
    """A setting's value, whether it was assigned or made with `.append(...)` and the like."""
    value = section.get(name, default)
    return value.get_value(default) if isinstance(value, LazyConfigValue) else value


def read_options(config: Config) -> Options:
    return _read(config, "Grading", Options)


def read_limits(config: Config) -> Limits:
    """Our limits. nbgrader's own timeout is another name for `cell_seconds`."""
    limits = _read(config, "Limits", Limits)
    execution = config.ExecutePreprocessor | config.Execute
    if "timeout" not in execution:
        return limits
    timeout = execution["timeout"]
    seconds = timeout if isinstance(timeout, int | float) and timeout > 0 else AN_HOUR
    if config.Limits.get("cell_seconds", seconds) != seconds:
        raise CourseError(
            f"c.Execute.timeout and c.Limits.cell_seconds in {CONFIG_FILE} differ. Keep only one."
        )
    whole = config.Limits.get("notebook_seconds", max(limits.notebook_seconds, 10 * seconds))
    return dataclasses.replace(limits, cell_seconds=seconds, notebook_seconds=whole)


def _read(config: Config, section: str, kind: type[Settings]) -> Settings:
    defaults = dataclasses.asdict(kind())
    values = {}
    for name in config[section]:
        place = f"c.{section}.{name} in {CONFIG_FILE}"
        if name not in defaults:
            raise CourseError(f"{place} is not one of: {', '.join(defaults)}.")
        values[name] = _checked(place, config[section][name], defaults[name])
    return kind(**values)


def _checked(place: str, value: Any, default: Any) -> Any:
    if isinstance(default, bool):
        if not isinstance(value, bool):
            raise CourseError(f"{place} must be True or False.")
        return value
    if isinstance(default, tuple):
        if not isinstance(value, list | tuple):
            raise CourseError(f"{place} must be a list.")
        return tuple(map(str, value))
    if not isinstance(value, int | float) or value <= 0:
        raise CourseError(f"{place} must be a positive number.")
    if not isinstance(value, int) and "_seconds" not in place:
        raise CourseError(f"{place} must be a whole number.")
    return value
