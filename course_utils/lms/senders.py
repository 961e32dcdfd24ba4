"""Who handed work in, in an LMS's own terms."""

from dataclasses import dataclass
from enum import StrEnum


class Lms(StrEnum):
    MOODLE = "Moodle"
    BLACKBOARD = "Blackboard"
    BRIGHTSPACE = "Brightspace"
    CANVAS = "Canvas"
    FOLDER = "folder"


@dataclass(frozen=True)
class Sender:
    """A person or a Moodle group, as one download or roster names them.

    `lasting` says that `key` holds in every lab. `handle` is Canvas's run-together name.
    """

    lms: Lms
    key: str
    name: str = ""
    lasting: bool = True
    email: str = ""
    handle: str = ""

    @property
    def roster_id(self) -> str:
        """The key, if every roster shows it. Brightspace's lasting key is only in its downloads."""
        is_shown = not self.lasting if self.lms is Lms.BRIGHTSPACE else self.lasting
        return self.key if is_shown else ""
