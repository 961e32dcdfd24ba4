"""An answer key, which holds inputs and what right and mistaken code gives, and its verdicts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from course_utils import Status
from course_utils.lab.calls import Failure, Outcome, call
from course_utils.lab.compare import MISFITS, Tolerance
from course_utils.lab.drawings import BlankAxes
from course_utils.lab.rules import RULES, Rule, mistake_difference, read_rule
from course_utils.lab.showing import show
from course_utils.lab.values import Json, Methods, decode

YOUR_LINE = "your line: "


@dataclass(frozen=True)
class Verdict:
    """What to tell the author of a function. `details` is preformatted text."""

    status: Status
    message: str
    details: str = ""
    mistake: str = ""


NOT_STARTED = Verdict(
    Status.NOT_STARTED, "Replace `raise NotImplementedError()` with your code, and run that cell."
)


@dataclass(frozen=True)
class Case:
    """One input, with the encoded outcome of the reference and of each declared mistake."""

    group: str
    inputs: list[Json]
    expected: Json
    mistakes: dict[str, Json]
    floor: float

    @cached_property
    def answer(self) -> Any:
        return decode(self.expected)

    @cached_property
    def methods(self) -> dict[str, tuple[Any, ...]]:
        """What is called on the result, if that is a model."""
        last = decode(self.inputs[-1]) if self.inputs else None
        return last.inputs if isinstance(last, Methods) else {}

    @cached_property
    def mistaken(self) -> dict[str, Outcome]:
        return {name: Outcome.from_json(outcome) for name, outcome in self.mistakes.items()}


@dataclass(frozen=True)
class Key:
    """All that is needed to judge one function, without the reference."""

    name: str
    parameters: list[str]
    cases: list[Case]
    mistakes: dict[str, str]
    hints: list[str]
    rule: Json
    tolerance: float
    is_core: bool = True

    @classmethod
    def from_json(cls, data: Json) -> Self:
        return cls(**{**data, "cases": [Case(**case) for case in data["cases"]]})

    @property
    def is_plot(self) -> bool:
        return ["axes"] in self.cases[0].inputs

    @property
    def expects_equality(self) -> bool:
        """Whether the expected values are the right answers, and not a truth to come near."""
        return read_rule(self.rule) in RULES.values()

    def data_inputs(self, case: Case) -> dict[str, Any]:
        """A fresh copy of a case's data, by the names of the parameters."""
        inputs = zip(self.parameters, map(decode, case.inputs), strict=False)
        return {name: value for name, value in inputs if not isinstance(value, BlankAxes | Methods)}

    def run(self, function: Callable[..., object]) -> list[Outcome]:
        return [Outcome.from_json(call(function, case.inputs)) for case in self.cases]

    def problem(self, case: Case, outcome: Outcome) -> str | None:
        """What is wrong with `outcome`, or None if it is right."""
        if outcome.failure:
            return f"It raised {outcome.failure.kind}."
        if problem := self._compare(read_rule(self.rule), case, case.answer, outcome.value):
            return problem
        return self.changed_input(outcome)

    def changed_input(self, outcome: Outcome) -> str | None:
        if outcome.changed is None:
            return None
        name = dict(enumerate(self.parameters)).get(outcome.changed)
        return f"It changed its input `{name}`, which the caller still needs. Work on a copy."

    def credit(self, outcomes: list[Outcome]) -> float:
        """The share of groups that are wholly right. Nothing counts unless the first one is."""
        passed = dict.fromkeys((case.group for case in self.cases), True)
        for case, outcome in zip(self.cases, outcomes, strict=True):
            passed[case.group] &= self.problem(case, outcome) is None
        return sum(passed.values()) / len(passed) if passed[self.cases[0].group] else 0.0

    def verdict(self, outcomes: list[Outcome], reveal: bool = True) -> Verdict:
        """Name the mistake or the first failing input.

        Unless it may `reveal` the inputs, it quotes nothing of the outcomes: a function can write
        its inputs into an error, a label or the name of a type.
        """
        results = list(zip(self.cases, outcomes, strict=True))
        for case, outcome in results:
            if problem := self.problem(case, outcome):
                break
        else:
            return Verdict(Status.RIGHT, "It gave the expected result on every input.")

        verdict = self._revealed(case, outcome, problem) if reveal else self._blind(case, outcome)
        for name, hint in self.mistakes.items():
            if all(self._acts_like(name, *result) for result in results):
                details = verdict.details
                if outcome.failure and details:
                    # Other slips can raise the same exception, so the real one is shown too.
                    details = f"{verdict.message}\n{details}"
                return Verdict(Status.MISTAKE, hint, details, name)
        return verdict

    def _compare(self, rule: Rule, case: Case, expected: Any, actual: Any) -> str | None:
        try:
            return rule(expected, actual, Tolerance(self.tolerance, case.floor))
        except MISFITS:
            return "The result does not have the form that the docstring describes."

    def _acts_like(self, mistake: str, case: Case, outcome: Outcome) -> bool:
        known = case.mistaken[mistake]
        if known.failure and outcome.failure:
            return outcome.failure.is_like(known.failure)
        if known.failure or outcome.failure:
            return False
        if self.is_plot and self.problem(case, known) != self.problem(case, outcome):
            return False
        same_value = self._compare(mistake_difference, case, known.value, outcome.value) is None
        return same_value and known.changed == outcome.changed

    def _blind(self, case: Case, outcome: Outcome) -> Verdict:
        unseen = f"on inputs that you have not seen ({case.group})"
        if outcome.failure is None:
            return Verdict(Status.WRONG, f"It failed {unseen}.")
        if self._is_stub(outcome.failure):
            return NOT_STARTED
        return Verdict(Status.ERROR, f"It raised an error {unseen}.")

    def _revealed(self, case: Case, outcome: Outcome, problem: str) -> Verdict:
        details, failure = self._details(case, outcome), outcome.failure
        if failure is None:
            return Verdict(Status.WRONG, problem, details)
        if self._is_stub(failure):
            return NOT_STARTED
        if failure.kind == "NotImplementedError":
            message = f"It calls `{failure.function}`, which is not written yet."
            return Verdict(Status.ERROR, message)
        message = f"{failure.kind}: {failure.message}"
        line = f"{YOUR_LINE}{failure.line}\n" if failure.line else ""
        return Verdict(Status.ERROR, message, (line + details).strip())

    def _is_stub(self, failure: Failure) -> bool:
        methods = self.cases[0].methods
        own = (self.name, "", *methods, *(["__init__"] if methods else []))
        return failure.kind == "NotImplementedError" and failure.function in own

    def _details(self, case: Case, outcome: Outcome) -> str:
        rows = list(self.data_inputs(case).items())
        for name, values in case.methods.items():
            rows.append((f".{name}", values[0] if len(values) == 1 else values))
        if not self.is_plot and not outcome.failure and self.problem(case, Outcome(outcome.value)):
            rows += [("expected", case.answer)] if self.expects_equality else []
            rows.append(("yours", outcome.value))
        width = max((len(name) for name, _ in rows), default=0)
        return "\n".join(
            f"{name:>{width}}: " + show(value).replace("\n", "\n" + " " * (width + 2))
            for name, value in rows
        )
