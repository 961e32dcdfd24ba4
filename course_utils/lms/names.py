"""Comparing people's names, and making an id from one."""

import functools
import re
import unicodedata

WINDOWS_DEVICE = re.compile(r"^(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))", re.IGNORECASE)
ACCENTS_AND_APOSTROPHES = re.compile("[\u0300-\u036f'’]")


@functools.lru_cache(maxsize=10_000)
def words(text: str) -> tuple[str, ...]:
    """Text without the case and punctuation that an LMS or a spreadsheet may change."""
    folded = re.sub("['’]", "", unicodedata.normalize("NFKC", text).casefold())
    return tuple("".join(c if _is_written(c) else " " for c in folded).split())


def squashed(text: str) -> str:
    return "".join(words(text))


def spellings(name: str) -> set[tuple[str, ...]]:
    """The `words` of whatever stands for this name: Ann Abel or annabel, but not Anna Bel."""
    return {words(name), words(squashed(name))} - {()}


def names_differ(one: str, other: str) -> bool:
    """Whether both are known, and they have not a word in common."""
    ours, theirs = set(words(unaccented(one))), set(words(unaccented(other)))
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def emails_differ(one: str | None, other: str | None) -> bool:
    """Whether both are known, and they are two addresses."""
    return bool(one and other and one.casefold() != other.casefold())


def two_emails(student: str, lab: str, now: str, before: str) -> str:
    return (
        f"{student} is {now} in {lab} but was {before}, so this id may cover two people. The "
        f"upload is right either way. To part them, {how_to_move(student, lab, ['NEW-ID'])}."
    )


def how_to_move(student: str, lab: str, others: list[str]) -> str:
    """Whole paths, since a move to a student's folder that does not exist yet would hide work."""
    places = " or ".join(f"submitted/{other}/{lab}" for other in others)
    return f"move submitted/{student}/{lab} to {places}, making that student's folder if need be"


def unaccented(name: str) -> str:
    return ACCENTS_AND_APOSTROPHES.sub("", unicodedata.normalize("NFKD", name))


def slug(name: str) -> str:
    """A student's id: "José O'Neil" gives jose-oneil. Other scripts are kept."""
    bare = unaccented(name.lower())
    kept = "".join(c if _is_written(c) or c in "._@" else " " for c in bare)
    joined = unicodedata.normalize("NFC", "-".join(kept.split()))
    return WINDOWS_DEVICE.sub("student-", joined[:48].strip("-._@") or "student")


def first_and_last(name: str) -> tuple[str | None, str | None]:
    """An LMS gives one name and nbgrader wants two. Joined again, they read the same."""
    first, _, last = name.rpartition(" ")
    return first or None, last or None


def _is_written(character: str) -> bool:
    """A letter, a digit, or a mark such as a Devanagari vowel."""
    return unicodedata.category(character)[0] in "LNM"
