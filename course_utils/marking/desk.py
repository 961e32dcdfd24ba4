"""What the live page can ask for. Each request is one short visit to the gradebook."""

import contextlib
import threading
from collections.abc import Iterator

from course_utils.course.errors import CourseError
from course_utils.course.folder import Course
from course_utils.files import digest
from course_utils.gradebook.database import visit_gradebook
from course_utils.gradebook.editions import set_line_points
from course_utils.marking.exhibits import Exhibits
from course_utils.marking.notebook_view import graded_cells, own_work
from course_utils.marking.piles import Pile, sort_into_piles
from course_utils.marking.saving import Save, save_marks
from course_utils.marking.sheet import Sheet
from course_utils.marking.views import Json, QuestionView, member, overview


class Desk:
    """It may be used from several threads, and while other commands run."""

    def __init__(self, course: Course, marker: str) -> None:
        self.course, self.marker = course, marker
        self.exhibits = Exhibits(course)
        self._replies: dict[str, Json] = {}
        self._saving = threading.Lock()

    def questions(self, request: Json) -> Json:
        with self._sheet(request) as sheet:
            return {"questions": overview(sheet)}

    def question(self, request: Json) -> Json:
        with self._sheet(request) as sheet:
            view = QuestionView(sheet, sheet.item(request["item"]))
            answers, names = sheet.answers(view.item), _names(sheet)
        return view.question() | {"piles": _named(view, sort_into_piles(answers), names)}

    def exhibit(self, request: Json) -> Json:
        with self._sheet(request) as sheet:
            item = sheet.item(request["item"])
        return {"html": self.exhibits.of(sheet.lab, item)}

    def notebook(self, request: Json) -> Json:
        with self._sheet(request) as sheet:
            item = sheet.item(request["item"])
            answer = sheet.answer(request["id"], item)
        cells = graded_cells(self.course, answer) if answer else []
        if not cells:
            raise CourseError("This notebook is not in autograded/. `course grade` puts it there.")
        return {"html": own_work(cells, sheet.notebook_of(item), item.grade_id)}

    def save(self, request: Json) -> Json:
        """Every open tab may send a save that waited in the browser. Each gets the first reply."""
        save = Save.from_json(request["save"])
        key = digest(request["lab"], repr(save))
        with self._saving:
            if key not in self._replies:
                self._replies[key] = self._save(request, save)
            return self._replies[key]

    def _save(self, request: Json, save: Save) -> Json:
        """The reply has the members that were marked, and the others as they now are."""
        with self._sheet(request) as sheet:
            refused = save_marks(sheet, save, self.marker)
            view = QuestionView(sheet, sheet.item(save.item))
            answers = [a for each in save.members if (a := sheet.answer(each.id, view.item))]
            names = _names(sheet) if refused else {}
        saved = [answer for answer in answers if answer.id not in refused]
        others = [answer for answer in answers if answer.id in refused]
        return view.rubric() | {
            "out_of": view.item.points,
            "saved": [member(answer) for answer in saved],
            "marker": saved[0].marking.marker if saved else "",
            "score": saved[0].grade.manual_score if saved else None,
            "refused": refused,
            "piles": _named(view, sort_into_piles(others), names),
        }

    def repoint(self, request: Json) -> Json:
        """Change a rubric line's points, unless they are no longer what the page showed."""
        with self._sheet(request) as sheet:
            item = sheet.item(request["item"])
            if abs(request["new"]) > item.points:
                raise CourseError(f"No line can be worth more than the question's {item.points:g}.")
            key, rescored = item.key, None
            for line in sheet.rubrics.get(key, []):
                if (line.id, line.points) == (request["line"], request["old"]):
                    new = float(request["new"])
                    rescored = set_line_points(sheet.gradebook, sheet.lab.name, key, line, new)
            sheet = Sheet(self.course, sheet.gradebook, sheet.lab.name)
        return QuestionView(sheet, sheet.item(key)).rubric() | {"rescored": rescored}

    @contextlib.contextmanager
    def _sheet(self, request: Json) -> Iterator[Sheet]:
        with visit_gradebook(self.course) as gradebook:
            yield Sheet(self.course, gradebook, request["lab"])


def _names(sheet: Sheet) -> dict[str, str]:
    return {
        student.id: student.id if student.name == student.id else f"{student.name} ({student.id})"
        for student in sheet.gradebook.students()
    }


def _named(view: QuestionView, piles: list[Pile], names: dict[str, str]) -> list[Json]:
    shown = [view.pile(pile) for pile in piles]
    for pile, each in zip(piles, shown, strict=True):
        for answer, entry in zip(pile, each["members"], strict=True):
            entry["name"] = names.get(answer.student, answer.student)
    return shown
