"""Pages for assistants, each with a share of the unmarked answers and nobody's name."""

import functools
import itertools
import re
from dataclasses import dataclass, field
from pathlib import Path

from course_utils.course.folder import Course, CourseError
from course_utils.files import digest, write_whole
from course_utils.gradebook.database import visit_gradebook
from course_utils.gradebook.hand_marks import Answer
from course_utils.gradebook.records import Student
from course_utils.marking.exhibits import Exhibits
from course_utils.marking.notebook_view import Censor, graded_cells, own_work
from course_utils.marking.page import marking_page
from course_utils.marking.piles import PICTURE, Pile, needs_notebook, sort_into_piles
from course_utils.marking.sheet import Sheet
from course_utils.marking.views import Json, QuestionView
from course_utils.notebooks.skeleton import Item, Kind

# A shorter name or id, standing alone, is more likely a word or a number.
SHORTEST_NAME = 3
BETWEEN_NAMES = r"[\s,._-]{0,3}"
# Matrix products such as X.T@y.values and design@np.array(b) are no addresses.
EMAIL = r"[\w.+'-]{2,64}(?<!\.T)@(?:[\w-]{1,63}\.){1,8}(?!values\b)[A-Za-z]{2,24}(?![(_]|\.\w)"


@dataclass
class Share:
    path: Path
    piles: dict[Item, list[Pile]] = field(default_factory=dict)

    def answers(self, item: Item) -> list[Answer]:
        return [answer for pile in self.piles[item] for answer in pile]

    @property
    def size(self) -> int:
        """How many answers there are to read. Identical ones count once."""
        return sum(map(len, self.piles.values()))


def write_shares(course: Course, name: str, count: int) -> tuple[list[Share], int]:
    """Write `count` pages. Also return how many marks wait, as those stay with the instructor."""
    with visit_gradebook(course) as gradebook:
        sheet = Sheet(course, gradebook, name)
        students = {student.id: student for student in gradebook.students()}
        answers = {item: sheet.answers(item) for item in sheet.lab.items}
    unmarked = [
        (item, pile)
        for item in answers
        if item.kind is Kind.MANUAL
        for pile in sort_into_piles([a for a in answers[item] if a.needs_marker and not a.waits])
    ]
    waiting = sum(answer.waits for each in answers.values() for answer in each)
    if waiting and not unmarked:
        raise CourseError(
            f"{name} has only marks that wait for a second look ({waiting}), after a change to an "
            "answer or a rubric. They are not shared: decide them with `course mark`."
        )
    if not unmarked:
        raise CourseError(f"{name} has no unmarked answers to share.")
    if len(unmarked) < count:
        raise CourseError(f"{name} has only {len(unmarked)} to mark, too few for {count} shares.")

    # Dealt in turn, so that every marker gets a like sample of each question.
    shares = [Share(course.exports / f"{name}-marking-{n + 1}.html") for n in range(count)]
    for share, (item, pile) in zip(itertools.cycle(shares), unmarked):
        share.piles.setdefault(item, []).append(pile)
    exhibits = Exhibits(course)
    for number, share in enumerate(shares, start=1):
        questions = [
            _question(QuestionView(sheet, item), piles, students)
            | {"exhibit": exhibits.of(sheet.lab, item)}
            for item, piles in share.piles.items()
        ]
        dealt = [(item.key, a.id, a.basis) for item in share.piles for a in share.answers(item)]
        setup = {
            "id": digest(name, repr(dealt)),
            "labs": [name],
            "first_lab": name,
            "share": {"number": number, "questions": questions},
        }
        write_whole(share.path, marking_page(f"{name}: share {number} of {count}", setup))
    # A page left from a wider split would have the same answers marked twice.
    for path in course.exports.iterdir():
        left = re.fullmatch(rf"{re.escape(name)}-marking-(\d+)\.html", path.name)
        if left and int(left[1]) > count:
            path.unlink()
    return shares, waiting


def _question(view: QuestionView, piles: list[Pile], students: dict[str, Student]) -> Json:
    shown = []
    for pile in piles:
        censor = _censor([students[answer.student] for answer in pile], list(students.values()))
        shown.append(view.pile(pile, censor) | {"marker": "", "opinions": []})
        if needs_notebook(pile[0]):
            cells, notebook = graded_cells(view.course, pile[0]), view.sheet.notebook_of(view.item)
            if not cells:
                raise CourseError(
                    f"{pile[0].student}'s notebook is not in autograded/. Run `course grade` first."
                )
            shown[-1]["notebook"] = own_work(cells, notebook, view.item.grade_id, censor)
    return view.question() | {"piles": shown}


def _censor(authors: list[Student], everyone: list[Student]) -> Censor:
    """Hides each part of the authors' names, their ids, anyone's full name, and any address."""

    def censor(text: str) -> str:
        lowered = text.lower()
        whole = [name for s in everyone for name in (s.email, s.first_name and s.name) if name]
        whole += [name for s in authors for name in (s.id, s.lms_user_id) if name]
        parts = [part for s in authors for part in (*s.name.split(), *_spelled_by(s.id))]
        patterns = [EMAIL] if "@" in text else []
        patterns += [f"(?i:{re.escape(name)})" for name in _found(whole, lowered)]
        for words in (_spelled_by(student.id) for student in everyone):
            if len(words) > 1 and all(word.lower() in lowered for word in words):
                patterns += [f"(?i:{BETWEEN_NAMES.join(each)})" for each in (words, words[::-1])]
        # A part must match in case too, so that Mark and Will keep their verbs.
        patterns += map(re.escape, _found(parts, lowered))
        if not patterns:
            return text
        names = re.compile(rf"({PICTURE.pattern})|(?<![^\W_])(?:{'|'.join(patterns)})(?![^\W_])")
        return names.sub(lambda found: found[1] or "[name]", text)

    return censor


@functools.cache
def _spelled_by(id: str) -> tuple[str, ...]:
    """Priya and Nair, for priya-nair, PriyaNair2 or priya.nair@uni.example."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", id.partition("@")[0])
    words = re.findall(r"[^\W\d_]{2,}", spaced.title())
    return tuple(word for word in words if word != "Student")


def _found(names: list[str], lowered: str) -> list[str]:
    found = {name for name in names if len(name) >= SHORTEST_NAME and name.lower() in lowered}
    return sorted(found, key=len, reverse=True)
