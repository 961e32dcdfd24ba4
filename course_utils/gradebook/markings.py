"""What nbgrader has no column for: the ticks behind a score, who gave it, and a flag."""

import json
from dataclasses import dataclass, field
from typing import Self

from course_utils.gradebook.connection import Gradebook
from course_utils.gradebook.ticks import Judged


@dataclass(frozen=True)
class HandMark:
    """Points come from the `judged` lines of a rubric, or else from a typed `score`."""

    judged: tuple[Judged, ...] = ()
    score: float | None = None
    extra_credit: float | None = None
    comment: str = ""
    is_flagged: bool = False


@dataclass(frozen=True)
class Opinion:
    """A mark that an assistant sent back. `time` is by the clock of their own computer."""

    mark: HandMark
    time: float


@dataclass(frozen=True)
class Marking:
    """How one student's item was marked. It holds only while nbgrader still has its `score`.

    `fingerprint` and `basis` are of the submission and the answer that the marker saw. `opinions`
    has, by assistant, the latest mark that each sent for that answer.
    """

    score: float | None = None
    judged: tuple[Judged, ...] = ()
    marker: str = ""
    is_flagged: bool = False
    fingerprint: str = ""
    basis: str = ""
    opinions: dict[str, Opinion] = field(default_factory=dict)

    @classmethod
    def from_json(cls, text: str) -> Self:
        data = json.loads(text)
        for each in [data, *(sent["mark"] for sent in data["opinions"].values())]:
            each["judged"] = tuple(Judged(*line) for line in each["judged"])
        data["opinions"] = {
            name: Opinion(HandMark(**sent["mark"]), sent["time"])
            for name, sent in data["opinions"].items()
        }
        return cls(**data)


def save_marking(gradebook: Gradebook, lab: str, student: str, key: str, marking: Marking) -> None:
    text = json.dumps(marking, default=vars)
    gradebook.run("REPLACE INTO course_marking VALUES (?, ?, ?, ?)", lab, student, key, text)
