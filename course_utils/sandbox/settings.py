"""What the grader tells the process that becomes a kernel."""

import dataclasses
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from course_utils.sandbox.limits import Limits


@dataclass(frozen=True)
class Access:
    """`private` is cut out of all that a kernel may read, and `must_not_open` is the proof."""

    private: list[Path]
    must_not_open: list[Path]
    shared: list[Path]


@dataclass(frozen=True)
class Settings:
    """With no `access`, kernels are not confined."""

    limits: Limits
    access: Access | None

    def save(self, folder: Path) -> None:
        text = json.dumps(dataclasses.asdict(self), default=str)
        (folder / "settings.json").write_text(text, "utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        saved = json.loads((folder / "settings.json").read_bytes())
        access = None
        if saved["access"]:
            paths = {name: list(map(Path, each)) for name, each in saved["access"].items()}
            access = Access(**paths)
        return cls(Limits(**saved["limits"]), access)
