"""What the grader tells the process that becomes a kernel."""

import dataclasses
import importlib
import json
import sys
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Self

from course_utils.files import PACKAGE
from course_utils.sandbox.limits import Limits

STUDENTS_PART = (PACKAGE / "lab", PACKAGE / "__init__.py")


class Way(StrEnum):
    """How kernels are confined, with the best first."""

    LANDLOCK = "Landlock"
    USER = "a separate user"
    CONTAINER = "a container"
    UNCONFINED = "no confinement"


@dataclass(frozen=True)
class Access:
    """`private` is cut out of all that a kernel may read, and `must_not_open` is the proof.

    `nearby` is cut out too by Landlock, but is not the course's, so its modes are never changed.
    """

    private: list[Path] = field(default_factory=list)
    nearby: list[Path] = field(default_factory=list)
    must_not_open: list[Path] = field(default_factory=list)
    shared: list[Path] = field(default_factory=list)


@dataclass(frozen=True)
class Settings:
    way: Way
    limits: Limits
    access: Access
    fork: bool
    preload: list[str] = field(default_factory=list)

    def to_json(self) -> str:
        return json.dumps(dataclasses.asdict(self), default=str)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        saved = json.loads(text)
        paths = {name: list(map(Path, each)) for name, each in saved["access"].items()}
        way, limits = Way(saved["way"]), Limits(**saved["limits"])
        return cls(way, limits, Access(**paths), saved["fork"], saved["preload"])


def seccomp_problem() -> str | None:
    if sys.platform != "linux":
        return "it needs Linux"
    try:
        importlib.import_module("pyseccomp")
    except (ImportError, RuntimeError, OSError):
        return "it needs libseccomp, from the package libseccomp2 or libseccomp"
    return None
