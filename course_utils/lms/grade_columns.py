"""Which column of a roster takes a lab's scores, and what they are out of."""

import re

from course_utils.course.folder import CourseError
from course_utils.course.labs import Lab
from course_utils.lms.layouts import Lms
from course_utils.lms.names import squashed
from course_utils.lms.rosters import Roster, Row

ASSIGNMENT = re.compile(r"(?P<title>.*)\(\d+\)\s*", re.DOTALL)
# Both systems write two decimals, so 1,000 alone could be one or a thousand and is refused.
NUMBER = re.compile(r"(?P<whole>\d+|\d{1,3}([.,\s]\d{3})+(?=[.,]))([.,](?P<decimals>\d\d?))?")


def grade_column(roster: Roster, lab: Lab, wanted: str | None) -> int:
    """The column that `wanted` names, or else the only one that is named after the lab."""
    titles = {
        index: match["title"]
        for index, heading in enumerate(roster.header)
        if (match := ASSIGNMENT.fullmatch(heading))
    }
    if wanted or roster.lms is Lms.MOODLE:
        name = squashed(wanted or "Grade")
        fits = [
            n for n, h in enumerate(roster.header) if name in map(squashed, [h, titles.get(n, h)])
        ]
    else:
        fits = _named_after(lab, titles)
    if len(fits) != 1:
        choices = ", ".join(
            repr(roster.header[n]) for n in fits or titles or range(len(roster.header))
        )
        raise CourseError(
            f"{'More than one' if fits else 'No'} column of {roster.path.name} is named for "
            f"{wanted or lab.name}. Choose with --column from: {choices}."
        )
    return fits[0]


def _named_after(lab: Lab, titles: dict[int, str]) -> list[int]:
    number, _, topic = lab.name.partition("-")
    if not number.isdecimal():
        number, topic = "", lab.name
    names = {squashed(name).replace("and", "") for name in (lab.name, lab.title, topic)} - {""}
    plain = {index: squashed(title).replace("and", "") for index, title in titles.items()}
    numbered = re.compile(rf"\blab\W*0*{number.lstrip('0')}\b", re.IGNORECASE)
    return [index for index, title in plain.items() if title in names] or [
        index
        for index, title in plain.items()
        if any(name in title for name in names) or (number and numbered.search(titles[index]))
    ]


def maximum(roster: Roster, row: Row, column: int) -> float:
    if roster.lms is Lms.MOODLE:
        # In any language, the maximum follows the grade.
        line, column = row.line, roster.columns.get("maximumgrade", column + 1)
    elif roster.points_possible:
        line = roster.points_possible
    else:
        raise CourseError(
            f"{roster.path.name} has no Points Possible row to scale to. Download it again."
        )
    text = "".join(roster.rows[line][column : column + 1]).strip()
    if match := NUMBER.fullmatch(text):
        whole = re.sub(r"\D", "", match["whole"])
        if points := float(f"{whole}.{match['decimals'] or 0}"):
            return points
    raise roster.fault(
        line,
        f"the maximum grade, {text!r}, is not a positive number such as 100.00. "
        "Have the assignment graded in points, and download the file again",
    )
