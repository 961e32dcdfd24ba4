"""Single values that JSON lacks, such as dates and fractions, written as text and read back."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any
from zoneinfo import ZoneInfo

import pandas as pd

# Of a date's text. pandas is slow to refuse a very long one.
LONGEST = 60


@dataclass(frozen=True)
class Scalar:
    """How one type is written as words separated by spaces, and read from them."""

    kind: type
    write: Callable[[Any], str]
    read: Callable[..., Any]


def _write_moment(moment: datetime) -> str:
    zone = moment.tzinfo.key if isinstance(moment.tzinfo, ZoneInfo) else None
    return f"{moment.isoformat()} {zone}" if zone else moment.isoformat()


def _in_zone(moment: datetime, zone: str) -> datetime:
    return moment.astimezone(ZoneInfo(zone)) if zone else moment


# A subclass comes before its base: a Timestamp is a datetime, which is a date.
SCALARS = {
    "nat": Scalar(type(pd.NaT), lambda value: "", lambda: pd.NaT),
    "timestamp": Scalar(
        pd.Timestamp,
        _write_moment,
        lambda text, zone="": _in_zone(pd.Timestamp(text[:LONGEST]), zone),
    ),
    "datetime": Scalar(
        datetime, _write_moment, lambda text, zone="": _in_zone(datetime.fromisoformat(text), zone)
    ),
    "date": Scalar(date, date.isoformat, date.fromisoformat),
    "time": Scalar(time, time.isoformat, time.fromisoformat),
    "duration": Scalar(
        pd.Timedelta,
        lambda value: f"{value.asm8.astype('i8')} {value.unit}",
        lambda count, unit: pd.Timedelta(int(count), unit),
    ),
    "timedelta": Scalar(
        timedelta,
        lambda value: f"{value.days} {value.seconds} {value.microseconds}",
        lambda *parts: timedelta(*map(int, parts)),
    ),
    "period": Scalar(
        pd.Period,
        lambda value: f"{value.freqstr} {value}",
        lambda frequency, *words: pd.Period(" ".join(words)[:LONGEST], frequency[:LONGEST]),
    ),
    "decimal": Scalar(Decimal, str, lambda text: Decimal(text)),
    "fraction": Scalar(
        Fraction,
        lambda value: f"{value.numerator} {value.denominator}",
        lambda top, bottom: Fraction(int(top), int(bottom)),
    ),
    "complex": Scalar(complex, lambda value: str(complex(value)), lambda text: complex(text)),
    "bytes": Scalar(bytes, bytes.hex, lambda digits="": bytes.fromhex(digits)),
}
