"""A due date as an instructor types it, and as a student reads it."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from dateutil import parser

from course_utils.course.errors import CourseError

EXAMPLE = "Write it like 2027-03-01 17:00, or 1 March 2027 5pm America/New_York."
ZONE_NAME = re.compile(r"\s([A-Za-z]+/[A-Za-z][\w/+-]*)$")
DAY_AND_MONTH = re.compile(r"(?<![\w:/.-])(?P<one>\d\d?)[-/. ](?P<other>\d\d?)(?=[-/.]| 2\d{3}|$)")
# dateutil reads UTC+2 as POSIX does, as two hours behind.
BEFORE_AN_OFFSET = re.compile(r"\b(UTC|GMT) ?(?=[-+]\d)")
# What dateutil fills gaps from. A part that was not typed differs between the two readings.
DEFAULTS = datetime(2000, 1, 1, 0, 0), datetime(2004, 3, 3, 1, 0)


def read_due_date(text: str) -> datetime:
    """The time has no zone if none was typed. A day with no time means the end of that day."""
    clock, *zone = ZONE_NAME.split(BEFORE_AN_OFFSET.sub("", text.strip()))
    if numbers := DAY_AND_MONTH.search(clock):
        one, other = int(numbers["one"]), int(numbers["other"])
        if one != other and max(one, other) <= 12:
            raise CourseError(f"{text!r} could be day first or month first. {EXAMPLE}")
    try:
        time, again = (parser.parse(clock, default=d, tzinfos=_offset) for d in DEFAULTS)
    except (ValueError, OverflowError):
        raise CourseError(f"{text!r} is not a date and time. {EXAMPLE}") from None
    if time.date() != again.date() or time.year < 2000 or str(time.year) not in clock:
        raise CourseError(f"{text!r} needs a day, a month and a four-digit year. {EXAMPLE}")
    if time.hour != again.hour:
        time = time.replace(hour=23, minute=59, second=59)
    if zone:
        time = time.replace(tzinfo=read_zone(zone[0]))
    if time.timestamp() != time.replace(fold=1).timestamp():
        raise CourseError(f"The clocks change at {text!r}. Give an offset, such as -05:00.")
    return time


def read_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise CourseError(f"{name!r} is not a time zone. Name one like Europe/London.") from None


def in_words(time: datetime) -> str:
    """With its offset, since the reader may be in another zone."""
    zone = timezone(time.utcoffset() or timedelta())
    return f"{time:%A} {time.day} {time:%B %Y, %H:%M} {zone}"


def _offset(name: str | None, seconds: int | None) -> tzinfo | None:
    if seconds is not None:
        return timezone(timedelta(seconds=seconds))
    # CST is in both China and Chicago, and people write EST in summer too.
    if name:
        raise CourseError(f"{name} may mean several zones. Name one like America/New_York.")
    return None
