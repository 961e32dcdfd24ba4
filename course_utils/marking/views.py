"""What the page is told about a lab, a question and a pile of answers, as JSON."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from markupsafe import Markup

from course_utils.course.marks import Mark
from course_utils.course.rubrics import question_text, rubric_of
from course_utils.gradebook.hand_marks import Answer
from course_utils.gradebook.markings import HandMark
from course_utils.gradebook.ticks import carry_over, starting_points
from course_utils.marking.censoring import Censor
from course_utils.marking.notebook_view import graded_cells, outputs_html
from course_utils.marking.piles import Pile, likeness, needs_notebook
from course_utils.marking.sheet import Sheet
from course_utils.notebooks.cells import Cell
from course_utils.notebooks.skeleton import Item, Kind
from course_utils.pages.markup import inline, markdown, python

Json = dict[str, Any]


def overview(sheet: Sheet) -> list[Json]:
    """Each question, with how many students' answers need a marker. Written ones come first."""
    items = sorted(sheet.lab.items, key=lambda item: item.kind is not Kind.MANUAL)
    return [_summary(item, sheet.answers(item)) for item in items]


def _summary(item: Item, answers: list[Answer]) -> Json:
    return {
        "key": item.key,
        "title": item.title,
        "is_automatic": item.kind is not Kind.MANUAL,
        "left": sum(answer.needs_marker and not answer.marking.is_flagged for answer in answers),
        "flagged": sum(answer.marking.is_flagged for answer in answers),
    }


@dataclass(frozen=True)
class QuestionView:
    sheet: Sheet
    item: Item

    @cached_property
    def answer_cell(self) -> Cell | None:
        """None for a test that follows no answer, or a lab that was imported without its source."""
        cells = self.sheet.notebook_of(self.item).cells
        return next((c for c in cells if c.grade_id and c.grade_id == self.item.answer_id), None)

    @property
    def is_code(self) -> bool:
        cell = self.answer_cell
        return cell.kind == "code" if cell else self.item.kind is not Kind.MANUAL

    def question(self) -> Json:
        item, notebook = self.item, self.sheet.notebook_of(self.item)
        prompt = model_answer = ""
        if self.answer_cell:
            prompt = question_text(notebook, item)
            if item.kind is Kind.MANUAL:
                model_answer = rubric_of(notebook, item).model_answer
            else:
                model_answer = notebook.model_answer(item.answer_id)
        return {
            "key": item.key,
            "title": item.title,
            "out_of": item.points,
            # nbgrader keeps a comment with an answer or a task, and none with a test.
            "takes_comments": item.kind is Kind.MANUAL or self.answer_cell is not None,
            "prompt": markdown(prompt),
            "model_answer": model_answer and self._text(model_answer),
            **self.rubric(),
        }

    def rubric(self) -> Json:
        lines = self.sheet.rubrics.get(self.item.key, [])
        return {
            "start": starting_points(lines, self.item.points),
            "rubric": [
                {
                    "id": line.id,
                    "points": line.points,
                    "text": line.text,
                    "html": markdown(line.text),
                }
                for line in lines
            ],
        }

    def pile(self, pile: Pile, censor: Censor = str) -> Json:
        first = pile[0]
        mark, seen = first.mark, first.outlived
        return {
            "members": [member(answer) for answer in pile],
            "likeness": likeness(first),
            "html": self._answer(mark, censor) + self._outputs(first, censor),
            "needs_notebook": needs_notebook(first),
            "automatic": mark.score,
            "mark": _hand_mark(first, first.hand_mark, censor),
            "marker": first.marking.marker,
            "waits": first.waits,
            "new_lines": [line.id for line in first.new_lines],
            "earlier": seen
            and {
                "html": self._answer(seen.mark, censor),
                "automatic": seen.mark.score,
                "out_of": seen.points,
            },
            "opinions": _other_opinions(first),
        }

    def _answer(self, mark: Mark, censor: Censor) -> Markup:
        html = self._text(censor(mark.answer)) if mark.answer else Markup()
        if self.item.kind is not Kind.MANUAL:
            for finding in filter(None, [mark.message, mark.cause]):
                html += Markup('<p class="finding">{}</p>').format(inline(finding))
            if mark.picture:
                html += outputs_html([{"data": {"image/png": mark.picture}}])
        return html

    def _outputs(self, answer: Answer, censor: Censor) -> Markup:
        """What a code cell that a person marks printed or drew."""
        if not (self.is_code and self.item.kind is Kind.MANUAL and answer.mark.answer):
            return Markup()
        cells = graded_cells(self.sheet.course, answer)
        outputs = [o for cell in cells if cell.grade_id == self.item.grade_id for o in cell.outputs]
        return outputs_html(outputs, censor)

    def _text(self, text: str) -> Markup:
        return python(text) if self.is_code else markdown(text)


def member(answer: Answer) -> Json:
    return {"id": answer.id, "basis": answer.basis, "revision": answer.revision}


def _hand_mark(answer: Answer, mark: HandMark, censor: Censor = str) -> Json:
    ticks = carry_over(mark.judged, answer.rubric)
    return {
        "ticks": [{"id": t.line.id, "text": t.line.text, "on": t.is_ticked} for t in ticks],
        "score": None if ticks else mark.score,
        "extra_credit": mark.extra_credit,
        "comment": censor(mark.comment),
        "is_flagged": mark.is_flagged,
    }


def _other_opinions(answer: Answer) -> list[Json]:
    """Marks that assistants sent for this answer, and that are not the one which stands."""
    opinions = []
    for marker, sent in answer.opinions.items():
        mark = sent.mark
        is_recorded = answer.is_scored_as(mark) and mark.comment in answer.hand_mark.comment
        if not is_recorded:
            opinions.append({"marker": marker, "mark": _hand_mark(answer, mark)})
    return opinions
