"""Recording the marks that assistants send back. A file is trusted no more than a request is."""

import dataclasses
from dataclasses import dataclass, field
from pathlib import Path

from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.files import valid_text
from course_utils.gradebook.database import visit_gradebook
from course_utils.gradebook.hand_marks import Answer, write_hand_mark
from course_utils.gradebook.markings import HandMark, Opinion, save_marking
from course_utils.marking.saving import Member, Save, misfit
from course_utils.marking.schemas import MARKS_FILE, read_json
from course_utils.marking.sheet import Sheet
from course_utils.sandbox.limits import MEGABYTE

MAX_MB = 20


@dataclass(frozen=True)
class Returned:
    path: Path
    lab: str
    marker: str
    saves: list[Save]


@dataclass
class Taken:
    """What became of one file, counted by student. `listed` has a line for each mark in doubt."""

    returned: Returned
    recorded: int = 0
    known: int = 0
    listed: list[str] = field(default_factory=list)


def take(course: Course, paths: list[Path], lab: str | None = None) -> list[Taken]:
    """Record all of the files, or none if any cannot be used."""
    files = [_read(path, lab) for path in paths]
    with visit_gradebook(course) as gradebook:
        return [_take(Sheet(course, gradebook, file.lab), file) for file in files]


def _read(path: Path, lab: str | None) -> Returned:
    try:
        if path.stat().st_size > MAX_MB * MEGABYTE:
            raise ValueError(f"it is larger than the limit of {MAX_MB} MB")
        text = path.read_bytes()
        if text.lstrip().startswith(b"<"):
            raise ValueError("it is a page. Ask for the file that its button Send back saves")
        data = read_json(text, MARKS_FILE)
        if lab not in (None, data["lab"]):
            raise ValueError(f"its marks are for {data['lab']}, not {lab}")
    except ValueError as fault:
        raise CourseError(f"{path.name} cannot be taken: {fault}. Nothing was recorded.") from None
    marker = " ".join(valid_text(data["marker"]).split())
    saves = [Save.from_json(save) for save in data["saves"]]
    return Returned(path, valid_text(data["lab"]), marker, saves)


def _take(sheet: Sheet, file: Returned) -> Taken:
    taken, items = Taken(file), {item.key: item for item in sheet.lab.items}
    in_order = sorted(file.saves, key=lambda save: save.time)
    latest = {(save.item, each.id): (save, each) for save in in_order for each in save.members}
    for save, member in latest.values():
        item, student = items.get(save.item), sheet.student(member.id)
        answer = sheet.answer(member.id, item) if item else None
        place = f"{student or 'An unknown student'}, {item.grade_id if item else save.item}"
        if refusal := misfit(save, member, answer):
            taken.listed.append(f"{place}: not recorded, as {refusal}.")
        elif answer and (doubt := _take_one(sheet, taken, answer, save, member)):
            taken.listed.append(f"{place}: {doubt}")
    return taken


def _take_one(sheet: Sheet, taken: Taken, answer: Answer, save: Save, member: Member) -> str:
    """An assistant may fill a gap or correct their own mark, but never replace another's."""
    marker, marking = taken.returned.marker, answer.marking
    earlier = answer.opinions.get(marker)
    is_new = earlier is None or save.time > earlier.time
    if earlier and not is_new:
        save = dataclasses.replace(save, mark=earlier.mark)
    is_own = earlier and marking.marker == marker and _is_as_sent(answer, earlier)
    is_free = answer.is_unmarked and not answer.waits
    gives_points = answer.points_for(save.mark) is not None

    if is_new and (is_free or is_own):
        mark = save.mark
        comment, their_last = answer.hand_mark.comment, earlier.mark.comment if earlier else None
        if answer.revision != member.revision and comment not in (their_last, "", mark.comment):
            mark = dataclasses.replace(mark, comment=f"{comment}\n\n{mark.comment}".strip())
        write_hand_mark(sheet.gradebook, answer, mark, marker)
        taken.recorded += 1
        disagrees = False
    else:
        # A disagreement is flagged when it first arrives, and is settled once the flag is gone.
        is_open = is_new or marking.is_flagged
        disagrees = is_open and gives_points and not answer.is_scored_as(save.mark)
        taken.known += not disagrees

    now = sheet.answer(answer.id, answer.item)
    assert now is not None
    if is_new:
        sent = Opinion(save.mark, save.time)
        _keep_opinion(
            sheet, now, answer.opinions | {marker: sent}, disagrees or save.mark.is_flagged
        )
    if disagrees:
        return _disagreement(answer, save.mark, marker)
    return "recorded, but waits, as the rubric has a new line." if now.new_lines else ""


def _keep_opinion(sheet: Sheet, answer: Answer, opinions: dict[str, Opinion], flag: bool) -> None:
    marking = answer.marking
    marking = dataclasses.replace(
        marking, basis=answer.basis, opinions=opinions, is_flagged=flag or marking.is_flagged
    )
    save_marking(sheet.gradebook, answer.lab, answer.student, answer.item.key, marking)


def _is_as_sent(answer: Answer, opinion: Opinion) -> bool:
    """Whether nobody has edited the mark since it was taken. A flag is no edit."""
    return dataclasses.replace(answer.hand_mark, is_flagged=opinion.mark.is_flagged) == opinion.mark


def _disagreement(answer: Answer, mark: HandMark, marker: str) -> str:
    theirs, standing = answer.points_for(mark), answer.grade.manual_score
    if standing is None:
        return f"{marker} gave {theirs:g}, but the mark has since been taken away."
    other = answer.marking.marker or "someone else"
    lines = ", for other rubric lines" if theirs == standing else ""
    if other == marker:
        return f"{marker} now gives {theirs:g}, but their {standing:g} has been edited, and stands."
    return f"{marker} gave {theirs:g} and {other} gave {standing:g}{lines}. {other}'s stands."
