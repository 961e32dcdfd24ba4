"""A function that is judged by an answer key. The verdict is reached here, outside its kernel."""

import contextlib
import json
import re
from dataclasses import dataclass, replace

from course_utils import Status
from course_utils.course.marks import Mark
from course_utils.files import digest
from course_utils.grading.kinds.judged import Judged
from course_utils.grading.kinds.question import NOT_STARTED, Keys
from course_utils.grading.running import Runner
from course_utils.lab.calls import Outcome
from course_utils.lab.diagnosis import diagnose
from course_utils.lab.values import encode, opaque_types
from course_utils.sandbox.watched import Stopped


@dataclass(frozen=True)
class Trial:
    """The hidden calls at one moment. Its mark holds nothing that the student's code wrote."""

    moment: int
    mark: Mark
    is_missing: bool = False

    @property
    def merit(self) -> tuple[float, bool]:
        return self.mark.score or 0, self.mark.status not in (Status.ERROR, Status.STOPPED)


class JudgedFunction(Judged):
    """Scored on the hidden inputs, and explained with the practice ones in another kernel."""

    def reach(self) -> None:
        self.place = len(self.run.steps)

    def settle(self) -> None:
        """Say if a later cell has the last word. If none has, an answer may be waiting for one."""
        run, function, answer = self.run, self.item.function, self.answer_cell
        result = run.result(answer)
        if result is None:
            return
        moment = run.steps.index(run.step_of[answer.id]) + 1
        later_cells = set(run.steps[moment:]) & set(run.step_of.values())
        defined_at = run.defined_at.get(function)
        if defined_at and run.steps[defined_at - 1] in later_cells:
            run.note(f"`{function}` was defined in a later cell, and that definition was graded.")
        elif result.failure and result.failure.kind == "NameError":
            run.run(answer)
            if defined_at:
                run.defined_at[function] = defined_at  # It is still the same definition.

    def mark(self) -> Mark:
        trial = self._best_trial()
        if trial.is_missing:
            return self._missing()
        mark = trial.mark
        if mark.status is Status.NOT_STARTED:
            # A `return` suggests an answer that a leftover `raise` cuts off.
            if re.search(r"^ +return\b", self.answer_cell.source, re.MULTILINE):
                mark = self._explained(trial)
            return mark if mark.mistake else NOT_STARTED
        if mark.status not in (Status.RIGHT, Status.STOPPED):
            mark = self._explained(trial)
        return self.with_advice(mark)

    def context(self) -> str:
        return self.needs.digest

    @property
    def _keys(self) -> Keys:
        return self.work.keys[self.item.function]

    def _best_trial(self) -> Trial:
        """At the end of the notebook; then with stand-ins; then before any later cells."""
        run, name = self.run, self.item.function
        end = len(run.steps)
        # If this one is stopped, the trial with stand-ins serves as its second try.
        best = self._trial(run.scoring, end, is_helped=False, once=bool(self.replaceable))
        if best.mark.status in (Status.RIGHT, Status.NOT_STARTED):
            return best
        if self.replaceable:
            helped = self._trial(run.scoring, end, is_helped=True)
            best = helped if (helped.mark.score or 0) >= (best.mark.score or 0) else best

        moment = max(self.place, run.defined_at.get(name, 0))
        later = (step.source for step in run.bearing_on_functions(moment))
        if best.mark.status is not Status.RIGHT and self.needs.may_be_upset_by(later):
            before = self._trial(run.retry_at(moment), moment, is_helped=True)
            if before.merit > best.merit:
                run.note(f"A later cell broke `{name}`, so it was judged before that cell.")
                return before
        return best

    def _trial(self, runner: Runner, moment: int, is_helped: bool, once: bool = False) -> Trial:
        key = self._keys.hidden
        with self.stand_ins(is_helped) as session:
            try:
                calls = runner.call(key, session, once=once)
            except Stopped as stopped:
                return Trial(moment, Mark(0, Status.STOPPED, message=f"`{key.name}` {stopped}."))
        if calls is None:
            return Trial(moment, Mark(0, Status.ERROR), is_missing=True)
        fix_first = self.to_fix_first(session)
        verdict = key.verdict(calls.outcomes, reveal=False)
        if verdict.status is Status.RIGHT:
            return Trial(moment, Mark(self.item.points, Status.RIGHT, fix_first=fix_first))
        mark = Mark(
            round(self.item.points * key.credit(calls.outcomes), 2),
            **vars(verdict),
            signature=_signature(calls.outcomes),
            fix_first=fix_first,
            cause=self._cause(calls.outcomes),
        )
        return Trial(moment, mark)

    def _explained(self, trial: Trial) -> Mark:
        """The trial's mark, with what the practice inputs show of the fault."""
        key = self._keys.practice
        runner = self.run.explain_at(trial.moment, only_functions=True)
        with self.stand_ins(are_wanted=bool(trial.mark.fix_first)) as session:
            try:
                calls = runner.call(key, session, picture=True, once=True)
            except Stopped:
                return trial.mark
        if session and session.was_sent_code:
            runner.close()  # It may hold the model answers now, so it must say no more.
            return trial.mark
        if calls is None:
            return trial.mark
        mark, verdict = replace(trial.mark, picture=calls.picture), key.verdict(calls.outcomes)
        if verdict.status is Status.RIGHT:
            return mark
        found = None
        if session:
            # Edited copies of the function would call the wrong earlier ones, not their stand-ins.
            found = diagnose(key, calls.outcomes)
        else:
            with contextlib.suppress(Stopped):
                found = runner.diagnose(self._keys.stored_practice)
        return replace(mark, **vars(found.applied_to(verdict) if found else verdict))

    def _missing(self) -> Mark:
        name, failure = self.item.function, self.answer_failure()
        if failure is None:
            message = f"`{name}` is not a function. Was it renamed, or its name used for a result?"
            return Mark(0, Status.ERROR, message=message)
        if (result := self.run.result(self.answer_cell)) and result.was_stopped:
            return Mark(0, Status.STOPPED, message=failure.message)
        message = f"The cell that defines `{name}` failed. {failure.kind}: {failure.message}"
        mark = Mark(0, Status.ERROR, message=message, details=failure.line)
        return replace(mark, cause=self.cause(self.answer_cell, failure))

    def _cause(self, outcomes: list[Outcome]) -> str:
        failure = next((outcome.failure for outcome in outcomes if outcome.failure), None)
        return self.cause(self.answer_cell, failure) if failure else ""


def _signature(outcomes: list[Outcome]) -> str:
    results = [o.failure.kind if o.failure else encode(o.value) for o in outcomes]
    if any(opaque_types(["list", *results])):
        return ""  # Two objects that cannot be looked into may differ in any way.
    plain = re.sub(r'"(array|list|tuple|series)"', "", json.dumps(results))
    return digest(re.sub(r"-?\d+\.\d+(e[-+]\d+)?", lambda m: f"{float(m[0]):.5g}", plain))[:12]
