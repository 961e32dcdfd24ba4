"""What grading found, as plain data."""

from dataclasses import dataclass, field
from typing import Any, Self

from course_utils import Status

__all__ = ["Assessment", "Mark", "Status"]


@dataclass(frozen=True)
class Mark:
    """One item's automatic score, which is None where a person must give it, and the reason.

    `message`, `details` and `picture` are fit for the student to see. `cause` is the real error
    and its cell, and is only for the instructor. Wrong answers that behave alike have the same
    `signature`. `fix_first` names the earlier functions that the grader answered for this one.
    `context` is a digest of the work, besides `answer`, on which a person's mark would rest. `seed`
    is the id by which the student drew their own data. A mark that has a `basis` may be kept
    while that is the same.
    """

    score: float | None
    status: Status
    answer: str = ""
    message: str = ""
    details: str = ""
    mistake: str = ""
    signature: str = ""
    picture: str = ""
    fix_first: tuple[str, ...] = ()
    context: str = ""
    cause: str = ""
    seed: str = ""
    basis: str = field(default="", compare=False)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        fields: dict[str, Any] = dict(data, status=Status(data["status"]))
        fields["fix_first"] = tuple(data.get("fix_first", ()))
        return cls(**fields)


@dataclass
class Assessment:
    """What became of one submission, or the problem that prevented its grading.

    `marks` are by item key, and the executed `notebooks` by the released notebook's name.
    """

    marks: dict[str, Mark] = field(default_factory=dict)
    notebooks: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    problem: str = ""
