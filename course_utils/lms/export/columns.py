"""Which column of a roster takes a lab's scores. Where there is any doubt, none is guessed."""

import re

from course_utils.course.errors import CourseError
from course_utils.course.labs import Lab
from course_utils.lms.names import words
from course_utils.lms.rosters.roster import Roster
from course_utils.lms.senders import Lms

LAB_NUMBER = re.compile(r"\blab ?0*(\d+)\b")


def grade_column(roster: Roster, lab: Lab, wanted: str | None) -> int:
    """The column that `wanted` names, or else the only one that is named after the lab."""
    header = roster.table.header
    titles = {
        index: match["title"]
        for index, heading in enumerate(header)
        if (match := roster.assignment.fullmatch(heading))
    }
    if wanted or roster.lms is Lms.MOODLE:
        name = words(wanted or "Grade")
        fits = [
            index
            for index, heading in enumerate(header)
            if name in (words(heading), words(titles.get(index, heading)))
        ]
    else:
        fits = _named_after(lab, titles)
    if roster.lms is not Lms.MOODLE:
        fits = [index for index in fits if index in titles]  # Any other would be a new column.
    if len(fits) == 1:
        return fits[0]
    choices = ", ".join(repr(header[index]) for index in fits or titles or range(len(header)))
    raise CourseError(
        f"{'More than one' if fits else 'No'} column of {roster.name} is named for "
        f"{wanted or lab.name}. Choose with --column from: {choices}."
    )


def _named_after(lab: Lab, titles: dict[int, str]) -> list[int]:
    """`Lab 6 quiz` is never lab 6's column, and beside `Lab 6` it is no rival either."""
    number, _, topic = lab.name.partition("-")
    if not number.isdecimal():
        number, topic = "", lab.name
    topics = {_without_number(_plain(name)) for name in (lab.name, lab.title, topic)} - {""}

    exact, related = [], []
    for index, title in titles.items():
        plain = _plain(title)
        rest = _without_number(plain)
        has_number = bool(number) and str(int(number)) in LAB_NUMBER.findall(plain)
        has_topic = any(topic in rest for topic in topics)
        if rest in topics or (has_number and not rest):
            exact.append(index)
        elif has_number or has_topic:
            related.append((index, has_number and has_topic))
    if not exact:
        # Other words are allowed beside both, as in "Lab 6: the bias-variance trade-off".
        return [index for index, has_both in related if has_both]
    own_words = set(_plain(titles[exact[0]]).split())
    rivals = [index for index, _ in related if not own_words <= set(_plain(titles[index]).split())]
    return exact + rivals


def _plain(title: str) -> str:
    return " ".join(word for word in words(title) if word != "and")


def _without_number(title: str) -> str:
    return LAB_NUMBER.sub("", title).replace(" ", "")
