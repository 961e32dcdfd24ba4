"""What an export has to tell the instructor."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from course_utils.course.labs import Lab
from course_utils.gradebook.records import Result, State


@dataclass
class Notices:
    """`problems` need something done. `written` are the files that the export made."""

    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    written: list[Path] = field(default_factory=list)

    def note(self, lab: Lab, what: str, who: Iterable[str]) -> None:
        if listed := ", ".join(who):
            self.notes.append(f"{lab.name}: {what}: {listed}")

    def problem(self, lab: Lab, what: str, who: Iterable[str]) -> None:
        if listed := ", ".join(who):
            self.problems.append(f"{lab.name}: {what}: {listed}")

    def list_blanks(self, lab: Lab, results: list[Result]) -> None:
        blank = defaultdict(list)
        for result in results:
            if result.total is None:
                blank[result.state].append(result.student.id)
        for state, students in blank.items():
            tell = self.note if state is State.MISSING else self.problem
            tell(lab, f"no score, {state}", students)

    def list_decisions(self, lab: Lab, results: list[Result]) -> None:
        for result in results:
            for decision in result.to_decide:
                self.problems.append(f"{lab.name}: {result.student.id}: {decision}")
