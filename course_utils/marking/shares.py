"""Pages for assistants, each with a share of the unmarked answers and nobody's name."""

import itertools
import re
from dataclasses import dataclass, field
from pathlib import Path

from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.files import digest, write_whole
from course_utils.gradebook.database import visit_gradebook
from course_utils.gradebook.hand_marks import Answer
from course_utils.marking.censoring import Names
from course_utils.marking.exhibits import Exhibits
from course_utils.marking.notebook_view import graded_cells, own_work
from course_utils.marking.page import marking_page
from course_utils.marking.piles import Pile, needs_notebook, sort_into_piles
from course_utils.marking.sheet import Sheet
from course_utils.marking.views import Json, QuestionView
from course_utils.notebooks.skeleton import Item, Kind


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
        names = Names(gradebook.students())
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
            _question(QuestionView(sheet, item), piles, names)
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


def _question(view: QuestionView, piles: list[Pile], names: Names) -> Json:
    shown = []
    for pile in piles:
        censor = names.censor([answer.student for answer in pile])
        shown.append(view.pile(pile, censor) | {"marker": "", "opinions": []})
        if needs_notebook(pile[0]):
            cells = graded_cells(view.sheet.course, pile[0])
            if not cells:
                raise CourseError(
                    f"{pile[0].student}'s notebook is not in autograded/. Run `course grade` first."
                )
            notebook = view.sheet.notebook_of(view.item)
            shown[-1]["notebook"] = own_work(cells, notebook, view.item.grade_id, censor)
    return view.question() | {"piles": shown}
