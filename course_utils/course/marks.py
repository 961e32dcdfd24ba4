"""What grading found, as plain data."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Mark:
    """One item's automatic score, which is None where a person must give it, and the reason.

    `status` is a verdict's, or "unmarked". `message`, `details` and `picture` are fit for the
    student to see. Wrong answers that behave alike have the same `signature`.
    """

    score: float | None
    status: str
    answer: str = ""
    message: str = ""
    details: str = ""
    mistake: str = ""
    signature: str = ""
    picture: str = ""


@dataclass
class Assessment:
    """Marks by item key and executed notebooks by name, or the problem that prevented them."""

    marks: dict[str, Mark] = field(default_factory=dict)
    notebooks: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    problem: str = ""
