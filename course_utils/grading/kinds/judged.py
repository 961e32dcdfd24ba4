"""What answers that a key judges have in common: a mistake in an earlier function costs once."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from course_utils import Status
from course_utils.course.marks import Mark
from course_utils.grading.kinds.question import Question
from course_utils.grading.stand_ins import Session
from course_utils.lab.compare import Tolerance
from course_utils.notebooks.dependencies import Needs


class Judged(Question):
    @cached_property
    def needs(self) -> Needs:
        return self.work.dependencies.of(self.item.name, besides=self.answer_cell)

    @cached_property
    def replaceable(self) -> dict[str, list[str]]:
        """The earlier functions to stand in for, each with the wrong ones that are to blame.

        One that is right although it calls a wrong one, as `mse = rss` is when `rss` takes a
        mean, would be broken by a stand-in for that alone. One that was allowed a wide tolerance
        may pass on more error than its callers are allowed, which is nobody's fault.
        """
        blame: dict[str, list[str]] = {}
        for item, mark in self.work.marks.items():
            if item.function not in self.needs.names:
                continue
            uses = self.work.dependencies.of(item.function, besides=self.answer_cell).names
            if mark.status is not Status.RIGHT:
                blame[item.function] = [item.function]
            elif not mark.fix_first and (wrong := [n for n in blame if n in uses]):
                blame[item.function] = [name for each in wrong for name in blame[each]]
            elif self.work.keys[item.function].hidden.tolerance > Tolerance.relative:
                blame[item.function] = list(mark.fix_first)
        return blame

    @contextlib.contextmanager
    def stand_ins(self, are_wanted: bool = True) -> Iterator[Session | None]:
        if not (are_wanted and self.replaceable):
            yield None
            return
        parameters = {name: self.work.keys[name].hidden.parameters for name in self.replaceable}
        with contextlib.closing(self.work.model_answers.standing_in(parameters)) as session:
            yield session

    def to_fix_first(self, session: Session | None) -> tuple[str, ...]:
        """The wrong functions behind the calls that a session answered."""
        called = [name for name in self.replaceable if session and name in session.called]
        return tuple(dict.fromkeys(wrong for name in called for wrong in self.replaceable[name]))

    def with_advice(self, mark: Mark) -> Mark:
        if not mark.fix_first:
            return mark
        *others, last = (f"`{name}`" for name in mark.fix_first)
        names = f"{', '.join(others)} and {last}" if others else last
        whose = "function's" if self.item.function else "answer's"
        outcome = "A right version took those calls here, so this fault is its own."
        if mark.status is Status.RIGHT:
            outcome = f"This {whose} own code is right, so it keeps its points."
        advice = f"It calls {names}, which you should fix first. {outcome}"
        return replace(mark, message=f"{mark.message}\n{advice}".strip())
